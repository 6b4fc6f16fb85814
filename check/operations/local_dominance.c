#include "check/operations/rays.h"

#include <math.h>

static ref_cell dominance_at(const ref_surface *surface, const int64_t index[2])
{
    const double eyes = ref_number(surface, "height", "1.7");
    const int last = ref_ray_radius(surface, "radius", "20");
    long double sum = 0;
    long double total = 0;
    for (int distance = ref_ray_radius(surface, "inner", "10"); distance <= last; distance++) {
        for (int degrees = 0; degrees < 360; degrees += 15) {
            const long double rise =
                ref_sample_along(surface, index, distance, degrees * M_PI / 180).rise;
            const long double weight = isnan(rise) ? 0 : (2.0L * distance + 1) / distance;
            sum += weight * fmaxl(0, eyes - rise);
            total += weight * eyes;
        }
    }
    const long double value = total > 0 ? sum / total : 1;
    return (ref_cell){value, .bound = 5e-6L * (1 + value)};
}

static const char *const near[] = {"inner", "1", "radius", "3", "height", "0.5", NULL};
static const char *const in_metres[] = {"inner", "3m", "radius", "5m", NULL};

const check_operation check_operation_local_dominance =
    CHECK_TERRAIN(1e-5, dominance_at, .variants = {near, in_metres}, .cells_to_check = 100);
