/* The visualization for archaeological topography of Kokalj and Somrak (2019). */
#include "base/text.h"
#include "ops/registry.h"
#include "ops/terrain/formula.h"

enum {
    GENERAL,
    FLAT,
    STEEP,
    COMBINED
};

enum {
    FORMULA_SIZE = 256
};

typedef struct parameters {
    int64_t preset;
    double overlay;
} parameters;

static const parameters defaults = {GENERAL, 0.5};

static const clp_parameter preset = {
    "preset",
    "P",
    "the ground: general (default), flat, steep or combined",
    CLP_PARAMETER_CHOICE,
    offsetof(parameters, preset),
    .choices = (const clp_choice[]){
        {"general", GENERAL}, {"flat", FLAT}, {"steep", STEEP}, {"combined", COMBINED}, {NULL, 0}}};

static const clp_parameter overlay = {"overlay",
                                      "W",
                                      "the weight of the openness layer (default 0.5)",
                                      CLP_PARAMETER_REAL,
                                      offsetof(parameters, overlay),
                                      .highest = 1};

typedef struct recipe {
    const char *altitude, *radius, *inner;
    int steepest;
    int least_open, most_open;
    const char *least_sky;
} recipe;

static const recipe recipes[] = {[GENERAL] = {"35", "10", "1", 50, 68, 93, "0.7"},
                                 [FLAT] = {"15", "20", "8", 15, 85, 93, "0.9"},
                                 [STEEP] = {"55", "10", "1", 60, 55, 95, "0.55"}};

static clplace_status add_shading(clplace_graph *graph, const clp_node *heights,
                                  const recipe *chosen, const clp_node **result)
{
    const char *const light[] = {"altitude", chosen->altitude, "method", "zevenbergen-thorne",
                                 NULL};
    clp_named_node layers[] = {{"shade", NULL}, {"slope", NULL}};
    CLP_TRY(clp_add_with_texts(graph, &clp_operation_hillshade, heights, light, &layers[0].node));
    CLP_TRY(clp_add_with_texts(graph, &clp_operation_slope, heights, light + 2, &layers[1].node));
    char text[FORMULA_SIZE] = "";
    clp_text_append(text, sizeof text, "(shade + 1 - minimum(slope / %d, 1)) / 2",
                    chosen->steepest);
    return clp_add_formula(graph, (clp_formula){text, .meaning = CLPLACE_MEANING_NUMBER}, layers,
                           CLP_COUNT(layers), result);
}

/* Both halves of an overlay are B + (2 O - 1) min(B, 1 - B). */
static clplace_status add_picture(clplace_graph *graph, const clp_node *node, const recipe *chosen,
                                  const clp_node **result)
{
    const parameters *given = clp_node_parameters(node);
    const clp_node *heights = node->inputs[0];
    const char *const rays[] = {"radius", chosen->radius, "inner", chosen->inner, NULL};
    clp_named_node layers[] = {{"base", NULL}, {"open", NULL}, {"sky", NULL}};
    CLP_TRY(add_shading(graph, heights, chosen, &layers[0].node));
    CLP_TRY(clp_add_with_texts(graph, &clp_operation_openness, heights, rays, &layers[1].node));
    CLP_TRY(clp_add_with_texts(graph, &clp_operation_sky_view, heights, rays, &layers[2].node));
    char weight[CLP_REAL_TEXT_SIZE];
    char text[FORMULA_SIZE] = "";
    clp_text_append(text, sizeof text,
                    "(base + %s * (2 * clip((open - %d) / %d, 0, 1) - 1) * minimum(base, 1 - base))"
                    " * (0.75 + 0.25 * clip((sky - %s) / (1 - %s), 0, 1))",
                    clp_text_real(weight, given->overlay), chosen->least_open,
                    chosen->most_open - chosen->least_open, chosen->least_sky, chosen->least_sky);
    return clp_add_formula(graph, (clp_formula){text, CLPLACE_MEANING_NUMBER, .lightest = 1},
                           layers, CLP_COUNT(layers), result);
}

static clplace_status expand(clplace_graph *graph, const clp_node *node, const clp_node **result)
{
    const parameters *given = clp_node_parameters(node);
    if (given->preset != COMBINED)
        return add_picture(graph, node, &recipes[given->preset], result);
    clp_named_node pictures[] = {{"general", NULL}, {"flat", NULL}};
    CLP_TRY(add_picture(graph, node, &recipes[GENERAL], &pictures[0].node));
    CLP_TRY(add_picture(graph, node, &recipes[FLAT], &pictures[1].node));
    const clp_formula mean = {"(general + flat) / 2", CLPLACE_MEANING_NUMBER, .lightest = 1};
    return clp_add_formula(graph, mean, pictures, CLP_COUNT(pictures), result);
}

const clp_descriptor clp_operation_vat = {
    .name = "vat",
    .help = "hillshade, slope, openness and sky-view blended for archaeology, from 0 to 1",
    .example = "--preset combined",
    CLP_PARAMETERS(defaults, &preset, &overlay),
    .pins_axes = true,
    .expand = expand,
};
