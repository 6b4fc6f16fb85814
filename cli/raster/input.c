#include "raster/input.h"

#include "base/error.h"
#include "raster/graph.h"

#include <stdlib.h>

static cli_traits traits_of(const cli_filter_request *request)
{
    return cli_chain_traits(&request->chain, CLI_ALL_OUTPUTS);
}

static clplace_status open_source(cli_filter_input *input, const cli_filter_request *request)
{
    CLP_TRY(cli_source_open(input->path, &input->source));
    if (input->neighbours)
        cli_raster_widen(&input->source->raster, input->neighbours->place.type);
    cli_raster_set_nodata(&input->source->raster, request->nodata);
    input->source->raster.needs_one_scale = traits_of(request).applies_scale;
    if (!input->neighbours)
        return CLPLACE_OK;
    cli_geometry geometry = CLI_PLAIN_GEOMETRY;
    if (traits_of(request).uses_cell_size)
        CLP_TRY(cli_geometry_find(&input->neighbours->place.ground, request->cell_size, &geometry));
    const cli_halo halo = cli_request_halo(request, CLI_ALL_OUTPUTS, geometry);
    return cli_context_of_survey(&input->context, input->source, request->nodata, input->neighbours,
                                 &halo);
}

static clplace_status open_mosaic(cli_filter_input *input, const cli_filter_request *request)
{
    CLP_TRY(cli_mosaic_open(input->mosaic));
    return cli_context_of_mosaic(&input->context, input->source, request->nodata, input->mosaic);
}

static cli_ground find_ground(const cli_filter_input *input, const cli_georeference *own)
{
    if (input->neighbours)
        return input->neighbours->place.ground;
    const cli_georeference *whole = input->mosaic ? &input->mosaic->georeference : own;
    return (cli_ground){whole->grid, cli_crs_units_of(cli_crs_fuller(own->crs, whole->crs))};
}

static clplace_status measure_bands(cli_filter_input *input, const cli_filter_request *request,
                                    const cli_georeference *own)
{
    static const cli_quantity unnamed = {.scale = 1};
    const cli_raster *raster = &input->source->raster;
    const cli_traits traits = traits_of(request);
    input->heights = calloc((size_t)raster->band_count, sizeof *input->heights);
    if (!input->heights)
        return clp_fail_host_memory();
    for (int band = 0; band < raster->band_count; band++) {
        const bool is_read = traits.applies_scale && band < own->quantity_count;
        const cli_quantity *quantity = is_read ? &own->quantities[band] : &unnamed;
        input->heights[band] = (cli_heights){quantity->scale, quantity->offset, 1};
        if (traits.uses_z_factor)
            CLP_TRY(cli_z_factor_find(&input->ground, quantity->unit, request->z_factor,
                                      &input->heights[band].z_factor));
    }
    return CLPLACE_OK;
}

/* Some tools that build a mosaic drop its tiles' unit, so one that names none is believed. */
static clplace_status check_unit_of_mosaic(const cli_filter_input *input,
                                           const cli_georeference *own)
{
    const cli_georeference *whole = &input->mosaic->georeference;
    if (whole->quantity_count == 0 || !*whole->quantities[0].unit)
        return CLPLACE_OK;
    const clplace_status status = cli_height_units_check(&input->ground, own, whole);
    if (status != CLPLACE_OK)
        clp_error_prefix("it differs from its context");
    return status;
}

static clplace_status measure(cli_filter_input *input, const cli_filter_request *request)
{
    const cli_traits traits = traits_of(request);
    cli_georeference own = {.crs = NULL};
    clplace_status status = CLPLACE_OK;
    input->geometry = CLI_PLAIN_GEOMETRY;
    if (traits.uses_cell_size || traits.applies_scale)
        status = cli_georeference_read(input->source, &own);
    if (status == CLPLACE_OK && traits.uses_cell_size) {
        input->ground = find_ground(input, &own);
        status = cli_geometry_find(&input->ground, request->cell_size, &input->geometry);
    }
    if (status == CLPLACE_OK && traits.uses_z_factor && input->mosaic)
        status = check_unit_of_mosaic(input, &own);
    if (status == CLPLACE_OK)
        status = measure_bands(input, request, &own);
    cli_georeference_clear(&own);
    if (status != CLPLACE_OK)
        clp_error_prefix("cannot filter '%s'", input->path);
    return status;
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
    if (status != CLPLACE_OK) {
        clp_error_prefix("'%s' cannot be the context of '%s'", request->context, input->path);
        return status;
    }
    CLP_TRY(measure(input, request));
    input->is_open = true;
    return CLPLACE_OK;
}

void cli_filter_input_close(cli_filter_input *input)
{
    cli_context_close(&input->context);
    cli_source_close(input->source);
    free(input->heights);
    *input = (cli_filter_input){input->path, input->mosaic, .neighbours = input->neighbours};
}

clplace_status cli_filter_input_geometry(cli_filter_input *input, const cli_filter_request *request,
                                         cli_geometry *geometry)
{
    *geometry = CLI_PLAIN_GEOMETRY;
    if (!traits_of(request).uses_cell_size)
        return CLPLACE_OK;
    if (input->neighbours)
        return cli_geometry_find(&input->neighbours->place.ground, request->cell_size, geometry);
    CLP_TRY(cli_filter_input_open(input, request));
    *geometry = input->geometry;
    return CLPLACE_OK;
}
