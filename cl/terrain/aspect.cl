/*
 * The azimuth in which the ground falls, in degrees. Flat ground has none.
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
    const cells acute = DEGREES_IN_A_RADIAN * acute_angle(fabs(within(rise.east, CELL_MAX)),
                                                          fabs(within(rise.north, CELL_MAX)));
    const cells from_north = rise.north > 0 ? 180 - acute : acute;
    const cells azimuth = rise.east > 0 ? 360 - from_north : from_north;
    /* Anything above this would be 360 once it is a float. */
    return azimuth > 359.99997f ? (cells)0 : azimuth;
}

__kernel void aspect(NEIGHBOURS_PARAMETERS)
{
    map_neighbours(&job, &factors, source, target);
    GUARD_LOOPS();
}
