/*
 * Selects the cell of a given rank in a footprint of any shape, for medians and percentiles.
 *
 * Required options: NETWORK; and CELL_BITS, VECTOR, CPU_SCHEDULE, FOLD, LONG_SUMS, LINES, UNROLL,
 * SPILLS, CONSTANT_TABLE and CONVERTS, which march.clh explains.
 * Optional: STRIP, with ROWS (stencil_gpu.clh); GUARDS_LOOPS, and the options of a conversion
 * (access.clh).
 */
#ifndef NETWORK
#error "missing option -DNETWORK"
#endif

#ifdef STRIP
#include "cl/window/stencil_ranks_gpu.clh"
#else
#include "cl/window/rank_march.clh"
#endif
