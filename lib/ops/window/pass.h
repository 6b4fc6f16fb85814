/* One trip of a marching kernel (cl/window/march.clh) over a stack of planes. */
#ifndef CLP_OPS_WINDOW_PASS_H
#define CLP_OPS_WINDOW_PASS_H

#include "compute/convert.h"
#include "ops/window/kernel.h"

/* Where its cells come from and go to. The fields are those of cl/common/arguments.h and
 * cl/window/march.clh. */
typedef struct clp_pass_data {
    cl_mem source, target, original, dividend;
    const clp_inline_conversion *conversion; /* NULL if those all hold cells */
    int take;
    bool is_mean, divides_target, keeps_holes;
    clp_number border;
    double scale, divisor;
} clp_pass_data;

/* Whether its scratch fits local memory or a CPU's cache. One that does not still runs, but more
 * slowly. */
bool clp_pass_fits(const clp_planes *planes, const clp_pass_shape *shape);

clplace_status clp_pass_enqueue(clp_planes *planes, const clp_pass_shape *shape,
                                const clp_pass_data *data);

#endif
