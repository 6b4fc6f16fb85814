#include "raster/input.h"

#include "base/error.h"
#include "raster/graph.h"

static clplace_status open_source(cli_filter_input *input, const cli_filter_request *request)
{
    CLP_TRY(cli_source_open(input->path, &input->source));
    if (input->neighbours)
        cli_raster_widen(&input->source->raster, input->neighbours->place.type);
    cli_raster_set_nodata(&input->source->raster, request->nodata);
    if (!input->neighbours)
        return CLPLACE_OK;
    const cli_halo halo = cli_request_halo(request);
    return cli_context_of_survey(&input->context, input->source, request->nodata, input->neighbours,
                                 &halo);
}

static clplace_status open_mosaic(cli_filter_input *input, const cli_filter_request *request)
{
    CLP_TRY(cli_mosaic_open(input->mosaic));
    return cli_context_of_mosaic(&input->context, input->source, request->nodata, input->mosaic);
}

clplace_status cli_filter_input_open(cli_filter_input *input, const cli_filter_request *request)
{
    if (input->is_open)
        return CLPLACE_OK;
    cli_filter_input_close(input);
    clplace_status status = open_source(input, request);
    if (status != CLPLACE_OK) {
        clp_error_prefix("cannot read '%s'", input->path);
        return status;
    }
    status = input->mosaic ? open_mosaic(input, request) : CLPLACE_OK;
    if (status != CLPLACE_OK)
        clp_error_prefix("'%s' cannot be the context of '%s'", request->context, input->path);
    input->is_open = status == CLPLACE_OK;
    return status;
}

void cli_filter_input_close(cli_filter_input *input)
{
    cli_context_close(&input->context);
    cli_source_close(input->source);
    input->source = NULL;
    input->is_open = false;
}
