/*
 * Which of a tile's results the caller receives. The others are halo, whose values may be wrong, so
 * they must neither fail a call nor be counted.
 */
#include "arguments.h"
#include "item.cl"

/* Neighbouring cells up to `end`, which are all kept or all halo. */
typedef struct {
    long end;
    bool is_kept;
} cell_run;

/* The run that starts at the buffer's cell `index`. It ends within that cell's row. */
INLINE cell_run find_run(const clp_kept_box *box, long index)
{
    const clp_kept_axis row = box->axes[0];
    const long x = index % row.extent;
    long rest = index / row.extent;
    const long end = x < row.start ? row.start : x < row.end ? row.end : row.extent;
    cell_run run = {index - x + end, x >= row.start && x < row.end};
    /* Constant indices spare a GPU from copying the box to private memory. */
#pragma unroll
    for (int axis = 1; axis <= CLP_MAX_OUTER_AXES; axis++) {
        if (axis < box->rank) {
            const long place = rest % box->axes[axis].extent;
            run.is_kept &= place >= box->axes[axis].start && place < box->axes[axis].end;
            rest /= box->axes[axis].extent;
        }
    }
    return run;
}

/* Whether a value rounds to an integer beyond these limits, of which the highest is odd. */
#define ROUNDS_BEYOND(value, lowest, highest) \
    (((value) < (cell)(lowest)-0.5f) | ((value) >= (cell)(highest) + 0.5f))

/* A counter is a low and a high word, since atomics on 64 bits are optional. */
INLINE void add_to_counter(__global uint *counter, ulong count)
{
    if (count == 0)
        return;
    const uint low = count;
    const uint high = (count >> 32) + (atomic_add(counter, low) > ~low);
    if (high)
        atomic_add(counter + 1, high);
}
