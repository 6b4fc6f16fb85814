#include "raster/picture.h"

#include "base/error.h"
#include "raster/graph.h"

bool cli_picture_is_asked(const cli_output_options *options)
{
    return options->stretch.origin || options->colormap;
}

static clplace_status check_nodata(const cli_output_options *options)
{
    if (options->nodata_out.is_set && options->nodata_out.exact != 0)
        return clp_fail_argument(
            "a picture marks its holes with 0, and takes no other "
            "--nodata-out%s",
            cli_picture_is_asked(options) ? "" : "; give --dtype to write the results unstretched");
    return CLPLACE_OK;
}

clplace_status cli_picture_check_options(const cli_chain *chain, int output)
{
    const cli_step *step = cli_chain_output(chain, output);
    const cli_output_options *options = &step->output;
    const cli_step *bands = cli_chain_find_bands(chain, output);
    if (!cli_picture_is_asked(options))
        return CLPLACE_OK;
    if (options->dtype && options->dtype != CLPLACE_UINT8)
        return clp_fail_argument("--%s writes bytes, so --dtype cannot be %s",
                                 options->colormap ? "colormap" : "stretch",
                                 clplace_type_name(options->dtype));
    if (options->colormap && bands)
        return clp_fail_argument("--colormap colours one band, but %s gives %d, which are red, "
                                 "green and blue in a picture",
                                 bands->operation.info.name, bands->operation.info.band_count);
    return check_nodata(options);
}

bool cli_picture_is_possible(const cli_filter_request *request, int output, const char *path)
{
    const cli_output_options *options = &cli_chain_output(&request->chain, output)->output;
    return cli_picture_is_asked(options) ||
           (!options->dtype && cli_is_picture_format(path, request->driver));
}

cli_range cli_picture_fixed_range(const cli_filter_request *request, int output)
{
    const cli_step *step = cli_chain_output(&request->chain, output);
    const cli_range given =
        step->output.stretch.origin ? step->output.stretch : cli_colormap_range(&step->colormap);
    if (given.origin || step->output.residual)
        return given;
    const clplace_node_info info = cli_request_describe(request, output);
    if (info.darkest != info.lightest)
        return (cli_range){CLI_RANGE_OF_OPERATION, info.darkest, info.lightest};
    return info.is_boolean ? (cli_range){CLI_RANGE_OF_OPERATION, 0, 1} : (cli_range){0};
}

bool cli_picture_is_signed(const cli_filter_request *request, int output)
{
    return cli_chain_output(&request->chain, output)->output.residual ||
           cli_request_describe(request, output).is_signed;
}

clplace_status cli_picture_plan(const cli_filter_request *request, int output, cli_sink_plan *plan)
{
    const cli_step *step = cli_chain_output(&request->chain, output);
    const cli_raster *raster = &plan->source->raster;
    CLP_TRY(check_nodata(&step->output));
    if (!plan->band_count)
        plan->band_count = cli_raster_data_bands(raster, raster->band_count);
    plan->palette = step->colormap.count > 0 ? &step->colormap : NULL;
    if (plan->palette && plan->band_count > 1)
        return clp_fail_argument("--colormap colours one band, and it has %d; pick one first "
                                 "(gdal_translate -b)",
                                 plan->band_count);
    plan->is_picture = plan->is_difference = plan->is_plain = plan->has_other_unit = true;
    plan->unit = NULL;
    plan->is_rgb = cli_chain_band_count(&request->chain, output) == 3;
    plan->has_mask = plan->is_float16 = false;
    plan->type = CLPLACE_UINT8;
    plan->nodata = cli_number_of(0);
    plan->range = cli_picture_fixed_range(request, output);
    return CLPLACE_OK;
}
