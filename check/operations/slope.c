#include "check/operations/terrain.h"

#include <math.h>
#include <string.h>

static ref_cell slope_at(const ref_surface *surface, const int64_t index[2])
{
    const ref_gradient rise = ref_gradient_of(surface, index);
    const long double tangent = hypotl(rise.p, rise.q);
    const char *units = ref_setting(surface, "units", "degrees");
    if (strcmp(units, "percent") == 0)
        return (ref_cell){100 * tangent, .bound = 100 * rise.error};
    const long double unit = strcmp(units, "degrees") == 0 ? 180 / M_PIl : 1;
    const long double angle = atanl(tangent);
    return (ref_cell){.value = unit * angle,
                      .bound = unit * (rise.error / (1 + tangent * tangent) + 1e-6L * angle)};
}

static const char *const in_percent[] = {"units", "percent", NULL};
static const char *const in_radians[] = {"units", "radians", "method", "zevenbergen-thorne", NULL};

const check_operation check_operation_slope =
    CHECK_TERRAIN(1e-4, slope_at, .variants = {in_percent, in_radians});
