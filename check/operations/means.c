#include "check/operations/means.h"

#include <math.h>
#include <string.h>

#define RIDGE 1e-3L

ref_window_of_means ref_square(const char *length)
{
    return (ref_window_of_means){.radius = ref_cells(length, 1),
                                 .is_radius_in_metres = strchr(length, 'm') != NULL};
}

/* A window's lengths in cells, along the axis that runs north or the one that runs east. */
typedef struct extent {
    double sigma, outer, inner;
    int reach;
} extent;

static extent extent_of(const ref_window_of_means *window, double cell)
{
    extent along = {0};
    if (window->sigma) {
        along.sigma = ref_cells(window->sigma, cell);
        along.reach = (int)(4 * along.sigma + 0.5);
    } else if (window->outer) {
        along.outer = ref_cells(window->outer, cell);
        along.inner = ref_cells(window->inner, cell);
        along.reach = (int)along.outer;
    } else {
        along.reach = (int)round(window->radius / (window->is_radius_in_metres ? cell : 1));
    }
    return along;
}

static bool is_within(int north, int east, double rows, double columns)
{
    return (north == 0 && east == 0) || hypot(north / rows, east / columns) <= 1 + 1e-12;
}

static double weight_at(const extent along[2], int north, int east)
{
    if (along[0].sigma > 0)
        return exp(-(pow(north / along[0].sigma, 2) + pow(east / along[1].sigma, 2)) / 2);
    return along[0].outer == 0 || (is_within(north, east, along[0].outer, along[1].outer) &&
                                   !is_within(north, east, along[0].inner, along[1].inner));
}

/* These are weighted means over the valid cells, of their offsets and of their rises. */
typedef struct moments {
    long double x, y, z, xx, xy, yy, xz, yz, zz;
    long double largest_rise;
} moments;

static moments moments_of(const ref_surface *surface, const int64_t index[2],
                          const ref_window_of_means *window)
{
    const extent along[] = {extent_of(window, ref_dy(surface)), extent_of(window, ref_dx(surface))};
    const int rows = (int)fmin(along[0].reach, (double)surface->shape[surface->geometry.row_axis]);
    const int columns =
        (int)fmin(along[1].reach, (double)surface->shape[surface->geometry.column_axis]);
    const long double middle = ref_height(surface, index, 0, 0);
    moments sum = {0};
    long double total = 0;
    for (int y = -rows; y <= rows; y++) {
        for (int x = -columns; x <= columns; x++) {
            const long double z = ref_height(surface, index, y, x) - middle;
            const long double w = isnan(z) ? 0 : weight_at(along, y, x);
            if (w == 0)
                continue;
            total += w;
            sum = (moments){sum.x + w * x,      sum.y + w * y,
                            sum.z + w * z,      sum.xx + w * x * x,
                            sum.xy + w * x * y, sum.yy + w * y * y,
                            sum.xz + w * x * z, sum.yz + w * y * z,
                            sum.zz + w * z * z, fmaxl(sum.largest_rise, fabsl(z))};
        }
    }
    const long double share = total > 0 ? 1 / total : 0;
    return (moments){sum.x * share,  sum.y * share,   sum.z * share,  sum.xx * share,
                     sum.xy * share, sum.yy * share,  sum.xz * share, sum.yz * share,
                     sum.zz * share, sum.largest_rise};
}

static ref_cell relief_of(const moments *mean)
{
    const long double xx = mean->xx - mean->x * mean->x + RIDGE;
    const long double yy = mean->yy - mean->y * mean->y + RIDGE;
    const long double xy = mean->xy - mean->x * mean->y;
    const long double xz = mean->xz - mean->x * mean->z;
    const long double yz = mean->yz - mean->y * mean->z;
    const long double determinant = xx * yy - xy * xy;
    const long double east = (xz * yy - yz * xy) / determinant;
    const long double north = (yz * xx - xz * xy) / determinant;
    /* A plane that is carried far beyond its cells magnifies their rounding. */
    const long double leverage =
        (mean->x * mean->x * yy - 2 * mean->x * mean->y * xy + mean->y * mean->y * xx) /
        determinant;
    return (ref_cell){east * mean->x + north * mean->y - mean->z,
                      .bound = 4e-6L * mean->largest_rise * (1 + leverage) + 1e-12L};
}

ref_cell ref_relief(const ref_surface *surface, const int64_t index[2],
                    const ref_window_of_means *window)
{
    const moments mean = moments_of(surface, index, window);
    return relief_of(&mean);
}

ref_cell ref_relief_in_deviations(const ref_surface *surface, const int64_t index[2],
                                  const ref_window_of_means *window)
{
    const moments mean = moments_of(surface, index, window);
    const ref_cell relief = relief_of(&mean);
    const long double spread =
        sqrtl(fmaxl(mean.zz - mean.z * mean.z, 0)) + 1e-3L / surface->geometry.z_factor;
    return (ref_cell){relief.value / spread,
                      .bound = (relief.bound + 4e-6L * fabsl(relief.value)) / spread};
}
