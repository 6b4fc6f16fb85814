#include "ops/terrain/launch.h"

#include <math.h>
#include <string.h>

/* Clearing the outputs is a trip over memory, so a thinner halo than this is rather computed. */
#define LEAST_SKIPPED_SHARE 0.03

enum {
    GPU_BAND = 8,
    /* A GPU's work-item takes more rows only while they come to fewer operations than this. */
    GPU_ITEM_OPERATIONS = 1024
};

clp_terrain_units clp_units_of_tile(const clp_node_tile *tile)
{
    const int64_t *shape = tile->shape + tile->job->whole.rank - 2;
    return (clp_terrain_units){shape[1], shape[0], .right = shape[1], .bottom = shape[0]};
}

static double cells_of(const clp_terrain_units *units)
{
    return (double)(units->right - units->left) * (double)(units->bottom - units->top);
}

clp_terrain_units clp_units_of_kept(const clp_node_tile *tile)
{
    const int64_t *start = tile->kept.start + tile->kept.rank - 2;
    const int64_t *count = tile->kept.count + tile->kept.rank - 2;
    const clp_terrain_units all = clp_units_of_tile(tile);
    const clp_terrain_units kept = {all.width,           all.height, start[1],
                                    start[1] + count[1], start[0],   .bottom = start[0] + count[0]};
    return cells_of(&kept) < (1 - LEAST_SKIPPED_SHARE) * cells_of(&all) ? kept : all;
}

clplace_status clp_clear_skipped(const clp_node_tile *tile, const clp_terrain_units *units)
{
    const clp_planes *planes = &tile->planes;
    const cl_ulong zero = 0;
    if (cells_of(units) == (double)units->width * (double)units->height)
        return CLPLACE_OK;
    for (int i = 0; i < tile->sharers.count; i++)
        CLP_TRY(clp_batch_fill(planes->batch, tile->sharers.outputs[i], &zero, planes->type,
                               planes->cell_count * planes->type));
    return CLPLACE_OK;
}

clp_argument clp_cells_argument(const clp_node_tile *tile, const double *values, size_t count,
                                double *cells)
{
    const clp_cell_type type = tile->planes.type;
    for (size_t i = 0; i < count; i++) {
        const clp_cell value = clp_cell_from(type, values[i]);
        memcpy((char *)cells + i * type, &value, type);
    }
    return (clp_argument){count * type, cells};
}

clplace_status clp_terrain_launch(const clp_node_tile *tile, const clp_terrain_kernel *kernel,
                                  clp_terrain_units *units, const clp_argument *arguments,
                                  size_t argument_count)
{
    clp_batch *batch = tile->planes.batch;
    const clp_schedule *schedule = &batch->engine->schedule;
    const clp_cell_type type = tile->planes.type;
    const bool is_cpu = clp_schedule_is_for_cpu(schedule);
    const double gpu_band = fmin(ceil(GPU_ITEM_OPERATIONS / kernel->operations), GPU_BAND);
    units->strip = is_cpu ? kernel->cpu_strip : schedule->group_size;
    units->band = is_cpu ? kernel->cpu_band : (int64_t)gpu_band;
    const int vector = clp_cell_vector(type, schedule);
    char options[CLP_OPTIONS_SIZE];
    clp_cell_options(options, type, vector, schedule);
    const double cells = cells_of(units) * (double)clp_plane_count(tile);
    clp_batch_note(batch, CLP_FAMILY_WEIGHTS, type,
                   (clp_work){.bytes = kernel->planes * cells * (double)type,
                              .operations = cells * kernel->operations});
    const clp_units work = {.count = clp_plane_count(tile) *
                                     clp_divide_up(units->bottom - units->top, units->band) *
                                     clp_divide_up(units->right - units->left, units->strip),
                            .work = (double)(units->strip * units->band) * kernel->operations,
                            .lanes = vector,
                            .first = &units->first_unit};
    return clp_batch_launch_units(batch, &(clp_program_spec){kernel->name, kernel->source, options},
                                  arguments, argument_count, &work);
}
