/* The parameters of a filter, and the window that they give along each axis of an array. */
#ifndef CLP_OPS_WINDOW_STEP_H
#define CLP_OPS_WINDOW_STEP_H

#include "base/limits.h"
#include "graph/graph.h"

enum {
    CLP_MAX_REACH = 1 << 20,
    CLP_MAX_ORDER = 32
};

/* The fields are those of clplace_step. A list of length 0 is not given. */
typedef struct clp_step {
    clp_number cval;
    clp_lengths sigma, radius, size, disk, diamond;
    clp_lengths annulus; /* It holds the inner and the outer radius. Only graphs offer it. */
    double truncate, percentile;
    int64_t rank;
    const clplace_array *footprint, *weights;
    clplace_integers order, mode, origin, axes;
    int64_t nan_policy;
    bool zero_sum_derivatives;
} clp_step;

extern const clp_step clp_step_defaults;

typedef enum clp_step_field {
    CLP_STEP_SIGMA,
    CLP_STEP_TRUNCATE,
    CLP_STEP_RADIUS,
    CLP_STEP_ORDER,
    CLP_STEP_PERCENTILE,
    CLP_STEP_RANK,
    CLP_STEP_WEIGHTS,
    CLP_STEP_SIZE,
    CLP_STEP_DISK,
    CLP_STEP_DIAMOND,
    CLP_STEP_ANNULUS,
    CLP_STEP_FOOTPRINT,
    CLP_STEP_MODE,
    CLP_STEP_CVAL,
    CLP_STEP_ORIGIN,
    CLP_STEP_AXES,
    CLP_STEP_NAN,
    CLP_STEP_ZERO_SUM,
    CLP_STEP_FIELD_COUNT
} clp_step_field;

extern const clp_parameter clp_step_parameters[CLP_STEP_FIELD_COUNT];

/* These make a descriptor's list of parameters. Every filter takes those of the border. */
#define CLP_STEP(field) (&clp_step_parameters[CLP_STEP_##field])
#define CLP_STEP_WINDOW \
    CLP_STEP(SIZE), CLP_STEP(DISK), CLP_STEP(DIAMOND), CLP_STEP(ANNULUS), CLP_STEP(FOOTPRINT)
#define CLP_STEP_PARAMETERS(...)                                                   \
    CLP_PARAMETERS(clp_step_defaults, __VA_ARGS__, CLP_STEP(MODE), CLP_STEP(CVAL), \
                   CLP_STEP(ORIGIN), CLP_STEP(AXES), CLP_STEP(NAN))

/* What a step asks along one axis. An axis that it leaves alone has size 1. */
typedef struct clp_step_axis {
    int position; /* It is the axis's place in the step's lists and footprint, or -1. */
    int64_t size;
    int64_t before; /* Cell i's window starts at i - before. */
    clplace_mode mode;
    double sigma; /* It counts cells. */
    int order;
    double unit; /* It is a cell's length in metres, or 0 if the axis is not on the ground. */
} clp_step_axis;

/* The farthest that the window lies from its cell, on either side. */
static inline int64_t clp_step_axis_reach(const clp_step_axis *axis)
{
    return clp_max(axis->before, axis->size - 1 - axis->before);
}

/* Its footprint or its weights; NULL if it has neither. */
const clplace_array *clp_step_pattern(const clp_step *step);

/* Whether its window is a box or a Gaussian. */
bool clp_step_is_box(const clp_step *step);

/* Whether an offset from the middle, along each of `rank` axes, is within its round window. */
bool clp_step_covers(const clp_step *step, const clp_step_axis *axes, int rank,
                     const int64_t *offset);

bool clp_step_uses_metres(const clp_step *step);

/* What a step's weights do to the quantity that cells measure. */
typedef struct clp_step_effect {
    bool is_difference; /* Its results are differences, not heights. */
    double offset_gain; /* Adding 1 to every cell adds this to them. */
} clp_step_effect;

clp_step_effect clp_step_effect_of(const clp_step *step);

/*
 * Checks the step, and fills one entry of `axes` for each axis of the graph. A step that
 * `needs_cells` looks at its window's cells one by one, so their number is limited.
 */
clplace_status clp_step_read(const clp_step *step, const clplace_graph *graph, bool needs_cells,
                             clp_step_axis *axes);

#endif
