#include "plan/sweep_choice.h"

#include "base/fork.h"
#include "tile/budget.h"
#include "tile/residence.h"
#include "tile/stream_cut.h"
#include "tile/streamed.h"
#include "tile/tile.h"

#include <math.h>

/* Sweeps need a disk, which may be slow, so they must do this many times less work. */
#define LEAST_GAIN 1.5

/* What one way to run the job takes on one device. */
typedef struct effort {
    double work;      /* It is infinite if the device cannot do it. */
    bool is_oversize; /* A halo makes streamed tiles larger than they are meant to get. */
    /* Of the operations that do not fit, this one has the largest smallest tile. */
    const clp_operation *neediest;
    int64_t least_bytes;
} effort;

typedef struct choice {
    const clp_job_run *whole;
    clp_engine *engine;
    bool on_disk;
    effort best;
    clp_sweeps *sweeps;
} choice;

static clplace_status find_tile(const choice *made, const clp_operation *operation,
                                clp_region *tile)
{
    const clp_budget budget = clp_budget_make(operation, made->engine, made->on_disk, 1);
    *tile = operation->space;
    return clp_budget_find_typical(&budget, tile);
}

static int64_t least_bytes_of(const choice *made, const clp_operation *operation)
{
    const clp_budget budget = clp_budget_make(operation, made->engine, made->on_disk, 1);
    const clp_region smallest = clp_tile_smallest(operation, &operation->space);
    clp_memory_need need;
    return clp_budget_need(&budget, &smallest, &need) == CLPLACE_OK ? need.total_bytes : INT64_MAX;
}

static effort effort_of(const choice *made, const clp_operation *operation)
{
    clp_region tile;
    if (find_tile(made, operation, &tile) != CLPLACE_OK)
        return (effort){INFINITY, true, operation, least_bytes_of(made, operation)};
    const double tiles =
        (double)clp_region_cells(&operation->space) / (double)clp_region_cells(&tile);
    const bool is_oversize = clp_operation_is_streamed(operation, made->on_disk) &&
                             clp_tile_bytes(operation, &tile) > CLP_MOST_UNCUT_BYTES;
    return (effort){.work = tiles * clp_stream_work(operation, &tile), .is_oversize = is_oversize};
}

static effort effort_of_sweeps(const choice *made, const clp_sweeps *sweeps)
{
    effort total = {0};
    for (int i = 0; i < sweeps->count; i++) {
        const effort own = effort_of(made, &sweeps->list[i].run.operation);
        sweeps->list[i].work = own.work;
        if (own.least_bytes > total.least_bytes)
            total = own;
        total.work += LEAST_GAIN * own.work;
        total.is_oversize |= own.is_oversize;
    }
    return total;
}

static bool is_less(const effort *a, const effort *b)
{
    if (a->least_bytes != b->least_bytes)
        return a->least_bytes < b->least_bytes;
    return a->is_oversize == b->is_oversize ? a->work < b->work : b->is_oversize;
}

static clplace_status consider(choice *made, bool stores_results)
{
    clp_sweeps other;
    const clplace_status status =
        clp_sweeps_init(&other, made->whole, &made->engine->device->limits, stores_results);
    const effort own =
        status == CLPLACE_OK && other.count > 0 ? effort_of_sweeps(made, &other) : made->best;
    if (is_less(&own, &made->best)) {
        const clp_sweeps worse = *made->sweeps;
        *made->sweeps = other;
        made->best = own;
        other = worse;
    }
    clp_sweeps_clear(&other);
    return status;
}

static clplace_status choose_on_device(choice *made)
{
    const clp_operation *operation = &made->whole->operation;
    clp_sweeps_clear(made->sweeps);
    made->best = effort_of(made, operation);
    /* Sweeps cannot do less work than the job would as one tile. */
    if (!made->best.is_oversize &&
        made->best.work <= LEAST_GAIN * clp_stream_work(operation, &operation->space))
        return CLPLACE_OK;
    CLP_TRY(consider(made, false));
    return consider(made, true);
}

/* Work on device arrays must not wait for a file, and a pipeline divides the job in its own way. */
static bool may_sweep(const clp_job_run *whole, const clp_call *call)
{
    return clp_job_has_wide_windows(whole->job) && clp_region_cells(&whole->operation.space) > 0 &&
           !clp_operation_home(&whole->operation) && call->split != CLPLACE_SPLIT_PIPELINE;
}

/* The first device that can do the job in some way decides. */
clplace_status clp_choose_sweeps(const clp_job_run *whole, const clp_call *call, clp_sweeps *sweeps)
{
    *sweeps = (clp_sweeps){0};
    if (!may_sweep(whole, call))
        return CLPLACE_OK;
    CLP_TRY(clp_check_streams(&whole->operation));
    CLP_TRY(clp_refuse_if_forked());
    clp_selection selection;
    CLP_TRY(clp_select(call->machine, call->selector, &selection));
    choice made = {whole, NULL, selection.on_disk, {.work = INFINITY}, sweeps};
    for (int i = 0; i < selection.order.count && isinf(made.best.work); i++) {
        clp_engine_snapshot snapshot;
        CLP_TRY(clp_engines_peek(call->engines, selection.order.devices[i], &snapshot));
        made.engine = snapshot.engine;
        CLP_TRY(choose_on_device(&made));
    }
    if (sweeps->count == 0 || !made.best.neediest)
        return CLPLACE_OK;
    /* This refuses the job before any sweep has run, and names a limit that would do. */
    clp_region tile;
    const clplace_status status = find_tile(&made, made.best.neediest, &tile);
    clp_sweeps_clear(sweeps);
    return status == CLPLACE_OK ? status : clp_device_blame(made.engine->device, status);
}
