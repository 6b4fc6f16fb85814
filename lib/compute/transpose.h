/* The host's side of cl/elementwise/transpose_gpu.cl. */
#ifndef CLP_COMPUTE_TRANSPOSE_H
#define CLP_COMPUTE_TRANSPOSE_H

#include "cl/elementwise/element_jobs.h"

#include <stdbool.h>

/*
 * Describes a copy as a tiled transposition. Returns false unless the source and the target are
 * contiguous along different axes, both long enough for tiles.
 */
bool clp_transposition_of(const clp_walk *walk, clp_transposition *job);

#endif
