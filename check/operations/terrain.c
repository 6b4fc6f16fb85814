#include "check/operations/terrain.h"

#include "check/reference/element.h"
#include "check/trials/random.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_CELLS = 2800
};

const char *ref_setting(const ref_surface *surface, const char *name, const char *usual)
{
    for (const char *const *next = surface->settings; next && *next; next += 2) {
        if (strcmp(next[0], name) == 0)
            return next[1];
    }
    return usual;
}

static long double height_at(const ref_surface *surface, const int64_t index[2], int north,
                             int east)
{
    const clplace_graph_options *geometry = &surface->geometry;
    int64_t at[2] = {index[0], index[1]};
    at[geometry->row_axis] += geometry->row_step > 0 ? north : -north;
    at[geometry->column_axis] += geometry->column_step > 0 ? east : -east;
    if (at[0] < 0 || at[0] >= surface->shape[0] || at[1] < 0 || at[1] >= surface->shape[1])
        return NAN;
    return surface->scale *
           ref_load(surface->type, surface->cells, at[0] * surface->shape[1] + at[1]);
}

static long double side_at(const ref_surface *surface, const int64_t index[2], int north, int east)
{
    const long double middle = height_at(surface, index, 0, 0);
    const long double own = height_at(surface, index, north, east);
    const long double opposite = height_at(surface, index, -north, -east);
    return !isnan(own) ? own : !isnan(opposite) ? 2 * middle - opposite : middle;
}

static long double corner_at(const ref_surface *surface, const int64_t index[2], int north,
                             int east)
{
    const long double own = height_at(surface, index, north, east);
    return !isnan(own) ? own
                       : side_at(surface, index, north, 0) + side_at(surface, index, 0, east) -
                             height_at(surface, index, 0, 0);
}

ref_neighbours ref_neighbours_of(const ref_surface *surface, const int64_t index[2])
{
    const clplace_graph_options *geometry = &surface->geometry;
    ref_neighbours z = {corner_at(surface, index, 1, -1),
                        side_at(surface, index, 1, 0),
                        corner_at(surface, index, 1, 1),
                        side_at(surface, index, 0, -1),
                        height_at(surface, index, 0, 0),
                        side_at(surface, index, 0, 1),
                        corner_at(surface, index, -1, -1),
                        side_at(surface, index, -1, 0),
                        corner_at(surface, index, -1, 1),
                        fabs(geometry->column_step) / geometry->z_factor,
                        fabs(geometry->row_step) / geometry->z_factor,
                        0};
    const long double all[] = {z.a, z.b, z.c, z.d, z.f, z.g, z.h, z.i};
    for (size_t k = 0; k < CLP_COUNT(all); k++)
        z.largest_rise = fmaxl(z.largest_rise, fabsl(all[k] - z.e));
    return z;
}

/* With `samples` 0 it checks every cell. */
static bool compare(const check_operation *operation, const ref_surface *surface, clplace_type type,
                    const void *output, int64_t samples, ref_verdict *verdict)
{
    const ref_terrain *terrain = operation->reference;
    const int64_t count = surface->shape[0] * surface->shape[1];
    *verdict = (ref_verdict){0};
    for (; verdict->checked < (samples ? samples : count); verdict->checked++) {
        const int64_t place =
            samples ? ref_sample_index(verdict->checked, count) : verdict->checked;
        const int64_t index[] = {place / surface->shape[1], place % surface->shape[1]};
        ref_cell wanted = {.value = NAN};
        if (!isnan(height_at(surface, index, 0, 0)))
            wanted = terrain->cell(surface, index);
        const long double got = ref_load(type, output, place);
        if (isnan(wanted.value) ? isnan(got) : fabsl(got - wanted.value) <= wanted.bound)
            continue;
        if (verdict->wrong++ == 0)
            (void)snprintf(verdict->message, sizeof verdict->message,
                           "cell [%" PRId64 "][%" PRId64 "] is %.9Lg, not %.9Lg within %.2Lg",
                           index[0], index[1], got, wanted.value, wanted.bound);
    }
    return verdict->wrong == 0;
}

static clplace_graph_options draw_geometry(random_source *random)
{
    clplace_graph_options geometry = clplace_graph_options_default();
    geometry.row_axis = random_chance(random, 0.3);
    geometry.column_axis = !geometry.row_axis;
    geometry.row_step =
        (random_chance(random, 0.3) ? 1 : -1) * (0.25 + 4 * random_fraction(random));
    geometry.column_step =
        (random_chance(random, 0.8) ? 1 : -1) * (0.25 + 4 * random_fraction(random));
    geometry.z_factor = random_chance(random, 0.5) ? 1 : 0.3048;
    return geometry;
}

/* A rough slope at a great height, where a float has few bits left for the rises. */
static void draw_heights(random_source *random, const ref_surface *surface, void *cells)
{
    const double tilts[] = {4 * random_fraction(random) - 2, 4 * random_fraction(random) - 2};
    const double holes = surface->type == CLPLACE_FLOAT32 ? random_fraction(random) / 2 : 0;
    for (int64_t row = 0; row < surface->shape[0]; row++) {
        for (int64_t column = 0; column < surface->shape[1]; column++) {
            const double height = 4000 + tilts[0] * (double)row + tilts[1] * (double)column +
                                  3 * random_fraction(random);
            ref_store(surface->type, cells, row * surface->shape[1] + column,
                      random_chance(random, holes) ? NAN : height);
        }
    }
}

bool check_terrain_trial(const check_operation *operation, uint64_t seed, clplace_runtime *runtime,
                         trial_outcome *outcome)
{
    const ref_terrain *terrain = operation->reference;
    size_t variants = 0;
    while (terrain->variants[variants])
        variants++;
    random_source random = {seed};
    float heights[MOST_CELLS];
    float results[MOST_CELLS];
    ref_surface surface = {.type = seed % 4 == 3 ? CLPLACE_INT16 : CLPLACE_FLOAT32,
                           .cells = heights,
                           .scale = seed % 3 == 2 ? 0.1 : 1,
                           .settings = terrain->variants[seed % (variants + 1)]};
    surface.geometry = draw_geometry(&random);
    surface.shape[0] = random_scale(&random, 1, 70);
    surface.shape[1] = random_between(&random, 1, MOST_CELLS / surface.shape[0]);
    draw_heights(&random, &surface, heights);
    memset(results, 0x7f, sizeof results);
    const check_call call = {operation,
                             &surface.geometry,
                             surface.scale,
                             1,
                             {"x"},
                             {check_wrap(heights, surface.type, 2, surface.shape)},
                             surface.settings,
                             check_wrap(results, CLPLACE_FLOAT32, 2, surface.shape)};
    if (!check_run(&call, runtime, outcome))
        return false;
    ref_verdict verdict;
    const bool is_right = compare(operation, &surface, CLPLACE_FLOAT32, results, 0, &verdict);
    (void)snprintf(outcome->problem, sizeof outcome->problem, "%s", verdict.message);
    return is_right;
}

bool check_terrain_agrees(const check_operation *operation, const check_sample *sample,
                          ref_verdict *verdict)
{
    const char *const settings[] = {sample->call->parameter, sample->call->value, NULL};
    ref_surface surface = {sample->type,
                           sample->input,
                           {sample->rows, sample->columns},
                           clplace_graph_options_default(),
                           1,
                           settings};
    surface.geometry.row_axis = 0;
    surface.geometry.column_axis = 1;
    return compare(operation, &surface, sample->type, sample->output, sample->cells_to_check,
                   verdict);
}
