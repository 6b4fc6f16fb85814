/* The multi-scale relief model of Orengo and Petrie (2018). */
#include "base/text.h"
#include "ops/registry.h"
#include "ops/terrain/formula.h"
#include "ops/terrain/moments.h"

enum {
    HIGHEST_POWER = 12,
    FORMULA_SIZE = 64
};

/* A length in metres that is meant to give a whole radius may miss it by this much. */
#define RADIUS_SLACK 1e-5

typedef struct parameters {
    clp_lengths smallest, largest;
    int64_t power;
} parameters;

static const parameters defaults = {CLP_METRES(0), CLP_METRES(20), 2};

static const clp_parameter smallest = CLP_LENGTH_PARAMETER(
    "smallest", "L", "the smallest features to show, in cells or metres (default 0m)",
    offsetof(parameters, smallest));

static const clp_parameter largest = CLP_LENGTH_PARAMETER(
    "largest", "L", "the largest features to show (default 20m)", offsetof(parameters, largest));

static const clp_parameter power = {"power",
                                    "X",
                                    "the radii are whole numbers to this power (default 2)",
                                    CLP_PARAMETER_INTEGER,
                                    offsetof(parameters, power),
                                    .lowest = 1,
                                    .highest = HIGHEST_POWER};

static double radius_for(const clp_geometry *geometry, const clp_lengths *length)
{
    return fmax(clp_length_cells(geometry, length, clp_shorter_axis(geometry)) - 1, 0) / 2;
}

static bool uses_metres(const parameters *given)
{
    return given->largest.in_metres || (given->smallest.in_metres && given->smallest.values[0] > 0);
}

static clplace_status add_scale(clplace_graph *graph, const clp_node *node, double root,
                                const clp_node **relief)
{
    const parameters *given = clp_node_parameters(node);
    const clp_geometry *geometry = &graph->geometry;
    const double cell =
        uses_metres(given) ? clp_cell_size(geometry, clp_shorter_axis(geometry)) : 1;
    const clp_lengths radius = {1, {pow(root, (double)given->power) * cell}, uses_metres(given)};
    return clp_add_relief(graph, node->inputs[0], CLP_MEAN_SQUARE, &radius, relief);
}

/* The difference of two means is that of two reliefs, which are free of the altitude. */
static clplace_status expand(clplace_graph *graph, const clp_node *node, const clp_node **result)
{
    const parameters *given = clp_node_parameters(node);
    const clp_geometry *geometry = &graph->geometry;
    const int axis = clp_shorter_axis(geometry);
    if ((graph->rank > 0 || given->smallest.in_metres == given->largest.in_metres) &&
        clp_length_cells(geometry, &given->smallest, axis) >=
            clp_length_cells(geometry, &given->largest, axis))
        return clp_fail_argument("smallest must be less than largest");
    const double exponent = 1 / (double)given->power;
    const double first =
        floor(pow(radius_for(geometry, &given->smallest) + RADIUS_SLACK, exponent));
    const double last =
        fmax(first + 1,
             ceil(pow(fmax(radius_for(geometry, &given->largest) - RADIUS_SLACK, 0), exponent)));
    clp_named_node reliefs[] = {{"broad", NULL}, {"fine", NULL}};
    CLP_TRY(add_scale(graph, node, last, &reliefs[0].node));
    if (first > 0)
        CLP_TRY(add_scale(graph, node, first, &reliefs[1].node));
    char text[FORMULA_SIZE] = "";
    clp_text_append(text, sizeof text, "%s / %.0f", first > 0 ? "(broad - fine)" : "broad",
                    last - first);
    const clp_formula mean = {text, CLPLACE_MEANING_DIFFERENCE, .is_signed = true};
    return clp_add_formula(graph, mean, reliefs, first > 0 ? 2 : 1, result);
}

const clp_descriptor clp_operation_msrm = {
    .name = "msrm",
    .help = "multi-scale relief model: the relief between two sizes of feature",
    .example = "--smallest 2m --largest 30m",
    CLP_PARAMETERS(defaults, &smallest, &largest, &power),
    .pins_axes = true,
    .expand = expand,
};
