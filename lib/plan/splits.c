#include "plan/splits.h"

#include "base/text.h"
#include "plan/call.h"
#include "plan/portions.h"
#include "plan/shares.h"
#include "tile/budget.h"
#include "tile/residence.h"
#include "tile/stream_cut.h"
#include "tile/streamed.h"

#define ANY_ROLE (~0U)
#define LEAST_GAIN 0.03

typedef struct strategy {
    unsigned roles;                     /* The split may cut an axis whose role has a bit here. */
    int fewest_portions, most_portions; /* These bound the portions of each share. */
    const char *no_axis_reason;         /* This reason is given if the job has no such axis. */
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
    clp_plan variant = *best;
    for (int count = fewest; count <= strategies[best->split].most_portions; count *= 2) {
        variant.portions_per_share = count;
        if (clp_forecast(input, &variant) == CLPLACE_OK && clp_plan_beats(&variant, best))
            *best = variant;
    }
}

/*
 * Slices would be read far apart, and could cut a stream's blocks. So the runners of a streamed job
 * share its usual tiles, provided that their shares of the memory leave those as good.
 */
static void try_sharing_tiles(const clp_plan_input *input, clp_plan *best)
{
    const clp_operation *operation = input->operation;
    clp_plan variant = *best;
    variant.shares_tiles = true;
    if (best->tiles < 2 || clp_forecast(input, &variant) != CLPLACE_OK ||
        !clp_plan_beats(&variant, best))
        return;
    clp_region tiles[] = {operation->space, operation->space};
    for (int i = 0; i < 2; i++) {
        const clp_share *share = i ? variant.shares : best->shares;
        const clp_budget budget =
            clp_budget_make(operation, share->engine, input->on_disk, share->runners);
        if (clp_budget_find_typical(&budget, &tiles[i]) != CLPLACE_OK)
            return;
    }
    if (clp_stream_is_as_good(operation, &tiles[1], &tiles[0]))
        *best = variant;
}

clplace_status clp_propose_alone(const clp_plan_input *input, const clp_candidate_device *candidate,
                                 clp_plan *plan)
{
    const clp_operation *operation = input->operation;
    const clp_device *device = candidate->snapshot.engine->device;
    *plan = (clp_plan){CLPLACE_SPLIT_NONE, .share_count = 1,
                       .shares = {{candidate->snapshot.engine, .fraction = 1}},
                       .portions_per_share = 1};
    CLP_TRY(clp_forecast(input, plan));
    if (device->limits.is_cpu || device->is_adopted || candidate == input->home ||
        plan->times.seconds < CLP_LEAST_SECONDS_TO_SPLIT)
        return CLPLACE_OK;
    if (clp_operation_is_streamed(operation, input->on_disk)) {
        try_sharing_tiles(input, plan);
        return CLPLACE_OK;
    }
    const strategy *rules = &strategies[CLPLACE_SPLIT_NONE];
    plan->axis = clp_cheapest_axis(operation, rules->roles, rules->most_portions);
    if (plan->axis >= 0)
        try_more_portions(input, rules->fewest_portions, plan);
    return CLPLACE_OK;
}

/* Returns why the split cannot apply to the job, or NULL if it can. */
static const char *why_inapplicable(const clp_plan_input *input, const clp_plan *plan)
{
    if (plan->split == CLPLACE_SPLIT_PIPELINE && input->operation->stage_count < 2)
        return "it is no chain of filters";
    const strategy *rules = &strategies[plan->split];
    for (int axis = 0; axis < input->operation->space.rank && plan->axis < 0; axis++) {
        if (rules->roles >> input->operation->roles[axis] & 1 &&
            input->operation->space.count[axis] > 1)
            return "that would cut a block of its streamed output";
    }
    if (plan->axis < 0)
        return rules->no_axis_reason;
    if (clp_operation_is_bound(input->operation))
        return "its output is an array on one device";
    return input->count < 2 ? "there is only one device for it" : NULL;
}

void clp_propose_split(const clp_plan_input *input, clplace_split split, bool takes_all,
                       clp_plan *plan)
{
    const strategy *rules = &strategies[split];
    const int64_t parts = clp_max(input->count, 2) * rules->fewest_portions;
    *plan = (clp_plan){split, .axis = clp_cheapest_axis(input->operation, rules->roles, parts),
                       .portions_per_share = rules->fewest_portions};
    const char *reason = why_inapplicable(input, plan);
    if (!reason && (clp_divide_work(input, takes_all, plan) != CLPLACE_OK ||
                    clp_forecast(input, plan) != CLPLACE_OK))
        reason = clplace_error_message();
    if (reason) {
        plan->share_count = 0;
        clp_text_append(plan->reason, sizeof plan->reason, "%s", reason);
    } else {
        try_more_portions(input, 2 * rules->fewest_portions, plan);
    }
}
