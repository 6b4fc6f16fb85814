#include "ops/window/filter.h"

#include "base/text.h"
#include "base/type.h"
#include "ops/window/short_axes.h"
#include "ops/window/signed_weights.h"

#include <math.h>
#include <stdlib.h>

const clp_descriptor clp_dilation = {
    .name = "maximum",
    CLP_STEP_PARAMETERS(CLP_STEP_WINDOW),
    CLP_FILTER(CLP_FOLD_MAXIMUM, .is_reversed = true),
};

static const char *article_of(const clp_parameter *window)
{
    return window == CLP_STEP(ANNULUS) ? "an" : "a";
}

static clplace_status check_one_window(const char *name, const clp_step *step)
{
    const clp_parameter *window = NULL;
    for (const clp_parameter *next = CLP_STEP(SIZE); next <= CLP_STEP(FOOTPRINT); next++) {
        if (clp_parameter_is_equal(next, step, &clp_step_defaults))
            continue;
        if (window)
            return clp_fail_argument("both %s %s and %s %s are given; choose one",
                                     article_of(window), window->name, article_of(next),
                                     next->name);
        window = next;
    }
    return window ? CLPLACE_OK
                  : clp_fail_argument(
                        "%s needs a size, a disk, a diamond, an annulus or a footprint", name);
}

static clplace_status check_required(const clp_descriptor *descriptor, const clp_step *step)
{
    const char *name = descriptor->name;
    for (const clp_parameter *const *next = descriptor->parameters; *next; next++) {
        if (*next == CLP_STEP(SIZE))
            CLP_TRY(check_one_window(name, step));
        if (*next == CLP_STEP(SIGMA) && step->sigma.count == 0)
            return clp_fail_argument("%s needs a sigma", name);
        if (*next == CLP_STEP(WEIGHTS) && !step->weights)
            return clp_fail_argument("%s needs weights", name);
        if (*next == CLP_STEP(RANK) && step->rank < 0)
            return clp_fail_argument("%s needs a rank", name);
        if (*next == CLP_STEP(PERCENTILE) && !(fabs(step->percentile) <= 100))
            return clp_fail_argument("%s needs a percentile from 0 to 100", name);
    }
    return CLPLACE_OK;
}

static clplace_status note_constant_border(clp_node *node, clp_number cval)
{
    clp_result *result = &node->result;
    char text[CLP_REAL_TEXT_SIZE];
    result->may_miss |= !isfinite(cval);
    result->info.is_boolean &= cval == 0 || cval == 1;
    if (node->mixes_cells || clp_type_is_float(result->source_type) ||
        clp_number_fits(cval, result->source_type))
        return CLPLACE_OK;
    return clp_fail_argument("cval is %s, which %s cannot hold", clp_text_real(text, (double)cval),
                             clplace_type_name(result->source_type));
}

static void note_effect(clp_node *node, const clp_filter_kind *kind, const clp_step *step)
{
    clp_result *result = &node->result;
    const clp_step_effect effect =
        kind->fold == CLP_FOLD_MOMENTS ? (clp_step_effect){true, 0} : clp_step_effect_of(step);
    if (effect.is_difference) {
        result->info.meaning = CLPLACE_MEANING_DIFFERENCE;
        result->info.is_signed = kind->fold != CLP_FOLD_MOMENTS;
    }
    if (effect.is_difference || step->weights)
        result->info.darkest = result->info.lightest = 0;
    result->info.offset_gain *= effect.offset_gain;
    result->offset *= effect.offset_gain;
    /* A deviation is not negative, whichever way the heights are stored. */
    result->scale = kind->fold == CLP_FOLD_MOMENTS ? fabs(result->scale) : result->scale;
    result->info.uses_geometry |= clp_step_uses_metres(step);
    result->info.is_boolean &= !node->mixes_cells;
    if ((node->mixes_cells || result->may_miss) && !clp_type_is_float(result->info.type))
        result->info.type = clp_real_type(result);
}

clplace_status clp_filter_check(const clplace_graph *graph, clp_node *node)
{
    const clp_filter_kind *kind = node->descriptor->constants;
    const clp_step *step = clp_node_parameters(node);
    clp_step_axis axes[CLPLACE_MAX_RANK];
    CLP_TRY(check_required(node->descriptor, step));
    CLP_TRY(clp_step_read(step, graph, clp_filter_needs_cells(kind, step), axes));
    node->mixes_cells = kind->fold == CLP_FOLD_SUM || kind->fold == CLP_FOLD_MOMENTS;
    const bool extrapolates = clp_step_extrapolates(kind, step);
    for (int axis = 0; axis < graph->rank; axis++) {
        const clp_step_axis *along = &axes[axis];
        const int64_t reach = clp_step_axis_reach(along);
        node->halo[axis] = reach + (extrapolates ? clp_extrapolation_halo(reach) : 0);
        node->wraps[axis] = along->size > 1 && along->mode == CLPLACE_MODE_WRAP;
        if (along->mode == CLPLACE_MODE_CONSTANT)
            CLP_TRY(note_constant_border(node, step->cval));
    }
    node->channel_axes = clp_find_channel_axes(kind, step, axes, graph->rank);
    note_effect(node, kind, step);
    return CLPLACE_OK;
}

clplace_status clp_filter_expand(clplace_graph *graph, const clp_node *node,
                                 const clp_descriptor *first, const clp_descriptor *second,
                                 const clp_node **result)
{
    CLP_TRY(clp_graph_apply(graph, first, node->parameters, node->inputs[0], result));
    return clp_graph_apply(graph, second, node->parameters, *result, result);
}

clplace_status clp_filter_fit(const clp_job_shape *job, clp_fitted_node *fitted)
{
    const clp_filter_kind *kind = fitted->node->descriptor->constants;
    const clp_step *step = clp_node_parameters(fitted->node);
    clp_step_axis given[CLPLACE_MAX_RANK];
    clp_step_axis ordered[CLPLACE_MAX_RANK];
    CLP_TRY(clp_step_read(step, job->graph, false, given));
    for (int axis = 0; axis < job->whole.rank; axis++)
        ordered[axis] = given[job->order[axis]];
    const int64_t repeats = clp_shrink_unit_axes(kind, step, &job->whole, ordered);
    clp_stage *stage = fitted->state = malloc(sizeof *stage);
    if (!stage)
        return clp_fail_host_memory();
    const clp_filled_copy copy = fitted->node->result.may_miss && clp_step_extrapolates(kind, step)
                                     ? clp_filled_copy_plan(job, step, ordered)
                                     : (clp_filled_copy){0};
    const int last = job->whole.rank - 1;
    const bool has_channels =
        job->has_channels && fitted->node->channel_axes >> job->order[last] & 1;
    const clp_region space = clp_filled_copy_shape(&copy, last + !has_channels, job->whole.count);
    const clp_stage_request request = {step,
                                       ordered,
                                       &space,
                                       kind,
                                       copy,
                                       .is_descending = fitted->node->result.scale < 0,
                                       .repeats = repeats,
                                       .channels = has_channels ? job->whole.count[last] : 1};
    CLP_TRY(clp_stage_prepare(stage, &request));
    /* With this halo, every tile has all the channels. */
    fitted->halo[last] = stage->channels - 1;
    for (int axis = 0; axis < stage->rank; axis++)
        fitted->halo[axis] = clp_window_reach(&stage->windows[axis]);
    for (int i = 0; i < copy.extrapolation.axis_count; i++) {
        const clp_extrapolation_axis *along = &copy.extrapolation.axes[i];
        fitted->halo[along->axis] += clp_extrapolation_halo(along->reach);
    }
    fitted->is_exact = stage->fold != CLP_FOLD_SUM && stage->fold != CLP_FOLD_MOMENTS;
    fitted->needs_double = stage->needs_double;
    fitted->makes_holes = !isfinite(stage->cval);
    fitted->is_mean = stage->is_mean;
    fitted->border = stage->cval;
    return CLPLACE_OK;
}

void clp_filter_release(void *state)
{
    clp_stage_clear(state);
    free(state);
}

clplace_status clp_filter_enqueue(const clp_fitted_node *fitted, clp_node_tile *tile)
{
    const clp_stage *stage = fitted->state;
    return clp_stage_needs_filled_copy(stage, tile)
               ? clp_filter_filled_copy(stage, tile)
               : clp_route_enqueue(stage, tile, tile->inputs[0].memory);
}

bool clp_filter_converts(const clp_fitted_node *fitted, const clp_node_tile *tile)
{
    return !clp_stage_needs_filled_copy(fitted->state, tile) &&
           clp_conversion_pays_inline(&tile->planes, tile->conversion) &&
           clp_route_is_one_pass(fitted->state, &tile->planes, tile->shape);
}
