/*
 * The highest of a cell and its eight neighbours, minus the lowest.
 *
 * Required options: CELL_BITS and VECTOR (cell.clh), and CPU_SCHEDULE (item.clh).
 * Optional: GUARDS_LOOPS (item.clh).
 */
#include "cl/terrain/neighbours.clh"

INLINE void include(cells rise, cells *lowest, cells *highest)
{
    *lowest = rise < *lowest ? rise : *lowest;
    *highest = rise > *highest ? rise : *highest;
}

INLINE cells result_of(const rises *around, const clp_neighbours_job *job,
                       const neighbours_factors *factors)
{
    cells lowest = 0, highest = 0;
    include(around->up, &lowest, &highest);
    include(around->down, &lowest, &highest);
    include(around->left, &lowest, &highest);
    include(around->right, &lowest, &highest);
    include(around->up_left, &lowest, &highest);
    include(around->up_right, &lowest, &highest);
    include(around->down_left, &lowest, &highest);
    include(around->down_right, &lowest, &highest);
    return (highest - lowest) * fabs(factors->scale);
}

__kernel void roughness(NEIGHBOURS_PARAMETERS)
{
    map_neighbours(&job, &factors, source, target);
    GUARD_LOOPS();
}
