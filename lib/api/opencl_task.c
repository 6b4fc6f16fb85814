/* The parts of clplace/opencl.h that build a caller's own programs and run its functions. */
#include "base/cancel.h"
#include "device/health.h"
#include "device/pocl_cache.h"
#include "exec/entry.h"
#include "program/compiler.h"

#include <clplace/opencl.h>

#include <stdlib.h>
#include <string.h>

clplace_status clplace_opencl_check(cl_int code, const char *what)
{
    return clp_cl_check(code, what ? what : "an OpenCL call");
}

typedef struct building {
    clp_task task;
    clp_program_spec spec;
    cl_kernel *kernel;
} building;

static bool includes_files(const clp_program_spec *spec)
{
    for (const char *mark = spec->source; (mark = strchr(mark, '#')); mark++) {
        if (strncmp(mark + 1 + strspn(mark + 1, " \t"), "include", strlen("include")) == 0)
            return true;
    }
    return strstr(spec->options, "-include") != NULL;
}

/* An included file may have changed, so neither a binary nor a failure is remembered. */
static clplace_status build_afresh(const building *work, const clp_device *device,
                                   clp_build_costs *costs)
{
    CLP_TRY(clp_cancel_check());
    CLP_TRY(clp_pocl_cache_check_room(device));
    const clp_digest key = clp_compiler_key(device, &work->spec);
    const double start = clp_build_begin(costs);
    const clp_marker marker = clp_health_enter_driver(device->health, &key, work->spec.kernel);
    clp_compiled compiled;
    char *log = NULL;
    const clplace_status status = clp_compile_source(device, &work->spec, &compiled, &log);
    clp_health_leave_driver(device->health, &marker, &key, false);
    clp_build_end(costs, start);
    free(log);
    CLP_TRY(status);
    costs->programs_built++;
    cl_int code = CL_SUCCESS;
    *work->kernel = clCreateKernel(compiled.program, work->spec.kernel, &code);
    clp_compiled_release(&compiled);
    return clp_cl_check(code, "creating the kernel");
}

static clplace_status attempt_build(clp_task *task, clp_engine *engine)
{
    const building *work = (const building *)task;
    if (includes_files(&work->spec))
        return build_afresh(work, engine->device, &task->costs);
    return clp_programs_create_kernel(engine->programs, &work->spec, &task->costs, work->kernel);
}

static clplace_status build(building *work, const clp_call *call, cl_device_id id)
{
    if (!work->kernel)
        return clp_fail_argument("the place for the kernel is NULL");
    *work->kernel = NULL;
    if (!work->spec.source || !work->spec.kernel)
        return clp_fail_argument("the %s is NULL", work->spec.source ? "kernel's name" : "source");
    CLP_TRY(clp_machine_discover(call->machine));
    clp_inventory *list = &call->machine->list;
    for (int i = 0; i < list->count; i++) {
        if (list->devices[i].id == id) {
            work->task.home = &list->devices[i];
            return clp_place_task(&work->task, call);
        }
    }
    return clp_fail_argument("the device is not one of the runtime's");
}

clplace_status clplace_opencl_build(clplace_runtime *runtime, cl_device_id device,
                                    const char *source, const char *kernel_name,
                                    const char *options, cl_kernel *kernel, clplace_report *report)
{
    building work = {{.attempt = attempt_build, .cannot_retry = true},
                     {.kernel = kernel_name, .source = source, .options = options ? options : ""},
                     kernel};
    clp_call call;
    clplace_report ours;
    CLP_TRY(clp_call_begin(&call, runtime, &ours, report));
    return clp_call_end(&call, report, build(&work, &call, device));
}

typedef struct running {
    clp_task task;
    clplace_opencl_fn function;
    void *user;
} running;

static clplace_status call_function(const running *work, const clp_device *device)
{
    const clplace_opencl_site site = {sizeof site, device->selector, device->context, device->id,
                                      device->array_queue};
    /* This message stands if the function fails without setting one. */
    clp_error_set(CLPLACE_LAYER_OPENCL, 0, "the application's function failed");
    const clplace_status status = work->function(work->user, &site);
    if (device->is_adopted)
        return status;
    /*
     * The queue is drained after a failure too, so that no old work touches the application's
     * memory during the next attempt.
     */
    const cl_int finished = clFinish(site.queue);
    return status == CLPLACE_OK ? clp_cl_check(finished, "the application's work") : status;
}

static clplace_status attempt_function(clp_task *task, clp_engine *engine)
{
    const clplace_status status = call_function((const running *)task, engine->device);
    if (status != CLPLACE_ERROR_DEVICE_MEMORY)
        return status;
    clp_pool_empty(engine->pool);
    return call_function((const running *)task, engine->device);
}

clplace_status clplace_opencl_run(clplace_runtime *runtime, const char *device,
                                  clplace_opencl_fn function, void *user, clplace_report *report)
{
    running work = {{.attempt = attempt_function}, function, user};
    clp_call call;
    clplace_report ours;
    CLP_TRY(clp_call_begin(&call, runtime, &ours, report));
    call.selector = device;
    return clp_call_end(&call, report,
                        function ? clp_place_task(&work.task, &call)
                                 : clp_fail_argument("the function is NULL"));
}
