/* What is behind the runtime handle. */
#ifndef CLP_EXEC_RUNTIME_H
#define CLP_EXEC_RUNTIME_H

#include "base/settings.h"
#include "device/machine.h"
#include "plan/engines.h"

struct clplace_runtime {
    clp_settings settings;
    clp_machine *machine;
    clp_engines *engines;
    atomic_int references;       /* the application's, and one per device array */
    atomic_bool has_fallen_back; /* the application has, to the CPU */
};

/* For entry points that need the devices: checks the handle, and discovers them on first use. */
clplace_status clp_runtime_discover(clplace_runtime *runtime);

/* The same without discovery. */
clplace_status clp_runtime_check(const clplace_runtime *runtime);

void clp_runtime_retain(clplace_runtime *runtime);
void clp_runtime_unref(clplace_runtime *runtime);

#endif
