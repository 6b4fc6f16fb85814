/* The filters of scipy.ndimage. docs/internals/filters.md defines what each returns. */
#ifndef CLPLACE_FILTER_H
#define CLPLACE_FILTER_H

#include <clplace/array.h>
#include <clplace/report.h>
#include <clplace/runtime.h>

CLPLACE_BEGIN_DECLS

/* Zero is no operation. */
typedef enum clplace_op {
    CLPLACE_OP_GAUSSIAN = 1, /* takes sigma, truncate, radius and order */
    /* These take a size or a footprint. */
    CLPLACE_OP_UNIFORM = 2,
    CLPLACE_OP_MINIMUM = 3,
    CLPLACE_OP_MAXIMUM = 4,
    CLPLACE_OP_MEDIAN = 5,
    CLPLACE_OP_PERCENTILE = 6, /* and a percentile */
    CLPLACE_OP_RANK = 7,       /* and a rank */
    CLPLACE_OP_STD = 8,
    CLPLACE_OP_OPENING = 9,
    CLPLACE_OP_CLOSING = 10,
    /* These take weights. */
    CLPLACE_OP_CORRELATE = 11,
    CLPLACE_OP_CONVOLVE = 12
} clplace_op;

/* How an axis holding a b c d goes on past its ends. */
typedef enum clplace_mode {
    CLPLACE_MODE_REFLECT = 0, /* b a | a b c d | d c */
    CLPLACE_MODE_MIRROR = 1,  /* c b | a b c d | c b */
    CLPLACE_MODE_NEAREST = 2, /* a a | a b c d | d d */
    CLPLACE_MODE_WRAP = 3,    /* c d | a b c d | a b */
    CLPLACE_MODE_CONSTANT = 4 /* k k | a b c d | k k, where k is cval */
} clplace_mode;

/* Weights that can cancel leave no cell out, but continue the ground into its holes. */
typedef enum clplace_nan_policy {
    CLPLACE_NAN_PROPAGATE = 0, /* a window with a missing cell gives a missing result */
    CLPLACE_NAN_OMIT = 1,      /* missing cells are left out, and stay missing */
    CLPLACE_NAN_FILL = 2       /* they are left out, and get the filter of their neighbours */
} clplace_nan_policy;

/*
 * Per-axis values. A count of 1 applies to every filtered axis, and a higher one must be the number
 * of filtered axes, slowest first. A count of 0 means "not given", and every value must then be 0.
 */
typedef struct clplace_integers {
    int64_t count;
    int64_t values[CLPLACE_MAX_RANK];
} clplace_integers;

typedef struct clplace_reals {
    int64_t count;
    double values[CLPLACE_MAX_RANK];
} clplace_reals;

/* One filter. A field that its operation does not take must keep its default. */
typedef struct clplace_step {
    size_t struct_size;
    clplace_op op;
    int reserved; /* 0 */

    clplace_reals sigma;     /* in cells; 0 leaves an axis alone */
    double truncate;         /* the radius is int(truncate * sigma + 0.5); 4 by default */
    clplace_integers radius; /* replaces that radius */

    /* The window: give exactly one of these four. */
    clplace_integers size;
    int64_t disk;    /* offsets whose squares sum to at most disk^2; -1: not given */
    int64_t diamond; /* offsets whose magnitudes sum to at most this; -1: not given */
    const clplace_array *footprint; /* its nonzero cells; any type, one axis per filtered axis */

    clplace_integers origin; /* a positive origin moves the window toward index 0 */
    clplace_integers mode;   /* clplace_mode values; reflect by default */
    double cval;             /* 0 by default; NaN makes the cells outside missing */
    /* The axes to filter, in the order that the per-axis values follow. Negative ones count from
     * the end. A count of 0 means every axis. */
    clplace_integers axes;

    clplace_integers order;       /* of a Gaussian's derivative; 0 by default */
    double percentile;            /* 0 to 100, or that minus 100; NaN: not given */
    int64_t rank;                 /* 0 is the lowest cell; -1: not given */
    const clplace_array *weights; /* finite; any type, one axis per filtered axis */
} clplace_step;

/* Fills `size` bytes with defaults. For bindings; C and C++ call the functions below. */
CLPLACE_API void clplace_step_init(clplace_step *step, size_t size);

static inline clplace_step clplace_step_default(clplace_op op)
{
    clplace_step step;
    clplace_step_init(&step, sizeof step);
    step.op = op;
    return step;
}

/* A Gaussian with one sigma for every axis. */
static inline clplace_step clplace_step_gaussian(double sigma)
{
    clplace_step step = clplace_step_default(CLPLACE_OP_GAUSSIAN);
    step.sigma.count = 1;
    step.sigma.values[0] = sigma;
    return step;
}

/* `op` over a window of `size` cells along every axis. */
static inline clplace_step clplace_step_box(clplace_op op, int64_t size)
{
    clplace_step step = clplace_step_default(op);
    step.size.count = 1;
    step.size.values[0] = size;
    return step;
}

/*
 * NaN is always missing. A missing result is written as the output's nodata, else as NaN, else (an
 * integer under an output mask) as 0. A valid result that would equal the output's nodata becomes
 * the next value of its type. An integer output needs a nodata or a mask if any result is missing.
 */
typedef struct clplace_filter_options {
    size_t struct_size;
    const char *device; /* a selector; NULL: the runtime's */
    clplace_nan_policy nan_policy;
    int residual;                    /* nonzero: write the input minus the last step's result */
    const void *input_nodata;        /* one value of the input's type; NULL: none */
    const void *output_nodata;       /* one value of the output's type; NULL: none */
    const clplace_array *input_mask; /* uint8 in the input's shape, nonzero where missing */
    clplace_array *output_mask;      /* uint8 in the output's shape; receives 1 or 0 */
    clplace_progress_fn progress;
    void *progress_user;
    /*
     * With one index per axis, the output and its mask cover only a window of the input, which
     * starts there. They receive what the whole result holds in that window, so the cells around
     * it serve as halo. A count of 0: the output has the input's shape.
     */
    clplace_integers output_start;
    clplace_split split; /* one that cannot apply is left out, with a warning */
    int reserved;        /* 0 */
    /*
     * Nonzero: a Gaussian's derivative is exactly 0 on flat ground, and does not depend on height.
     * By default its weights are scipy's, which for an even order do not sum to 0.
     */
    int zero_sum_derivatives;
    int reserved_2; /* 0 */
} clplace_filter_options;

/* Fills `size` bytes with defaults. For bindings; C and C++ call the function below. */
CLPLACE_API void clplace_filter_options_init(clplace_filter_options *options, size_t size);

static inline clplace_filter_options clplace_filter_options_default(void)
{
    clplace_filter_options options;
    clplace_filter_options_init(&options, sizeof options);
    return options;
}

/*
 * Runs `step_count` steps, each on the result of the one before, and writes `output`, which has the
 * input's shape (but see output_start) and any type. The two may overlap. `options` and `report`
 * may be NULL.
 *
 * The work is complete on return, unless memory.h says that it is queued. After a failure the
 * inputs are intact, also where the output overlaps them; the rest of the output is unspecified.
 * Threads may share `runtime`.
 */
CLPLACE_API clplace_status clplace_filter(clplace_runtime *runtime, const clplace_step *steps,
                                          size_t step_count, const clplace_array *input,
                                          clplace_array *output,
                                          const clplace_filter_options *options,
                                          clplace_report *report);

CLPLACE_END_DECLS

#endif
