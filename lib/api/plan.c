#include "api/plan.h"

#include "base/fork.h"
#include "base/sized.h"
#include "base/text.h"
#include "plan/planner.h"
#include "tile/residence.h"
#include "tile/streamed.h"

#include <math.h>
#include <stdlib.h>

_Static_assert(CLP_COUNT(((clplace_candidate *)0)->shares) >= CLP_MAX_DEVICES,
               "a candidate has room for every device");

struct clplace_plan {
    int count;
    clplace_candidate candidates[];
};

static const clplace_candidate empty_candidate = {.struct_size = sizeof(clplace_candidate),
                                                  .split = CLPLACE_SPLIT_NONE,
                                                  .seconds = NAN,
                                                  .transfer_seconds = NAN,
                                                  .compute_seconds = NAN,
                                                  .overlap_seconds = NAN,
                                                  .setup_seconds = NAN};

void clplace_candidate_init(clplace_candidate *candidate, size_t size)
{
    clp_sized_write(candidate, size, &empty_candidate);
}

static void describe(const clp_plan *plan, clplace_candidate *candidate)
{
    *candidate = empty_candidate;
    candidate->split = plan->split;
    candidate->device_count = plan->share_count;
    for (int i = 0; i < plan->share_count; i++) {
        clp_device_names_append(candidate->devices, sizeof candidate->devices,
                                plan->shares[i].engine->device->selector);
        candidate->shares[i] = plan->shares[i].fraction;
    }
    clp_text_append(candidate->reason, sizeof candidate->reason, "%s", plan->reason);
    if (plan->reason[0])
        return;
    candidate->tiles = plan->tiles;
    if (!plan->is_measured)
        return;
    candidate->seconds = plan->times.seconds;
    candidate->transfer_seconds = plan->times.transfer;
    candidate->compute_seconds = plan->times.compute;
    candidate->overlap_seconds = plan->times.overlap;
    candidate->setup_seconds = plan->times.setup;
}

static clplace_status publish(const clp_plan_list *list, clplace_plan **plan)
{
    *plan = malloc(sizeof **plan + (size_t)list->count * sizeof(clplace_candidate));
    if (!*plan)
        return clp_fail_host_memory();
    (*plan)->count = list->count;
    for (int i = 0; i < list->count; i++) {
        describe(&list->plans[i], &(*plan)->candidates[i]);
        (*plan)->candidates[i].is_chosen = i == list->chosen;
    }
    return CLPLACE_OK;
}

clplace_status clp_list_plans(clp_operation *operation, const clp_call *call, clplace_plan **plan)
{
    CLP_TRY(clp_check_streams(operation));
    CLP_TRY(clp_check_readable(operation));
    CLP_TRY(clp_refuse_if_forked());
    clp_plan_list list;
    clplace_status status = clp_plan_all(operation, call, &list);
    if (status == CLPLACE_OK)
        status = publish(&list, plan);
    free(list.plans);
    return status;
}

static void add_candidate(clplace_candidate *total, const clplace_candidate *more)
{
    if (more->reason[0] && !total->reason[0] && !total->is_chosen) {
        *total = *more;
        total->is_chosen = false;
    }
    if (total->reason[0])
        return;
    total->tiles += more->tiles;
    total->seconds += more->seconds;
    total->transfer_seconds += more->transfer_seconds;
    total->compute_seconds += more->compute_seconds;
    total->overlap_seconds += more->overlap_seconds;
    /* The sweeps open a device once, and share most of their programs. */
    total->setup_seconds =
        isnan(total->seconds) ? NAN : fmax(total->setup_seconds, more->setup_seconds);
}

/* Lists for one call have the same candidates in the same order, but for a fallback at the end. */
static clplace_status add_sweep(clplace_plan *total, clp_sweep *sweep, const clp_call *call)
{
    clp_settings settings = *call->settings;
    settings.logger.level = CLPLACE_LOG_ERROR; /* The first sweep has given the warnings. */
    clp_call quiet = *call;
    quiet.settings = &settings;
    clplace_plan *more;
    CLP_TRY(clp_list_plans(&sweep->run.operation, &quiet, &more));
    for (int i = 0; i < total->count && i < more->count; i++)
        add_candidate(&total->candidates[i], &more->candidates[i]);
    free(more);
    return CLPLACE_OK;
}

clplace_status clp_list_sweep_plans(const clp_sweeps *sweeps, clp_operation *whole,
                                    const clp_call *call, clplace_plan **plan)
{
    clplace_status status =
        clp_list_plans(sweeps->count > 0 ? &sweeps->list[0].run.operation : whole, call, plan);
    for (int i = 1; i < sweeps->count && status == CLPLACE_OK; i++)
        status = add_sweep(*plan, &sweeps->list[i], call);
    if (status != CLPLACE_OK) {
        free(*plan);
        *plan = NULL;
    }
    return status;
}

clplace_status clp_plan_begin(clp_call *call, clplace_runtime *runtime, clplace_report *unseen,
                              clplace_plan **plan)
{
    if (!plan)
        return clp_fail_argument("the place for the plan is NULL");
    *plan = NULL;
    return clp_call_begin(call, runtime, unseen, NULL);
}

int clplace_plan_count(const clplace_plan *plan)
{
    return plan ? plan->count : 0;
}

clplace_status clplace_plan_describe(const clplace_plan *plan, int index,
                                     clplace_candidate *candidate)
{
    if (!plan || !candidate)
        return clp_fail_argument("the %s is NULL", plan ? "place for the candidate" : "plan");
    CLP_TRY(clp_sized_check(candidate, CLP_SIZE_THROUGH(clplace_candidate, setup_seconds),
                            "clplace_candidate"));
    if (index < 0 || index >= plan->count)
        return clp_fail_argument("there is no candidate %d; the plan has %d", index, plan->count);
    clp_sized_write(candidate, candidate->struct_size, &plan->candidates[index]);
    return CLPLACE_OK;
}

void clplace_plan_release(clplace_plan *plan)
{
    free(plan);
}
