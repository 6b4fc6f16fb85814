#include "ops/terrain/horizon.h"

#include "cl/sources.h"
#include "ops/registry.h"
#include "ops/terrain/lengths.h"
#include "ops/terrain/taps.h"
#include "ops/terrain/trial.h"

enum {
    MOST_DIRECTIONS = 360,
    STEPS_IN_A_CELL = 3,
    SAMPLE_OPERATIONS = 5,
    RAY_OPERATIONS = 20
};

const clp_horizon_parameters clp_horizon_defaults = {CLP_CELLS(10), CLP_CELLS(1), 16, NAN, false};

const clp_parameter clp_horizon_radius =
    CLP_LENGTH_PARAMETER("radius", "R", "look R cells far, or metres such as 10m (default 10)",
                         offsetof(clp_horizon_parameters, radius));

const clp_parameter clp_horizon_inner =
    CLP_LENGTH_PARAMETER("inner", "R0", "ignore what is nearer than R0, such as noise (default 1)",
                         offsetof(clp_horizon_parameters, inner));

const clp_parameter clp_horizon_directions = {"directions",
                                              "N",
                                              "the number of rays (default 16)",
                                              CLP_PARAMETER_INTEGER,
                                              offsetof(clp_horizon_parameters, directions),
                                              .lowest = 1,
                                              .highest = MOST_DIRECTIONS};

static const clp_horizon_parameters *parameters_of(const clp_node *node)
{
    return clp_node_parameters(node);
}

static clp_ring ring_of(const clplace_graph *graph, const clp_node *node)
{
    return clp_ring_of(&graph->geometry, &parameters_of(node)->inner, &parameters_of(node)->radius);
}

clplace_status clp_horizon_check(const clplace_graph *graph, clp_node *node,
                                 clplace_meaning meaning)
{
    const clp_horizon_parameters *given = parameters_of(node);
    return clp_ring_check(graph, node, &given->inner, &given->radius, meaning);
}

/* The kernel's result that a node would get beside those that are taken, or -1. */
static int result_for(const clp_node *node, int64_t taken)
{
    int result = parameters_of(node)->is_negative ? CLP_HORIZON_BELOW : CLP_HORIZON_ABOVE;
    if (node->descriptor == &clp_operation_sky_view)
        result = taken >> CLP_HORIZON_SKY & 1 ? CLP_HORIZON_OTHER_SKY : CLP_HORIZON_SKY;
    return taken >> result & 1 ? -1 : result;
}

/* Gives each result the number of the sharer that gets it, and returns the set of those results. */
static int64_t assign_results(const clp_sharers *sharers, int owners[CLP_HORIZON_RESULTS])
{
    int64_t taken = 0;
    for (int i = 0; i < sharers->count; i++) {
        const int result = (int)clp_max(result_for(sharers->nodes[i], taken), 0);
        owners[result] = i;
        taken |= 1 << result;
    }
    return taken;
}

bool clp_horizon_can_share(const clplace_graph *graph, const clp_sharers *sharers,
                           const clp_node *other)
{
    const clp_ring ours = ring_of(graph, sharers->nodes[0]);
    const clp_ring theirs = ring_of(graph, other);
    int owners[CLP_HORIZON_RESULTS];
    return ours.inner == theirs.inner && ours.outer == theirs.outer &&
           parameters_of(sharers->nodes[0])->directions == parameters_of(other)->directions &&
           result_for(other, assign_results(sharers, owners)) >= 0;
}

static double angle_of_ray(const clp_horizon_parameters *given, int64_t ray)
{
    return 2 * M_PI / (double)given->directions * (double)ray;
}

/* Rays turn anticlockwise, and azimuths clockwise. */
static double brightness(const clp_horizon_parameters *sky, int64_t ray)
{
    if (isnan(sky->azimuth))
        return 1;
    return 0.6 * pow(cos((angle_of_ray(sky, ray) + sky->azimuth * M_PI / 180) / 2), 4) + 0.4;
}

static double total_brightness(const clp_horizon_parameters *sky)
{
    double total = 0;
    for (int64_t ray = 0; ray < sky->directions; ray++)
        total += brightness(sky, ray);
    return total;
}

static void add_samples(clp_taps *taps, const clp_node *node, const clp_node_tile *tile,
                        double angle)
{
    const clp_geometry *geometry = &tile->job->graph->geometry;
    const double metres = clp_metres_per_element(geometry, node);
    const clp_ring ring = ring_of(tile->job->graph, node);
    clp_ground_offset last = {0, 0};
    for (int step = 0; step <= (ring.outer - ring.inner) * STEPS_IN_A_CELL; step++) {
        const clp_ground_offset next =
            clp_offset_along(geometry, ring.inner + (double)step / STEPS_IN_A_CELL, angle);
        if (next.north == last.north && next.east == last.east)
            continue;
        /* glibc's hypot() has a version that the GPU kit's oldest systems lack. */
        const double length =
            (double)hypotl(next.north * geometry->row_step, next.east * geometry->column_step);
        clp_taps_add(taps, clp_tap_on_ground(tile, next.north, next.east, metres / length));
        last = next;
    }
}

/* `skies` has the parameters for the kernel's two sets of weights. */
static clp_taps list_rays(const clp_node *node, const clp_node_tile *tile,
                          const clp_horizon_parameters *const skies[2])
{
    const double totals[] = {total_brightness(skies[0]), total_brightness(skies[1])};
    clp_taps taps = {0};
    for (int64_t ray = 0; ray < parameters_of(node)->directions; ray++) {
        const size_t first = taps.count;
        for (int i = 0; i < 2; i++)
            clp_taps_add(&taps, (clp_tap){.factor = brightness(skies[i], ray) / totals[i]});
        add_samples(&taps, node, tile, angle_of_ray(parameters_of(node), ray));
        if (!taps.is_short)
            taps.items[first].down = (int32_t)(taps.count - first - 2);
    }
    return taps;
}

clplace_status clp_horizon_enqueue(const clp_fitted_node *fitted, clp_node_tile *tile)
{
    const clp_sharers *sharers = &tile->sharers;
    clp_samples_job job =
        clp_samples_job_of(fitted->node, tile, parameters_of(fitted->node)->directions);
    /* A result that nobody wants is not written, so the first sharer's buffer stands in. */
    int owners[CLP_HORIZON_RESULTS] = {0};
    job.wanted = assign_results(sharers, owners);
    const clp_horizon_parameters *const skies[] = {
        parameters_of(sharers->nodes[owners[CLP_HORIZON_SKY]]),
        parameters_of(sharers->nodes[owners[CLP_HORIZON_OTHER_SKY]])};
    clp_taps taps = list_rays(fitted->node, tile, skies);
    cl_mem table;
    CLP_TRY(clp_taps_upload(&taps, tile, &table));
    CLP_TRY(clp_clear_skipped(tile, &job.units));
    clp_argument arguments[3 + CLP_HORIZON_RESULTS] = {
        CLP_ARGUMENT(job), CLP_BUFFER_ARGUMENT(table), CLP_BUFFER_ARGUMENT(tile->inputs[0].memory)};
    for (int result = 0; result < CLP_HORIZON_RESULTS; result++)
        arguments[3 + result] = CLP_BUFFER_ARGUMENT(sharers->outputs[owners[result]]);
    const double operations = (double)taps.count * SAMPLE_OPERATIONS +
                              (double)(job.count * sharers->count) * RAY_OPERATIONS;
    const clp_terrain_kernel kernel =
        clp_samples_kernel("horizon", clp_source_horizon, operations, tile);
    return clp_terrain_launch(tile, &kernel, &job.units, arguments, CLP_COUNT(arguments));
}

/* One ray goes north, and four also go west, south and east. */
clplace_status clp_trial_horizon(clp_trial *trial)
{
    const double north = atan(CLP_TRIAL_RISE_NORTH);
    clp_horizon_parameters rays = {CLP_CELLS(3), CLP_CELLS(1), 4, NAN, false};
    CLP_TRY(clp_plane_trial(trial, &clp_operation_sky_view, &rays,
                            1 - (sin(north) + sin(atan(CLP_TRIAL_RISE_EAST))) / 4));
    rays.directions = 1;
    CLP_TRY(clp_plane_trial(trial, &clp_operation_openness, &rays, 90 - north * 180 / M_PI));
    rays.is_negative = true;
    return clp_plane_trial(trial, &clp_operation_openness, &rays, 90 + north * 180 / M_PI);
}
