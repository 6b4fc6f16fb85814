/*
 * Riley's terrain ruggedness index: the root of the summed squares of a cell's eight rises.
 *
 * Required options: CELL_BITS and VECTOR (cell.clh), and CPU_SCHEDULE (item.clh).
 * Optional: GUARDS_LOOPS (item.clh).
 */
#include "cl/terrain/neighbours.clh"

INLINE cells squares(cells a, cells b)
{
    return a * a + b * b;
}

INLINE cells result_of(const rises *around, const clp_neighbours_job *job,
                       const neighbours_factors *factors)
{
    const cells sides = squares(around->up, around->down) + squares(around->left, around->right);
    const cells corners =
        squares(around->up_left, around->down_right) + squares(around->up_right, around->down_left);
    return sqrt(sides + corners) * fabs(factors->scale);
}

__kernel void tri(NEIGHBOURS_PARAMETERS)
{
    map_neighbours(&job, &factors, source, target);
    GUARD_LOOPS();
}
