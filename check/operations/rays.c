#include "check/operations/rays.h"

#include <math.h>

static double shorter_side(const ref_surface *surface)
{
    return fmin(ref_dy(surface), ref_dx(surface));
}

int ref_ray_radius(const ref_surface *surface, const char *name, const char *usual)
{
    return (int)fmax(round(ref_cells(ref_setting(surface, name, usual), shorter_side(surface))), 1);
}

static int cells_along(double distance, double sine, double sides_in_a_cell)
{
    return (int)rint(distance * (round(sine * 1e12) / 1e12) / sides_in_a_cell);
}

ref_ray_sample ref_sample_along(const ref_surface *surface, const int64_t index[2], double distance,
                                double radians)
{
    const int north = cells_along(distance, cos(radians), ref_dy(surface) / shorter_side(surface));
    const int east = cells_along(distance, -sin(radians), ref_dx(surface) / shorter_side(surface));
    const long double middle = ref_height(surface, index, 0, 0);
    long double rise = ref_height(surface, index, north, east) - middle;
    if (isnan(rise))
        rise = middle - ref_height(surface, index, -north, -east);
    return (ref_ray_sample){rise * surface->geometry.z_factor,
                            hypot(north * ref_dy(surface), east * ref_dx(surface))};
}

long double ref_horizon(const ref_surface *surface, const int64_t index[2], double radians,
                        int sign)
{
    const int last = 3 * ref_ray_radius(surface, "radius", "10");
    long double highest = NAN;
    for (int thirds = 3 * ref_ray_radius(surface, "inner", "1"); thirds <= last; thirds++) {
        const ref_ray_sample sample = ref_sample_along(surface, index, thirds / 3.0, radians);
        if (sample.length > 0 && !isnan(sample.rise))
            highest = fmaxl(highest, sign * sample.rise / sample.length);
    }
    return isnan(highest) ? 0 : atanl(highest);
}
