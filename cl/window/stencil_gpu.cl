/*
 * Filters with a small window in few instructions, which are what limits a GPU there.
 *
 * A group marches down STRIP columns, LINES rows in each round. An item loads ROWS cells at a time,
 * and makes ROWS neighbouring results in registers. These share their loads, their addresses, and
 * the tests for borders and policies. The sizes of scratch rows are constants, so that most
 * addresses are too. The window's size is still an argument.
 *
 * METHOD says what kind of window it is:
 *
 *   AXES     a box, or a list of weights along each axis (stencil_axes.clh)
 *   RUNS     a footprint, with or without weights (stencil_runs.clh)
 *   RANKS    a footprint that a sorting network of NETWORK keys serves (stencil_ranks.clh)
 *
 * Required options: METHOD, STRIP, ROWS and WEIGHTED; and CELL_BITS, VECTOR, CPU_SCHEDULE, FOLD,
 * LONG_SUMS, LINES, UNROLL, SPILLS, CONSTANT_TABLE and CONVERTS, which march.clh explains. The
 * arrays hold cells, an item takes one at a time, and scratch is in local memory.
 * Optional: HAS_ZEROS and PIVOT, as in separable.cl; NETWORK, PAIRED and GUARDS_LOOPS.
 */
#ifndef METHOD
#error "missing option -DMETHOD"
#endif
#ifndef STRIP
#error "missing option -DSTRIP"
#endif
#ifndef ROWS
#error "missing option -DROWS"
#endif
#ifndef WEIGHTED
#error "missing option -DWEIGHTED"
#endif

#define AXES 1
#define RUNS 2
#define RANKS 3

#include "cl/window/stencil_rows.clh"

#if METHOD == AXES
#include "cl/window/stencil_axes.clh"
#elif METHOD == RUNS
#include "cl/window/stencil_runs.clh"
#else
#include "cl/window/stencil_ranks.clh"
#endif
