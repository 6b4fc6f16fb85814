/* What the element-wise operations share, and raw copies between layouts in buffers. */
#ifndef CLP_COMPUTE_WALK_H
#define CLP_COMPUTE_WALK_H

#include "cl/elementwise/element_jobs.h"
#include "compute/operation.h"

/*
 * Starts an operation whose buffers hold just their tile. Its last operand is the output, and takes
 * its axes in memory order; the inputs go with it. A NULL view is an operand that is absent.
 */
void clp_elementwise_init(clp_operation *operation, const char *name, const clp_view *const *views,
                          int count);

int64_t clp_elements_per_group(const clp_batch *batch);

/* The views have one shape and type, and lie in buffers. */
clp_walk clp_walk_between(const clp_batch *batch, const clp_view *target, const clp_view *source);

/* `define` is one more build option, or "". */
clplace_status clp_elementwise_launch(clp_batch *batch, const char *kernel, const char *source,
                                      const char *define, const clp_argument *arguments,
                                      size_t argument_count, int64_t element_count);

/* A float or a double as a kernel's field. */
clp_field clp_real_field(clplace_type type, double value);

clplace_status clp_copy_strided(clp_batch *batch, cl_mem target, const clp_view *to, cl_mem source,
                                const clp_view *from);

/* The operation that copies between arrays of one shape and type. */
void clp_copy_prepare(clp_operation *operation, const clp_view *input, const clp_view *output);

#endif
