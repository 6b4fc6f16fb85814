#include "measure/warm.h"

#include "base/cancel.h"
#include "compute/warm_child.h"
#include "exec/runtime.h"
#include "measure/workloads.h"

#include <math.h>
#include <string.h>

enum {
    SIDE = 48,
    CELLS = SIDE * SIDE,
    LEVEL = 100 /* The ground is flat at this height, with one hole if it is int16. */
};

typedef union raster {
    float reals[CELLS];
    int16_t integers[CELLS];
} raster;

static const int16_t nodata = INT16_MIN;

static void make_ground(const clp_sample_call *job, raster *ground)
{
    for (int i = 0; i < CELLS; i++) {
        if (job->type == CLPLACE_INT16)
            ground->integers[i] = (int16_t)(i == CELLS / 2 ? nodata : LEVEL);
        else
            ground->reals[i] = LEVEL;
    }
}

static bool is_unchanged(const clp_sample_call *job, const raster *before, const raster *after)
{
    for (int i = 0; i < CELLS; i++) {
        if (job->type == CLPLACE_INT16 ? after->integers[i] != before->integers[i]
                                       : !(fabsf(after->reals[i] - before->reals[i]) < 0.01F))
            return false;
    }
    return true;
}

static clplace_status filter(clplace_runtime *runtime, const clp_device *device,
                             const clp_sample_call *job, raster rasters[2], clplace_report *report)
{
    const int64_t shape[] = {SIDE, SIDE};
    clplace_array *arrays[2] = {NULL, NULL};
    clplace_status status = CLPLACE_OK;
    for (int i = 0; i < 2 && status == CLPLACE_OK; i++)
        status = clplace_array_wrap(&rasters[i], job->type, 2, shape, NULL, &arrays[i]);
    clp_sample_arrays sample = {arrays[0], arrays[1], .omits_holes = job->type == CLPLACE_INT16};
    if (sample.omits_holes)
        sample.nodata = clplace_value_integer(nodata);
    if (status == CLPLACE_OK)
        status = clp_sample_run(runtime, device->selector, job, &sample, report);
    clplace_array_release(arrays[0]);
    clplace_array_release(arrays[1]);
    return status;
}

static void run_job(clplace_runtime *runtime, const clp_device *device, const clp_sample_call *job,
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
    clp_health_begin_retest(device->health);
    clp_engine *engine = NULL;
    const clplace_status status = clp_engines_get(runtime->engines, device, costs, &engine);
    if (status != CLPLACE_OK && status != CLPLACE_ERROR_CANCELLED)
        clp_health_fail(device->health, CLP_FOR_THIS_RUNTIME, clplace_error_message(), NULL);
    clp_sample_cursor cursor = {.use = CLP_SAMPLES_TO_WARM};
    for (clp_sample_call job; !has_failed(device) && clp_sample_next(&cursor, &job);)
        run_job(runtime, device, &job, costs);
    clp_health_end_retest(device->health, !clp_cancel_is_requested());
}

clplace_status clp_warm_as_child(clplace_runtime *runtime, const char *identity)
{
    CLP_TRY(clp_runtime_discover(runtime));
    clp_inventory *list = &runtime->machine->list;
    for (clp_device *device = list->devices; device < list->devices + list->count; device++) {
        if (strcmp(clp_health_identity(device->health)->hex, identity) != 0)
            continue;
        clp_build_costs costs = {0};
        CLP_TRY(clp_warm_child_reply_started());
        warm_here(runtime, device, &costs);
        return clp_warm_child_reply_finished(device, &costs);
    }
    return clp_fail(CLPLACE_ERROR_NO_DEVICE, CLPLACE_LAYER_HOST, 0,
                    "clplace %s sees no such device; is the library of another release?",
                    clplace_version());
}

clplace_status clp_warm_device(clplace_runtime *runtime, clp_device *device, double seconds)
{
    clp_build_costs costs = {0};
    if (runtime->settings.helper_program)
        CLP_TRY(clp_warm_up_in_child(device, &runtime->settings, seconds, &costs));
    else if (!clp_health_is_fatal(device->health))
        warm_here(runtime, device, &costs);
    clp_diagnosis diagnosis;
    clp_health_diagnose(device->health, &diagnosis);
    if (diagnosis.state == CLPLACE_STATE_OK)
        return CLPLACE_OK;
    return clp_fail(CLPLACE_ERROR_DEVICE, CLPLACE_LAYER_OPENCL, 0, "%s", diagnosis.reason);
}
