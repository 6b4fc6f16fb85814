/* Fitting a cost line to measurements. */
#ifndef CLP_MEASURE_FIT_H
#define CLP_MEASURE_FIT_H

#include <clplace/calibrate.h>

#include <stdbool.h>

enum {
    CLP_MOST_SAMPLES = 64
};

/*
 * Least squares on relative errors, with no negative coefficient. Marks outliers and leaves them
 * out, and fits fewer coefficients where the samples cannot tell them apart. Sets the numbers of
 * `fit`, which then points at the samples. False if none of them is usable.
 */
bool clp_fit_line(clplace_sample *samples, int count, clplace_fit *fit);

#endif
