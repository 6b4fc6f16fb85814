/* Turns the lengths of terrain operations into cells. docs/internals/terrain.md has the rules. */
#ifndef CLP_OPS_TERRAIN_LENGTHS_H
#define CLP_OPS_TERRAIN_LENGTHS_H

#include "graph/graph.h"

#include <math.h>

enum {
    CLP_MAX_TERRAIN_REACH = 4096
};

#define CLP_CELLS(value) \
    {                    \
        1, {value}, 0    \
    }
#define CLP_METRES(value) \
    {                     \
        1, {value}, 1     \
    }

#define CLP_LENGTH_PARAMETER(name, placeholder, help, offset)                      \
    {                                                                              \
        name, placeholder, help, CLP_PARAMETER_LENGTH, offset, .highest = INFINITY \
    }

/* A graph of rank 0 has no cell size, so it cannot check a length in metres. */
static inline bool clp_length_is_known(const clplace_graph *graph, const clp_lengths *length)
{
    return graph->rank > 0 || !length->in_metres;
}

/* These count the cells along one of the caller's axes on the ground. The second rounds. */
double clp_length_cells(const clp_geometry *geometry, const clp_lengths *length, int axis);
double clp_length_whole_cells(const clp_geometry *geometry, const clp_lengths *length, int axis);

/* The axis on the ground along which a cell is shorter. */
int clp_shorter_axis(const clp_geometry *geometry);

/* For a `check`: sets the node's halo along an axis, or refuses one that is too long. */
clplace_status clp_set_reach(const clplace_graph *graph, clp_node *node, int axis, double cells);

/* Fails for the parameter `name`, which is too short to reach another cell. */
clplace_status clp_refuse_short(const clplace_graph *graph, const char *name,
                                const clp_lengths *length);

/* The ring around a cell in which rays take samples. Its radii count a cell's shorter side. */
typedef struct clp_ring {
    double inner, outer;
} clp_ring;

clp_ring clp_ring_of(const clp_geometry *geometry, const clp_lengths *inner,
                     const clp_lengths *radius);

/* For a `check`: checks the ring, sets the halo, and gives float32 of this meaning. */
clplace_status clp_ring_check(const clplace_graph *graph, clp_node *node, const clp_lengths *inner,
                              const clp_lengths *radius, clplace_meaning meaning);

/* A cell so many cells to the north and to the east of another. */
typedef struct clp_ground_offset {
    double north, east;
} clp_ground_offset;

/* The cell at this distance, in shorter sides, and this angle anticlockwise from north. */
clp_ground_offset clp_offset_along(const clp_geometry *geometry, double distance, double radians);

#endif
