/*
 * How brightly a distant light shines on the ground, from 0 to 1. The own factors are the direction
 * to the light: up, east and north. If the second choice is 1, there are four lights instead, and
 * the last factor is the level part of each one's direction.
 *
 * Required options: CELL_BITS and VECTOR (cell.clh), and CPU_SCHEDULE (item.clh).
 * Optional: GUARDS_LOOPS (item.clh).
 */
#include "cl/terrain/gradient.clh"

/* `toward` is the gradient's part toward the light. Its square weighs that light. */
INLINE cells weighted_light(cells toward, const neighbours_factors *factors)
{
    return toward * toward * larger(factors->own[0] - factors->own[2] * toward, 0);
}

/* The lights stand at 225, 270, 315 and 360 degrees. Their weights add up to twice `square`. */
INLINE cells four_lights(cells east, cells north, cells square, const neighbours_factors *factors)
{
    const cell diagonal = sqrt((cell)0.5f);
    const cells sum =
        weighted_light(-diagonal * (east + north), factors) + weighted_light(-east, factors) +
        weighted_light(diagonal * (north - east), factors) + weighted_light(north, factors);
    return square > 1e-24f ? sum / (2 * square) : (cells)factors->own[0];
}

INLINE cells result_of(const rises *around, const clp_neighbours_job *job,
                       const neighbours_factors *factors)
{
    const gradient rise = gradient_of(around, job, factors);
    /* A light's weighted share has the cube of these. */
    const cells east = within(rise.east, 1e12f), north = within(rise.north, 1e12f);
    const cells square = east * east + north * north;
    const cells light =
        job->choices[1]
            ? four_lights(east, north, square, factors)
            : larger(factors->own[0] - (east * factors->own[1] + north * factors->own[2]), 0);
    return smaller(1, light / sqrt(1 + square));
}

__kernel void hillshade(NEIGHBOURS_PARAMETERS)
{
    map_neighbours(&job, &factors, source, target);
    GUARD_LOOPS();
}
