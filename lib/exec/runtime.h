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
    /* The application holds one reference, and each device array holds one. */
    atomic_int references;
    atomic_bool has_fallen_back; /* The application has reported its own fallback to the CPU. */
};

/* Checks the handle and discovers the devices on first use, for entry points that need them. */
clplace_status clp_runtime_discover(clplace_runtime *runtime);

/* Checks the handle without discovering devices. */
clplace_status clp_runtime_check(const clplace_runtime *runtime);

void clp_runtime_retain(clplace_runtime *runtime);
void clp_runtime_unref(clplace_runtime *runtime);

#endif
