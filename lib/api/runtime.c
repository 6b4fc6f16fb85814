#include "exec/runtime.h"

#include "base/fork.h"
#include "base/sized.h"

#include <clplace/opencl.h>

#include <stdlib.h>

static const clplace_runtime_options default_options = {
    .struct_size = sizeof default_options,
    .worker = -1,
};

void clplace_runtime_options_init(clplace_runtime_options *options, size_t size)
{
    clp_sized_write(options, size, &default_options);
}

static clplace_status set_up(clplace_runtime *runtime, const clplace_runtime_options *given)
{
    clplace_runtime_options options = default_options;
    CLP_TRY(clp_sized_read(&options, given,
                           CLP_SIZE_THROUGH(clplace_runtime_options, ignore_environment),
                           "clplace_runtime_options"));
    CLP_TRY(clp_settings_read(&runtime->settings, &options));
    CLP_TRY(clp_machine_create(&runtime->settings, &runtime->machine));
    return clp_engines_create(&runtime->settings, &runtime->engines);
}

clplace_status clplace_runtime_open(const clplace_runtime_options *options,
                                    clplace_runtime **runtime)
{
    if (!runtime)
        return clp_fail_argument("the place for the runtime is NULL");
    *runtime = calloc(1, sizeof **runtime);
    if (!*runtime)
        return clp_fail_host_memory();
    atomic_init(&(*runtime)->references, 1);
    const clplace_status status = set_up(*runtime, options);
    if (status != CLPLACE_OK) {
        clplace_runtime_release(*runtime);
        *runtime = NULL;
    }
    return status;
}

clplace_status clplace_opencl_adopt(cl_command_queue queue, const clplace_runtime_options *options,
                                    clplace_runtime **runtime)
{
    CLP_TRY(clplace_runtime_open(options, runtime));
    /* A child process could not reach the application's context. */
    free((*runtime)->settings.helper_program);
    (*runtime)->settings.helper_program = NULL;
    const clplace_status status = clp_machine_adopt((*runtime)->machine, queue);
    if (status != CLPLACE_OK) {
        clplace_runtime_release(*runtime);
        *runtime = NULL;
    }
    return status;
}

void clplace_runtime_release(clplace_runtime *runtime)
{
    /* In a forked child the drivers' objects are the parent's, and releasing them could hang. */
    if (!runtime || clp_is_forked())
        return;
    runtime->settings.logger.callback = NULL;
    if (runtime->engines)
        clp_engines_empty_pools(runtime->engines);
    clp_runtime_unref(runtime);
}
