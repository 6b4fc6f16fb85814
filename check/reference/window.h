/* A step's window, as passes that are made one after another. */
#ifndef CHECK_REFERENCE_WINDOW_H
#define CHECK_REFERENCE_WINDOW_H

#include "check/reference/reference.h"

typedef struct ref_tap {
    long double weight; /* A weight is never 0. */
    int32_t offsets[CLPLACE_MAX_RANK];
} ref_tap;

/* Entry i of `modes`, and of each tap's offsets, belongs to the array's axis `axes[i]`. */
typedef struct ref_pass {
    int axis_count;
    int axes[CLPLACE_MAX_RANK];
    clplace_mode modes[CLPLACE_MAX_RANK];
    int64_t reach[CLPLACE_MAX_RANK]; /* The window's box ends this far away, zeros included. */
    int64_t tap_count;
    ref_tap *taps;
    long double divisor; /* Every weight is divided by this. */
} ref_pass;

/* A Gaussian, and the mean or an extreme of a box, has a pass per axis. Any other has one pass. */
typedef struct ref_window {
    int pass_count;
    ref_pass passes[CLPLACE_MAX_RANK];
    bool has_derivative;
} ref_window;

/* What a stage makes of its window. A step is one stage, but an opening or a closing is two. */
typedef enum ref_kind {
    REF_SUM,
    REF_LOWEST,
    REF_HIGHEST,
    REF_RANKED,
    REF_DEVIATION
} ref_kind;

int ref_stage_count(clplace_op op);
ref_kind ref_stage_kind(clplace_op op, int stage);

/* False when memory is short. Either way, release with ref_window_clear(). */
bool ref_window_init(ref_window *window, const clplace_step *step, const ref_footprint *footprint,
                     int rank);

/* Makes the weights of each even derivative sum to 0. False when memory is short. */
bool ref_window_balance(ref_window *window, const clplace_step *step, int rank);

void ref_window_clear(ref_window *window);

/* Turns the window about its own cell, as a convolution and a dilation do. */
void ref_window_reverse(ref_window *window);

/* The cell that stands at `position` on an axis of `length` cells, or -1 for the constant. */
int64_t ref_border_index(clplace_mode mode, int64_t position, int64_t length);

#endif
