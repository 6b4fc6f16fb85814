/* Finds the structure in a footprint's weights that lets a cheaper filter stand in for them. */
#ifndef CLP_OPS_WINDOW_WEIGHTS_H
#define CLP_OPS_WINDOW_WEIGHTS_H

#include "ops/window/stage.h"

/*
 * Equal weights leave the footprint, and become the stage's flat weight. Weights that are an outer
 * product move to the stage's windows, and leave a box without weights. Others stay as they are.
 * `is_line` says that the window is long along one axis at most, and so is separable already.
 */
clplace_status clp_weights_simplify(clp_stage *stage, bool is_line);

#endif
