/* A filter's window along one axis. */
#ifndef CLP_OPS_WINDOW_WINDOW_H
#define CLP_OPS_WINDOW_WINDOW_H

#include "ops/window/step.h"

typedef struct clp_window {
    int64_t size;
    int64_t before; /* Cell i's window starts at i - before. */
    clplace_mode mode;
    /* The window owns these `size` weights. If this is NULL, each cell counts once. */
    double *weights;
    double sigma;    /* This is above 0 only if the weights are a multiple of this Gaussian. */
    bool needs_tail; /* A result may rest on the outermost weights alone. */

    /* The weights sum to 0, and are applied to differences from the cell at tap `pivot`. */
    bool has_pivot;
    int64_t pivot;
} clp_window;

static inline bool clp_window_is_identity(const clp_window *window)
{
    return window->size == 1 && window->before == 0 &&
           (!window->weights || window->weights[0] == 1);
}

bool clp_window_has_zeros(const clp_window *window);

/* The farthest that the window lies from its cell, on either side. */
int64_t clp_window_reach(const clp_window *window);

/* Returns the unnormalised Gaussian, which is 1 at offset 0. */
double clp_gaussian(double offset, double sigma);

/* Gives the window the weights of a Gaussian's derivative, without ends that are exactly zero. */
clplace_status clp_window_weigh_gaussian(clp_window *window, double sigma, int order);

/* Makes the weights of an even derivative sum to 0, by taking off a multiple of the Gaussian. */
void clp_window_balance(clp_window *window, double sigma);

/* Picks the tap of the largest weight, so that the pivot is never a cell outside the window. */
void clp_window_choose_pivot(clp_window *window);

/*
 * Replaces a window far longer than its axis by a shorter one with the same effect, so that the
 * cost is bounded by the array. `counts` says that it matters how often the window meets a cell.
 */
clplace_status clp_window_shorten(clp_window *window, int64_t extent, bool counts);

#endif
