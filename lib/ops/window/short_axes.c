#include "ops/window/short_axes.h"

#include "ops/window/signed_weights.h"

enum {
    /* A longer Gaussian gains more from cl/window/smooth.cl than it costs to make planes for it. */
    LONGEST_INTERLEAVED_GAUSSIAN = 321
};

/* Whether every section of the window has the same effect as the middle one. */
static bool has_equivalent_sections(const clp_filter_kind *kind, const clp_step *step)
{
    const bool is_extreme = kind->fold == CLP_FOLD_MINIMUM || kind->fold == CLP_FOLD_MAXIMUM;
    return clp_step_is_box(step) || (is_extreme && !clp_step_pattern(step) && !step->annulus.count);
}

int64_t clp_shrink_unit_axes(const clp_filter_kind *kind, const clp_step *step,
                             const clp_region *space, clp_step_axis *axes)
{
    int64_t repeats = 1;
    for (int axis = 0; axis < space->rank && has_equivalent_sections(kind, step); axis++) {
        clp_step_axis *along = &axes[axis];
        if (space->count[axis] != 1 || along->mode == CLPLACE_MODE_CONSTANT || along->order > 0)
            continue;
        /* Only a rank needs the count, and only its window is too small to overflow it. */
        repeats *= kind->fold == CLP_FOLD_RANK ? along->size : 1;
        along->size = 1;
        along->before = 0;
        along->sigma = 0;
    }
    return repeats;
}

static bool has_interleaved_kernel(const clp_filter_kind *kind, const clp_step *step,
                                   const clp_step_axis *axes, int rank)
{
    double cells = 1;
    for (int axis = 0; axis < rank; axis++) {
        cells *= (double)axes[axis].size;
        if (axes[axis].sigma > 0 && axes[axis].size > LONGEST_INTERLEAVED_GAUSSIAN)
            return false;
    }
    return !clp_step_extrapolates(kind, step) &&
           (kind->fold != CLP_FOLD_RANK || cells <= CLP_LARGEST_NETWORK);
}

unsigned clp_find_channel_axes(const clp_filter_kind *kind, const clp_step *step,
                               const clp_step_axis *axes, int rank)
{
    unsigned found = 0;
    for (int axis = 0; axis < rank; axis++)
        found |= (unsigned)(axes[axis].size == 1 && axes[axis].order == 0) << axis;
    return has_interleaved_kernel(kind, step, axes, rank) ? found : 0;
}
