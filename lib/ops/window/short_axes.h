/* Axes that a filter need not walk along: those of length 1, and a picture's colours. */
#ifndef CLP_OPS_WINDOW_SHORT_AXES_H
#define CLP_OPS_WINDOW_SHORT_AXES_H

#include "ops/window/stage.h"

/*
 * Along an axis of length 1, a window meets the same cell again and again. This shrinks it to one
 * cell where that gives the same result, and returns how many cells each that is left stands for.
 */
int64_t clp_shrink_unit_axes(const clp_filter_kind *kind, const clp_step *step,
                             const clp_region *space, clp_step_axis *axes);

/* Returns a bit for each axis that the filter's kernels can take as interleaved channels. */
unsigned clp_find_channel_axes(const clp_filter_kind *kind, const clp_step *step,
                               const clp_step_axis *axes, int rank);

#endif
