#include "plan/shares.h"

#include "plan/portions.h"

#include <math.h>
#include <stdlib.h>

/* For a device that takes part only because it was asked to. */
#define LEAST_FRACTION 0.01

enum {
    SMALL_PART = 8
};

/* A device takes `fixed + fraction * whole` seconds for a fraction of the job. */
typedef struct pace {
    const clp_candidate_device *candidate;
    double fixed, whole;
    double compute; /* of the whole job's kernels alone */
} pace;

/* With two runners, only about a quarter of the shorter of transfers and kernels stays exposed. */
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
    clp_engine *engine = candidate->known.engine;
    return clp_budget_make(input->operation, engine, input->on_disk,
                           clp_runners_for(input->operation, engine->device));
}

/* The line through the whole job and a small part of it. */
static clplace_status find_pace(const clp_plan_input *input, int axis, bool counts_setup,
                                pace *found)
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

static int by_place(const void *a, const void *b)
{
    const clp_candidate_device *first = ((const pace *)a)->candidate;
    const clp_candidate_device *second = ((const pace *)b)->candidate;
    return (first > second) - (first < second);
}

static int by_speed(const void *a, const void *b)
{
    const double first = ((const pace *)a)->fixed + ((const pace *)a)->whole;
    const double second = ((const pace *)b)->fixed + ((const pace *)b)->whole;
    return first != second ? (first > second) - (first < second) : by_place(a, b);
}

/* When these devices are done, if they all finish together. */
static double finishing_time(const pace *paces, int count)
{
    double work = 1;
    double speed = 0;
    for (const pace *next = paces; next < paces + count; next++) {
        work += next->fixed / next->whole;
        speed += 1 / next->whole;
    }
    return work / speed;
}

/* Moves those that take part to the front, in the input's order, and returns their number. */
static int choose_members(pace *paces, int count, int most, bool takes_all)
{
    qsort(paces, (size_t)count, sizeof *paces, by_speed);
    int members = 2;
    for (int i = members; i < count && members < most; i++) {
        if (takes_all || paces[i].fixed < finishing_time(paces, members))
            paces[members++] = paces[i];
    }
    qsort(paces, (size_t)members, sizeof *paces, by_place);
    return members;
}

static void divide_cells(const pace *paces, clp_plan *plan)
{
    const double finish = finishing_time(paces, plan->share_count);
    double total = 0;
    for (int i = 0; i < plan->share_count; i++) {
        plan->shares[i].fraction = fmax((finish - paces[i].fixed) / paces[i].whole, LEAST_FRACTION);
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

/* Each device gets the run of stages that comes nearest to its part of the speed. */
static void end_segments(const pace *paces, const double *seconds, int stages, clp_plan *plan)
{
    double speed = 0;
    for (int i = 0; i < plan->share_count; i++)
        speed += 1 / paces[i].compute;
    double due = 0;
    int first = 0;
    for (int i = 0; i < plan->share_count; i++) {
        const int later_shares = plan->share_count - 1 - i;
        due += seconds[stages] / paces[i].compute / speed;
        int end = later_shares ? first + 1 : stages;
        while (end < stages - later_shares && seconds[end + 1] - due < due - seconds[end])
            end++;
        plan->shares[i].end_stage = end;
        plan->shares[i].fraction = (seconds[end] - seconds[first]) / seconds[stages];
        first = end;
    }
}

static clplace_status divide_stages(const clp_plan_input *input, const pace *paces, clp_plan *plan)
{
    const int stages = input->operation->stage_count;
    double *seconds = calloc((size_t)stages + 1, sizeof *seconds);
    const clplace_status status =
        seconds ? time_stages(input, paces[0].candidate, seconds) : clp_fail_host_memory();
    if (status == CLPLACE_OK)
        end_segments(paces, seconds, stages, plan);
    free(seconds);
    return status;
}

clplace_status clp_divide_work(const clp_plan_input *input, bool takes_all, clp_plan *plan)
{
    pace paces[CLP_MAX_DEVICES];
    int count = 0;
    clplace_status refusal = CLPLACE_OK;
    for (const clp_candidate_device *candidate = input->candidates;
         candidate < input->candidates + input->count; candidate++) {
        paces[count].candidate = candidate;
        const clplace_status status = find_pace(input, plan->axis, !takes_all, &paces[count]);
        count += status == CLPLACE_OK;
        if (status != CLPLACE_OK)
            refusal = clp_device_blame(candidate->known.engine->device, status);
    }
    if (count < 2)
        return refusal;

    const bool is_pipeline = plan->split == CLPLACE_SPLIT_PIPELINE;
    const int64_t most = clp_min(clp_most_portions(input->operation, plan->axis),
                                 is_pipeline ? input->operation->stage_count : count);
    plan->share_count = choose_members(paces, count, (int)most, takes_all);
    for (int i = 0; i < plan->share_count; i++)
        plan->shares[i].engine = paces[i].candidate->known.engine;
    if (is_pipeline)
        return divide_stages(input, paces, plan);
    divide_cells(paces, plan);
    return CLPLACE_OK;
}
