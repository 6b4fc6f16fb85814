#include "cl/sources.h"
#include "ops/registry.h"
#include "ops/terrain/lengths.h"
#include "ops/terrain/taps.h"
#include "ops/terrain/trial.h"

#include <stdlib.h>

enum {
    DIRECTIONS = 24,
    SAMPLE_OPERATIONS = 5
};

typedef struct parameters {
    clp_lengths radius, inner;
    double height;
} parameters;

static const parameters defaults = {CLP_CELLS(20), CLP_CELLS(10), 1.7};

static const clp_parameter radius =
    CLP_LENGTH_PARAMETER("radius", "R", "look R cells far, or metres such as 20m (default 20)",
                         offsetof(parameters, radius));

static const clp_parameter inner = CLP_LENGTH_PARAMETER(
    "inner", "R0", "ignore what is nearer than R0 (default 10)", offsetof(parameters, inner));

static const clp_parameter height = {"height",
                                     "H",
                                     "the observer's height in metres (default 1.7)",
                                     CLP_PARAMETER_REAL,
                                     offsetof(parameters, height),
                                     .lowest = 1e-6,
                                     .highest = 1e6};

static clplace_status check(const clplace_graph *graph, clp_node *node)
{
    const parameters *given = clp_node_parameters(node);
    CLP_TRY(clp_ring_check(graph, node, &given->inner, &given->radius, CLPLACE_MEANING_NUMBER));
    node->result.info.darkest = 0.5;
    node->result.info.lightest = 1.8;
    return CLPLACE_OK;
}

static int compare_places(const void *one, const void *other)
{
    const clp_tap *a = one;
    const clp_tap *b = other;
    return a->down != b->down ? a->down - b->down : a->right - b->right;
}

/* Samples in one row share their lines of the cache, and a cell that is met twice is read once. */
static void sort_and_merge(clp_taps *taps)
{
    qsort(taps->items, taps->count, sizeof *taps->items, compare_places);
    size_t last = 0;
    for (size_t i = 1; i < taps->count; i++) {
        if (compare_places(&taps->items[last], &taps->items[i]) == 0)
            taps->items[last].factor += taps->items[i].factor;
        else
            taps->items[++last] = taps->items[i];
    }
    taps->count = last + 1;
}

static clp_taps list_samples(const parameters *given, const clp_node_tile *tile)
{
    const clp_geometry *geometry = &tile->job->graph->geometry;
    const clp_ring ring = clp_ring_of(geometry, &given->inner, &given->radius);
    clp_taps taps = {0};
    for (int ray = 0; ray < DIRECTIONS; ray++) {
        for (int distance = (int)ring.inner; distance <= ring.outer; distance++) {
            const clp_ground_offset offset =
                clp_offset_along(geometry, distance, 2 * M_PI / DIRECTIONS * ray);
            clp_taps_add(&taps,
                         clp_tap_on_ground(tile, offset.north, offset.east, 2 + 1.0 / distance));
        }
    }
    if (taps.items)
        sort_and_merge(&taps);
    return taps;
}

/* Scales the weights to whole numbers that floats hold, and returns their sum, which an int holds.
 */
static int64_t make_weights_whole(clp_taps *taps)
{
    double total = 0;
    for (size_t i = 0; i < taps->count; i++)
        total += taps->items[i].factor;
    int64_t whole = 0;
    for (size_t i = 0; i < taps->count; i++) {
        taps->items[i].factor = rintf((float)(taps->items[i].factor / total * 0x1p30));
        whole += (int64_t)taps->items[i].factor;
    }
    return whole;
}

static clplace_status enqueue(const clp_fitted_node *fitted, clp_node_tile *tile)
{
    const clp_node *node = fitted->node;
    const parameters *given = clp_node_parameters(node);
    clp_taps taps = list_samples(given, tile);
    clp_samples_job job = clp_samples_job_of(node, tile, (int64_t)taps.count);
    job.total_weight = make_weights_whole(&taps);
    cl_mem table;
    CLP_TRY(clp_taps_upload(&taps, tile, &table));
    CLP_TRY(clp_clear_skipped(tile, &job.units));
    const double per_rise =
        clp_metres_per_element(&tile->job->graph->geometry, node) / given->height;
    double cell;
    const clp_argument arguments[] = {
        CLP_ARGUMENT(job), CLP_BUFFER_ARGUMENT(table), CLP_BUFFER_ARGUMENT(tile->inputs[0].memory),
        CLP_BUFFER_ARGUMENT(tile->output.memory), clp_cells_argument(tile, &per_rise, 1, &cell)};
    const clp_terrain_kernel kernel = clp_samples_kernel(
        "dominance", clp_source_dominance, (double)taps.count * SAMPLE_OPERATIONS, tile);
    return clp_terrain_launch(tile, &kernel, &job.units, arguments, CLP_COUNT(arguments));
}

const clp_descriptor clp_operation_local_dominance = {
    .name = "local-dominance",
    .help = "how far an observer looks down on the ground around: 1 on a plain",
    .example = "--inner 5m --radius 15m",
    CLP_PARAMETERS(defaults, &radius, &inner, &height),
    .pins_axes = true,
    .check = check,
    .enqueue = enqueue,
};

/* At a distance of one cell, five rays meet each side neighbour, and one meets each corner. */
static double beside_peak(int rows, int columns)
{
    static const int rays[2][2] = {{-DIRECTIONS, 5}, {5, 1}};
    return rows < 2 && columns < 2 ? 1 - rays[rows][columns] / (2.0 * DIRECTIONS) : 1;
}

clplace_status clp_trial_dominance(clp_trial *trial)
{
    const parameters tall_observer = {CLP_CELLS(1), CLP_CELLS(1), 2 * CLP_TRIAL_PEAK};
    return clp_peak_trial(trial, &clp_operation_local_dominance, &tall_observer, beside_peak, 1e-5);
}
