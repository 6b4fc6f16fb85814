#include "exec/runtime.h"

#include "base/fork.h"

#include <stdlib.h>

void clp_runtime_retain(clplace_runtime *runtime)
{
    atomic_fetch_add(&runtime->references, 1);
}

void clp_runtime_unref(clplace_runtime *runtime)
{
    if (atomic_fetch_sub(&runtime->references, 1) > 1)
        return;
    clp_engines_destroy(runtime->engines);
    clp_machine_destroy(runtime->machine);
    clp_settings_clear(&runtime->settings);
    free(runtime);
}

clplace_status clp_runtime_check(const clplace_runtime *runtime)
{
    return runtime ? clp_refuse_if_forked() : clp_fail_argument("the runtime is NULL");
}

clplace_status clp_runtime_discover(clplace_runtime *runtime)
{
    return runtime ? clp_machine_discover(runtime->machine)
                   : clp_fail_argument("the runtime is NULL");
}
