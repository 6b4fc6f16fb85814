/* What the references of the terrain operations share. docs/internals/terrain.md has the
 * definitions. */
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

/* The same as a number. */
double ref_number(const ref_surface *surface, const char *name, const char *usual);

/* A length such as "3" or "2.5m", in cells that are `cell` metres long. */
double ref_cells(const char *length, double cell);

/* The sizes of a cell in metres, which are positive. */
double ref_dy(const ref_surface *surface);
double ref_dx(const ref_surface *surface);

/* The scaled height so many cells to the north and to the east. It is NaN outside the raster. */
long double ref_height(const ref_surface *surface, const int64_t index[2], int north, int east);

/* The scaled heights around a valid cell, with north at the top, and with missing ones continued.
 */
typedef struct ref_neighbours {
    long double a, b, c, d, e, f, g, h, i;
    long double dx, dy; /* They are positive, and in the unit of the heights. */
    long double largest_rise;
} ref_neighbours;

ref_neighbours ref_neighbours_of(const ref_surface *surface, const int64_t index[2]);

/* The rises per metre going east and north, by the method in the settings. */
typedef struct ref_gradient {
    long double p, q;
    long double error; /* Either may be this far off in float32. */
} ref_gradient;

ref_gradient ref_gradient_of(const ref_surface *surface, const int64_t index[2]);

typedef struct ref_terrain {
    /* Gives the result of a valid cell, and the error allowed in float32. */
    ref_cell (*cell)(const ref_surface *surface, const int64_t index[2]);
    const char *const *variants[8]; /* Trials go through these settings, and then the defaults. */
    bool needs_settings;            /* The defaults alone make no call, so trials leave them out. */
    int64_t cells_to_check;         /* A trial checks all its cells unless this is given. */
    double period;                  /* If it is not 0, results that differ by it are equal. */
} ref_terrain;

/* Another operation's result under other settings, for the reference of a composite one. */
ref_cell ref_terrain_cell(const check_operation *operation, const char *const *settings,
                          const ref_surface *surface, const int64_t index[2]);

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
