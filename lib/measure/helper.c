#include "measure/helper.h"

#include "compute/probe.h"
#include "compute/trial_child.h"
#include "device/icd_child.h"
#include "exec/runtime.h"
#include "ops/matmul/clblast.h"

#include <string.h>

static clplace_status find_engine(clplace_runtime *runtime, const char *identity,
                                  clp_engine **engine)
{
    CLP_TRY(clp_runtime_discover(runtime));
    clp_inventory *list = &runtime->machine->list;
    for (clp_device *device = list->devices; device < list->devices + list->count; device++) {
        if (strcmp(clp_health_identity(device->health)->hex, identity) != 0)
            continue;
        clp_engine_snapshot snapshot;
        CLP_TRY(clp_engines_peek(runtime->engines, device, &snapshot));
        *engine = snapshot.engine;
        return CLPLACE_OK;
    }
    return clp_fail(CLPLACE_ERROR_NO_DEVICE, CLPLACE_LAYER_HOST, 0,
                    "clplace %s sees no such device; is the library of another release?",
                    clplace_version());
}

static clplace_status find_subject(const clp_device *device, const clp_trial_request *request,
                                   clp_subject *subject)
{
    const bool is_found =
        clp_subject_of_kernel(device, request->kernel, request->options, subject) ||
        clp_clblast_subject(request->kernel, request->options, subject);
    if (is_found && strcmp(subject->key.hex, request->key) == 0)
        return CLPLACE_OK;
    return clp_fail(CLPLACE_ERROR_UNSUPPORTED, CLPLACE_LAYER_HOST, 0,
                    "the helper has another %s; is the library of another release?",
                    request->kernel);
}

static clplace_status try_subject(clplace_runtime *runtime, const clp_trial_request *request)
{
    clp_engine *engine = NULL;
    clp_subject subject;
    CLP_TRY(find_engine(runtime, request->device, &engine));
    CLP_TRY(find_subject(engine->device, request, &subject));
    clp_engine_limit_loops(engine, request->loop_limit);
    /* A GPU in exclusive mode refuses a second process, which is no fault of a program's. */
    if (subject.spec.source != clp_probe_spec.source)
        CLP_TRY(clp_device_open(engine->device));
    CLP_TRY(clp_trial_reply_started());
    clp_finding finding;
    const clplace_status status = clp_trial_run(engine, &subject, &finding);
    return clp_trial_reply_finished(status, &finding);
}

static clplace_status serve_trial(char *const *arguments)
{
    clp_trial_request request;
    CLP_TRY(clp_trial_request_read(arguments, &request));
    clplace_runtime_options options = clplace_runtime_options_default();
    options.schedule = request.schedule;
    options.cache_dir = request.cache_dir;
    options.ignore_environment = 1;
    clplace_runtime *runtime = NULL;
    CLP_TRY(clplace_runtime_open(&options, &runtime));
    runtime->settings.is_helper = true;
    runtime->settings.skipped_drivers = request.skipped_drivers;
    const clplace_status status = try_subject(runtime, &request);
    clplace_runtime_release(runtime);
    return status;
}

clplace_status clp_helper_serve(char *const *arguments)
{
    const bool has_task = arguments[0] && strcmp(arguments[0], "--") == 0 && arguments[1];
    if (has_task && strcmp(arguments[1], CLP_HELPER_TRY) == 0 && clp_child_attach())
        return serve_trial(arguments + 2);
    if (has_task && strcmp(arguments[1], CLP_HELPER_START) == 0 && clp_child_attach())
        return clp_icd_serve_start(arguments[2]);
    return clp_fail_argument("only the clplace library runs the helper; see 'clplace warm'");
}
