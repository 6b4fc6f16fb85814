/* The statistics that need all of a window's valid cells at once. */
#ifndef CHECK_REFERENCE_STATISTICS_H
#define CHECK_REFERENCE_STATISTICS_H

#include "check/reference/reference.h"

/* The cell that a median, percentile or rank picks. It reorders `values`, which is not empty. */
long double ref_pick(const clplace_step *step, long double *values, int64_t count,
                     int64_t window_cells);

/* The population's standard deviation; NaN if a value is infinite. */
long double ref_deviation(const long double *values, int64_t count);

/* The highest value minus the lowest. */
long double ref_range(const long double *values, int64_t count);

#endif
