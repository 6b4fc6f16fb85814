#include "check/operations/terrain.h"

#include <math.h>

static ref_cell aspect_at(const ref_surface *surface, const int64_t index[2])
{
    const ref_gradient rise = ref_gradient_of(surface, index);
    const long double tangent = hypotl(rise.p, rise.q);
    /* Scaled heights are rounded, so flat ground may keep a trace of a gradient. */
    if (tangent < 1e-12L)
        return (ref_cell){.value = NAN};
    return (ref_cell){atan2l(-rise.p, -rise.q) * 180 / M_PIl,
                      .bound = rise.error / tangent * 180 / M_PIl + 1e-4L};
}

static const char *const by_sides[] = {"method", "zevenbergen-thorne", NULL};

const check_operation check_operation_aspect =
    CHECK_TERRAIN(1e-2, aspect_at, .variants = {by_sides}, .period = 360);
