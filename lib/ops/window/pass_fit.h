/* Chooses a pass's kernel and layout for one device. */
#ifndef CLP_OPS_WINDOW_PASS_FIT_H
#define CLP_OPS_WINDOW_PASS_FIT_H

#include "cl/common/arguments.h"
#include "ops/window/kernel.h"

typedef struct clp_fitted_pass {
    clp_kernel kernel;
    bool is_paired; /* It sums the valid cells and their weights at once. */
    int vector;
    clp_layout layout;
} clp_fitted_pass;

/* `type` is that of the planes, or a narrow one. */
clp_fitted_pass clp_pass_fit(const clp_planes *planes, const clp_pass_shape *shape,
                             clp_cell_type type, bool is_paired);

/* Returns what a marching kernel asks of its layout. */
clp_layout_request clp_pass_request(const clp_kernel *kernel, const clp_schedule *schedule);

/* Returns the x axis as a kernel sees it, which counts the cells of all channels. */
clp_pass_axis clp_pass_x_axis(const clp_pass_shape *shape);

/*
 * Whether the pass's scratch fits a group's share of local memory or a CPU's cache. A pass that
 * does not fit still runs, but more slowly.
 */
bool clp_pass_fits(const clp_planes *planes, const clp_pass_shape *shape);

/* Whether its scratch is in global memory. */
bool clp_pass_spills(const clp_planes *planes, const clp_pass_shape *shape);

/* Whether one run with CLP_TAKE_PAIR can stand in for the two that a mean of valid cells needs. */
bool clp_pass_takes_pairs(const clp_planes *planes, const clp_pass_shape *shape);

/* Whether the pass can be one of the two that hand on pairs: see cl/window/smooth_gpu.clh. */
bool clp_pass_can_pair_axes(const clp_planes *planes, const clp_pass_shape *shape);

#endif
