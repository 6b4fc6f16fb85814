#include "measure/warm.h"

#include "compute/proof.h"
#include "exec/runtime.h"
#include "graph/run.h"
#include "measure/workloads.h"
#include "tile/tile.h"

enum {
    SIDE = 48
};

/* A dry run lists the programs that the sample call would launch, beside those listed already. */
static clplace_status list_programs(clp_engine *engine, const clp_sample_call *call,
                                    clp_work_count *count)
{
    const int64_t shape[] = {SIDE, SIDE};
    clplace_array *array = NULL;
    float cells[SIDE * SIDE] = {0};
    CLP_TRY(clplace_array_wrap(cells, call->type, 2, shape, NULL, &array));
    clp_sample_arrays sample = {array, array, .omits_holes = call->type == CLPLACE_INT16};
    if (sample.omits_holes)
        sample.nodata = clplace_value_integer(INT16_MIN);
    clplace_job *job = NULL;
    clplace_status status = clp_sample_job(call, &sample, &job);
    if (status == CLPLACE_OK) {
        clp_job_run run;
        clp_memory_need need;
        clp_job_run_init(&run, job, (clplace_job_arrays){&sample.input, 1, &array, 1}, NULL);
        status = clp_tile_need(&run.operation, engine, &run.operation.space, count, &need);
    }
    clplace_job_release(job);
    clplace_array_release(array);
    return status;
}

/* Such a status says nothing of the device, and leaves the retest incomplete. */
static bool ends_retest(clplace_status status)
{
    return status == CLPLACE_ERROR_CANCELLED || status == CLPLACE_ERROR_SYSTEM;
}

/* What is wrong with the device goes into its health. */
static clplace_status retest(const clp_prover *prover)
{
    clp_engine *engine = prover->engine;
    clp_health *health = engine->device->health;
    clplace_status status = clp_prove_device(prover);
    if (status != CLPLACE_OK) {
        if (!ends_retest(status))
            clp_health_fail(health, CLP_FOR_THIS_RUNTIME, clplace_error_message(), NULL);
        return status;
    }
    clp_engine_limit_loops(engine, clp_health_loop_limit(health));
    clp_work_count count = {0};
    clp_sample_cursor cursor = {.use = CLP_SAMPLES_TO_WARM};
    for (clp_sample_call call; clp_sample_next(&cursor, &call);) {
        if (list_programs(engine, &call, &count) != CLPLACE_OK)
            clp_health_degrade(health, clplace_error_message());
    }
    for (int i = 0; i < count.program_count && !ends_retest(status); i++) {
        status = clp_prove_program(prover, count.programs[i]);
        if (status != CLPLACE_OK && !ends_retest(status))
            clp_health_degrade(health, clplace_error_message());
    }
    return status;
}

clplace_status clp_warm_device(clplace_runtime *runtime, clp_device *device, double seconds)
{
    if (runtime->settings.helper_program || !clp_health_is_fatal(device->health)) {
        clp_engine_snapshot snapshot;
        clp_build_costs costs = {0};
        CLP_TRY(clp_engines_peek(runtime->engines, device, &snapshot));
        clp_health_begin_retest(device->health);
        const clplace_status status = retest(&(clp_prover){snapshot.engine, &costs, seconds});
        clp_health_end_retest(device->health, !ends_retest(status));
        if (ends_retest(status))
            return status;
    }
    clp_diagnosis diagnosis;
    clp_health_diagnose(device->health, &diagnosis);
    if (diagnosis.state == CLPLACE_STATE_OK)
        return CLPLACE_OK;
    return clp_fail(CLPLACE_ERROR_DEVICE, CLPLACE_LAYER_OPENCL, 0, "%s", diagnosis.reason);
}
