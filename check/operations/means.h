/* What the references of the operations that compare a cell with a mean share. */
#ifndef CHECK_OPERATIONS_MEANS_H
#define CHECK_OPERATIONS_MEANS_H

#include "check/operations/terrain.h"

/* Lengths are as in the settings. With neither of the texts, the window is a square. */
typedef struct ref_window_of_means {
    const char *sigma;
    const char *outer, *inner; /* These make an annulus. */
    double radius;
    bool is_radius_in_metres;
} ref_window_of_means;

/* The square of a length in the settings. */
ref_window_of_means ref_square(const char *length);

/* A valid cell's height above the least-squares plane through the window's valid cells. */
ref_cell ref_relief(const ref_surface *surface, const int64_t index[2],
                    const ref_window_of_means *window);

/* The same over the standard deviation of those cells. */
ref_cell ref_relief_in_deviations(const ref_surface *surface, const int64_t index[2],
                                  const ref_window_of_means *window);

#endif
