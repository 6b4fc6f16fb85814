#include "measure/calibration.h"

#include "base/cancel.h"
#include "measure/kernels.h"
#include "measure/links.h"
#include "plan/cost_store.h"

typedef struct calibration {
    const clp_call *call;
    const clplace_calibrate_options *options;
    clp_device *device;
    clp_engine *engine;
    double seconds; /* Each series of measurements may take this long. */
    clp_cost_model model;
    json_t *fits;
} calibration;

static clplace_status publish(calibration *work, clplace_fit *fit, const clp_device *target)
{
    if (work->options->fitted)
        work->options->fitted(work->options->fitted_user, fit);
    return clp_fits_add(work->fits, fit, target);
}

/* Fits and publishes one cost line. If the series has no usable sample, the line stays a guess. */
static clplace_status conclude(calibration *work, int subject, clp_series *series)
{
    clplace_fit fit = clp_fit_named(work->device, subject);
    if (!clp_fit_line(series->samples, series->count, &fit))
        return CLPLACE_OK;
    work->model.lines[subject] =
        (clp_line){fit.start_seconds, fit.seconds_per_byte, fit.seconds_per_operation, true};
    return publish(work, &fit, NULL);
}

static clplace_status open_device(calibration *work)
{
    clp_build_costs costs = {0};
    CLP_TRY(clp_engines_get(work->call->engines, work->device, &costs, &work->engine));
    clp_series opening = {0};
    clp_series_add(&opening, (clplace_sample){1, .seconds = work->device->opening_seconds});
    return conclude(work, CLP_OPENING, &opening);
}

static clplace_status calibrate_link(calibration *work, bool is_far)
{
    clp_series up = {0};
    clp_series down = {0};
    CLP_TRY(clp_measure_link(work->engine, clp_machine_topology(work->call->machine), is_far,
                             work->seconds, &up, &down));
    CLP_TRY(conclude(work, is_far ? CLP_FAR_UPLOAD : CLP_UPLOAD, &up));
    return conclude(work, is_far ? CLP_FAR_DOWNLOAD : CLP_DOWNLOAD, &down);
}

/* A subject that the device cannot run is only logged, so that the others are still calibrated. */
static clplace_status tolerate(const calibration *work, const char *subject, clplace_status status)
{
    if (status != CLPLACE_ERROR_BUILD && status != CLPLACE_ERROR_UNSUPPORTED &&
        status != CLPLACE_ERROR_DEVICE_MEMORY)
        return status;
    clp_log(&work->call->settings->logger, CLPLACE_LOG_WARNING, "%s: %s is not calibrated: %s",
            work->device->selector, subject, clplace_error_message());
    return CLPLACE_OK;
}

static clplace_status calibrate_subject(calibration *work, clp_kernel_bench *bench, int subject)
{
    clp_series series = {0};
    const clplace_status status =
        subject == CLP_FRESH_MEMORY
            ? clp_measure_fresh_memory(bench, work->seconds, &series)
            : clp_measure_family(bench, (clp_family)subject, work->seconds, &series);
    return status == CLPLACE_OK
               ? conclude(work, subject, &series)
               : tolerate(work, clp_fit_named(work->device, subject).subject, status);
}

static clplace_status calibrate_kernels(calibration *work, clp_kernel_bench *bench)
{
    CLP_TRY(clp_testbed_open(&bench->bed, work->engine));
    for (int family = 0; family < CLP_FAMILY_COUNT; family++)
        CLP_TRY(calibrate_subject(work, bench, family));
    CLP_TRY(calibrate_subject(work, bench, CLP_FRESH_MEMORY));
    CLP_TRY(conclude(work, CLP_BUILD, &bench->builds));
    CLP_TRY(conclude(work, CLP_LOAD, &bench->loads));
    return conclude(work, CLP_CLBLAST_BUILD, &bench->clblast_builds);
}

/* A CPU works in host memory, so a transfer to or from one is a plain upload or download. */
static bool are_peers(const clp_device *device, const clp_device *other)
{
    return device != other && !device->limits.is_cpu && !other->limits.is_cpu;
}

/*
 * Failures are ignored here, because a fault of the target is reported when the target is
 * calibrated.
 */
static clplace_status calibrate_peer(calibration *work, clp_device *target)
{
    clp_build_costs costs = {0};
    clp_engine *engine = NULL;
    clp_series series = {0};
    clplace_fit fit = clp_fit_named_peer(work->device, target);
    if (clp_engines_get(work->call->engines, target, &costs, &engine) != CLPLACE_OK ||
        clp_measure_handover(work->engine, engine, work->seconds, &series) != CLPLACE_OK ||
        !clp_fit_line(series.samples, series.count, &fit))
        return CLPLACE_OK;
    clp_pool_empty(engine->pool);
    return publish(work, &fit, target);
}

static clplace_status measure(calibration *work, const clp_device_list *selected)
{
    CLP_TRY(clp_profile_check_writable(work->device, work->call->settings));
    CLP_TRY(open_device(work));
    CLP_TRY(calibrate_link(work, false));
    if (work->device->kind == CLP_DISCRETE_GPU)
        CLP_TRY(calibrate_link(work, true));
    clp_kernel_bench bench = {.logger = &work->call->settings->logger, .model = &work->model};
    const clplace_status status = calibrate_kernels(work, &bench);
    clp_testbed_close(&bench.bed);
    CLP_TRY(status);
    for (int i = 0; i < selected->count; i++) {
        if (are_peers(work->device, selected->devices[i]))
            CLP_TRY(calibrate_peer(work, selected->devices[i]));
    }
    return clp_cancel_check();
}

clplace_status clp_calibrate_device(const clp_call *call, clp_device *device,
                                    const clp_device_list *selected,
                                    const clplace_calibrate_options *options)
{
    const int devices = selected->count;
    const int series_each = CLP_FAMILY_COUNT + 2 + devices;
    calibration work = {call, options, device, .seconds = options->seconds / devices / series_each,
                        .fits = json_array()};
    clp_cost_model_guess(&work.model, device);
    clplace_status status = work.fits ? measure(&work, selected) : clp_fail_host_memory();
    if (status == CLPLACE_OK)
        status = clp_fits_store(work.fits, device, call->settings);
    json_decref(work.fits);
    if (work.engine)
        clp_pool_empty(work.engine->pool);
    clp_engines_forget_model(call->engines, device);
    return clp_device_blame(device, status);
}
