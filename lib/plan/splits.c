#include "plan/splits.h"

#include "base/text.h"
#include "plan/call.h"
#include "plan/portions.h"
#include "plan/shares.h"
#include "tile/residence.h"
#include "tile/streamed.h"

#define ANY_ROLE (~0U)
#define LEAST_GAIN 0.03

typedef struct strategy {
    unsigned roles;                     /* of the axes that it may cut */
    int fewest_portions, most_portions; /* per share */
    const char *lack;                   /* if there is no such axis */
} strategy;

static const strategy strategies[] = {
    [CLPLACE_SPLIT_NONE] = {ANY_ROLE, 2, 16, NULL},
    [CLPLACE_SPLIT_DATA] = {1U << CLP_AXIS_INDEPENDENT, 1, 8, "it has no independent items"},
    [CLPLACE_SPLIT_HALO] = {1U << CLP_AXIS_HALO, 1, 8, "it has no axis with a window"},
    [CLPLACE_SPLIT_TENSOR] = {1U << CLP_AXIS_PANEL, 1, 8, "it has no matrix to cut into panels"},
    [CLPLACE_SPLIT_PIPELINE] = {ANY_ROLE, 2, 16, "it is a single cell"},
    [CLPLACE_SPLIT_ROUTED] = {ANY_ROLE, 4, 16, "it is a single cell"},
};

bool clp_plan_beats(const clp_plan *plan, const clp_plan *simpler)
{
    return plan->price < simpler->price - LEAST_GAIN * simpler->times.seconds;
}

/* More portions hide more of the transfers, but add halos and latencies. */
static void try_more_portions(const clp_plan_input *input, int fewest, clp_plan *best)
{
    clp_plan trial = *best;
    for (int count = fewest; count <= strategies[best->split].most_portions; count *= 2) {
        trial.portions_per_share = count;
        if (clp_forecast(input, &trial) == CLPLACE_OK && clp_plan_beats(&trial, best))
            *best = trial;
    }
}

clplace_status clp_propose_alone(const clp_plan_input *input, const clp_candidate_device *candidate,
                                 clp_plan *plan)
{
    const clp_operation *operation = input->operation;
    const clp_device *device = candidate->known.engine->device;
    *plan =
        (clp_plan){CLPLACE_SPLIT_NONE, .share_count = 1,
                   .shares = {{candidate->known.engine, .fraction = 1}}, .portions_per_share = 1};
    CLP_TRY(clp_forecast(input, plan));
    /* A stream's reads and writes take longer than its transfers, and one runner hides those. */
    if (device->limits.is_cpu || device->is_adopted || candidate == input->home ||
        plan->times.seconds < CLP_LEAST_SECONDS_TO_SPLIT ||
        clp_operation_is_streamed(operation, input->on_disk))
        return CLPLACE_OK;
    const strategy *way = &strategies[CLPLACE_SPLIT_NONE];
    plan->axis = clp_cheapest_axis(operation, way->roles, way->most_portions);
    if (plan->axis >= 0)
        try_more_portions(input, way->fewest_portions, plan);
    return CLPLACE_OK;
}

/* NULL if nothing stands in the way. */
static const char *obstacle(const clp_plan_input *input, const clp_plan *plan)
{
    if (plan->split == CLPLACE_SPLIT_PIPELINE && input->operation->stage_count < 2)
        return "it is no chain of filters";
    const strategy *way = &strategies[plan->split];
    for (int axis = 0; axis < input->operation->space.rank && plan->axis < 0; axis++) {
        if (way->roles >> input->operation->roles[axis] & 1 &&
            input->operation->space.count[axis] > 1)
            return "that would cut a block of its streamed output";
    }
    if (plan->axis < 0)
        return way->lack;
    if (clp_operation_is_bound(input->operation))
        return "its output is an array on one device";
    return input->count < 2 ? "there is only one device for it" : NULL;
}

void clp_propose_split(const clp_plan_input *input, clplace_split split, bool takes_all,
                       clp_plan *plan)
{
    const strategy *way = &strategies[split];
    const int64_t parts = clp_max(input->count, 2) * way->fewest_portions;
    *plan = (clp_plan){split, .axis = clp_cheapest_axis(input->operation, way->roles, parts),
                       .portions_per_share = way->fewest_portions};
    const char *reason = obstacle(input, plan);
    if (!reason && (clp_divide_work(input, takes_all, plan) != CLPLACE_OK ||
                    clp_forecast(input, plan) != CLPLACE_OK))
        reason = clplace_error_message();
    if (reason) {
        plan->share_count = 0;
        clp_text_append(plan->reason, sizeof plan->reason, "%s", reason);
    } else {
        try_more_portions(input, 2 * way->fewest_portions, plan);
    }
}
