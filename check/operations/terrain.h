/* What the references of the terrain operations share. docs/terrain.md has the definitions. */
#ifndef CHECK_OPERATIONS_TERRAIN_H
#define CHECK_OPERATIONS_TERRAIN_H

#include "check/operations/operation.h"

/* A raster of heights, and how it lies on the ground. NaN marks its holes. */
typedef struct ref_surface {
    clplace_type type;
    const void *cells;
    int64_t shape[2];
    clplace_graph_options geometry; /* Its axes are 0 and 1, in either order. */
    double scale;
    const char *const *settings; /* See check_call. */
} ref_surface;

/* The text that a parameter was given, or `usual`. */
const char *ref_setting(const ref_surface *surface, const char *name, const char *usual);

/* The scaled heights around a valid cell, with north at the top, and with missing ones continued.
 */
typedef struct ref_neighbours {
    long double a, b, c, d, e, f, g, h, i;
    long double dx, dy; /* They are positive, and in the unit of the heights. */
    long double largest_rise;
} ref_neighbours;

ref_neighbours ref_neighbours_of(const ref_surface *surface, const int64_t index[2]);

typedef struct ref_terrain {
    /* Gives the result of a valid cell, and the error allowed in float32. */
    ref_cell (*cell)(const ref_surface *surface, const int64_t index[2]);
    const char *const *variants[8]; /* Trials go through these settings, and then the defaults. */
} ref_terrain;

bool check_terrain_trial(const check_operation *operation, uint64_t seed, clplace_runtime *runtime,
                         trial_outcome *outcome);
bool check_terrain_agrees(const check_operation *operation, const check_sample *sample,
                          ref_verdict *verdict);

#define CHECK_TERRAIN(allowed, ...)                                                       \
    {                                                                                     \
        .trial = check_terrain_trial, .agrees = check_terrain_agrees, .error = (allowed), \
        .reference = &(const ref_terrain)                                                 \
        {                                                                                 \
            __VA_ARGS__                                                                   \
        }                                                                                 \
    }

#endif
