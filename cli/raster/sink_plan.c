#include "raster/sink_plan.h"

#include "base/type.h"
#include "message.h"
#include "raster/graph.h"
#include "raster/output_unit.h"
#include "raster/picture.h"

#include <math.h>
#include <strings.h>

/* The weights of a mean, saved as float32, may sum to this much. Above it, results can overflow. */
#define HIGHEST_MEAN_GAIN (1 + 1e-6)

/* What is known of an output before its plan is made. */
typedef struct output_facts {
    const cli_filter_request *request;
    const cli_output_options *options;
    const cli_format *format;
    clplace_node_info info;
} output_facts;

static clplace_status check_fits(const char *option, cli_number value, const char *whose,
                                 clplace_type type)
{
    if (!value.is_set || clp_number_fits(value.exact, type))
        return CLPLACE_OK;
    const cli_number_text shown = cli_number_format(value);
    return clp_fail_argument("%s %s is no value of the %s type, %s", option, shown.text, whose,
                             clplace_type_name(type));
}

/* An output has one nodata for all bands, so this returns false if the input's disagree. */
static bool find_common_nodata(const cli_raster *raster, cli_number *nodata)
{
    bool is_first = true;
    for (int band = 0; band < raster->band_count; band++) {
        if (raster->bands[band].is_alpha)
            continue;
        const cli_number own = raster->bands[band].nodata;
        if (!is_first && !cli_number_equals(own, *nodata))
            return false;
        *nodata = own;
        is_first = false;
    }
    return true;
}

static clplace_status inherit_nodata(const output_facts *facts, cli_number nodata,
                                     cli_sink_plan *plan)
{
    const cli_number_text shown = cli_number_format(nodata);
    if (nodata.is_set && !clp_number_fits(nodata.exact, plan->type))
        return clp_fail_argument("%s cannot hold its nodata, %s; name another with --nodata-out",
                                 clplace_type_name(plan->type), shown.text);
    if (nodata.is_set && plan->is_plain &&
        (nodata.exact == 0 || (nodata.exact == 1 && facts->info.is_boolean)))
        return clp_fail_argument("its nodata, %s, is a likely result; name another with "
                                 "--nodata-out",
                                 shown.text);
    if (nodata.is_set && nodata.exact == 0 && plan->is_difference)
        return clp_fail_argument(
            "its nodata, 0, is the commonest difference; name another with --nodata-out");
    plan->nodata = cli_number_rounded(nodata, plan->type);
    return CLPLACE_OK;
}

static clplace_status take_nodata_out(cli_number nodata, cli_sink_plan *plan)
{
    plan->nodata = cli_number_rounded(nodata, plan->type);
    CLP_TRY(check_fits("--nodata-out", nodata, "output's", plan->type));
    if (!plan->is_float16 || cli_is_float16((double)plan->nodata.exact))
        return CLPLACE_OK;
    const cli_number_text shown = cli_number_format(nodata);
    return clp_fail_argument("--nodata-out %s is no value of a 16-bit float (NBITS=16)",
                             shown.text);
}

/* Results that are rescaled may be any number, and so may be the input's nodata too. */
static clplace_status choose_nodata(const output_facts *facts, bool is_rescaled,
                                    cli_sink_plan *plan)
{
    if (facts->options->nodata_out.is_set)
        return take_nodata_out(facts->options->nodata_out, plan);
    cli_number nodata = {0};
    const bool is_common = find_common_nodata(&plan->source->raster, &nodata);
    /* A value that neither the user named nor the output declares would pass for a height. */
    const bool is_unmarked = !facts->format->declares_nodata && !facts->request->nodata.is_set;
    const bool is_lost = plan->is_float16 && nodata.is_set && !cli_is_float16((double)nodata.exact);
    if (clp_type_is_float(plan->type) && (is_rescaled || is_unmarked || is_lost || !is_common)) {
        plan->nodata = cli_number_of(NAN);
        return CLPLACE_OK;
    }
    if (!is_common)
        return clp_fail_argument("its bands differ in nodata; name one for all with --nodata-out");
    if (nodata.is_set && is_unmarked) {
        const cli_number_text shown = cli_number_format(nodata);
        cli_warn("the output's format cannot declare a nodata; its holes are the cells equal to %s",
                 shown.text);
    }
    return inherit_nodata(facts, nodata, plan);
}

static clplace_status describe_result(output_facts *facts, int output,
                                      const cli_filter_input *input)
{
    const cli_raster *raster = &input->source->raster;
    const cli_graph_input described = {raster->type,
                                       raster->rank,
                                       .geometry = input->geometry,
                                       .heights = input->heights[0],
                                       .is_palette = raster->is_palette,
                                       .axes = raster->axes};
    cli_graph graph;
    clplace_status status = cli_graph_build(&graph, facts->request, cli_only(output), &described);
    if (status == CLPLACE_OK)
        status = clplace_graph_describe(graph.handle, graph.results[0][output], &facts->info);
    clplace_graph_release(graph.handle);
    if (facts->options->residual) {
        facts->info.meaning = CLPLACE_MEANING_DIFFERENCE;
        facts->info.is_boolean = false;
        facts->info.offset_gain = 1 - facts->info.offset_gain;
    }
    return status;
}

static bool asks_for_16_bits(const cli_filter_request *request)
{
    bool is_asked = false;
    for (const char *const *option = request->creation_options; *option; option++) {
        if (strncasecmp(*option, "NBITS=", strlen("NBITS=")) == 0)
            is_asked = strcasecmp(*option, "NBITS=16") == 0;
    }
    return is_asked;
}

/* A --dtype of integers asks for the stored values. */
static bool must_apply_scale(const output_facts *facts, const cli_filter_input *input,
                             const char *path)
{
    const cli_raster *raster = &input->source->raster;
    const clplace_type dtype = facts->options->dtype;
    if (facts->info.applies_scale || (dtype && !clp_type_is_float(dtype)) ||
        cli_takes_scale(path, facts->request->driver))
        return false;
    bool is_scaled = false;
    for (int band = cli_raster_data_bands(raster, raster->band_count) - 1; band >= 0; band--)
        is_scaled |= input->heights[band].scale != 1 || input->heights[band].offset != 0;
    return is_scaled;
}

static clplace_status choose_encoding(const output_facts *facts, int output, const char *path,
                                      cli_sink_plan *plan)
{
    const clplace_type input = plan->source->raster.type;
    const clplace_type dtype = facts->options->dtype;
    const bool is_sum = plan->offset_gain > HIGHEST_MEAN_GAIN;
    plan->type = input;
    if (dtype)
        plan->type = dtype;
    else if (plan->is_scaled_last)
        plan->type = clp_type_fits_float(input) ? CLPLACE_FLOAT32 : CLPLACE_FLOAT64;
    else if (plan->is_plain)
        plan->type = facts->info.type;
    else if ((plan->is_difference || is_sum) && !clp_type_is_float(input))
        plan->type = CLPLACE_FLOAT32;
    if (cli_picture_is_possible(facts->request, output, path) &&
        (cli_picture_is_asked(facts->options) || clp_type_is_float(plan->type)))
        return cli_picture_plan(facts->request, output, plan);
    plan->is_float16 = plan->type == CLPLACE_FLOAT32 && asks_for_16_bits(facts->request);
    const bool is_widened = is_sum && !dtype && plan->type != input;
    return choose_nodata(facts, plan->is_difference || is_widened || plan->is_scaled_last, plan);
}

static clplace_status count_bands(const cli_chain *chain, int output, cli_sink_plan *plan)
{
    const cli_raster *raster = &plan->source->raster;
    const cli_step *step = cli_chain_find_bands(chain, output);
    const int given = cli_raster_data_bands(raster, raster->band_count);
    if (!step)
        return CLPLACE_OK;
    plan->band_count = step->operation.info.band_count;
    plan->has_mask = false;
    if (given > 1)
        return clp_fail_argument("%s makes %d bands out of one, and it has %d; pick one first "
                                 "(gdal_translate -b)",
                                 step->operation.info.name, plan->band_count, given);
    return CLPLACE_OK;
}

static bool is_deviation(const cli_step *step)
{
    const clplace_node_info *alone = &step->alone;
    return alone->meaning == CLPLACE_MEANING_DIFFERENCE && !alone->is_signed &&
           !alone->applies_scale;
}

static bool has_cval(const cli_step *step)
{
    return json_object_get(step->parameters, "cval") != NULL;
}

/* Whether some step that leads to the output passes the test. */
static bool any_step(const cli_chain *chain, int output, bool (*test)(const cli_step *))
{
    for (const cli_step *step = chain->steps; step < chain->steps + chain->step_count; step++) {
        if (step->needed_by & cli_only(output) && test(step))
            return true;
    }
    return false;
}

/* A valid result may step one past the nodata, so that must not be the highest value. */
static int choose_bits(const cli_chain *chain, int output, const cli_sink_plan *plan)
{
    const int bits = plan->source->raster.bits;
    const bool keeps_range = plan->type == CLPLACE_UINT8 && !plan->is_type_given &&
                             !plan->is_difference && !any_step(chain, output, has_cval);
    return keeps_range && (!plan->nodata.is_set || plan->nodata.exact < (1 << bits) - 1) ? bits : 0;
}

/* Stored values and a deviation would count in opposite directions. */
static clplace_status check_residual(const output_facts *facts, const cli_filter_input *input,
                                     const cli_sink_plan *plan)
{
    const cli_raster *raster = &input->source->raster;
    if (!facts->options->residual || !plan->is_deviation || plan->is_plain)
        return CLPLACE_OK;
    for (int band = cli_raster_data_bands(raster, raster->band_count) - 1; band >= 0; band--) {
        if (input->heights[band].scale < 0)
            return clp_fail_argument("its scale is negative, so --residual cannot follow std; end "
                                     "with ! calc --expr 'input - x' instead");
    }
    return CLPLACE_OK;
}

clplace_status cli_sink_plan_make(const cli_filter_request *request, int output,
                                  const cli_filter_input *input, const cli_format *format,
                                  const char *driver, const char *path, cli_sink_plan *plan)
{
    const cli_raster *raster = &input->source->raster;
    output_facts facts = {request, &cli_chain_output(&request->chain, output)->output, format,
                          clplace_node_info_default()};
    CLP_TRY(describe_result(&facts, output, input));
    CLP_TRY(check_fits("--nodata", request->nodata, "input's", raster->type));
    *plan = (cli_sink_plan){
        .source = input->source,
        .driver = driver,
        .has_mask = raster->mask == CLI_MASK_SHARED && raster->rank == 2 && format->write_mask,
        .is_difference = facts.info.meaning != CLPLACE_MEANING_HEIGHT || facts.info.applies_scale,
        .is_plain = facts.info.applies_scale,
        .has_angles = facts.info.meaning == CLPLACE_MEANING_ANGLE,
        .offset_gain = facts.info.offset_gain,
        .is_deviation = any_step(&request->chain, output, is_deviation),
        .is_type_given = facts.options->dtype != 0,
        .is_nodata_given = facts.options->nodata_out.is_set,
        .halo_rows = raster->rank >= 2 ? facts.info.halo[raster->rank - 2] : 0,
        .options = request->creation_options,
    };
    cli_plan_unit(&facts.info, input, plan);
    plan->is_scaled_last = must_apply_scale(&facts, input, path);
    plan->is_plain |= plan->is_scaled_last;
    CLP_TRY(check_residual(&facts, input, plan));
    CLP_TRY(count_bands(&request->chain, output, plan));
    CLP_TRY(choose_encoding(&facts, output, path, plan));
    plan->bits = choose_bits(&request->chain, output, plan);
    return CLPLACE_OK;
}
