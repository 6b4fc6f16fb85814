/*
 * The steepness of the ground. The first choice is 1 for Horn's gradient, and 0 for that of
 * Zevenbergen and Thorne. The second is 1 for an angle. The first own factor scales the result.
 *
 * Required options: CELL_BITS and VECTOR (cell.clh), and CPU_SCHEDULE (item.clh).
 * Optional: GUARDS_LOOPS (item.clh).
 */
#include "cl/terrain/neighbours.clh"

INLINE cells result_of(const rises *around, const clp_neighbours_job *job,
                       const neighbours_factors *factors)
{
    cells down = (around->down - around->up) / 2;
    cells right = (around->right - around->left) / 2;
    if (job->choices[0]) {
        const cells falling = around->down_right - around->up_left;
        const cells rising = around->up_right - around->down_left;
        down = down / 2 + (falling - rising) / 8;
        right = right / 2 + (falling + rising) / 8;
    }
    const cells east = down * factors->east_down + right * factors->east_right;
    const cells north = down * factors->north_down + right * factors->north_right;
    const cells tangent = sqrt(east * east + north * north);
    return (job->choices[1] ? atan(tangent) : tangent) * factors->own[0];
}

__kernel void slope(NEIGHBOURS_PARAMETERS)
{
    map_neighbours(&job, &factors, source, target);
    GUARD_LOOPS();
}
