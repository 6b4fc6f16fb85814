#include "cl/sources.h"
#include "ops/registry.h"
#include "ops/terrain/lengths.h"
#include "ops/terrain/taps.h"
#include "ops/terrain/trial.h"

enum {
    DIRECTIONS = 24,
    SAMPLE_OPERATIONS = 7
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

/* A cell that a ray meets twice is sampled once, with both weights. */
static clp_taps list_samples(const parameters *given, const clp_node_tile *tile)
{
    const clp_geometry *geometry = &tile->job->graph->geometry;
    const clp_ring ring = clp_ring_of(geometry, &given->inner, &given->radius);
    clp_taps taps = {0};
    for (int ray = 0; ray < DIRECTIONS; ray++) {
        for (int distance = (int)ring.inner; distance <= ring.outer; distance++) {
            const clp_ground_offset offset =
                clp_offset_along(geometry, distance, 2 * M_PI / DIRECTIONS * ray);
            const clp_tap next =
                clp_tap_on_ground(tile, offset.north, offset.east, 2 + 1.0 / distance);
            clp_tap *last = taps.count ? &taps.items[taps.count - 1] : NULL;
            if (last && last->down == next.down && last->right == next.right)
                last->factor += next.factor;
            else
                clp_taps_add(&taps, next);
        }
    }
    return taps;
}

static clplace_status enqueue(const clp_fitted_node *fitted, clp_node_tile *tile)
{
    const clp_node *node = fitted->node;
    const parameters *given = clp_node_parameters(node);
    clp_taps taps = list_samples(given, tile);
    clp_samples_job job = clp_samples_job_of(node, tile, (int64_t)taps.count);
    cl_mem table;
    CLP_TRY(clp_taps_upload(&taps, tile, &table));
    CLP_TRY(clp_clear_skipped(tile, &job.units));
    const double per_rise =
        node->inputs[0]->result.scale * tile->job->graph->geometry.z_factor / given->height;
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
    return clp_peak_trial(trial, &clp_operation_local_dominance, &tall_observer, beside_peak);
}
