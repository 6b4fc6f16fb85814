/*
 * Correlates with one list of weights along x and another along y, which follows it in `table`.
 *
 * Both directions slide a window of vectors through registers, so that one load feeds several
 * sums: UNROLL neighbouring vectors along x, and ROWS rows along y. The ring has window + ROWS - 1
 * rows. A zero weight is outside the window and must not let a NaN in, so lists are never padded,
 * and with HAS_ZEROS each weight is tested.
 *
 * PIVOT may name an axis whose weights sum to 0. Along it, the cell at tap `pass.pivot` is first
 * subtracted from each cell of its window. So equal cells give exactly 0, and rounding errors grow
 * with the differences within a window instead of with its height.
 *
 * Required options: ROWS and HAS_ZEROS; and CELL_BITS, VECTOR, CPU_SCHEDULE, FOLD, LONG_SUMS,
 * LINES, UNROLL, SPILLS, CONSTANT_TABLE and CONVERTS, which march.clh explains.
 * Optional: PIVOT, STRIP (stencil_gpu.clh), GUARDS_LOOPS, and the options of a conversion
 * (access.clh).
 */
#ifndef ROWS
#error "missing option -DROWS"
#endif
#ifndef HAS_ZEROS
#error "missing option -DHAS_ZEROS"
#endif

#include "cl/window/ring.clh"

#ifdef STRIP
#define WEIGHTED 1
#include "cl/window/stencil_axes_gpu.clh"
#elif LINES > 1
#include "cl/window/separable_gpu.clh"
#else
#include "cl/window/separable_cpu.clh"
#endif
