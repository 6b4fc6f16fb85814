/*
 * The negated Laplacian of the heights. The own factors turn the second differences down and across
 * into ones per metre.
 *
 * Required options: CELL_BITS and VECTOR (cell.clh), and CPU_SCHEDULE (item.clh).
 * Optional: GUARDS_LOOPS (item.clh).
 */
#include "cl/terrain/neighbours.clh"

INLINE cells result_of(const rises *around, const clp_neighbours_job *job,
                       const neighbours_factors *factors)
{
    return 0 - (around->up + around->down) * factors->own[0] -
           (around->left + around->right) * factors->own[1];
}

__kernel void curvature(NEIGHBOURS_PARAMETERS)
{
    map_neighbours(&job, &factors, source, target);
    GUARD_LOOPS();
}
