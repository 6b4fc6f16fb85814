/* One run of a marching kernel (cl/window/march.clh) over a stack of planes. */
#ifndef CLP_OPS_WINDOW_PASS_H
#define CLP_OPS_WINDOW_PASS_H

#include "compute/convert.h"
#include "ops/window/pass_fit.h"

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
    double dividend_border; /* This is the border of the sums, for a pass that reads pairs. */
    double scale, divisor;
} clp_pass_data;

clplace_status clp_pass_enqueue(clp_planes *planes, const clp_pass_shape *shape,
                                const clp_pass_data *data);

#endif
