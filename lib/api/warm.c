#include "measure/warm.h"

#include "base/cancel.h"
#include "base/sized.h"
#include "base/text.h"
#include "compute/trial.h"
#include "device/selection.h"
#include "exec/runtime.h"

#include <clplace/device.h>
#include <clplace/filter.h>

#include <math.h>
#include <string.h>

enum {
    SIDE = 48,
    CELLS = SIDE * SIDE,
    LEVEL = 100 /* of the flat ground that every one of these filters leaves as it is */
};

typedef struct common_job {
    clplace_step step;
    bool is_int16; /* with a hole; else float32 without */
} common_job;

typedef union raster {
    float reals[CELLS];
    int16_t integers[CELLS];
} raster;

static const int16_t nodata = INT16_MIN;

static const clplace_warm_options default_options = {
    .struct_size = sizeof default_options,
    .timeout_seconds = CLP_TRIAL_SECONDS,
};

void clplace_warm_options_init(clplace_warm_options *options, size_t size)
{
    clp_sized_write(options, size, &default_options);
}

static void make_ground(const common_job *job, raster *ground)
{
    for (int i = 0; i < CELLS; i++) {
        if (job->is_int16)
            ground->integers[i] = (int16_t)(i == CELLS / 2 ? nodata : LEVEL);
        else
            ground->reals[i] = LEVEL;
    }
}

static bool is_unchanged(const common_job *job, const raster *before, const raster *after)
{
    for (int i = 0; i < CELLS; i++) {
        if (job->is_int16 ? after->integers[i] != before->integers[i]
                          : !(fabsf(after->reals[i] - before->reals[i]) < 0.01F))
            return false;
    }
    return true;
}

static clplace_status filter(clplace_runtime *runtime, const clp_device *device,
                             const common_job *job, raster rasters[2], clplace_report *report)
{
    const int64_t shape[] = {SIDE, SIDE};
    clplace_filter_options options = clplace_filter_options_default();
    options.device = device->selector;
    if (job->is_int16) {
        options.nan_policy = CLPLACE_NAN_OMIT;
        options.input_nodata = options.output_nodata = &nodata;
    }
    clplace_array *arrays[2] = {NULL, NULL};
    clplace_status status = CLPLACE_OK;
    for (int i = 0; i < 2 && status == CLPLACE_OK; i++)
        status = clplace_array_wrap(&rasters[i], job->is_int16 ? CLPLACE_INT16 : CLPLACE_FLOAT32, 2,
                                    shape, NULL, &arrays[i]);
    if (status == CLPLACE_OK)
        status = clplace_filter(runtime, &job->step, 1, arrays[0], arrays[1], &options, report);
    clplace_array_release(arrays[0]);
    clplace_array_release(arrays[1]);
    return status;
}

static void run_job(clplace_runtime *runtime, const clp_device *device, const common_job *job,
                    clp_build_costs *costs)
{
    raster rasters[2] = {{.reals = {0}}, {.reals = {0}}};
    make_ground(job, &rasters[0]);
    clplace_report report = clplace_report_default();
    const clplace_status status = filter(runtime, device, job, rasters, &report);
    costs->programs_built += report.programs_built;
    if (status == CLPLACE_ERROR_CANCELLED)
        return;
    if (report.fell_back)
        clp_health_degrade(device->health, report.fallback_reason);
    else if (status != CLPLACE_OK)
        clp_health_degrade(device->health, clplace_error_message());
    else if (!is_unchanged(job, &rasters[0], &rasters[1]))
        clp_health_fail(device->health, CLP_UNTIL_RETRIED,
                        "it returns wrong numbers in the warm-up", NULL);
}

static bool has_failed(const clp_device *device)
{
    clp_diagnosis diagnosis;
    clp_health_diagnose(device->health, &diagnosis);
    return diagnosis.state == CLPLACE_STATE_FAILED;
}

static void warm_here(clplace_runtime *runtime, clp_device *device, clp_build_costs *costs)
{
    clplace_step disk = clplace_step_default(CLPLACE_OP_MINIMUM);
    disk.disk = 5;
    const common_job jobs[] = {
        {clplace_step_gaussian(2), false},
        {clplace_step_box(CLPLACE_OP_UNIFORM, 5), false},
        {clplace_step_box(CLPLACE_OP_MINIMUM, 5), false},
        {disk, false},
        {clplace_step_gaussian(2), true},
    };
    clp_health_begin_trial(device->health);
    clp_engine *engine = NULL;
    const clplace_status status = clp_engines_get(runtime->engines, device, costs, &engine);
    if (status != CLPLACE_OK && status != CLPLACE_ERROR_CANCELLED)
        clp_health_fail(device->health, CLP_FOR_THIS_RUNTIME, clplace_error_message(), NULL);
    for (size_t i = 0; i < CLP_COUNT(jobs) && !has_failed(device); i++)
        run_job(runtime, device, &jobs[i], costs);
    clp_health_end_trial(device->health, !clp_cancel_is_requested());
}

clplace_status clp_warm_as_child(clplace_runtime *runtime, const char *identity)
{
    CLP_TRY(clp_runtime_discover(runtime));
    clp_inventory *list = &runtime->machine->list;
    for (clp_device *device = list->devices; device < list->devices + list->count; device++) {
        if (strcmp(clp_health_identity(device->health)->hex, identity) != 0)
            continue;
        clp_build_costs costs = {0};
        CLP_TRY(clp_trial_reply_started());
        warm_here(runtime, device, &costs);
        return clp_trial_reply_finished(device, &costs);
    }
    return clp_fail(CLPLACE_ERROR_NO_DEVICE, CLPLACE_LAYER_HOST, 0,
                    "clplace %s sees no such device; is the library of another release?",
                    clplace_version());
}

/* A failure's message says what is wrong with the device, or with the helper program. */
static clplace_status warm_device(clplace_runtime *runtime, clp_device *device, double seconds)
{
    clp_build_costs costs = {0};
    if (runtime->settings.helper_program)
        CLP_TRY(clp_trial_in_child(device, &runtime->settings, seconds, &costs));
    else if (!clp_health_is_fatal(device->health))
        warm_here(runtime, device, &costs);
    clp_diagnosis diagnosis;
    clp_health_diagnose(device->health, &diagnosis);
    if (diagnosis.state == CLPLACE_STATE_OK)
        return CLPLACE_OK;
    return clp_fail(CLPLACE_ERROR_DEVICE, CLPLACE_LAYER_OPENCL, 0, "%s", diagnosis.reason);
}

static clplace_status warm_devices(clplace_runtime *runtime, const clp_device_list *selected,
                                   const clplace_warm_options *options)
{
    clplace_status failure = CLPLACE_OK;
    char faults[CLP_MESSAGE_SIZE] = "";
    bool any_passed = false;
    for (int i = 0; i < selected->count; i++) {
        clp_device *device = selected->devices[i];
        const clplace_status status = warm_device(runtime, device, options->timeout_seconds);
        CLP_TRY(clp_cancel_check());
        any_passed |= status == CLPLACE_OK;
        if (status != CLPLACE_OK) {
            failure = status;
            clp_text_append(faults, sizeof faults, "%s%s (%s): %s", faults[0] ? "; " : "",
                            device->selector, device->name, clplace_error_message());
        }
        if (options->warmed)
            options->warmed(options->warmed_user, device->index);
    }
    if (failure != CLPLACE_OK && (!any_passed || runtime->settings.no_fallback))
        return clp_fail(failure,
                        failure == CLPLACE_ERROR_DEVICE ? CLPLACE_LAYER_OPENCL : CLPLACE_LAYER_HOST,
                        0, "%s", faults);
    if (failure != CLPLACE_OK)
        clp_log(&runtime->settings.logger, CLPLACE_LOG_WARNING, "%s", faults);
    return CLPLACE_OK;
}

clplace_status clplace_warm(clplace_runtime *runtime, const clplace_warm_options *options)
{
    if (!runtime)
        return clp_fail_argument("the runtime is NULL");
    clplace_warm_options merged = default_options;
    CLP_TRY(clp_sized_read(&merged, options, CLP_SIZE_THROUGH(clplace_warm_options, warmed_user),
                           "clplace_warm_options"));
    if (!(merged.timeout_seconds > 0))
        return clp_fail_argument("the warm-up's timeout must be more than 0 seconds");
    clp_device_list selected;
    CLP_TRY(clp_select_for_trial(runtime->machine, merged.device, &selected));
    return warm_devices(runtime, &selected, &merged);
}
