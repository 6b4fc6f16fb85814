/* What the references of sky-view, openness and local dominance share. */
#ifndef CHECK_OPERATIONS_RAYS_H
#define CHECK_OPERATIONS_RAYS_H

#include "check/operations/terrain.h"

/* A radius in the settings, as a whole number of a cell's shorter sides. */
int ref_ray_radius(const ref_surface *surface, const char *name, const char *usual);

/* Both are in metres. The rise is NaN if neither the cell nor its opposite is valid. */
typedef struct ref_ray_sample {
    long double rise, length;
} ref_ray_sample;

/* The distance counts shorter sides, and the angle turns anticlockwise from north. */
ref_ray_sample ref_sample_along(const ref_surface *surface, const int64_t index[2], double distance,
                                double radians);

/* The angle in radians of the horizon on one ray, for heights that are multiplied by `sign`. */
long double ref_horizon(const ref_surface *surface, const int64_t index[2], double radians,
                        int sign);

#endif
