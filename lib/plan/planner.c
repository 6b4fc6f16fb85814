#include "plan/planner.h"

#include "base/text.h"
#include "plan/splits.h"
#include "tile/residence.h"

#include <math.h>
#include <stdlib.h>

/*
 * Without a calibration, a set of devices shares a job only if the job is guessed to take at least
 * this many seconds, and sharing to take at most this part of that time.
 */
#define LEAST_GUESS_TO_SHARE 0.01
#define MOST_GUESSED_SHARE 0.8

enum {
    SPLIT_COUNT = CLPLACE_SPLIT_ROUTED - CLPLACE_SPLIT_DATA + 1
};

typedef struct planning {
    const clp_call *call;
    clp_selection *selection;
    clp_plan_input input;
    bool is_calibrated;  /* Every candidate device is calibrated. */
    clp_plan_list *list; /* This is NULL if only the chosen plan is wanted. */
    clp_plan *best;
    bool has_best;
} planning;

/*
 * Work on device arrays may leave their device only if the selector covers both that device and
 * others.
 */
static clplace_status select_for(const clp_operation *operation, const clp_call *call,
                                 clp_selection *selection)
{
    clp_device *home = clp_operation_home(operation);
    if (!home)
        return clp_select(call->machine, call->selector, selection);
    if (clp_operation_is_bound(operation) ||
        clp_select(call->machine, call->selector, selection) != CLPLACE_OK ||
        !clp_device_list_has(&selection->eligible, home))
        *selection = clp_selection_of(home);
    clp_selection_prefer(selection, home);
    return CLPLACE_OK;
}

static clplace_status add_candidate(planning *work, clp_device *device)
{
    clp_plan_input *input = &work->input;
    clp_candidate_device *candidate = &input->candidates[input->count++];
    CLP_TRY(clp_engines_peek(work->call->engines, device, &candidate->snapshot));
    const clp_line *lines = candidate->snapshot.model->lines;
    const bool is_far = lines[CLP_FAR_UPLOAD].is_measured && lines[CLP_FAR_DOWNLOAD].is_measured &&
                        clp_topology_is_far(clp_machine_topology(work->call->machine), device);
    candidate->upload = &lines[is_far ? CLP_FAR_UPLOAD : CLP_UPLOAD];
    candidate->download = &lines[is_far ? CLP_FAR_DOWNLOAD : CLP_DOWNLOAD];
    if (device == clp_operation_home(input->operation))
        input->home = candidate;
    return CLPLACE_OK;
}

/* Lists the candidate devices, starting with the selection's first. */
static clplace_status begin(planning *work, const clp_operation *operation)
{
    CLP_TRY(select_for(operation, work->call, work->selection));
    clp_plan_input *input = &work->input;
    input->operation = operation;
    input->on_disk = work->selection->on_disk;
    clp_device *first = work->selection->order.devices[0];
    CLP_TRY(add_candidate(work, first));
    clp_inventory *all = &work->call->machine->list;
    for (clp_device *device = all->devices; device < all->devices + all->count; device++) {
        if (device != first && clp_device_list_has(&work->selection->eligible, device))
            CLP_TRY(add_candidate(work, device));
    }
    work->is_calibrated = true;
    for (int i = 0; i < input->count; i++)
        work->is_calibrated &= input->candidates[i].snapshot.model->is_calibrated;
    return CLPLACE_OK;
}

static void consider(planning *work, const clp_plan *plan, bool is_better)
{
    if (is_better && !plan->reason[0]) {
        *work->best = *plan;
        work->has_best = true;
        if (work->list)
            work->list->chosen = work->list->count;
    }
    if (work->list)
        work->list->plans[work->list->count++] = *plan;
}

static clplace_status consider_alone(planning *work, const clp_candidate_device *candidate,
                                     bool may_win)
{
    clp_plan plan;
    const clplace_status status = clp_propose_alone(&work->input, candidate, &plan);
    if (status != CLPLACE_OK)
        clp_text_append(plan.reason, sizeof plan.reason, "%s", clplace_error_message());
    consider(work, &plan, may_win && (!work->has_best || clp_plan_beats(&plan, work->best)));
    return status;
}

/* Routing balances the load by itself, so it may be chosen without a calibration. */
static bool may_route_uncalibrated(const planning *work, clplace_split split)
{
    return split == CLPLACE_SPLIT_ROUTED && work->selection->chosen.count > 1 &&
           !work->input.home && work->best->times.seconds >= LEAST_GUESS_TO_SHARE;
}

/* Fails, if fallback is turned off, when the split that was asked for cannot apply. */
static clplace_status consider_split(planning *work, clplace_split split)
{
    const clplace_split asked = work->call->split;
    const bool is_open = asked == CLPLACE_SPLIT_AUTO && work->has_best;
    const bool is_guessed = is_open && !work->is_calibrated && may_route_uncalibrated(work, split);
    const bool may_win = is_open && work->is_calibrated && work->input.count > 1 &&
                         work->best->times.seconds >= CLP_LEAST_SECONDS_TO_SPLIT;
    if (split != asked && !is_guessed && !may_win && !work->list)
        return CLPLACE_OK;
    clp_plan plan;
    clp_propose_split(&work->input, split, split == asked || is_guessed, &plan);
    const bool wins = is_guessed
                          ? plan.times.seconds < MOST_GUESSED_SHARE * work->best->times.seconds
                          : may_win && clp_plan_beats(&plan, work->best);
    consider(work, &plan, split == asked || wins);
    if (split != asked || !plan.reason[0])
        return CLPLACE_OK;
    const char *name = work->input.operation->name;
    if (work->call->settings->no_fallback)
        return clp_fail_argument("the %s cannot be split by %s: %s; fallback is turned off", name,
                                 clplace_split_name(split), plan.reason);
    clp_log(&work->call->settings->logger, CLPLACE_LOG_WARNING, "the %s is not split by %s: %s",
            name, clplace_split_name(split), plan.reason);
    return CLPLACE_OK;
}

/* Chooses the best plan. It finds none if the job has to fall back to another device. */
static clplace_status choose(planning *work)
{
    const clp_plan_input *input = &work->input;
    for (int i = 0; i < input->count; i++) {
        const bool may_win = i == 0 || work->is_calibrated;
        if (may_win || work->list)
            (void)consider_alone(work, &input->candidates[i], may_win);
    }
    for (int split = CLPLACE_SPLIT_DATA; split <= CLPLACE_SPLIT_ROUTED; split++)
        CLP_TRY(consider_split(work, (clplace_split)split));
    return CLPLACE_OK;
}

/* Small calls are many, so a forecast that could change nothing is not made. */
static bool needs_no_forecast(const planning *work)
{
    const clp_plan_input *input = &work->input;
    const clp_engine_snapshot *first = &input->candidates[0].snapshot;
    if (work->call->split > CLPLACE_SPLIT_NONE)
        return false;
    return clp_operation_is_queued(input->operation) ||
           (input->count == 1 && !work->is_calibrated && first->engine->device->limits.is_cpu);
}

static bool takes_part(const clp_plan *plan, const clp_engine *engine)
{
    for (int i = 0; i < plan->share_count; i++) {
        if (plan->shares[i].engine == engine)
            return true;
    }
    return false;
}

static void log_choice(const planning *work)
{
    const clp_plan *plan = work->best;
    const clp_logger *logger = &work->call->settings->logger;
    if (logger->level < CLPLACE_LOG_INFO || work->input.count == 1)
        return;
    char devices[CLP_MESSAGE_SIZE] = "";
    for (int i = 0; i < plan->share_count; i++)
        clp_device_names_append(devices, sizeof devices, plan->shares[i].engine->device->selector);
    if (plan->split != CLPLACE_SPLIT_NONE)
        clp_text_append(devices, sizeof devices, ", split by %s", clplace_split_name(plan->split));
    clp_log(logger, CLPLACE_LOG_INFO, "the %s goes to %s", work->input.operation->name, devices);
}

static void commit(const planning *work)
{
    const clp_plan *plan = work->best;
    log_choice(work);
    if (plan->is_measured && !clp_operation_is_queued(work->input.operation))
        work->call->report->predicted_seconds = plan->times.seconds;
    if (plan->split == CLPLACE_SPLIT_NONE)
        clp_selection_prefer(work->selection, plan->shares[0].engine->device);
    for (int i = 0; i < work->input.count && work->is_calibrated; i++) {
        const clp_engine *engine = work->input.candidates[i].snapshot.engine;
        clp_engines_credit(work->call->engines, engine->device,
                           takes_part(plan, engine) ? -plan->times.setup : plan->times.seconds);
    }
}

clplace_status clp_plan_for_run(const clp_operation *operation, const clp_call *call,
                                clp_selection *selection, clp_plan *plan)
{
    planning work = {call, selection, .best = plan};
    plan->split = CLPLACE_SPLIT_NONE;
    plan->portions_per_share = 1;
    plan->shares_tiles = false;
    CLP_TRY(begin(&work, operation));
    if (!needs_no_forecast(&work))
        CLP_TRY(choose(&work));
    if (work.has_best)
        commit(&work);
    call->report->split = plan->split;
    return CLPLACE_OK;
}

/* Chooses the device that a run would fall back to. */
static clplace_status choose_fallback(planning *work)
{
    clplace_status status = CLPLACE_OK;
    for (int i = 0; i < work->selection->order.count && !work->has_best; i++) {
        clp_device *device = work->selection->order.devices[i];
        int index = 0;
        while (index < work->input.count &&
               work->input.candidates[index].snapshot.engine->device != device)
            index++;
        const bool is_listed = index < work->input.count;
        if (!is_listed)
            CLP_TRY(add_candidate(work, device));
        status = consider_alone(work, &work->input.candidates[index], true);
        if (is_listed) {
            work->list->count--;
            work->list->chosen = index;
        }
    }
    return status;
}

clplace_status clp_plan_all(const clp_operation *operation, const clp_call *call,
                            clp_plan_list *list)
{
    clp_selection selection = {0};
    clp_plan best;
    planning work = {call, &selection, .list = list, .best = &best};
    *list = (clp_plan_list){0};
    CLP_TRY(begin(&work, operation));
    if (work.input.home)
        CLP_TRY(clp_check_selector(call, clp_operation_home(operation)));
    list->plans =
        calloc((size_t)work.input.count + SPLIT_COUNT + (size_t)selection.order.count, sizeof best);
    if (!list->plans)
        return clp_fail_host_memory();
    if (selection.shortfall[0])
        clp_log(&call->settings->logger, CLPLACE_LOG_WARNING, "%s", selection.shortfall);
    if (clp_region_cells(&operation->space) == 0) {
        list->plans[list->count++] =
            (clp_plan){CLPLACE_SPLIT_NONE, .share_count = 1,
                       .shares = {{work.input.candidates[0].snapshot.engine, .fraction = 1}},
                       .is_measured = work.is_calibrated};
        return CLPLACE_OK;
    }
    CLP_TRY(choose(&work));
    return choose_fallback(&work);
}
