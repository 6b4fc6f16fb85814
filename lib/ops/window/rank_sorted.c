#include "ops/window/rank_sorted.h"

#include "base/text.h"
#include "cl/sources.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* A CPU's counters fit its first cache. Each item of a GPU needs its own. */
    CPU_DIGIT_BITS = 12,
    FEWEST_CPU_DIGIT_BITS = 8,
    GPU_DIGIT_BITS = 4
};

static size_t report_bytes(const clp_planes *planes)
{
    return (size_t)planes->batch->engine->schedule.group_size * CLP_RANK_SURVEY_WORDS *
           planes->type;
}

/* Each item has a counter for each digit, and a total. */
static size_t counter_bytes(const clp_schedule *schedule)
{
    const size_t digits =
        1 << (clp_schedule_is_for_cpu(schedule) ? CPU_DIGIT_BITS : GPU_DIGIT_BITS);
    return (size_t)schedule->group_size * (digits + 1) * sizeof(cl_uint);
}

/* How far a pivot walks depends on the cells, so no tile is sure to keep to a loop limit. */
static bool can_run(const clp_planes *planes)
{
    const clp_engine *engine = planes->batch->engine;
    const size_t local_bytes = report_bytes(planes) + counter_bytes(&engine->schedule);
    return !engine->loop_limit && (int64_t)local_bytes < engine->device->limits.local_bytes;
}

bool clp_sorted_rank_choose(clp_sorted_rank *sorted, const clp_stage *stage,
                            const clp_planes *planes, const int64_t *shape)
{
    /* The marching kernel has neither networks nor vectors for integer cells. */
    const bool is_integer = planes->type == CLP_CELL_INTEGER;
    if (stage->fold != CLP_FOLD_RANK || stage->channels > 1 ||
        (stage->footprint.cell_count <= CLP_LARGEST_NETWORK && !is_integer) || !can_run(planes) ||
        !clp_rank_outline_find(&sorted->outline, stage, shape) ||
        !clp_rank_plan_choose(&sorted->plan, &sorted->outline, planes))
        return false;
    const int last = stage->rank - 1;
    const clp_engine *engine = planes->batch->engine;
    const double rows = (double)clp_product(shape, last);
    const double search = clp_rank_search_work(stage, engine, shape[last]) * rows;
    return sorted->plan.tile_work * (double)sorted->plan.tile_count <
           search * (is_integer ? clp_rank_lanes(engine) : 1);
}

/* Returns the distance between neighbours along `axis`, in a tile's scratch or in the array. */
static int64_t step_along(const clp_sorted_rank *sorted, int axis, bool is_in_tile)
{
    int64_t step = 1;
    for (int inner = 0; inner < axis; inner++) {
        const clp_pass_axis *along = &sorted->outline.axes[inner];
        step *= is_in_tile ? sorted->plan.outputs[inner] + along->window - 1 : along->extent;
    }
    return step;
}

static clplace_status upload_table(const clp_sorted_rank *sorted, clp_batch *batch, cl_mem *table)
{
    const clp_rank_outline *outline = &sorted->outline;
    const clp_footprint *footprint = &outline->stage->footprint;
    const bool has_map = !clp_schedule_is_for_cpu(&batch->engine->schedule);
    const int64_t edges = 2 * footprint->chord_count;
    const int64_t ranks = edges + 2 * outline->edges[sorted->plan.axis];
    const int64_t map = ranks + footprint->cell_count + 1;
    const int64_t bytes =
        (map + (has_map ? sorted->plan.tile_cells / 32 + 1 : 0)) * (int64_t)sizeof(int32_t);
    if (clp_batch_is_dry_run(batch))
        return clp_batch_scratch(batch, bytes, table);
    int32_t *contents = calloc((size_t)bytes, 1);
    if (!contents)
        return clp_fail_host_memory();
    const int64_t steps[] = {1, step_along(sorted, CLP_RANK_Y, true),
                             step_along(sorted, CLP_RANK_Z, true)};
    clp_rank_write_chords(outline, steps, contents);
    clp_rank_write_edges(outline, steps, sorted->plan.axis, contents + edges);
    memcpy(contents + ranks, outline->stage->ranks, (size_t)(map - ranks) * sizeof *contents);
    if (has_map)
        clp_rank_write_map(outline, steps, (uint32_t *)contents + map);
    return clp_batch_table(batch, contents, bytes, table);
}

/* More digits than half of a tile's cells would cost more to count than they save. */
static int64_t digit_bits(const clp_rank_plan *plan, const clp_schedule *schedule)
{
    if (!clp_schedule_is_for_cpu(schedule))
        return GPU_DIGIT_BITS;
    return clp_max(FEWEST_CPU_DIGIT_BITS, clp_min(ilogb((double)plan->tile_cells), CPU_DIGIT_BITS));
}

static clp_rank_job describe(const clp_sorted_rank *sorted, const clp_planes *planes)
{
    const clp_rank_outline *outline = &sorted->outline;
    const clp_rank_plan *plan = &sorted->plan;
    return (clp_rank_job){
        .x = outline->axes[CLP_RANK_X],
        .y = outline->axes[CLP_RANK_Y],
        .z = outline->axes[CLP_RANK_Z],
        .outputs_x = plan->outputs[CLP_RANK_X],
        .outputs_y = plan->outputs[CLP_RANK_Y],
        .outputs_z = plan->outputs[CLP_RANK_Z],
        .run_x = plan->axis == CLP_RANK_X ? plan->run : 1,
        .run_y = plan->axis == CLP_RANK_Y ? plan->run : 1,
        .run_z = plan->axis == CLP_RANK_Z ? plan->run : 1,
        .tile_step = step_along(sorted, plan->axis, true),
        .array_step = step_along(sorted, plan->axis, false),
        .capacity = plan->capacity,
        .scratch_bytes = plan->scratch_bytes,
        .digit_bits = digit_bits(plan, &planes->batch->engine->schedule),
        .cell_count = outline->stage->footprint.cell_count,
        .chord_count = outline->stage->footprint.chord_count,
        .edge_count = outline->edges[plan->axis],
        .nearest = outline->nearest,
        .farthest = outline->farthest,
    };
}

static void write_options(char options[CLP_OPTIONS_SIZE], const clp_sorted_rank *sorted,
                          const clp_planes *planes)
{
    const clp_rank_plan *plan = &sorted->plan;
    clp_cell_options(options, planes->type, 1, &planes->batch->engine->schedule);
    clp_text_append(options, CLP_OPTIONS_SIZE, " -DMETHOD=%d -DPLACE_BITS=%d -DIS_DEEP=%d",
                    plan->method, plan->place_bits,
                    plan->method != CLP_RANK_RUNS && sorted->outline.axes[CLP_RANK_Z].window > 1);
}

/* A CPU's group goes through many tiles in one launch, and a GPU's takes one. */
static clplace_status launch(const clp_sorted_rank *sorted, const clp_planes *planes,
                             clp_rank_job *job, const clp_argument *arguments, size_t count)
{
    const clp_engine *engine = planes->batch->engine;
    const clp_rank_plan *plan = &sorted->plan;
    char options[CLP_OPTIONS_SIZE];
    write_options(options, sorted, planes);
    const clp_program_spec spec = {"sorted_rank", clp_source_sorted_rank, options};
    const int64_t most =
        clp_min(clp_engine_launch_units(engine, clp_rank_lanes(engine), plan->tile_work),
                clp_schedule_is_for_cpu(&engine->schedule) ? plan->tile_count : plan->groups);
    for (; job->first_tile < plan->tile_count; job->first_tile += job->tile_count) {
        job->tile_count = clp_min(most, plan->tile_count - job->first_tile);
        CLP_TRY(clp_batch_launch(planes->batch, &spec, arguments, count,
                                 clp_min(plan->groups, job->tile_count)));
    }
    return CLPLACE_OK;
}

clplace_status clp_sorted_rank_enqueue(const clp_sorted_rank *sorted, clp_planes *planes,
                                       cl_mem source, cl_mem target, bool keeps_holes)
{
    clp_batch *batch = planes->batch;
    const clp_rank_plan *plan = &sorted->plan;
    const int64_t scratch_bytes = clp_min(plan->groups, plan->tile_count) * plan->scratch_bytes;
    cl_mem table = NULL;
    cl_mem scratch = NULL;
    clp_batch_note(batch, CLP_FAMILY_RANK_SEARCH, planes->type,
                   (clp_work){.bytes = (double)(2 * planes->cell_count * planes->type),
                              .operations = plan->tile_work * (double)plan->tile_count});
    CLP_TRY(upload_table(sorted, batch, &table));
    CLP_TRY(clp_idle_take(planes->idle, batch, scratch_bytes, &scratch));

    clp_rank_job job = describe(sorted, planes);
    job.keeps_holes = keeps_holes;
    const clp_cell border = clp_cell_from(planes->type, sorted->outline.stage->cval);
    const clp_argument arguments[] = {
        CLP_ARGUMENT(job),
        {planes->type, &border},
        CLP_BUFFER_ARGUMENT(source),
        CLP_BUFFER_ARGUMENT(target),
        CLP_BUFFER_ARGUMENT(table),
        CLP_BUFFER_ARGUMENT(scratch),
        {report_bytes(planes), NULL},
        {counter_bytes(&batch->engine->schedule), NULL},
    };
    CLP_TRY(launch(sorted, planes, &job, arguments, CLP_COUNT(arguments)));
    clp_idle_give(planes->idle, scratch_bytes, scratch);
    return CLPLACE_OK;
}
