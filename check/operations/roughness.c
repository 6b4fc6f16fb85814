#include "check/operations/terrain.h"

#include <math.h>

static ref_cell roughness_at(const ref_surface *surface, const int64_t index[2])
{
    const ref_neighbours z = ref_neighbours_of(surface, index);
    const long double heights[] = {z.a, z.b, z.c, z.d, z.f, z.g, z.h, z.i};
    long double lowest = z.e;
    long double highest = lowest;
    for (size_t i = 0; i < CLP_COUNT(heights); i++) {
        lowest = fminl(lowest, heights[i]);
        highest = fmaxl(highest, heights[i]);
    }
    return (ref_cell){highest - lowest, .bound = 1e-6L * z.largest_rise + 1e-12L};
}

const check_operation check_operation_roughness = CHECK_TERRAIN(1e-6, .cell = roughness_at);
