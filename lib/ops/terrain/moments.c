/*
 * A square or a Gaussian is gathered down the columns, and then across. An annulus is gathered from
 * its columns at once. A long line of equal weights is made of stored runs and a few single parts,
 * so it costs the root of its length. A CPU does both directions of a short window in one launch.
 * Every cell adds its parts in the same order, wherever it lies in a tile, and so its result has
 * the same bits in any tiling.
 */
#include "ops/terrain/moments.h"

#include "cl/sources.h"
#include "ops/terrain/taps.h"

#include <stdlib.h>

#define MILLIMETRE 1e-3

/* A Gaussian counts as whole if it lacks less of its weight than rounding could account for. */
#define WHOLE_GAUSSIAN (1 - 2e-6)

enum {
    STORING_COST = 48, /* Writing a plane of parts and reading it costs about this many taps. */
    LONGEST_RUN = 128,
    TAP_OPERATIONS = 12,
    /*
     * On a CPU, a unit is long in the direction of its taps, so that its cells share their parts.
     */
    CPU_WIDE_STRIP = 2048,
    CPU_NARROW_STRIP = 256,
    CPU_BAND = 16
};

typedef enum direction {
    DOWN,
    ACROSS,
    BOTH_WAYS
} direction;

/* One window on one tile, and the planes of parts that have been stored for it. */
typedef struct gathering {
    const clp_node *node;
    const clp_node_tile *tile;
    const clp_mean_window *window;
    clp_mean_result result;
    int axes[2];
    int64_t reach[2]; /* These two have an entry for each direction. */
    clp_terrain_units kept;
    clp_moments_source sources[CLP_PART_KINDS];
    cl_mem buffers[CLP_PART_KINDS];
    int64_t bytes[CLP_PART_KINDS];
} gathering;

/* The taps of one launch, which are added kind by kind. */
typedef struct pass {
    clp_taps taps;
    int64_t ends[CLP_PART_KINDS];
    direction way;
    int64_t run; /* It is 0 unless the pass reads runs. */
} pass;

static int64_t cpu_strip(direction way)
{
    return way == BOTH_WAYS ? CLP_SHORT_STRIP : way == DOWN ? CPU_NARROW_STRIP : CPU_WIDE_STRIP;
}

/* Describes the source of one kind of part, whose taps start at `first`. */
static clp_moments_source source_of(const gathering *work, const pass *made, int kind,
                                    int64_t first)
{
    clp_moments_source source = work->sources[kind];
    source.first_tap = first;
    source.end_tap = clp_max(first, made->ends[kind]);
    for (int64_t i = first; made->taps.items && i < source.end_tap; i++) {
        source.reach_down = clp_max(source.reach_down, llabs(made->taps.items[i].down));
        source.reach_right = clp_max(source.reach_right, llabs(made->taps.items[i].right));
    }
    return source;
}

/* Launches the pass. `job` has its target's place, and what it gives. */
static clplace_status launch(const gathering *work, pass *made, clp_moments_job *job,
                             double least_whole, cl_mem target)
{
    const clp_node_tile *tile = work->tile;
    job->is_short = made->way == BOTH_WAYS;
    for (int64_t i = 0; i < made->ends[job->is_short ? CLP_PART_LINE : CLP_PART_CELL]; i++) {
        const clp_tap *tap = &made->taps.items[i];
        job->reach_up = clp_max(job->reach_up, -tap->down);
        job->reach_down = clp_max(job->reach_down, tap->down);
        job->reach_aside = clp_max(job->reach_aside, llabs(tap->right));
    }
    int64_t first = 0;
    for (int kind = 0; kind < CLP_PART_KINDS; kind++) {
        job->sources[kind] = source_of(work, made, kind, first);
        first = job->sources[kind].end_tap;
    }
    cl_mem table;
    CLP_TRY(clp_taps_upload(&made->taps, tile, &table));
    job->row_step = made->way == DOWN ? clp_max(made->run, 1) : 1;
    job->needs_spread = work->result.gives != CLP_GIVES_RELIEF;
    const double scale = work->node->inputs[0]->result.scale;
    const double metres = clp_metres_per_element(&tile->job->graph->geometry, work->node);
    /* These are the kernel's moments_factors. */
    const double factors[] = {scale, MILLIMETRE / fabs(metres), least_whole,
                              work->result.lightness};
    double cells[CLP_COUNT(factors)];
    const clp_argument arguments[] = {CLP_ARGUMENT(*job),
                                      clp_cells_argument(tile, factors, CLP_COUNT(factors), cells),
                                      CLP_BUFFER_ARGUMENT(table),
                                      CLP_BUFFER_ARGUMENT(work->buffers[CLP_PART_CELL]),
                                      CLP_BUFFER_ARGUMENT(work->buffers[CLP_PART_LINE]),
                                      CLP_BUFFER_ARGUMENT(work->buffers[CLP_PART_AREA]),
                                      CLP_BUFFER_ARGUMENT(target)};
    const clp_terrain_kernel kernel = {"moments",
                                       clp_source_moments,
                                       (double)made->taps.count * TAP_OPERATIONS,
                                       job->is_short ? 2 : CLP_AREA_FIELDS,
                                       cpu_strip(made->way),
                                       CPU_BAND * job->row_step};
    return clp_terrain_launch(tile, &kernel, &job->units, arguments, CLP_COUNT(arguments));
}

static void drop_parts(gathering *work, int kind)
{
    if (work->bytes[kind] > 0)
        clp_idle_give(work->tile->planes.idle, work->bytes[kind], work->buffers[kind]);
    work->bytes[kind] = 0;
}

/*
 * Stores parts for the kept cells and those within `margins` of them. A run that starts before the
 * tile reaches `overhangs` cells into it at most.
 */
static clplace_status store_parts(gathering *work, pass *made, int kind, const int64_t margins[2],
                                  const int64_t overhangs[2])
{
    const clp_planes *planes = &work->tile->planes;
    const clp_terrain_units *kept = &work->kept;
    const clp_schedule *schedule = &planes->batch->engine->schedule;
    const int64_t block = (int64_t)clp_cell_vector(planes->type, schedule) *
                          (clp_schedule_is_for_cpu(schedule) ? CLP_BLOCK_VECTORS : 1);
    clp_moments_job job = {.left =
                               clp_max(kept->left - margins[ACROSS], -overhangs[ACROSS]) - block,
                           .top = clp_max(kept->top - margins[DOWN], -overhangs[DOWN]),
                           .gives = kind};
    const int64_t right = clp_min(kept->right + margins[ACROSS], kept->width) + block;
    const int64_t width = clp_round_up(right - job.left, block);
    const int64_t height = clp_min(kept->bottom + margins[DOWN], kept->height) - job.top;
    job.units = (clp_terrain_units){width, height, .right = width, .bottom = height};
    const int64_t bytes = clp_plane_count(work->tile) * height * width * planes->type *
                          (kind == CLP_PART_LINE ? CLP_LINE_FIELDS : CLP_AREA_FIELDS);
    cl_mem target;
    const clplace_status status = clp_idle_take(planes->idle, planes->batch, bytes, &target);
    if (status != CLPLACE_OK) {
        clp_taps_clear(&made->taps);
        return status;
    }
    CLP_TRY(launch(work, made, &job, INFINITY, target));
    drop_parts(work, kind);
    work->sources[kind] = (clp_moments_source){width, height, job.left, .top = job.top};
    work->buffers[kind] = target;
    work->bytes[kind] = bytes;
    return CLPLACE_OK;
}

static clplace_status store_results(gathering *work, pass *made, double least_whole)
{
    clp_moments_job job = {work->kept, .gives = work->result.gives,
                           .has_earlier = work->result.has_earlier};
    CLP_TRY(launch(work, made, &job, least_whole, work->tile->output.memory));
    drop_parts(work, CLP_PART_LINE);
    drop_parts(work, CLP_PART_AREA);
    return CLPLACE_OK;
}

static void add_tap(pass *made, int kind, direction way, int64_t along, int64_t aside,
                    double weight)
{
    clp_taps_add(&made->taps, way == DOWN ? (clp_tap){(int32_t)along, (int32_t)aside, weight}
                                          : (clp_tap){(int32_t)aside, (int32_t)along, weight});
    made->ends[kind] = (int64_t)made->taps.count;
}

/* Consecutive cells in one direction, which lie `aside` cells off the middle in the other. */
typedef struct chord {
    int64_t first, length, aside;
} chord;

/* A square has one chord each way. An annulus has two for each column, which may be empty. */
static int64_t chord_count(const gathering *work)
{
    return work->window->shape == CLP_MEAN_ANNULUS ? 2 * (2 * work->reach[ACROSS] + 1) : 1;
}

static chord chord_at(const gathering *work, direction way, int64_t index)
{
    if (work->window->shape != CLP_MEAN_ANNULUS)
        return (chord){-work->reach[way], 2 * work->reach[way] + 1, 0};
    const clp_geometry *geometry = &work->tile->job->graph->geometry;
    const int64_t column = index / 2 - work->reach[ACROSS];
    const int64_t outer = clp_half_column(geometry, &work->window->size, work->axes, column);
    const int64_t inner = clp_half_column(geometry, &work->window->inner, work->axes, column);
    if (inner < 0)
        return (chord){-outer, index % 2 ? 0 : 2 * outer + 1, column};
    return (chord){index % 2 ? inner + 1 : -outer, clp_max(outer - inner, 0), column};
}

/* The length of run that needs the fewest taps, or 0 if single parts are cheaper. */
static int64_t choose_run(const gathering *work, direction way)
{
    int64_t costs[LONGEST_RUN + 1] = {0};
    for (int64_t i = 0; i < chord_count(work); i++) {
        const int64_t length = chord_at(work, way, i).length;
        costs[0] += length;
        for (int64_t run = 1; run <= LONGEST_RUN; run++)
            costs[run] += length / run + length % run;
    }
    int64_t best = 0;
    for (int64_t run = 1; run <= LONGEST_RUN; run++) {
        costs[run] += run + STORING_COST;
        best = costs[run] < costs[best] ? run : best;
    }
    return best;
}

/* Stores runs if they pay, and lists the taps that make up the chords. */
static clplace_status list_chords(gathering *work, direction way, pass *made)
{
    const int single = way == DOWN ? CLP_PART_CELL : CLP_PART_LINE;
    const int64_t run = made->run = choose_run(work, way);
    if (run > 0) {
        pass runs = {.way = way};
        for (int64_t i = 0; i < run; i++)
            add_tap(&runs, single, way, i, 0, 1);
        const int64_t margins[] = {way == DOWN ? work->reach[DOWN] : 0, work->reach[ACROSS]};
        const int64_t overhangs[] = {way == DOWN ? run - 1 : 0, way == DOWN ? 0 : run - 1};
        CLP_TRY(store_parts(work, &runs, single + 1, margins, overhangs));
    }
    for (int kind = single; kind <= single + 1; kind++) {
        for (int64_t i = 0; i < chord_count(work); i++) {
            const chord line = chord_at(work, way, i);
            const int64_t in_runs = run ? line.length / run * run : 0;
            for (int64_t k = in_runs; kind == single && k < line.length; k++)
                add_tap(made, kind, way, line.first + k, line.aside, 1);
            for (int64_t k = 0; kind != single && k < in_runs; k += run)
                add_tap(made, kind, way, line.first + k, line.aside, 1);
        }
    }
    return CLPLACE_OK;
}

/* The weights add up to 1. */
static void list_gaussian(const gathering *work, direction way, pass *made)
{
    const double sigma =
        clp_length_cells(&work->tile->job->graph->geometry, &work->window->size, work->axes[way]);
    const size_t first = made->taps.count;
    double total = 0;
    for (int64_t i = -work->reach[way]; i <= work->reach[way]; i++) {
        const double weight = i ? exp(-(double)(i * i) / (2 * sigma * sigma)) : 1;
        add_tap(made, way == DOWN ? CLP_PART_CELL : CLP_PART_LINE, way, i, 0, weight);
        total += weight;
    }
    for (size_t i = first; i < made->taps.count; i++)
        made->taps.items[i].factor /= total;
}

static clplace_status list_taps(gathering *work, direction way, pass *made)
{
    *made = (pass){.way = way};
    if (work->window->shape != CLP_MEAN_GAUSSIAN)
        return list_chords(work, way, made);
    list_gaussian(work, way, made);
    return CLPLACE_OK;
}

static bool is_short(const gathering *work)
{
    return clp_schedule_is_for_cpu(&work->tile->planes.batch->engine->schedule) &&
           work->window->shape != CLP_MEAN_ANNULUS &&
           clp_max(work->reach[DOWN], work->reach[ACROSS]) <= CLP_SHORT_REACH;
}

static pass list_both_ways(const gathering *work)
{
    pass made = {.way = BOTH_WAYS};
    for (direction way = DOWN; way <= ACROSS; way++) {
        if (work->window->shape == CLP_MEAN_GAUSSIAN) {
            list_gaussian(work, way, &made);
            continue;
        }
        for (int64_t i = -work->reach[way]; i <= work->reach[way]; i++)
            add_tap(&made, way == DOWN ? CLP_PART_CELL : CLP_PART_LINE, way, i, 0, 1);
    }
    return made;
}

/* Stores the parts that the results are made of, and lists the taps that read those. */
static clplace_status list_last_pass(gathering *work, pass *made)
{
    if (is_short(work)) {
        *made = list_both_ways(work);
        return CLPLACE_OK;
    }
    CLP_TRY(list_taps(work, DOWN, made));
    if (work->window->shape == CLP_MEAN_ANNULUS)
        return CLPLACE_OK;
    CLP_TRY(store_parts(work, made, CLP_PART_LINE, (const int64_t[]){0, work->reach[ACROSS]},
                        (const int64_t[]){0, 0}));
    return list_taps(work, ACROSS, made);
}

static double least_whole_weight(const gathering *work)
{
    if (work->window->shape == CLP_MEAN_GAUSSIAN)
        return WHOLE_GAUSSIAN;
    int64_t cells = 0;
    for (int64_t i = 0; i < chord_count(work); i++)
        cells += chord_at(work, DOWN, i).length;
    const int64_t columns =
        work->window->shape == CLP_MEAN_SQUARE ? 2 * work->reach[ACROSS] + 1 : 1;
    return (double)(cells * columns) - 0.5;
}

clplace_status clp_mean_enqueue(const clp_node *node, const clp_node_tile *tile,
                                const clp_mean_window *window, clp_mean_result result)
{
    cl_mem heights = tile->inputs[0].memory;
    /* A kind of part that has no taps is not read, so the heights stand in for its buffer. */
    gathering work = {node,
                      tile,
                      window,
                      result,
                      .axes = {clp_axis_down(tile), clp_axis_across(tile)},
                      .kept = clp_units_of_kept(tile),
                      .buffers = {heights, heights, heights}};
    for (direction way = DOWN; way <= ACROSS; way++)
        work.reach[way] =
            (int64_t)clp_mean_reach(&tile->job->graph->geometry, window, work.axes[way]);
    work.sources[CLP_PART_CELL] = (clp_moments_source){work.kept.width, .height = work.kept.height};
    if (!result.has_earlier)
        CLP_TRY(clp_clear_skipped(tile, &work.kept));
    pass made;
    CLP_TRY(list_last_pass(&work, &made));
    return store_results(&work, &made, least_whole_weight(&work));
}
