/* The tables of offsets that terrain kernels go through: `tap` of cl/terrain/units.clh. */
#ifndef CLP_OPS_TERRAIN_TAPS_H
#define CLP_OPS_TERRAIN_TAPS_H

#include "ops/terrain/launch.h"

typedef struct clp_tap {
    int32_t down, right;
    double factor;
} clp_tap;

/* It starts as zeros. */
typedef struct clp_taps {
    clp_tap *items;
    size_t count, capacity;
    bool is_short; /* Memory ran out, which clp_taps_upload() reports. */
} clp_taps;

void clp_taps_add(clp_taps *taps, clp_tap tap);

/* Frees the list. Its count stays. */
void clp_taps_clear(clp_taps *taps);

/* The tap for a cell that lies so many cells to the north and to the east. */
clp_tap clp_tap_on_ground(const clp_node_tile *tile, double north, double east, double factor);

/* Makes a table in the tile's cell type, and clears the list. */
clplace_status clp_taps_upload(clp_taps *taps, const clp_node_tile *tile, cl_mem *table);

/* Describes a kernel of cl/terrain/samples.clh, whose reach is the node's halo. */
clp_samples_job clp_samples_job_of(const clp_node *node, const clp_node_tile *tile, int64_t count);
clp_terrain_kernel clp_samples_kernel(const char *name, const char *source, double operations,
                                      const clp_node_tile *tile);

#endif
