#include "raster/mosaic.h"

#include "message.h"

clplace_status cli_mosaic_open(cli_mosaic *mosaic)
{
    if (mosaic->source)
        return CLPLACE_OK;
    CLP_TRY(cli_source_open(mosaic->files.path, &mosaic->source));
    const clplace_status status = cli_georeference_read(mosaic->source, &mosaic->georeference);
    if (status != CLPLACE_OK)
        cli_mosaic_close(mosaic);
    return status;
}

void cli_mosaic_close(cli_mosaic *mosaic)
{
    cli_georeference_clear(&mosaic->georeference);
    cli_source_close(mosaic->source);
    json_decref(mosaic->files.set);
    *mosaic = (cli_mosaic){.files.path = mosaic->files.path};
}

static clplace_status check_cells(const cli_raster *input, const cli_raster *mosaic)
{
    const int ours = cli_raster_data_bands(input, input->band_count);
    const int theirs = cli_raster_data_bands(mosaic, mosaic->band_count);
    if (input->rank != 2 || mosaic->rank != 2)
        return cli_fail("%s has several pages", input->rank != 2 ? "the input" : "it");
    if (input->type != mosaic->type)
        return cli_fail("its type is %s, and the input's is %s", clplace_type_name(mosaic->type),
                        clplace_type_name(input->type));
    if (ours != theirs)
        return cli_fail("its number of bands is %d, and the input's is %d", theirs, ours);
    return CLPLACE_OK;
}

/* WKT starts with the name: PROJCS["name", ... */
static clplace_status check_crs(const char *input, const char *mosaic)
{
    if (cli_crs_match(input, mosaic))
        return CLPLACE_OK;
    const char *ours = input + strcspn(input, "\"");
    const char *theirs = mosaic + strcspn(mosaic, "\"");
    ours += *ours != '\0';
    theirs += *theirs != '\0';
    return cli_fail("its coordinate system, '%.*s', differs from the input's, '%.*s'",
                    (int)strcspn(theirs, "\""), theirs, (int)strcspn(ours, "\""), ours);
}

static clplace_status find_place(const cli_grid *input, const cli_grid *mosaic,
                                 cli_rectangle *place)
{
    if (!input->is_set || !mosaic->is_set)
        return cli_fail("%s has no georeferencing transform", input->is_set ? "it" : "the input");
    cli_point start;
    const cli_grid_match match = cli_grid_locate(input, mosaic, &start);
    if (match == CLI_GRIDS_DIFFER_IN_CELLS)
        return cli_fail("its cells (%.9g by %.9g) differ from the input's (%.9g by %.9g) in size "
                        "or direction",
                        mosaic->transform[1], mosaic->transform[5], input->transform[1],
                        input->transform[5]);
    if (match == CLI_GRIDS_ARE_SHIFTED)
        return cli_fail("the input is not aligned with its cells, but starts at column %.3f, row "
                        "%.3f",
                        start.x, start.y);
    if (start.x < 0 || start.x > (double)(mosaic->columns - input->columns) || start.y < 0 ||
        start.y > (double)(mosaic->rows - input->rows))
        return cli_fail("it does not cover the input, which starts at its column %.0f, row %.0f",
                        start.x, start.y);
    const int64_t top = (int64_t)start.y;
    const int64_t left = (int64_t)start.x;
    *place = (cli_rectangle){top, left, top + input->rows, left + input->columns};
    return CLPLACE_OK;
}

static clplace_status locate(const cli_georeference *input, const cli_georeference *mosaic,
                             cli_rectangle *place)
{
    CLP_TRY(check_crs(input->crs, mosaic->crs));
    return find_place(&input->grid, &mosaic->grid, place);
}

clplace_status cli_mosaic_locate(const cli_mosaic *mosaic, cli_source *input, cli_rectangle *place)
{
    if (!input->format->georeference || !mosaic->source->format->georeference)
        return cli_fail("%s has no georeferencing",
                        input->format->georeference ? "it" : "the input");
    CLP_TRY(check_cells(&input->raster, &mosaic->source->raster));
    cli_georeference own;
    clplace_status status = cli_georeference_read(input, &own);
    if (status == CLPLACE_OK)
        status = locate(&own, &mosaic->georeference, place);
    cli_georeference_clear(&own);
    return status;
}
