#include "raster/input.h"

#include "base/error.h"
#include "raster/graph.h"
#include "raster/picture.h"
#include "raster/quantities.h"
#include "raster/unpacked.h"

#include <stdlib.h>
#include <string.h>

static cli_traits traits_of(const cli_filter_request *request)
{
    return cli_chain_traits(&request->chain, CLI_ALL_OUTPUTS);
}

/* A picture shows what the cells measure. In a folder, an output has its input's extension. */
static bool applies_scale(const cli_filter_input *input, const cli_filter_request *request)
{
    bool applies = traits_of(request).applies_scale;
    for (int i = 0; i < request->chain.output_count; i++)
        applies |= cli_picture_is_possible(request, i,
                                           request->outputs ? request->outputs[i] : input->path);
    return applies;
}

static bool may_lose_scale(const cli_filter_input *input, const cli_filter_request *request)
{
    bool may_lose = false;
    for (int i = 0; i < request->chain.output_count; i++)
        may_lose |=
            !cli_takes_scale(request->outputs ? request->outputs[i] : input->path, request->driver);
    return may_lose;
}

static clplace_status open_source(cli_filter_input *input, const cli_filter_request *request)
{
    CLP_TRY(cli_source_open(input->path, &input->source));
    if (input->neighbours)
        cli_raster_widen(&input->source->raster, input->neighbours->place.type);
    cli_raster_set_nodata(&input->source->raster, request->nodata);
    input->source->raster.needs_one_scale =
        applies_scale(input, request) || may_lose_scale(input, request);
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
    cli_raster_match_types(&input->source->raster, &input->mosaic->source->raster);
    cli_raster_set_nodata(&input->source->raster, request->nodata);
    return cli_context_of_mosaic(&input->context, input->source, request->nodata, input->mosaic);
}

static clplace_status find_ground(cli_filter_input *input)
{
    if (input->neighbours) {
        input->ground = input->neighbours->place.ground;
        return CLPLACE_OK;
    }
    cli_georeference own;
    const clplace_status status = cli_georeference_read(input->source, &own);
    const cli_georeference *whole = input->mosaic ? &input->mosaic->georeference : &own;
    input->ground = cli_ground_of(whole->grid, cli_crs_fuller(own.crs, whole->crs));
    cli_georeference_clear(&own);
    return status;
}

static clplace_status about_input(const cli_filter_input *input, clplace_status status)
{
    if (status != CLPLACE_OK)
        clp_error_prefix("cannot filter '%s'", input->path);
    return status;
}

static clplace_status about_mosaic(const cli_filter_input *input, clplace_status status)
{
    if (status != CLPLACE_OK)
        clp_error_prefix("'%s' cannot be the context of '%s'", input->mosaic->files.path,
                         input->path);
    return status;
}

/* Such a formula may exaggerate the heights, or turn them into metres. */
static clplace_status check_conversion(const cli_filter_request *request, double metres)
{
    if (metres == 1 || request->z_factor != 0 || !traits_of(request).may_convert_twice)
        return CLPLACE_OK;
    return clp_fail_argument("its heights are in units of %g m, which clplace converts to metres "
                             "itself, but a formula may have converted them already; take the "
                             "conversion out of the formula, or give --z-factor 1 if it has none",
                             metres);
}

static clplace_status measure_band(cli_filter_input *input, const cli_filter_request *request,
                                   const cli_cell_use *use, int data_band)
{
    cli_heights *heights = &input->heights[data_band];
    *heights = CLI_PLAIN_HEIGHTS;
    const bool mixes_cells = !cli_halo_is_empty(&use->halo);
    const bool may_lose = may_lose_scale(input, request);
    if (!mixes_cells && !use->applies_scale && !may_lose)
        return CLPLACE_OK;
    cli_quantity own;
    CLP_TRY(about_input(input, cli_quantity_find(input->source, data_band, use, &own)));
    if (mixes_cells && input->mosaic)
        CLP_TRY(
            about_mosaic(input, cli_quantity_check_mosaic(&input->context, data_band, use, &own)));
    if (may_lose && !use->applies_scale && cli_quantity_is_scaled(&own)) {
        cli_cell_use applied = *use;
        applied.applies_scale = true;
        return measure_band(input, request, &applied, data_band);
    }
    /* Filters need only the scale's sign, so bands that differ in scale can share a job. */
    heights->scale = use->applies_scale ? own.scale : own.scale < 0 ? -1 : 1;
    heights->offset = use->applies_scale ? own.offset : 0;
    memcpy(heights->unit, own.unit, sizeof own.unit);
    if (!use->ground)
        return CLPLACE_OK;
    CLP_TRY(about_input(
        input, cli_z_factor_find(use->ground, own.unit, request->z_factor, &heights->z_factor)));
    return about_input(input, check_conversion(request, heights->z_factor));
}

static clplace_status measure(cli_filter_input *input, const cli_filter_request *request)
{
    const cli_traits traits = traits_of(request);
    input->geometry = CLI_PLAIN_GEOMETRY;
    if (traits.uses_cell_size || traits.uses_z_factor || traits.loses_unit)
        CLP_TRY(about_input(input, find_ground(input)));
    if (traits.uses_cell_size)
        CLP_TRY(about_input(
            input, cli_geometry_find(&input->ground, request->cell_size, &input->geometry)));
    const cli_raster *raster = &input->source->raster;
    input->heights = calloc((size_t)raster->band_count, sizeof *input->heights);
    if (!input->heights)
        return clp_fail_host_memory();
    const cli_cell_use use = {cli_request_halo(request, CLI_ALL_OUTPUTS, input->geometry),
                              applies_scale(input, request), input->context.input != NULL,
                              traits.uses_z_factor ? &input->ground : NULL};
    const int count = cli_raster_data_bands(raster, raster->band_count);
    for (int band = 0; band < count; band++)
        CLP_TRY(measure_band(input, request, &use, band));
    return CLPLACE_OK;
}

static clplace_status open_feeds(cli_filter_input *input, const cli_filter_request *request)
{
    char *folder = input->spill_folder;
    CLP_TRY(request->output_dir
                ? cli_path_join(folder, request->output_dir, ".")
                : cli_path_beside(
                      folder, request->outputs && *request->outputs ? *request->outputs : "", "."));
    CLP_TRY(cli_unpack(input->source, folder, &input->feed));
    return input->context.input ? cli_context_feed(&input->context, input->feed, folder)
                                : CLPLACE_OK;
}

clplace_status cli_filter_input_open(cli_filter_input *input, const cli_filter_request *request)
{
    if (input->is_open)
        return CLPLACE_OK;
    cli_filter_input_close(input);
    const clplace_status status = open_source(input, request);
    if (status != CLPLACE_OK) {
        clp_error_prefix("cannot read '%s'", input->path);
        return status;
    }
    if (input->mosaic)
        CLP_TRY(about_mosaic(input, open_mosaic(input, request)));
    CLP_TRY(measure(input, request));
    CLP_TRY(about_input(input, open_feeds(input, request)));
    input->is_open = true;
    return CLPLACE_OK;
}

void cli_filter_input_close(cli_filter_input *input)
{
    cli_context_close(&input->context);
    cli_source_close(input->feed);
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
