/*
 * Folds a footprint of any shape (fold.clh), or multiplies it by weights.
 *
 * Required options: WEIGHTED; and CELL_BITS, VECTOR, CPU_SCHEDULE, FOLD, LONG_SUMS, LINES, UNROLL,
 * SPILLS, CONSTANT_TABLE and CONVERTS, which march.clh explains.
 * Optional: ACROSS and BLOCK_ROWS, which weights need; STRIP and ROWS, for stencil_gpu.clh;
 * GUARDS_LOOPS, and the options of a conversion (access.clh).
 */
#ifndef WEIGHTED
#error "missing option -DWEIGHTED"
#endif

#ifdef STRIP
#include "cl/window/stencil_runs_gpu.clh"
#else
#include "cl/window/footprint_march.clh"
#endif
