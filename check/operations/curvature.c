#include "check/operations/means.h"

#include <math.h>

static ref_cell smoothed_at(const ref_surface *surface, const int64_t index[2], int north, int east)
{
    const clplace_graph_options *geometry = &surface->geometry;
    const ref_cell height = {.value = ref_height(surface, index, north, east)};
    const char *sigma = ref_setting(surface, "sigma", NULL);
    if (!sigma || isnan(height.value))
        return height;
    int64_t at[2] = {index[0], index[1]};
    at[geometry->row_axis] += geometry->row_step > 0 ? north : -north;
    at[geometry->column_axis] += geometry->column_step > 0 ? east : -east;
    const ref_cell relief = ref_relief(surface, at, &(ref_window_of_means){.sigma = sigma});
    return (ref_cell){height.value - relief.value, .bound = relief.bound};
}

/* A side that is missing continues the other in a straight line, which does not bend. */
static ref_cell bend_along(const ref_surface *surface, const int64_t index[2], int north, int east)
{
    const ref_cell before = smoothed_at(surface, index, -north, -east);
    const ref_cell middle = smoothed_at(surface, index, 0, 0);
    const ref_cell after = smoothed_at(surface, index, north, east);
    if (isnan(before.value + after.value))
        return (ref_cell){0};
    const long double cell = north ? ref_dy(surface) : ref_dx(surface);
    const long double unit = surface->geometry.z_factor / (cell * cell);
    const long double rounding = 1e-6L * ref_neighbours_of(surface, index).largest_rise + 1e-12L;
    return (ref_cell){unit * (2 * middle.value - before.value - after.value),
                      .bound = unit * (before.bound + 2 * middle.bound + after.bound + rounding)};
}

static ref_cell curvature_at(const ref_surface *surface, const int64_t index[2])
{
    const ref_cell north = bend_along(surface, index, 1, 0);
    const ref_cell east = bend_along(surface, index, 0, 1);
    return (ref_cell){north.value + east.value, .bound = north.bound + east.bound};
}

static const char *const in_cells[] = {"sigma", "0.8", NULL};
static const char *const in_metres[] = {"sigma", "1.5m", NULL};

const check_operation check_operation_curvature =
    CHECK_TERRAIN(1e-5, curvature_at, .variants = {in_cells, in_metres}, .cells_to_check = 100);
