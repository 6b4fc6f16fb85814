/*
 * The steepness of the ground. The second choice is 1 for an angle. The first own factor scales the
 * result.
 *
 * Required options: CELL_BITS and VECTOR (cell.clh), and CPU_SCHEDULE (item.clh).
 * Optional: GUARDS_LOOPS (item.clh).
 */
#include "cl/terrain/arctangent.clh"
#include "cl/terrain/gradient.clh"

INLINE cells result_of(const rises *around, const clp_neighbours_job *job,
                       const neighbours_factors *factors)
{
    const gradient rise = gradient_of(around, job, factors);
    const cells tangent = sqrt(rise.east * rise.east + rise.north * rise.north);
    return (job->choices[1] ? acute_angle(tangent, 1) : tangent) * factors->own[0];
}

__kernel void slope(NEIGHBOURS_PARAMETERS)
{
    map_neighbours(&job, &factors, source, target);
    GUARD_LOOPS();
}
