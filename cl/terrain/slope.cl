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
    /* Dividing first keeps the sums finite beside a height of -3.4e38. */
    cells down = around->down / 2 - around->up / 2;
    cells right = around->right / 2 - around->left / 2;
    if (job->choices[0]) {
        const cells falling = around->down_right / 8 - around->up_left / 8;
        const cells rising = around->up_right / 8 - around->down_left / 8;
        down = down / 2 + (falling - rising);
        right = right / 2 + (falling + rising);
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
