/* What a runtime's selector resolves to now, for commands that measure or share out devices. */
#ifndef CLP_MEASURE_SELECTED_H
#define CLP_MEASURE_SELECTED_H

#include "base/device_names.h"

#include <clplace/runtime.h>

typedef struct clp_selected {
    /* These describe the device that a call would try first, and last as long as the runtime. */
    const char *selector, *name, *vendor, *version, *driver, *platform_version;
    clp_device_names gpus; /* These are the healthy GPUs that a call could choose among. */
    bool is_set;           /* The selector asks several devices to share the work. */
    int cpu_cores;         /* It is 0 unless the first device is a CPU. */
    bool has_memory_limit; /* An option or the environment gives one. */
} clp_selected;

/* Unlike clplace_device_resolve(), this does not warn of a fallback, since no work follows. */
clplace_status clp_selected_describe(clplace_runtime *runtime, clp_selected *selected);

#endif
