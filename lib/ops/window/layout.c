#include "ops/window/layout.h"

#include "base/cancel.h"
#include "cl/common/arguments.h"

enum {
    CACHE_LINE = 64,
    LOCAL_MEMORY_MARGIN = 256, /* drivers keep some for a kernel's arguments */
    MOST_SPILLED_BYTES = 256 << 20,
    TALLEST_BAND = 1 << 24, /* kernels count a unit's rows in an int */
    MOST_GROUPS = 1 << 20,
    /* These overestimate a work-item's loop iterations per operation, and its others per cell. */
    ROUNDS_PER_OPERATION = 2,
    ROUNDS_PER_CELL = 12
};

static int64_t local_bytes_of(const clp_engine *engine)
{
    return engine->device->limits.local_bytes - LOCAL_MEMORY_MARGIN;
}

int64_t clp_layout_room(const clp_engine *engine)
{
    const clp_schedule *schedule = &engine->schedule;
    if (clp_schedule_is_for_cpu(schedule))
        return local_bytes_of(engine);
    return clp_min(local_bytes_of(engine), schedule->local_bytes_per_item * schedule->group_size);
}

/* A pitch is an odd number of cache lines, so that a ring's rows do not compete for a cache set. */
static int64_t pitch_for(int64_t cells, int64_t cell_bytes)
{
    return (clp_divide_up(cells * cell_bytes, CACHE_LINE) | 1) * CACHE_LINE / cell_bytes;
}

static int64_t row_pitch(const clp_layout_request *request, int64_t cells)
{
    if (request->scratch.has_odd_pitches)
        return cells | 1;
    return request->packs_rows ? clp_round_up(cells, CLP_SECTOR_BYTES / request->cell_bytes)
                               : pitch_for(cells, request->cell_bytes);
}

/* Sets the strip, and returns the scratch that it takes, in bytes. */
static int64_t set_strip(clp_layout *layout, const clp_layout_request *request, int64_t strip)
{
    layout->strip = clp_round_up(strip, request->strip_step);
    layout->line_pitch =
        row_pitch(request, layout->strip + request->window_width - 1 + request->vector);
    const clp_scratch_need *need = &request->scratch;
    layout->ring_pitch = need->ring_has_halo
                             ? layout->line_pitch
                             : row_pitch(request, layout->strip + need->ring_margin);
    const int64_t lines = request->lines_at_once * need->lines;
    layout->scratch_cells = (1 + need->extra_parts) *
                            (lines * layout->line_pitch + need->ring_rows * layout->ring_pitch);
    return layout->scratch_cells * request->cell_bytes;
}

int64_t clp_layout_least_bytes(const clp_layout_request *request)
{
    clp_layout layout;
    return set_strip(&layout, request, 1);
}

static void narrow(clp_layout *layout, const clp_layout_request *request, int64_t bytes,
                   int64_t narrowest)
{
    while (layout->scratch_cells * request->cell_bytes > bytes &&
           layout->strip >= 2 * clp_max(narrowest, request->strip_step))
        set_strip(layout, request, layout->strip / 2);
}

/* Every strip loads a halo as wide as the window, so a narrower one is a last resort. */
static void choose_strip(clp_layout *layout, const clp_engine *engine,
                         const clp_layout_request *request)
{
    const int64_t local_bytes = local_bytes_of(engine);
    const int64_t cells_per_float = clp_max((int64_t)sizeof(float) / request->cell_bytes, 1);
    const int64_t usual = engine->schedule.widest_strip * cells_per_float;
    const int64_t widest = clp_min(clp_max(usual, 4 * request->window_width), request->width);
    set_strip(layout, request, widest);
    const int64_t least = request->scratch.ring_may_stream
                              ? engine->schedule.streaming_bytes / request->cell_bytes
                              : 0;
    narrow(layout, request, engine->schedule.scratch_bytes, clp_max(request->window_width, least));
    const int64_t roomy_strip = layout->strip;
    const int64_t fewest = request->window_width > 1 ? least : least / 4;
    narrow(layout, request, local_bytes, clp_max(request->window_width / 4, fewest));
    int64_t strips = clp_divide_up(request->width, layout->strip);

    /*
     * A ring that must lie in global memory anyway may be wide. It is too tall to allow many bands,
     * so its strips must divide evenly among the compute units.
     */
    if (least > 0 && layout->scratch_cells * request->cell_bytes > local_bytes) {
        const int64_t compute_units = engine->device->limits.compute_units;
        strips = clp_divide_up(request->width, roomy_strip);
        strips -= strips > compute_units ? strips % compute_units : 0;
    }
    layout->spills =
        set_strip(layout, request, clp_divide_up(request->width, strips)) > local_bytes;
}

static int64_t columns_of(const clp_layout *layout, const clp_layout_request *request)
{
    return request->planes * clp_divide_up(request->width, layout->strip);
}

static double row_work(const clp_layout *layout, const clp_layout_request *request)
{
    return (double)layout->strip * (double)(request->cost.input + request->cost.output);
}

static double halo_work(const clp_layout *layout, const clp_layout_request *request)
{
    return (double)layout->strip * (double)(request->cost.input * (request->window_height - 1));
}

static double unit_work(const clp_layout *layout, const clp_layout_request *request)
{
    return halo_work(layout, request) + (double)layout->band * row_work(layout, request);
}

/* Returns the most work that one compute unit may do in a launch. */
static double most_unit_work(const clp_engine *engine, const clp_layout_request *request)
{
    return clp_engine_launch_work(engine, request->vector) /
           (double)engine->device->limits.compute_units;
}

/*
 * How many outputs a unit may make along the axis of `window` under the driver's loop limit, if an
 * item has `cells` cells for each. The kernel's guard reports an estimate that was too low.
 */
static int64_t within_loop_limit(clp_layout *layout, const clp_engine *engine,
                                 const clp_layout_request *request, int64_t window, int64_t cells,
                                 int64_t wanted)
{
    if (!engine->loop_limit)
        return wanted;
    const int64_t input = cells * (ROUNDS_PER_OPERATION * request->cost.input + ROUNDS_PER_CELL);
    const int64_t output = cells * (ROUNDS_PER_OPERATION * request->cost.output + ROUNDS_PER_CELL);
    const double most =
        ((double)engine->loop_limit - (double)input * (double)window) / (double)(input + output);
    layout->exceeds_loop_limit = most < 1;
    return most < 1 ? 1 : clp_min(wanted, (int64_t)most);
}

/*
 * A GPU needs many groups on each compute unit to hide its waits. So that a bounded launch still
 * has them, this lowers the band, as long as halos add at most a quarter to the work.
 */
static void share_launch(clp_layout *layout, const clp_engine *engine,
                         const clp_layout_request *request, int64_t halo_rows)
{
    const double share = most_unit_work(engine, request) / (double)engine->schedule.groups_per_unit;
    const double rows = (share - halo_work(layout, request)) / row_work(layout, request);
    const int64_t step = clp_max(request->band_step, 1);
    if ((double)layout->band > rows)
        layout->band = clp_min(
            layout->band, clp_max((int64_t)rows / step * step, clp_round_up(4 * halo_rows, step)));
}

/*
 * Every band loads a halo of its own. Halos may double the work if that gives each compute unit a
 * band, but add only a quarter to give each several.
 */
static void choose_band(clp_layout *layout, const clp_engine *engine,
                        const clp_layout_request *request)
{
    const int64_t columns = columns_of(layout, request);
    const int64_t compute_units = engine->device->limits.compute_units;
    const int64_t halo_rows = 1 + (int64_t)(halo_work(layout, request) / row_work(layout, request));
    const int64_t plenty = clp_divide_up(compute_units * engine->schedule.groups_per_unit, columns);
    int64_t bands = clp_max(clp_min(plenty, request->height / (4 * halo_rows)),
                            clp_min(compute_units / columns, request->height / halo_rows));
    /* On a CPU, a unit that is left over keeps the other cores waiting. */
    if (clp_schedule_is_for_cpu(&engine->schedule) && bands > compute_units &&
        columns * bands % compute_units != 0)
        bands -= bands % compute_units;
    layout->band = clp_min(clp_divide_up(request->height, clp_max(bands, 1)), TALLEST_BAND);
    layout->band =
        clp_min(clp_round_up(layout->band, clp_max(request->band_step, 1)), request->height);
    if (!clp_schedule_is_for_cpu(&engine->schedule))
        share_launch(layout, engine, request, halo_rows);

    const double most_rows = most_unit_work(engine, request) / row_work(layout, request);
    if ((double)layout->band > most_rows)
        layout->band = clp_min(clp_max((int64_t)most_rows, halo_rows), layout->band);
    const int64_t cells = clp_divide_up(layout->strip, engine->schedule.group_size);
    layout->band =
        within_loop_limit(layout, engine, request, request->window_height, cells, layout->band);
}

/*
 * A launch cannot be cancelled, and a large window's halo can make even the shortest band take too
 * long. So this narrows the strip. That changes no result, provided that the band stays the same,
 * and also the scratch, which decides how a step is cut into passes.
 */
static void narrow_for_cancelling(clp_layout *layout, const clp_engine *engine,
                                  const clp_layout_request *request)
{
    const double share = most_unit_work(engine, request) / unit_work(layout, request);
    /* A band that was free to shrink is within twice the limit, with its halo. */
    if (!clp_cancel_flag() || share >= 0.5)
        return;
    const int64_t step = request->strip_step;
    const int64_t widest = clp_max((int64_t)(share * (double)layout->strip) / step, 1) * step;
    const int64_t strips = clp_divide_up(request->width, widest);
    layout->strip = clp_round_up(clp_divide_up(request->width, strips), step);
}

static clp_layout_request transposed(const clp_layout_request *request)
{
    clp_layout_request turned = *request;
    turned.width = request->height;
    turned.height = request->width;
    turned.window_width = request->window_height;
    turned.window_height = request->window_width;
    return turned;
}

/* Lays out a transposed request. Its strip is one step wide, and its lines run along its band. */
static void choose_lanes(clp_layout *layout, const clp_engine *engine,
                         const clp_layout_request *request)
{
    const clp_scratch_need *need = &request->scratch;
    layout->strip = request->strip_step;
    layout->ring_pitch = clp_round_up(layout->strip, 2 * (int64_t)CLP_SMOOTH_TILE);
    layout->line_pitch = pitch_for(need->stretch + request->vector, request->cell_bytes);
    layout->scratch_cells = need->lines * layout->line_pitch + need->ring_rows * layout->ring_pitch;
    layout->spills = layout->scratch_cells * request->cell_bytes > local_bytes_of(engine);
}

static int64_t units_per_launch(const clp_layout *layout, const clp_engine *engine,
                                const clp_layout_request *request)
{
    const clp_device_limits *limits = &engine->device->limits;
    int64_t units = clp_min(layout->units, MOST_GROUPS);
    if (layout->spills) {
        const int64_t room = clp_min(MOST_SPILLED_BYTES, limits->max_buffer_bytes);
        units = clp_min(units, limits->compute_units * engine->schedule.groups_per_unit);
        units = clp_min(units, room / (layout->scratch_cells * request->cell_bytes));
    }
    /* A launch with fewer groups than compute units would end no sooner. */
    const int64_t bounded =
        clp_engine_launch_units(engine, request->vector, unit_work(layout, request));
    return clp_max(clp_min(units, clp_max(bounded, limits->compute_units)), 1);
}

clp_layout clp_layout_choose(const clp_engine *engine, const clp_layout_request *request)
{
    const bool along_x = request->scratch.stretch > 0;
    const clp_layout_request marching = along_x ? transposed(request) : *request;
    clp_layout layout = {0};
    if (along_x)
        choose_lanes(&layout, engine, &marching);
    else if (request->band_step > 0)
        set_strip(&layout, request, request->strip_step);
    else
        choose_strip(&layout, engine, &marching);
    layout.spills |= request->forces_spill;
    choose_band(&layout, engine, &marching);
    narrow_for_cancelling(&layout, engine, &marching);
    layout.units = columns_of(&layout, &marching) * clp_divide_up(marching.height, layout.band);
    layout.units_per_launch = units_per_launch(&layout, engine, &marching);
    if (along_x) {
        const int64_t lanes = layout.strip;
        layout.strip = layout.band;
        layout.band = lanes;
    }
    return layout;
}
