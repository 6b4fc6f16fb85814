/* What the element-wise operations share, and raw copies between layouts in buffers. */
#ifndef CLP_COMPUTE_WALK_H
#define CLP_COMPUTE_WALK_H

#include "cl/elementwise/element_jobs.h"
#include "compute/operation.h"

/*
 * Starts an operation whose buffers hold just their tile. The last operand is the output. Its axes
 * are put in memory order, and the inputs' axes are permuted alike. A NULL view is an absent
 * operand.
 */
void clp_elementwise_init(clp_operation *operation, const char *name, const clp_view *const *views,
                          int count);

/* Whether the operand's buffer is its device array's own, in whatever layout that has. */
bool clp_operand_keeps_strides(const clp_operand *operand);

/* Where the operand's region for a tile lies in its buffer. The region must not wrap. */
clp_view clp_operand_layout(const clp_operation *operation, int operand, const clp_region *tile);

int64_t clp_elements_per_group(const clp_batch *batch);

/* Describes a strided copy between two views of one shape and type, which both lie in buffers. */
clp_walk clp_walk_between(const clp_batch *batch, const clp_view *target, const clp_view *source);

/* `define` is one more build option, or "". */
clplace_status clp_elementwise_launch(clp_batch *batch, const char *kernel, const char *source,
                                      const char *define, const clp_argument *arguments,
                                      size_t argument_count, int64_t element_count);

/* Returns the bits of a float or a double, as a field of a kernel's argument. */
clp_field clp_real_field(clplace_type type, double value);

clplace_status clp_copy_strided(clp_batch *batch, cl_mem target, const clp_view *to, cl_mem source,
                                const clp_view *from);

/* Prepares the operation that copies between arrays of one shape and type. */
void clp_copy_prepare(clp_operation *operation, const clp_view *input, const clp_view *output);

#endif
