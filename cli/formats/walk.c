#include "formats/walk.h"

#include "base/error.h"
#include "base/region.h"

#include <stdlib.h>

enum {
    BOX_BYTES = 8 << 20
};

/* A box takes as many whole blocks as fit, along the last axis first. */
static cli_box largest_box(const cli_raster *raster, const int64_t *block, int64_t most_cells)
{
    cli_box box = {{0}, {0}};
    for (int axis = 0; axis < raster->rank; axis++)
        box.extent[axis] = clp_max(clp_min(block[axis], raster->shape[axis]), 1);
    for (int axis = raster->rank - 1; axis >= 0; axis--) {
        const int64_t blocks = clp_max(most_cells / cli_box_cells(&box, raster->rank), 1);
        box.extent[axis] = clp_max(clp_min(blocks * box.extent[axis], raster->shape[axis]), 1);
    }
    return box;
}

clplace_status cli_walk(const cli_raster *raster, const int64_t *block, size_t cell_bytes,
                        cli_box_visitor visit, void *user)
{
    cli_box box = cli_raster_whole(raster);
    if (cli_box_cells(&box, raster->rank) == 0)
        return CLPLACE_OK;
    const cli_box step = largest_box(raster, block, (int64_t)(BOX_BYTES / cell_bytes));
    void *cells = calloc((size_t)cli_box_cells(&step, raster->rank), cell_bytes);
    if (!cells)
        return clp_fail_host_memory();
    int64_t counts[CLPLACE_MAX_RANK] = {0};
    int64_t index[CLPLACE_MAX_RANK] = {0};
    for (int axis = 0; axis < raster->rank; axis++)
        counts[axis] = clp_divide_up(raster->shape[axis], step.extent[axis]);
    clplace_status status;
    do {
        for (int axis = 0; axis < raster->rank; axis++) {
            box.start[axis] = index[axis] * step.extent[axis];
            box.extent[axis] = clp_min(step.extent[axis], raster->shape[axis] - box.start[axis]);
        }
        status = visit(user, &box, cells);
    } while (status == CLPLACE_OK && clp_index_next(index, counts, raster->rank));
    free(cells);
    return status;
}
