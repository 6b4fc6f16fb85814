/* Filling holes as docs/internals/filters.md defines it, by looking at every cell within the
 * distance. */
#include "check/operations/operation.h"

#include "check/reference/element.h"
#include "check/trials/random.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
    MOST_CELLS = 2400,
    TERMS = 3
};

typedef struct ground {
    clplace_type type;
    const void *cells;
    int64_t shape[2];
    long double steps[2]; /* These are a cell's sides, in the unit of the distance. */
    long double distance;
} ground;

static long double cell_at(const ground *g, int64_t row, int64_t column)
{
    const bool is_inside = row >= 0 && row < g->shape[0] && column >= 0 && column < g->shape[1];
    return is_inside ? ref_load(g->type, g->cells, row * g->shape[1] + column) : NAN;
}

static long double length_of(const ground *g, int64_t rows, int64_t columns)
{
    const long double down = (long double)rows * g->steps[0];
    const long double across = (long double)columns * g->steps[1];
    return sqrtl(down * down + across * across);
}

/* The distance to the first valid cell in a direction, or infinity if none is near enough. */
static long double ray_length(const ground *g, const int64_t at[2], int64_t down, int64_t across)
{
    for (int64_t k = 1; length_of(g, k * down, k * across) <= g->distance; k++) {
        if (!isnan(cell_at(g, at[0] + k * down, at[1] + k * across)))
            return length_of(g, k * down, k * across);
    }
    return INFINITY;
}

/* How far the fit reaches; 0 if the cell is not enclosed. */
static long double reach_of(const ground *g, const int64_t at[2])
{
    static const int lines[][2] = {{0, 1}, {1, 0}, {1, 1}, {1, -1}};
    int closed = 0;
    long double longest = 0;
    for (size_t i = 0; i < CLP_COUNT(lines); i++) {
        const long double longer = fmaxl(ray_length(g, at, lines[i][0], lines[i][1]),
                                         ray_length(g, at, -lines[i][0], -lines[i][1]));
        closed += isfinite(longer) != 0;
        longest = fmaxl(longest, longer);
    }
    return closed < 2 ? 0 : fminl(g->distance, 4 * longest);
}

static bool is_rim(const ground *g, int64_t row, int64_t column)
{
    bool touches_hole = false;
    for (int i = 0; i < 9; i++)
        touches_hole |= isnan(cell_at(g, row + i / 3 - 1, column + i % 3 - 1)) != 0;
    return touches_hole && !isnan(cell_at(g, row, column));
}

/* Solves the normal equations for their last unknown. */
static long double last_unknown(long double sums[TERMS][TERMS + 1])
{
    for (int pivot = 0; pivot < TERMS - 1; pivot++) {
        for (int i = pivot + 1; i < TERMS; i++) {
            for (int k = TERMS; k > pivot; k--)
                sums[i][k] -= sums[i][pivot] / sums[pivot][pivot] * sums[pivot][k];
        }
    }
    return sums[TERMS - 1][TERMS] / sums[TERMS - 1][TERMS - 1];
}

static ref_cell filled_at(const ground *g, const int64_t at[2])
{
    const long double reach = reach_of(g, at);
    if (reach == 0)
        return (ref_cell){.value = NAN};
    long double sums[TERMS][TERMS + 1] = {{0}};
    long double lowest = INFINITY;
    long double highest = -INFINITY;
    for (int64_t place = 0; place < g->shape[0] * g->shape[1]; place++) {
        const int64_t rows = place / g->shape[1] - at[0];
        const int64_t columns = place % g->shape[1] - at[1];
        const long double length = length_of(g, rows, columns);
        if (length > reach * (1 + 1e-9L) || !is_rim(g, at[0] + rows, at[1] + columns))
            continue;
        const long double height = ref_load(g->type, g->cells, place);
        const long double terms[] = {(long double)rows, (long double)columns, 1, height};
        const long double taper = 1 - 15 * length * length / (16 * reach * reach);
        for (int i = 0; i < TERMS; i++) {
            for (int k = 0; k <= TERMS; k++)
                sums[i][k] += terms[i] * terms[k] * taper * taper / (length * length * length);
        }
        lowest = fminl(lowest, height);
        highest = fmaxl(highest, height);
    }
    return (ref_cell){last_unknown(sums), .bound = 1e-5L * (highest - lowest)};
}

static bool compare(const ground *g, const void *output, trial_outcome *outcome)
{
    for (int64_t place = 0; place < g->shape[0] * g->shape[1]; place++) {
        const int64_t at[] = {place / g->shape[1], place % g->shape[1]};
        const long double own = cell_at(g, at[0], at[1]);
        const ref_cell wanted = isnan(own) ? filled_at(g, at) : (ref_cell){.value = own};
        const long double got = ref_load(g->type, output, place);
        if (isnan(wanted.value) ? isnan(got)
                                : got >= ref_round(g->type, wanted.value - wanted.bound) &&
                                      got <= ref_round(g->type, wanted.value + wanted.bound))
            continue;
        (void)snprintf(outcome->problem, sizeof outcome->problem,
                       "the fill of [%" PRId64 "][%" PRId64 "] is %.17Lg, not %.17Lg within %.2Lg",
                       at[0], at[1], got, wanted.value, wanted.bound);
        return false;
    }
    return true;
}

/* A rough slope at a great height has pinholes, and round holes that may reach past its edge. */
static void draw_ground(random_source *random, const ground *g, void *cells)
{
    const int64_t count = g->shape[0] * g->shape[1];
    const double tilts[] = {2 * random_fraction(random) - 1, 2 * random_fraction(random) - 1};
    const double pinholes = random_chance(random, 0.1) ? 0.3 : 0.02;
    for (int64_t place = 0; place < count; place++) {
        const int64_t row = place / g->shape[1];
        const double height = 4000 + tilts[0] * (double)row +
                              tilts[1] * (double)(place % g->shape[1]) + random_fraction(random);
        ref_store(g->type, cells, place, random_chance(random, pinholes) ? NAN : height);
    }
    for (int64_t holes = random_between(random, 0, 3); holes > 0; holes--) {
        const int64_t centre = random_between(random, 0, count - 1);
        const int64_t radius = random_scale(random, 1, 9);
        for (int64_t place = 0; place < count; place++) {
            const int64_t rows = place / g->shape[1] - centre / g->shape[1];
            const int64_t columns = place % g->shape[1] - centre % g->shape[1];
            if (rows * rows + columns * columns <= radius * radius)
                ref_store(g->type, cells, place, NAN);
        }
    }
}

/* Lengths are multiples of a quarter, so that no cell lies within rounding of the reach. */
static clplace_graph_options draw_lengths(random_source *random, ground *g, char text[16])
{
    static const double sides[] = {0.5, 1, 1.25, 2};
    clplace_graph_options geometry = clplace_graph_options_default();
    geometry.row_axis = random_chance(random, 0.3);
    geometry.column_axis = !geometry.row_axis;
    geometry.row_step = -RANDOM_PICK(random, sides);
    geometry.column_step = RANDOM_PICK(random, sides);
    const bool in_metres = random_chance(random, 0.5);
    g->steps[geometry.row_axis] = in_metres ? -geometry.row_step : 1;
    g->steps[geometry.column_axis] = in_metres ? geometry.column_step : 1;
    const int halves = (int)random_scale(random, 4, 80);
    g->distance = halves / 2.0L;
    (void)snprintf(text, 16, "%d.%d%s", halves / 2, halves % 2 * 5, in_metres ? "m" : "");
    return geometry;
}

static bool run_trial(const check_operation *operation, uint64_t seed, clplace_runtime *runtime,
                      trial_outcome *outcome)
{
    random_source random = {seed};
    float heights[MOST_CELLS];
    float results[MOST_CELLS] = {0};
    ground g = {CLPLACE_FLOAT32, .cells = heights};
    char distance[16];
    const clplace_graph_options geometry = draw_lengths(&random, &g, distance);
    g.shape[0] = random_scale(&random, 2, 70);
    g.shape[1] = random_between(&random, 1, MOST_CELLS / g.shape[0]);
    draw_ground(&random, &g, heights);
    const check_call call = {operation,
                             &geometry,
                             .input_count = 1,
                             .names = {"x"},
                             .inputs = {check_wrap(heights, g.type, 2, g.shape)},
                             .settings = (const char *const[]){"distance", distance, NULL},
                             .output = check_wrap(results, g.type, 2, g.shape)};
    return check_run(&call, runtime, outcome) && compare(&g, results, outcome);
}

const check_operation check_operation_fill_holes = {.trial = run_trial, .error = 1e-5};
