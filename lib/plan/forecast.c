#include "plan/forecast.h"

#include "plan/portions.h"
#include "tile/streamed.h"
#include "tile/tile.h"

#include <math.h>
#include <stdlib.h>

/* Starting, waking and joining a runner's thread takes about this long. */
#define RUNNER_SECONDS 60e-6

/* So many portions stand for any more tiles that runners share. */
#define MOST_SIMULATED_TILES 64

typedef struct forecast {
    const clp_plan_input *input;
    clp_plan *plan;
    const clp_portion *portions;
    int portion_count;
    bool fetches;
    clp_simulated_device devices[CLP_MAX_DEVICES];
    double tiles[CLP_MAX_DEVICES]; /* Each device cuts a portion into this many tiles. */
    /* The segment that was estimated last passes on this much for each portion. */
    double intermediate_bytes;
    double setup, unpaid_setup;
} forecast;

static const clp_candidate_device *candidate_of(const forecast *work, int share)
{
    const clp_candidate_device *candidate = work->input->candidates;
    while (candidate->snapshot.engine != work->plan->shares[share].engine)
        candidate++;
    return candidate;
}

/* The consecutive portions of the list that a share may get. */
typedef struct portion_run {
    int first, count;
    int owned;
    double cells;
} portion_run;

static portion_run run_of(const forecast *work, int share)
{
    const clplace_split split = work->plan->split;
    const bool is_shared = split == CLPLACE_SPLIT_ROUTED || split == CLPLACE_SPLIT_PIPELINE;
    portion_run found = {0};
    for (int i = 0; i < work->portion_count; i++) {
        const bool is_owned = work->portions[i].owner == work->plan->shares[share].engine->device;
        if (!is_owned && !is_shared)
            continue;
        found.first = found.count++ ? found.first : i;
        found.owned += is_owned;
        found.cells += (double)clp_region_cells(&work->portions[i].region);
    }
    return found;
}

/*
 * Where the transfer between two devices has been measured, that corrects the sum of a download and
 * an upload.
 */
static void correct_handover(forecast *work, int share)
{
    const clp_candidate_device *from = candidate_of(work, share - 1);
    const clp_candidate_device *to = candidate_of(work, share);
    const clp_line *peer_line =
        clp_cost_model_peer(from->snapshot.model, to->snapshot.engine->device);
    const clp_work intermediates = {.starts = work->tiles[share - 1],
                                    .bytes = work->intermediate_bytes};
    const double summed = clp_line_seconds(from->download, intermediates) +
                          clp_line_seconds(to->upload, intermediates);
    if (!peer_line || summed == 0 || work->devices[share - 1].is_cpu || work->devices[share].is_cpu)
        return;
    const double factor = clp_line_seconds(peer_line, intermediates) / summed;
    work->devices[share - 1].each[CLP_DOWNLOADING] *= factor;
    work->devices[share].each[CLP_UPLOADING] *= factor;
}

/*
 * Runners can take turns at a device's memory, but each keeps its streamed cells on the host. So a
 * streamed job gets no more runners than have room for a tile.
 */
static int count_runners(const forecast *work, clp_engine *engine, const clp_region *typical,
                         int portions)
{
    const clp_operation *operation = work->input->operation;
    const bool on_disk = work->input->on_disk;
    int runners = clp_runners_for(operation, engine->device);
    if (!work->plan->shares_tiles)
        runners = (int)clp_min(runners, portions);
    for (; runners > 1 && clp_operation_is_streamed(operation, on_disk); runners--) {
        const clp_budget budget = clp_budget_make(operation, engine, on_disk, runners);
        if (!clp_budget_is_too_small(&budget, typical))
            break;
    }
    return runners;
}

/*
 * Estimates a share's costs from its middle portion. `segment` is NULL unless the plan is a
 * pipeline.
 */
static clplace_status fill_simulated(forecast *work, int index, const clp_operation *segment)
{
    const clp_operation *operation = work->input->operation;
    clp_share *share = &work->plan->shares[index];
    const clp_device *device = share->engine->device;
    const portion_run own = run_of(work, index);
    const clp_region *typical = &work->portions[own.first + own.count / 2].region;
    const bool shares_tiles = work->plan->shares_tiles;
    share->runners = segment ? (int)clp_min(2, own.count)
                             : count_runners(work, share->engine, typical, own.count);
    clp_budget budget =
        clp_budget_make(operation, share->engine, work->input->on_disk, share->runners);
    budget.part = segment ? segment : operation;
    clp_estimate estimate;
    CLP_TRY(clp_estimate_portion(candidate_of(work, index), &budget, typical, work->fetches,
                                 &estimate));

    const int parts = shares_tiles ? (int)fmin(round(estimate.tiles), MOST_SIMULATED_TILES) : 1;
    const double scale = own.cells / own.count / parts / (double)clp_region_cells(typical);
    clp_simulated_device *simulated = &work->devices[index];
    *simulated = (clp_simulated_device){.runners = share->runners,
                                        .is_cpu = device->limits.is_cpu,
                                        .is_duplex = clp_device_has_duplex_link(device),
                                        .own_portions = own.owned * parts};
    for (int phase = 0; phase < CLP_PHASES; phase++) {
        simulated->each[phase] = estimate.each[phase] * scale;
        simulated->once[phase] = estimate.once[phase];
    }
    work->tiles[index] = estimate.tiles / parts;
    if (segment && index > 0)
        correct_handover(work, index);
    work->intermediate_bytes = (double)clp_tile_intermediate_bytes(budget.part, typical);
    work->plan->is_measured &= estimate.is_measured;
    work->setup = fmax(work->setup, estimate.setup);
    work->unpaid_setup =
        fmax(work->unpaid_setup, clp_unpaid_setup(candidate_of(work, index), estimate.setup));
    return CLPLACE_OK;
}

static clplace_status fill_devices(forecast *work)
{
    for (int i = 0; i < work->plan->share_count; i++) {
        clp_operation *segment = NULL;
        clplace_status status =
            work->plan->split == CLPLACE_SPLIT_PIPELINE
                ? clp_plan_segment(work->plan, work->input->operation, i, &segment)
                : CLPLACE_OK;
        if (status == CLPLACE_OK)
            status = fill_simulated(work, i, segment);
        free(segment);
        if (status != CLPLACE_OK)
            return clp_device_blame(work->plan->shares[i].engine->device, status);
    }
    return CLPLACE_OK;
}

/* Device inputs are downloaded whole, before any other work begins. */
static double fetch_seconds(const clp_plan_input *input)
{
    clp_work work = {0};
    for (int i = 0; i < input->operation->operand_count; i++) {
        const clp_view *view = &input->operation->operands[i].view;
        work.starts += view->storage ? 1 : 0;
        work.bytes += view->storage ? (double)clp_view_bytes(view) : 0;
    }
    return clp_line_seconds(input->home->download, work);
}

static void simulate(forecast *work)
{
    clp_plan *plan = work->plan;
    const bool in_series = plan->split == CLPLACE_SPLIT_PIPELINE;
    int shared_portions = 0;
    for (int i = 0; i < work->portion_count; i++)
        shared_portions += !work->portions[i].owner;
    int runners = 0;
    for (int i = 0; i < plan->share_count; i++)
        runners += work->devices[i].runners;
    plan->times = clp_simulate(work->devices, plan->share_count, shared_portions, in_series);
    const double fetching = work->fetches ? fetch_seconds(work->input) : 0;
    const double threads = clp_plan_is_solo(plan) ? 0 : runners * RUNNER_SECONDS;
    plan->times.transfer += fetching;
    plan->times.compute += threads;
    plan->times.seconds += fetching + threads;
    plan->times.setup = work->setup;
    plan->price = plan->times.seconds + work->unpaid_setup;

    double tiles = 0;
    for (int i = 0; i < plan->share_count; i++) {
        const int done = work->devices[i].done_portions;
        tiles = in_series ? fmax(tiles, done * work->tiles[i]) : tiles + done * work->tiles[i];
        if (plan->split == CLPLACE_SPLIT_ROUTED)
            plan->shares[i].fraction = (double)done / work->portion_count;
    }
    plan->tiles = llround(tiles);
}

clplace_status clp_forecast(const clp_plan_input *input, clp_plan *plan)
{
    const clp_engine *first = plan->shares[0].engine;
    const clp_portion whole = {input->operation->space, first->device};
    const bool is_solo = clp_plan_is_solo(plan);
    forecast work = {input, plan, &whole, 1,
                     .fetches = input->home && !(is_solo && input->home->snapshot.engine == first)};
    clp_portion *portions = NULL;
    if (!is_solo) {
        CLP_TRY(clp_portions_cut(plan, input->operation, &portions, &work.portion_count));
        work.portions = portions;
    }
    plan->is_measured = true;
    const clplace_status status = fill_devices(&work);
    if (status == CLPLACE_OK)
        simulate(&work);
    free(portions);
    return status;
}
