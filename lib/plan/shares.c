#include "plan/shares.h"

#include "plan/portions.h"

#include <math.h>
#include <stdlib.h>

/* A device that takes part only because the caller asked for it gets at least this share. */
#define LEAST_FRACTION 0.01

enum {
    SMALL_PART = 8
};

/* A device takes `fixed + fraction * whole` seconds for a fraction of the job. */
typedef struct time_model {
    const clp_candidate_device *candidate;
    double fixed, whole;
    double compute; /* The kernels of the whole job take this long, without transfers. */
} time_model;

/*
 * Returns a job's time on one device. With several runners, overlap hides all but about a quarter
 * of the shorter of transfers and kernels.
 */
static double seconds_of(const clp_estimate *estimate, const clp_budget *budget)
{
    const double transfer = estimate->each[CLP_UPLOADING] + estimate->each[CLP_DOWNLOADING];
    const double compute = estimate->each[CLP_COMPUTING];
    const double exposed = budget->engine->device->limits.is_cpu ? 1 : 0.25;
    return estimate->once[CLP_UPLOADING] + fmax(transfer, compute) +
           exposed * fmin(transfer, compute);
}

static clp_budget budget_at(const clp_plan_input *input, const clp_candidate_device *candidate)
{
    clp_engine *engine = candidate->snapshot.engine;
    return clp_budget_make(input->operation, engine, input->on_disk,
                           clp_runners_for(input->operation, engine->device));
}

/* Fits a straight line through the times of the whole job and of a small part of it. */
static clplace_status fit_time_model(const clp_plan_input *input, int axis, bool counts_setup,
                                     time_model *found)
{
    const clp_region *space = &input->operation->space;
    const clp_region part = clp_middle_slice(input->operation, axis, SMALL_PART);
    const clp_budget budget = budget_at(input, found->candidate);
    clp_estimate large;
    clp_estimate small;
    CLP_TRY(clp_estimate_portion(found->candidate, &budget, space, true, &large));
    CLP_TRY(clp_estimate_portion(found->candidate, &budget, &part, true, &small));
    const double all = seconds_of(&large, &budget);
    const double rest = 1 - (double)part.count[axis] / (double)space->count[axis];
    found->whole = fmax((all - seconds_of(&small, &budget)) / rest, 1e-3 * all + 1e-12);
    found->fixed = fmax(all - found->whole, 0) +
                   (counts_setup ? clp_unpaid_setup(found->candidate, large.setup) : 0);
    found->compute = large.each[CLP_COMPUTING] + 1e-12;
    return CLPLACE_OK;
}

static int by_input_order(const void *a, const void *b)
{
    const clp_candidate_device *first = ((const time_model *)a)->candidate;
    const clp_candidate_device *second = ((const time_model *)b)->candidate;
    return (first > second) - (first < second);
}

static int by_speed(const void *a, const void *b)
{
    const double first = ((const time_model *)a)->fixed + ((const time_model *)a)->whole;
    const double second = ((const time_model *)b)->fixed + ((const time_model *)b)->whole;
    return first != second ? (first > second) - (first < second) : by_input_order(a, b);
}

/* Returns the job's time if it is divided so that these devices finish together. */
static double finishing_time(const time_model *models, int count)
{
    double work = 1;
    double speed = 0;
    for (const time_model *next = models; next < models + count; next++) {
        work += next->fixed / next->whole;
        speed += 1 / next->whole;
    }
    return work / speed;
}

/* Moves the devices that take part to the front, in the input's order, and returns their number. */
static int choose_members(time_model *models, int count, int most, bool takes_all)
{
    qsort(models, (size_t)count, sizeof *models, by_speed);
    int members = 2;
    for (int i = members; i < count && members < most; i++) {
        if (takes_all || models[i].fixed < finishing_time(models, members))
            models[members++] = models[i];
    }
    qsort(models, (size_t)members, sizeof *models, by_input_order);
    return members;
}

static void divide_cells(const time_model *models, clp_plan *plan)
{
    const double finish = finishing_time(models, plan->share_count);
    double total = 0;
    for (int i = 0; i < plan->share_count; i++) {
        plan->shares[i].fraction =
            fmax((finish - models[i].fixed) / models[i].whole, LEAST_FRACTION);
        total += plan->shares[i].fraction;
    }
    for (int i = 0; i < plan->share_count; i++)
        plan->shares[i].fraction /= total;
}

/* seconds[i] is the time of the stages before stage i. */
static clplace_status time_stages(const clp_plan_input *input,
                                  const clp_candidate_device *candidate, double *seconds)
{
    const clp_operation *operation = input->operation;
    clp_budget budget = budget_at(input, candidate);
    for (int stage = 0; stage < operation->stage_count; stage++) {
        clp_operation *segment = NULL;
        CLP_TRY(operation->make_segment(operation, budget.engine, stage, stage + 1, &segment));
        budget.part = segment;
        clp_estimate estimate;
        const clplace_status status =
            clp_estimate_portion(candidate, &budget, &operation->space, true, &estimate);
        free(segment);
        CLP_TRY(status);
        seconds[stage + 1] = seconds[stage] + estimate.each[CLP_COMPUTING] + 1e-12;
    }
    return CLPLACE_OK;
}

/*
 * Gives each device the consecutive stages whose time comes nearest to its share of the total
 * speed.
 */
static void end_segments(const time_model *models, const double *seconds, int stages,
                         clp_plan *plan)
{
    double speed = 0;
    for (int i = 0; i < plan->share_count; i++)
        speed += 1 / models[i].compute;
    double due = 0;
    int first = 0;
    for (int i = 0; i < plan->share_count; i++) {
        const int later_shares = plan->share_count - 1 - i;
        due += seconds[stages] / models[i].compute / speed;
        int end = later_shares ? first + 1 : stages;
        while (end < stages - later_shares && seconds[end + 1] - due < due - seconds[end])
            end++;
        plan->shares[i].end_stage = end;
        plan->shares[i].fraction = (seconds[end] - seconds[first]) / seconds[stages];
        first = end;
    }
}

static clplace_status divide_stages(const clp_plan_input *input, const time_model *models,
                                    clp_plan *plan)
{
    const int stages = input->operation->stage_count;
    double *seconds = calloc((size_t)stages + 1, sizeof *seconds);
    const clplace_status status =
        seconds ? time_stages(input, models[0].candidate, seconds) : clp_fail_host_memory();
    if (status == CLPLACE_OK)
        end_segments(models, seconds, stages, plan);
    free(seconds);
    return status;
}

clplace_status clp_divide_work(const clp_plan_input *input, bool takes_all, clp_plan *plan)
{
    time_model models[CLP_MAX_DEVICES];
    int count = 0;
    clplace_status refusal = CLPLACE_OK;
    for (const clp_candidate_device *candidate = input->candidates;
         candidate < input->candidates + input->count; candidate++) {
        models[count].candidate = candidate;
        const clplace_status status = fit_time_model(input, plan->axis, !takes_all, &models[count]);
        count += status == CLPLACE_OK;
        if (status != CLPLACE_OK)
            refusal = clp_device_blame(candidate->snapshot.engine->device, status);
    }
    if (count < 2)
        return refusal;

    const bool is_pipeline = plan->split == CLPLACE_SPLIT_PIPELINE;
    const int64_t most = clp_min(clp_most_portions(input->operation, plan->axis),
                                 is_pipeline ? input->operation->stage_count : count);
    plan->share_count = choose_members(models, count, (int)most, takes_all);
    for (int i = 0; i < plan->share_count; i++)
        plan->shares[i].engine = models[i].candidate->snapshot.engine;
    if (is_pipeline)
        return divide_stages(input, models, plan);
    divide_cells(models, plan);
    return CLPLACE_OK;
}
