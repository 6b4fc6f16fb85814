#include "check/operations/rays.h"

#include <math.h>

static ref_cell sky_view_at(const ref_surface *surface, const int64_t index[2])
{
    const int directions = (int)ref_number(surface, "directions", "16");
    const double brightest = ref_number(surface, "azimuth", "nan") * M_PI / 180;
    long double seen = 0;
    long double total = 0;
    for (int ray = 0; ray < directions; ray++) {
        const double angle = 2 * M_PI * ray / directions;
        const double weight =
            isnan(brightest) ? 1 : 0.6 * pow(cos((-angle - brightest) / 2), 4) + 0.4;
        seen += weight * (1 - sinl(fmaxl(ref_horizon(surface, index, angle, 1), 0)));
        total += weight;
    }
    return (ref_cell){seen / total, .bound = 1e-6L};
}

static const char *const near[] = {"radius", "2", "directions", "12", NULL};
static const char *const lit_from_one_side[] = {"radius",  "5m", "directions", "7",
                                                "azimuth", "70", NULL};
static const char *const far[] = {"radius", "40", "inner", "35", "directions", "5", NULL};

const check_operation check_operation_sky_view = CHECK_TERRAIN(
    1e-6, sky_view_at, .variants = {near, lit_from_one_side, far}, .cells_to_check = 100);
