#include "raster/request.h"

#include "base/type.h"
#include "message.h"
#include "raster/graph.h"

#include <math.h>
#include <strings.h>

/* The weights of a mean, saved as float32, may sum to this much. Above it, results can overflow. */
#define HIGHEST_MEAN_GAIN (1 + 1e-6)

const char *const cli_nan_policy_names[CLPLACE_NAN_FILL + 1] = {[CLPLACE_NAN_PROPAGATE] =
                                                                    "propagate",
                                                                [CLPLACE_NAN_OMIT] = "omit",
                                                                [CLPLACE_NAN_FILL] = "fill"};

static clplace_status check_fits(const char *option, cli_number value, const char *whose,
                                 clplace_type type)
{
    if (!value.is_set || cli_number_fits(value, type))
        return CLPLACE_OK;
    const cli_number_text shown = cli_number_format(value);
    return clp_fail_argument("%s %s is no value of the %s type, %s", option, shown.text, whose,
                             clplace_type_name(type));
}

/* False if the bands disagree: an output has one nodata for all. */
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

static clplace_status inherit_nodata(cli_number nodata, cli_sink_plan *plan)
{
    const cli_number_text shown = cli_number_format(nodata);
    if (nodata.is_set && !cli_number_fits(nodata, plan->type))
        return clp_fail_argument("%s cannot hold its nodata, %s; name another with --nodata-out",
                                 clplace_type_name(plan->type), shown.text);
    if (nodata.is_set && nodata.real == 0 && plan->is_difference)
        return clp_fail_argument(
            "its nodata, 0, is the commonest difference; name another with --nodata-out");
    plan->nodata = cli_number_rounded(nodata, plan->type);
    return CLPLACE_OK;
}

static clplace_status take_nodata_out(cli_number nodata, cli_sink_plan *plan)
{
    plan->nodata = cli_number_rounded(nodata, plan->type);
    CLP_TRY(check_fits("--nodata-out", nodata, "output's", plan->type));
    if (!plan->is_float16 || cli_is_float16(plan->nodata.real))
        return CLPLACE_OK;
    const cli_number_text shown = cli_number_format(nodata);
    return clp_fail_argument("--nodata-out %s is no value of a 16-bit float (NBITS=16)",
                             shown.text);
}

/* `is_rescaled`: results may be any number, and so the input's nodata too. */
static clplace_status choose_nodata(const cli_filter_request *request, const cli_format *format,
                                    bool is_rescaled, cli_sink_plan *plan)
{
    if (request->nodata_out.is_set)
        return take_nodata_out(request->nodata_out, plan);
    cli_number nodata = {0};
    const bool is_common = find_common_nodata(&plan->source->raster, &nodata);
    /* A value that neither the user named nor the output declares would pass for a height. */
    const bool is_unmarked = !format->declares_nodata && !request->nodata.is_set;
    const bool is_lost = plan->is_float16 && nodata.is_set && !cli_is_float16(nodata.real);
    if (clp_type_is_float(plan->type) && (is_rescaled || is_unmarked || is_lost || !is_common)) {
        plan->nodata = cli_number_from_real(NAN);
        return CLPLACE_OK;
    }
    if (!is_common)
        return clp_fail_argument("its bands differ in nodata; name one for all with --nodata-out");
    if (nodata.is_set && is_unmarked) {
        const cli_number_text shown = cli_number_format(nodata);
        cli_warn("the output's format cannot declare a nodata; its holes are the cells equal to %s",
                 shown.text);
    }
    return inherit_nodata(nodata, plan);
}

static clplace_status describe_result(const cli_filter_request *request, const cli_raster *raster,
                                      clplace_node_info *info)
{
    cli_graph graph;
    const cli_graph_input input = {raster->type, raster->rank, .is_palette = raster->is_palette};
    const clplace_status status = cli_graph_build(&graph, request, &input);
    clplace_graph_release(graph.handle);
    *info = graph.info;
    if (request->residual) {
        info->meaning = CLPLACE_MEANING_DIFFERENCE;
        info->offset_gain = 1 - info->offset_gain;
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

clplace_status cli_filter_plan(const cli_filter_request *request, cli_source *source,
                               const cli_format *output_format, cli_sink_plan *plan)
{
    const cli_raster *raster = &source->raster;
    clplace_node_info effect;
    CLP_TRY(describe_result(request, raster, &effect));
    CLP_TRY(check_fits("--nodata", request->nodata, "input's", raster->type));
    const bool is_sum = effect.offset_gain > HIGHEST_MEAN_GAIN;
    *plan = (cli_sink_plan){
        .source = source,
        .type = raster->type,
        .has_mask =
            raster->mask == CLI_MASK_SHARED && raster->rank == 2 && output_format->write_mask,
        .is_difference = effect.meaning != CLPLACE_MEANING_HEIGHT,
        .offset_gain = effect.offset_gain,
        .options = request->creation_options,
    };
    if (request->dtype)
        plan->type = request->dtype;
    else if ((plan->is_difference || is_sum) && !clp_type_is_float(raster->type))
        plan->type = CLPLACE_FLOAT32;
    plan->is_float16 = plan->type == CLPLACE_FLOAT32 && asks_for_16_bits(request);
    const bool is_widened = is_sum && !request->dtype && plan->type != raster->type;
    return choose_nodata(request, output_format, plan->is_difference || is_widened, plan);
}
