/*
 * Folds a rectangular window into its sum, extreme or moments (fold.clh), at nearly the same cost
 * for any size.
 *
 * Required options: CELL_BITS, VECTOR, CPU_SCHEDULE, FOLD, LONG_SUMS, LINES, UNROLL, SPILLS,
 * CONSTANT_TABLE and CONVERTS, which march.clh explains.
 * Optional: STRIP, with ROWS and WEIGHTED (stencil_gpu.clh); GUARDS_LOOPS, and the options of a
 * conversion (access.clh).
 */
#ifdef STRIP
#include "cl/window/stencil_axes_gpu.clh"
#else
#include "cl/window/box_march.clh"
#endif
