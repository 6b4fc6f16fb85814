#include "check/operations/terrain.h"

#include "check/reference/element.h"
#include "check/trials/random.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_CELLS = 4200,
    /* The first seeds are all that a simulator and a quick check get to, so they are small. */
    SMALL_SEEDS = 4,
    MOST_SMALL_CELLS = 150
};

const char *ref_setting(const ref_surface *surface, const char *name, const char *usual)
{
    for (const char *const *next = surface->settings; next && *next; next += 2) {
        if (strcmp(next[0], name) == 0)
            return next[1];
    }
    return usual;
}

double ref_number(const ref_surface *surface, const char *name, const char *usual)
{
    return ref_cells(ref_setting(surface, name, usual), 1);
}

double ref_cells(const char *length, double cell)
{
    char *end;
    const double value = strtod(length, &end);
    return *end == 'm' ? value / cell : value;
}

double ref_dy(const ref_surface *surface)
{
    return fabs(surface->geometry.row_step);
}

double ref_dx(const ref_surface *surface)
{
    return fabs(surface->geometry.column_step);
}

long double ref_height(const ref_surface *surface, const int64_t index[2], int north, int east)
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
    const long double middle = ref_height(surface, index, 0, 0);
    const long double own = ref_height(surface, index, north, east);
    const long double opposite = ref_height(surface, index, -north, -east);
    return !isnan(own) ? own : !isnan(opposite) ? 2 * middle - opposite : middle;
}

static long double corner_at(const ref_surface *surface, const int64_t index[2], int north,
                             int east)
{
    const long double own = ref_height(surface, index, north, east);
    return !isnan(own) ? own
                       : side_at(surface, index, north, 0) + side_at(surface, index, 0, east) -
                             ref_height(surface, index, 0, 0);
}

ref_neighbours ref_neighbours_of(const ref_surface *surface, const int64_t index[2])
{
    const clplace_graph_options *geometry = &surface->geometry;
    ref_neighbours z = {corner_at(surface, index, 1, -1),
                        side_at(surface, index, 1, 0),
                        corner_at(surface, index, 1, 1),
                        side_at(surface, index, 0, -1),
                        ref_height(surface, index, 0, 0),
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

ref_gradient ref_gradient_of(const ref_surface *surface, const int64_t index[2])
{
    const ref_neighbours z = ref_neighbours_of(surface, index);
    const long double error = 1e-6L * z.largest_rise / fminl(z.dx, z.dy) + 1e-12L;
    if (strcmp(ref_setting(surface, "method", "horn"), "horn") != 0)
        return (ref_gradient){(z.f - z.d) / (2 * z.dx), (z.b - z.h) / (2 * z.dy), error};
    return (ref_gradient){((z.c + 2 * z.f + z.i) - (z.a + 2 * z.d + z.g)) / (8 * z.dx),
                          ((z.a + 2 * z.b + z.c) - (z.g + 2 * z.h + z.i)) / (8 * z.dy), error};
}

ref_cell ref_terrain_cell(const check_operation *operation, const char *const *settings,
                          const ref_surface *surface, const int64_t index[2])
{
    ref_surface other = *surface;
    other.settings = settings;
    return ((const ref_terrain *)operation->reference)->cell(&other, index);
}

static bool is_close(const ref_terrain *terrain, long double got, ref_cell wanted)
{
    if (isnan(wanted.value))
        return isnan(got);
    const long double gap = got - wanted.value;
    return fabsl(terrain->period > 0 ? remainderl(gap, terrain->period) : gap) <= wanted.bound;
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
        if (!isnan(ref_height(surface, index, 0, 0)))
            wanted = terrain->cell(surface, index);
        const long double got = ref_load(type, output, place);
        if (is_close(terrain, got, wanted))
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
    if (random_chance(random, 0.4))
        geometry.column_step = copysign(geometry.row_step, geometry.column_step);
    geometry.z_factor = random_chance(random, 0.5) ? 1 : 0.3048;
    return geometry;
}

/* A rough slope at a great height, where a float has few bits left for the rises. */
static void draw_heights(random_source *random, const ref_surface *surface, void *cells)
{
    const double tilts[] = {4 * random_fraction(random) - 2, 4 * random_fraction(random) - 2};
    const double holes = surface->type == CLPLACE_INT16 ? 0 : pow(random_fraction(random), 3);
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
    /* The NULL that ends the list stands for the defaults. */
    size_t variants = 1;
    while (terrain->variants[variants - !terrain->needs_settings])
        variants++;
    random_source random = {seed};
    double heights[MOST_CELLS];
    float results[MOST_CELLS];
    const clplace_type real = seed % 16 == 13 ? CLPLACE_FLOAT64 : CLPLACE_FLOAT32;
    ref_surface surface = {.type = seed % 4 == 3 ? CLPLACE_INT16 : real,
                           .cells = heights,
                           .scale = seed % 3 < 2    ? 1
                                    : seed % 5 == 0 ? -0.1
                                                    : 0.1,
                           .settings = terrain->variants[seed % variants]};
    surface.geometry = draw_geometry(&random);
    surface.shape[0] =
        seed < SMALL_SEEDS ? random_between(&random, 3, 12) : random_scale(&random, 1, 70);
    surface.shape[1] = random_between(
        &random, 1, (seed < SMALL_SEEDS ? MOST_SMALL_CELLS : MOST_CELLS) / surface.shape[0]);
    draw_heights(&random, &surface, heights);
    memset(results, 0x7f, sizeof results);
    const check_call call = {operation,
                             &surface.geometry,
                             surface.scale,
                             1,
                             {"x"},
                             {check_wrap(heights, surface.type, 2, surface.shape)},
                             surface.settings,
                             .output = check_wrap(results, CLPLACE_FLOAT32, 2, surface.shape)};
    if (!check_run(&call, runtime, outcome))
        return false;
    ref_verdict verdict;
    const bool is_right =
        compare(operation, &surface, CLPLACE_FLOAT32, results, terrain->cells_to_check, &verdict);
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
