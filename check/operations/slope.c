#include "check/operations/terrain.h"

#include <math.h>
#include <string.h>

static ref_cell slope_at(const ref_surface *surface, const int64_t index[2])
{
    const ref_neighbours z = ref_neighbours_of(surface, index);
    const bool is_horn = strcmp(ref_setting(surface, "method", "horn"), "horn") == 0;
    const long double p = is_horn ? ((z.c + 2 * z.f + z.i) - (z.a + 2 * z.d + z.g)) / (8 * z.dx)
                                  : (z.f - z.d) / (2 * z.dx);
    const long double q = is_horn ? ((z.a + 2 * z.b + z.c) - (z.g + 2 * z.h + z.i)) / (8 * z.dy)
                                  : (z.b - z.h) / (2 * z.dy);
    const long double tangent = sqrtl(p * p + q * q);
    const long double error = 1e-6L * z.largest_rise / fminl(z.dx, z.dy) + 1e-12L;
    const char *units = ref_setting(surface, "units", "degrees");
    if (strcmp(units, "percent") == 0)
        return (ref_cell){100 * tangent, .bound = 100 * error};
    const long double unit = strcmp(units, "degrees") == 0 ? 180 / M_PIl : 1;
    const long double angle = atanl(tangent);
    return (ref_cell){.value = unit * angle,
                      .bound = unit * (error / (1 + tangent * tangent) + 1e-6L * angle)};
}

static const char *const in_percent[] = {"units", "percent", NULL};
static const char *const in_radians[] = {"units", "radians", "method", "zevenbergen-thorne", NULL};

const check_operation check_operation_slope =
    CHECK_TERRAIN(1e-4, slope_at, {in_percent, in_radians});
