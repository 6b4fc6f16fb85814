#include "place/team.h"

#include "base/errand.h"
#include "base/text.h"
#include "place/board.h"
#include "place/lane.h"
#include "place/plan/parcels.h"

#include <math.h>
#include <stdlib.h>

typedef struct member {
    clp_device *device;
    clp_operation *leg; /* NULL: it runs the whole operation */
    int lanes;
    clp_berth berth;
    atomic_bool has_worked;
} member;

typedef struct team {
    const clp_operation *operation;
    const clp_call *call;
    const clp_selection *selection;
    clp_board board;
    clp_stopwatch watch;
    clp_stream_turns turns;
    int member_count;
    member members[CLP_MAX_DEVICES];
    int64_t reported_cells;
} team;

/* A lane, and the thread that drives it. */
typedef struct hand {
    team *crew;
    member *route; /* one for each of the lane's posts */
    clp_lane lane;
    clp_post posts[CLP_MAX_DEVICES];
    clp_build_costs costs;
    clp_errand errand;
    bool is_first_to_fail; /* on its device */
} hand;

static clplace_status take_posts(hand *self, clp_device_set *devices)
{
    team *crew = self->crew;
    const bool on_disk = crew->selection->on_disk;
    for (int i = 0; i < self->lane.post_count; i++) {
        member *host = &self->route[i];
        clp_engine *engine = NULL;
        self->lane.last_post = i;
        CLP_TRY(clp_engines_get(crew->call->engines, host->device, &self->costs, &engine));
        self->posts[i] = (clp_post){clp_room_make(crew->operation, engine, on_disk, host->lanes),
                                    .berth = &host->berth};
        if (self->lane.post_count > 1)
            self->posts[i].room.part = host->leg;
        *devices |= clp_only(host->device);
    }
    return clp_conveyor_create(crew->operation, on_disk, &crew->turns, &self->lane.conveyor);
}

static clplace_status work(hand *self)
{
    clp_board *board = &self->crew->board;
    clp_lane *lane = &self->lane;
    clp_device_set devices = 0;
    CLP_TRY(take_posts(self, &devices));
    while (clp_board_goes_on(board, devices)) {
        if (lane->waiting_count == 0 && !clp_board_take(board, devices, &lane->waiting[0]))
            break;
        lane->waiting_count += lane->waiting_count == 0;
        int64_t cells = 0;
        CLP_TRY(clp_lane_step(lane, &cells));
        if (cells > 0)
            clp_board_finish(board, cells);
    }
    return CLPLACE_OK;
}

static clplace_status drive(void *argument)
{
    hand *self = argument;
    clp_board *board = &self->crew->board;
    clp_log_divert(clp_board_log, board);
    const clplace_status status = work(self);
    if (clp_is_device_failure(status)) {
        clp_device *device = self->route[self->lane.last_post].device;
        (void)clp_device_blame(device, status);
        self->is_first_to_fail = clp_board_drop(board, device);
    }
    if (status != CLPLACE_OK &&
        (!clp_is_device_failure(status) || self->crew->call->settings->no_fallback))
        clp_board_close(board);
    for (int i = 0; i < self->lane.post_count && self->lane.has_finished; i++)
        self->route[i].has_worked = true;
    clp_log_divert(NULL, NULL);
    clp_board_leave(board, self->lane.waiting, self->lane.waiting_count);
    return status;
}

/* Reports progress on the calling thread until every lane has left. Returns whether cancelled. */
static bool supervise(team *crew)
{
    const clp_call *call = crew->call;
    const int64_t cells = clp_region_cells(&crew->operation->space);
    bool is_cancelled = false;
    while (clp_board_await(&crew->board, &call->settings->logger, &crew->reported_cells)) {
        if (!is_cancelled && clp_is_cancelled(call, crew->reported_cells, cells)) {
            is_cancelled = true;
            clp_board_close(&crew->board);
        }
    }
    return is_cancelled;
}

/* Lanes may build side by side, so their times do not add up. */
static void add_costs(team *crew, const hand *hands, int count)
{
    clplace_report *report = crew->call->report;
    double longest = crew->watch.paused_seconds;
    for (const hand *next = hands; next < hands + count; next++) {
        report->programs_built += next->costs.programs_built;
        longest = fmax(longest, next->costs.seconds);
    }
    report->build_seconds += longest;
    crew->watch.paused_seconds = 0;
}

/* The failure that ends the job, if there is one; else a device's; else success. */
static clplace_status collect(const team *crew, hand *hands, int count)
{
    hand *worst = NULL;
    for (hand *next = hands; next < hands + count; next++) {
        const clplace_status status = clp_errand_join(&next->errand);
        if (next->is_first_to_fail && !crew->call->settings->no_fallback)
            clp_report_fallback(crew->call->report, next->errand.message);
        if (clp_is_device_failure(status) ? next->is_first_to_fail && !worst : status != CLPLACE_OK)
            worst = next;
    }
    return worst ? clp_errand_await(&worst->errand) : CLPLACE_OK;
}

static bool is_healthy(const team *crew, const member *candidate)
{
    return !(crew->board.failed & clp_only(candidate->device));
}

/* Returns the number of hands. With NULL it only counts them. */
static int assign_hands(team *crew, bool in_series, hand *hands)
{
    int count = 0;
    for (member *host = crew->members; host < crew->members + crew->member_count; host++) {
        for (int i = 0; i < host->lanes && is_healthy(crew, host); i++, count++) {
            if (!hands)
                continue;
            hand *added = &hands[count];
            added->crew = crew;
            added->route = in_series ? crew->members : host;
            added->lane.logger = &crew->call->settings->logger;
            added->costs.watch = &crew->watch;
            added->lane.costs = &added->costs;
            added->lane.posts = added->posts;
            added->lane.post_count = in_series ? crew->member_count : 1;
        }
    }
    return count;
}

/* The healthy members work until the board is empty, or none of them can go on. */
static clplace_status run_round(team *crew, bool in_series)
{
    const int count = assign_hands(crew, in_series, NULL);
    CLP_TRY(clp_board_expect(&crew->board, count, CLP_MOST_WAITING));
    hand *hands = calloc((size_t)clp_max(count, 1), sizeof *hands);
    if (!hands)
        return clp_fail_host_memory();
    assign_hands(crew, in_series, hands);
    for (int i = 0; i < count; i++)
        clp_errand_send(&hands[i].errand, drive, &hands[i]);
    const bool is_cancelled = supervise(crew);
    const clplace_status status = collect(crew, hands, count);
    add_costs(crew, hands, count);
    for (int i = 0; i < count; i++) {
        crew->call->report->clipped_cells += hands[i].lane.clipped_cells;
        clp_lane_clear(&hands[i].lane);
    }
    free(hands);
    return is_cancelled ? clp_fail_cancelled(crew->operation->name) : status;
}

static member *enlist(team *crew, clp_device *device, int lanes)
{
    member *added = &crew->members[crew->member_count++];
    added->device = device;
    added->lanes = lanes;
    clp_berth_init(&added->berth);
    return added;
}

/* Returns whether a device is left to work, if need be one of those that stood by. */
static bool regroup(team *crew)
{
    if (assign_hands(crew, false, NULL) > 0)
        return true;
    for (int i = 0; i < crew->selection->count; i++) {
        clp_device *device = crew->selection->devices[i];
        if (!(crew->board.failed & clp_only(device)))
            return enlist(crew, device, clp_lanes_for(crew->operation, device));
    }
    return false;
}

static clplace_status run(team *crew, const clp_plan *plan)
{
    const bool in_series = plan->split == CLPLACE_SPLIT_PIPELINE;
    for (int i = 0; i < plan->share_count; i++) {
        member *added = enlist(crew, plan->shares[i].engine->device, plan->shares[i].lanes);
        if (in_series)
            CLP_TRY(clp_plan_leg(plan, crew->operation, i, &added->leg));
    }
    clplace_status status = run_round(crew, in_series);
    while (clp_is_device_failure(status) && !crew->board.is_closed) {
        if (crew->board.parcel_count == 0)
            return CLPLACE_OK;
        if (!regroup(crew))
            break;
        status = run_round(crew, false);
    }
    return status;
}

clplace_status clp_team_run(const clp_operation *operation, const clp_call *call,
                            const clp_selection *selection, const clp_plan *plan)
{
    clp_parcel *parcels = NULL;
    int parcel_count = 0;
    CLP_TRY(clp_parcels_cut(plan, operation, &parcels, &parcel_count));
    team crew = {.operation = operation,
                 .call = call,
                 .selection = selection,
                 .watch = CLP_STOPWATCH_INITIALIZER,
                 .turns = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER}};
    clp_board_init(&crew.board, parcels, parcel_count);
    if (selection->shortfall[0])
        clp_report_fallback(call->report, selection->shortfall);
    const clplace_status status = run(&crew, plan);

    call->report->tiles += crew.board.finished_tiles;
    call->report->seconds += crew.watch.seconds;
    char survivors[sizeof call->report->devices] = "";
    for (member *next = crew.members; next < crew.members + crew.member_count; next++) {
        if (next->has_worked)
            clp_report_device(call->report, next->device);
        if (next->has_worked && is_healthy(&crew, next))
            clp_text_append(survivors, sizeof survivors, "%s%s", *survivors ? "," : "",
                            next->device->selector);
        clp_berth_clear(&next->berth);
        free(next->leg);
    }
    clp_board_clear(&crew.board);
    if (status == CLPLACE_OK)
        clp_warn_of_fallback(call, survivors);
    return status;
}
