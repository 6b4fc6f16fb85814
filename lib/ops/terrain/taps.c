#include "ops/terrain/taps.h"

#include "base/list.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* A strip is a whole number of blocks, however wide the vectors are. */
    CPU_STRIP = 4 * 16 * CLP_BLOCK_VECTORS,
    CPU_BAND = 32
};

void clp_taps_add(clp_taps *taps, clp_tap tap)
{
    clp_tap *items = clp_list_grow(taps->items, sizeof tap, taps->count, &taps->capacity);
    taps->is_short |= !items;
    if (!items)
        return;
    taps->items = items;
    taps->items[taps->count++] = tap;
}

void clp_taps_clear(clp_taps *taps)
{
    free(taps->items);
    taps->items = NULL;
}

clp_tap clp_tap_on_ground(const clp_node_tile *tile, double north, double east, double factor)
{
    const clp_geometry *geometry = &tile->job->graph->geometry;
    const int32_t rows = (int32_t)(geometry->row_step > 0 ? north : -north);
    const int32_t columns = (int32_t)(geometry->column_step > 0 ? east : -east);
    return clp_axis_down(tile) == geometry->row_axis ? (clp_tap){rows, columns, factor}
                                                     : (clp_tap){columns, rows, factor};
}

clplace_status clp_taps_upload(clp_taps *taps, const clp_node_tile *tile, cl_mem *table)
{
    const clp_cell_type type = tile->planes.type;
    const size_t size = offsetof(clp_tap, factor) + type;
    char *packed = taps->is_short || taps->count == 0 ? NULL : malloc(taps->count * size);
    for (size_t i = 0; packed && i < taps->count; i++) {
        const clp_cell factor = clp_cell_from(type, taps->items[i].factor);
        memcpy(packed + i * size, &taps->items[i], offsetof(clp_tap, factor));
        memcpy(packed + i * size + offsetof(clp_tap, factor), &factor, type);
    }
    clp_taps_clear(taps);
    return packed
               ? clp_batch_table(tile->planes.batch, packed, (int64_t)(taps->count * size), table)
               : clp_fail_host_memory();
}

clp_samples_job clp_samples_job_of(const clp_node *node, const clp_node_tile *tile, int64_t count)
{
    return (clp_samples_job){clp_units_of_kept(tile), node->halo[clp_axis_down(tile)],
                             node->halo[clp_axis_across(tile)], .count = count};
}

clp_terrain_kernel clp_samples_kernel(const char *name, const char *source, double operations,
                                      const clp_node_tile *tile)
{
    return (clp_terrain_kernel){name,      source,  operations, 1 + tile->sharers.count,
                                CPU_STRIP, CPU_BAND};
}
