#include "check/operations/terrain.h"

#include <math.h>

static ref_cell tri_at(const ref_surface *surface, const int64_t index[2])
{
    const ref_neighbours z = ref_neighbours_of(surface, index);
    const long double heights[] = {z.a, z.b, z.c, z.d, z.f, z.g, z.h, z.i};
    long double length = 0;
    for (size_t i = 0; i < CLP_COUNT(heights); i++)
        length = hypotl(length, heights[i] - z.e);
    return (ref_cell){length, .bound = 1e-6L * length + 1e-12L};
}

const check_operation check_operation_tri = CHECK_TERRAIN(1e-5, .cell = tri_at);
