/* Keeps the sums of a stage's passes from overflowing, and turns the last into the result. */
#ifndef CLP_OPS_WINDOW_SCALING_H
#define CLP_OPS_WINDOW_SCALING_H

#include "ops/window/pass.h"
#include "ops/window/stage.h"

/*
 * `data` starts as what holds for all `count` passes together. This sets the scale, the divisor,
 * the border and the take of pass `index`.
 */
void clp_scale_sums(const clp_stage *stage, const clp_pass_shape *passes, int count, int index,
                    clp_pass_data *data);

#endif
