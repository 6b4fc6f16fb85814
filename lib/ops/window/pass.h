/* One run of a marching kernel (cl/window/march.clh) over a stack of planes. */
#ifndef CLP_OPS_WINDOW_PASS_H
#define CLP_OPS_WINDOW_PASS_H

#include "compute/convert.h"
#include "ops/window/kernel.h"

/*
 * A pass's buffers and scaling. The fields are those of cl/common/arguments.h and
 * cl/window/march.clh.
 */
typedef struct clp_pass_data {
    cl_mem source, target, original, dividend;
    const clp_inline_conversion *conversion; /* This is NULL if all the buffers hold cells. */
    int take;
    bool is_mean, divides_target, keeps_holes;
    clp_number border;
    double scale, divisor;
} clp_pass_data;

/*
 * Whether the pass's scratch fits local memory or a CPU's cache. A pass that does not fit still
 * runs, but more slowly.
 */
bool clp_pass_fits(const clp_planes *planes, const clp_pass_shape *shape);

/* Whether its scratch is in global memory. */
bool clp_pass_spills(const clp_planes *planes, const clp_pass_shape *shape);

/* Whether one run with CLP_TAKE_PAIR can stand in for the two that a mean of valid cells needs. */
bool clp_pass_takes_pairs(const clp_planes *planes, const clp_pass_shape *shape);

clplace_status clp_pass_enqueue(clp_planes *planes, const clp_pass_shape *shape,
                                const clp_pass_data *data);

#endif
