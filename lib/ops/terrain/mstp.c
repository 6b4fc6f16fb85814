/* The multi-scale topographic position of Lindsay et al. (2015). Each band is a node. */
#include "ops/registry.h"
#include "ops/terrain/moments.h"

enum {
    BAND_COUNT = 3,
    MOST_RADII = 256
};

enum {
    FIRST,
    LAST,
    STEP,
    RANGE_VALUES
};

typedef struct parameters {
    clp_lengths ranges[BAND_COUNT];
    double lightness;
    int64_t band;
} parameters;

static const parameters defaults = {
    {{RANGE_VALUES, {50, 500, 50}, 0}, {RANGE_VALUES, {5, 50, 5}, 0}, {RANGE_VALUES, {1, 5, 1}, 0}},
    1.2,
    -1};

#define RANGE(index, name, help)                                                                   \
    {                                                                                              \
        name, "FIRST,LAST,STEP", help, CLP_PARAMETER_LENGTHS, offsetof(parameters, ranges[index]), \
            .highest = INFINITY                                                                    \
    }

static const clp_parameter ranges[BAND_COUNT] = {
    RANGE(0, "broad", "the radii of the first band, in cells or metres (default 50,500,50)"),
    RANGE(1, "meso", "the radii of the second band (default 5,50,5)"),
    RANGE(2, "local", "the radii of the third band (default 1,5,1)")};

static const clp_parameter lightness = {"lightness",
                                        "L",
                                        "brighten the bands (default 1.2)",
                                        CLP_PARAMETER_REAL,
                                        offsetof(parameters, lightness),
                                        .lowest = 1e-6,
                                        .highest = 1e6};

static const clp_parameter band = {"band",
                                   "N",
                                   "the band to give: 0 broad, 1 meso or 2 local",
                                   CLP_PARAMETER_INTEGER,
                                   offsetof(parameters, band),
                                   .highest = BAND_COUNT - 1,
                                   .is_hidden = true};

/* A last radius that rounding puts just past LAST still counts. */
static double radius_count(const clp_lengths *range)
{
    return floor((range->values[LAST] - range->values[FIRST]) / range->values[STEP] + 1e-9) + 1;
}

static clp_mean_window window_at(const clp_lengths *range, double index)
{
    const double radius = range->values[FIRST] + index * range->values[STEP];
    return (clp_mean_window){CLP_MEAN_SQUARE, .size = {1, {radius}, range->in_metres & 1}};
}

static clplace_status check_range(const char *name, const clp_lengths *range)
{
    if (range->count != RANGE_VALUES)
        return clp_fail_argument("%s needs three values: FIRST,LAST,STEP", name);
    if (range->in_metres && range->in_metres != (1U << RANGE_VALUES) - 1)
        return clp_fail_argument("%s mixes cells and metres", name);
    if (range->values[FIRST] == 0 || range->values[STEP] == 0 ||
        range->values[FIRST] > range->values[LAST])
        return clp_fail_argument(
            "%s needs a FIRST and a STEP above 0, and a LAST of at least FIRST", name);
    if (!(radius_count(range) <= MOST_RADII) || isinf(range->values[STEP]))
        return clp_fail_argument("%s must have 1 to %d radii", name, MOST_RADII);
    return CLPLACE_OK;
}

static clplace_status check(const clplace_graph *graph, clp_node *node)
{
    const parameters *given = clp_node_parameters(node);
    if (given->band < 0 && graph->rank > 0)
        return clp_fail_argument("mstp has three bands, and needs the band 0, 1 or 2 for each");
    /* Without a band, the node stands for all three. */
    for (int i = 0; i < BAND_COUNT; i++) {
        const clp_lengths *range = &given->ranges[i];
        CLP_TRY(check_range(ranges[i].name, range));
        const clp_mean_window widest = window_at(range, radius_count(range) - 1);
        if (given->band < 0 || given->band == i)
            CLP_TRY(clp_mean_check(graph, node, &widest, CLPLACE_MEANING_NUMBER));
    }
    node->result.info.uses_z_factor = true;
    node->result.info.is_signed = false;
    node->result.info.lightest = 1;
    return CLPLACE_OK;
}

static bool reach_alike(const clp_geometry *geometry, const clp_mean_window *a,
                        const clp_mean_window *b)
{
    return clp_mean_reach(geometry, a, geometry->row_axis) ==
               clp_mean_reach(geometry, b, geometry->row_axis) &&
           clp_mean_reach(geometry, a, geometry->column_axis) ==
               clp_mean_reach(geometry, b, geometry->column_axis);
}

static clplace_status enqueue(const clp_fitted_node *fitted, clp_node_tile *tile)
{
    const parameters *given = clp_node_parameters(fitted->node);
    const clp_lengths *range = &given->ranges[given->band];
    const int count = (int)radius_count(range);
    clp_mean_result result = {.lightness = given->lightness};
    for (int i = 0; i < count; i++) {
        const clp_mean_window window = window_at(range, i);
        const clp_mean_window next = window_at(range, i + 1);
        const bool is_last = i == count - 1;
        if (!is_last && reach_alike(&tile->job->graph->geometry, &window, &next))
            continue;
        result.gives = is_last ? CLP_GIVES_BRIGHTNESS : CLP_GIVES_LARGEST_DEVIATION;
        CLP_TRY(clp_mean_enqueue(fitted->node, tile, &window, result));
        result.has_earlier = true;
    }
    return CLPLACE_OK;
}

const clp_descriptor clp_operation_mstp = {
    .name = "mstp",
    .help = "multi-scale topographic position: three bands, for broad, meso and local features",
    .example = "--broad 50,250,50",
    CLP_PARAMETERS(defaults, &ranges[2], &ranges[1], &ranges[0], &lightness, &band),
    .pins_axes = true,
    .band_count = BAND_COUNT,
    .check = check,
    .enqueue = enqueue,
};
