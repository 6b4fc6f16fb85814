/*
 * Applies a long Gaussian along x if ALONG_X, else along y, at a cost that hardly grows with its
 * window.
 *
 * The axis is cut into blocks over which the Gaussian is a polynomial, to within rounding. So a
 * block of input acts as NODES values at interpolation nodes, and a block of output is interpolated
 * from NODES values. Only blocks that lie wholly within the windows go that way. The two ends of
 * each window are summed cell by cell, so a cell outside it leaves no trace.
 *
 * A GPU's blocks are BLOCK cells long. On a CPU that is 0, and their length is an argument.
 *
 * Required options: NODES, ALONG_X and BLOCK; and CELL_BITS, VECTOR, CPU_SCHEDULE, FOLD, LONG_SUMS,
 * LINES, UNROLL, SPILLS, CONSTANT_TABLE and CONVERTS, which march.clh explains.
 * Optional: PAIRED and READS_PAIRS (smooth_gpu.clh), GUARDS_LOOPS, and the options of a conversion
 * (access.clh).
 */
#ifndef NODES
#error "missing option -DNODES"
#endif
#ifndef ALONG_X
#error "missing option -DALONG_X"
#endif
#ifndef BLOCK
#error "missing option -DBLOCK"
#endif

#if CPU_SCHEDULE
#include "cl/window/smooth_march_cpu.clh"
#else
#include "cl/window/smooth_gpu.clh"
#endif
