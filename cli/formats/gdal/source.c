#include "formats/gdal/source.h"

#include "base/type.h"
#include "formats/gdal/archive.h"
#include "formats/gdal/checked_mosaic.h"
#include "formats/gdal/gdal_format.h"
#include "formats/gdal/inspect.h"
#include "formats/gdal/quantities.h"
#include "formats/gdal/text_grid.h"
#include "formats/gdal/tiff_inks.h"
#include "formats/gdal/vrt_background.h"
#include "message.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

clplace_status cli_gdal_source_new(const char *path, cli_source **source)
{
    cli_gdal_start();
    cli_gdal_source *gdal = calloc(1, sizeof *gdal);
    if (!gdal)
        return clp_fail_host_memory();
    gdal->base = (cli_source){.format = &cli_gdal_format, .path = path};
    *source = &gdal->base;
    return CLPLACE_OK;
}

/* GDAL reads a gap as 0 unless there is a nodata. Floats get NaN instead, and integers a mask. */
static void mark_gaps(cli_gdal_source *source)
{
    const cli_vrt *vrt = &source->vrt;
    cli_raster *raster = &source->base.raster;
    raster->has_gaps = cli_vrt_has_gaps(vrt) || source->vrt_copy;
    if (!raster->has_gaps)
        return;
    const bool has_masks = cli_raster_has_masks(raster);
    for (cli_band *band = raster->bands; band < raster->bands + raster->band_count; band++) {
        if (band->nodata.is_set || has_masks)
            continue;
        if (clp_type_is_float(raster->type))
            band->nodata = cli_number_of(NAN);
        else
            raster->is_mask_of_gaps = true;
    }
    if (raster->is_mask_of_gaps)
        raster->mask = cli_vrt_bands_agree(vrt) ? CLI_MASK_SHARED : CLI_MASK_PER_BAND;
}

clplace_status cli_gdal_source_attach(cli_gdal_source *source, const char *name,
                                      const char *const *open_options)
{
    source->dataset = cli_gdal_open_raster(name, open_options);
    const clplace_status status = cli_gdal_require_leniently(source->dataset != NULL, "open it");
    if (status != CLPLACE_OK && strstr(clplace_error_message(), "not recognized as") &&
        !strstr(clplace_error_message(), "plugin")) {
        CLP_TRY(cli_gdal_refuse_archive(name));
        return cli_fail("it is neither an NPY file nor a raster that GDAL knows");
    }
    CLP_TRY(status);
    source->base.raster.is_cmyk = cli_tiff_hides_inks(source->dataset);
    if (cli_sources_have_inks())
        CLP_TRY(cli_tiff_reopen_with_inks(&source->dataset));
    CLP_TRY(cli_netcdf_open(&source->dataset, source->is_tile, &source->netcdf));
    CLP_TRY(cli_tiff_stack_read(&source->stack, &source->dataset, &source->base.raster.axes));
    CLP_TRY(cli_gdal_inspect(source->dataset, source->stack.pages.count, &source->base.raster));
    if (source->netcdf) {
        cli_netcdf_inspect(source->netcdf, &source->base.raster);
        return cli_gdal_check_leniently(true);
    }
    CLP_TRY(cli_vrt_read(source->dataset, &source->vrt));
    CLP_TRY(cli_checked_mosaic_redirect(source));
    cli_vrt_apply_blocks(&source->vrt, &source->base.raster);
    if (source->vrt.has_irregular_gaps)
        CLP_TRY(cli_vrt_open_copy(source->dataset, &source->vrt_copy));
    source->base.raster.is_float16 |=
        source->vrt.is_float16 && source->base.raster.type == CLPLACE_FLOAT32;
    mark_gaps(source);
    return cli_gdal_check_leniently(true);
}

clplace_status cli_gdal_open(const char *path, bool is_tile, cli_source **source)
{
    const cli_text_kind kind = cli_text_grid_kind(path);
    if (kind != CLI_TEXT_NONE)
        return cli_text_grid_open(path, kind, source);
    CLP_TRY(cli_gdal_source_new(path, source));
    ((cli_gdal_source *)*source)->is_tile = is_tile;
    return cli_gdal_source_attach((cli_gdal_source *)*source, path, NULL);
}

static bool have_same_scales(GDALDatasetH first, GDALDatasetH page)
{
    bool is_same = true;
    for (int i = 1; i <= GDALGetRasterCount(first); i++) {
        GDALRasterBandH a = GDALGetRasterBand(first, i);
        GDALRasterBandH b = GDALGetRasterBand(page, i);
        is_same &= GDALGetRasterScale(a, NULL) == GDALGetRasterScale(b, NULL) &&
                   GDALGetRasterOffset(a, NULL) == GDALGetRasterOffset(b, NULL);
    }
    return is_same;
}

static clplace_status open_page(cli_gdal_source *gdal, int64_t index)
{
    cli_gdal_discard(&gdal->page);
    gdal->page_index = index;
    CLP_TRY(cli_tiff_pages_open(&gdal->stack.pages, index, &gdal->page));
    const bool is_alike = cli_gdal_pages_match(gdal->dataset, gdal->page);
    if (is_alike &&
        (!gdal->base.raster.needs_one_scale || have_same_scales(gdal->dataset, gdal->page)))
        return CLPLACE_OK;
    cli_gdal_discard(&gdal->page);
    return cli_fail("page %" PRId64 " differs from the first in %s, so they make no volume; name "
                    "one page, as in 'GTIFF_DIR:1:%s'",
                    cli_tiff_pages_number(&gdal->stack.pages, index),
                    is_alike ? "scale or offset" : "size, bands, type or nodata", gdal->base.path);
}

clplace_status cli_gdal_page(cli_source *source, int64_t index, GDALDatasetH *page)
{
    *page = NULL;
    if (source->format != &cli_gdal_format)
        return CLPLACE_OK;
    cli_gdal_source *gdal = (cli_gdal_source *)source;
    if (index > 0 && !(gdal->page && gdal->page_index == index))
        CLP_TRY(open_page(gdal, index));
    *page = index > 0 ? gdal->page : gdal->dataset;
    return CLPLACE_OK;
}

/* What to read from each page that a box touches. */
typedef struct page_read {
    int band;
    cli_window window;
    clplace_type type;
    clplace_status (*run)(const struct page_read *read, GDALDatasetH page, uint8_t *cells);
} page_read;

static clplace_status read_pages(cli_source *source, const cli_box *box, page_read read,
                                 uint8_t *cells)
{
    cli_gdal_start();
    const bool is_stack = source->raster.rank == 3;
    read.window = cli_window_of(box, source->raster.rank);
    const size_t page_size =
        (size_t)read.window.width * (size_t)read.window.height * clplace_type_size(read.type);
    for (int64_t i = 0; i < (is_stack ? box->extent[0] : 1); i++) {
        GDALDatasetH page;
        CLP_TRY(cli_gdal_page(source, is_stack ? box->start[0] + i : 0, &page));
        const clplace_status status = read.run(&read, page, cells + (size_t)i * page_size);
        if (status != CLPLACE_OK) {
            clp_error_prefix("its data is cut off, damaged or missing");
            return status;
        }
    }
    return CLPLACE_OK;
}

static clplace_status read_cells(const page_read *read, GDALDatasetH page, uint8_t *cells)
{
    return cli_gdal_transfer(GDALGetRasterBand(page, read->band + 1), GF_Read, read->window,
                             cli_gdal_type(read->type), cells);
}

/* Gives one byte for each cell of the box, to free(), or NULL if the box has no gap. */
static clplace_status find_gaps(const cli_source *source, int band, const cli_box *box,
                                uint8_t **gaps)
{
    *gaps = NULL;
    if (!source->raster.has_gaps)
        return CLPLACE_OK;
    const cli_gdal_source *gdal = (const cli_gdal_source *)source;
    const cli_vrt_band *layout = &gdal->vrt.bands[band];
    const cli_rectangle area = cli_box_rectangle(box);
    const bool lacks_tiles =
        layout->has_gaps && !cli_tiles_cover(layout->tiles, layout->count, area);
    if (!lacks_tiles && !gdal->vrt_copy)
        return CLPLACE_OK;
    uint8_t *found = calloc(cli_rectangle_cells(area) + 1, 1);
    if (!found)
        return clp_fail_host_memory();
    if (lacks_tiles)
        cli_tiles_mark_gaps(layout->tiles, layout->count, area, found);
    const clplace_status status = gdal->vrt_copy
                                      ? cli_vrt_mark_background(gdal->dataset, gdal->vrt_copy, band,
                                                                cli_window_of(box, 2), found)
                                      : CLPLACE_OK;
    if (status == CLPLACE_OK)
        *gaps = found;
    else
        free(found);
    return status;
}

clplace_status cli_gdal_read(cli_source *source, int band, const cli_box *box, clplace_type type,
                             void *cells)
{
    CLP_TRY(cli_gdal_check_signs(source, band, box));
    cli_netcdf *netcdf = ((cli_gdal_source *)source)->netcdf;
    const page_read read = {.band = band, .type = type, .run = read_cells};
    CLP_TRY(cli_netcdf_has_series(netcdf) ? cli_netcdf_read_series(netcdf, band, box, type, cells)
                                          : read_pages(source, box, read, cells));
    uint8_t *gaps = NULL;
    if (!source->raster.bands[band].is_alpha)
        CLP_TRY(find_gaps(source, band, box, &gaps));
    const cli_nodata nodata = cli_raster_nodata(&source->raster, band);
    cli_netcdf_mark_missing(netcdf, &nodata, cells, (size_t)cli_box_cells(box, 2));
    if (gaps)
        cli_nodata_fill(&nodata, cells, (size_t)cli_box_cells(box, 2), gaps);
    free(gaps);
    return CLPLACE_OK;
}

/* Marks the cells where `validity`, a mask or an alpha band of any type, is not positive. */
static clplace_status add_holes(GDALRasterBandH validity, cli_window window, uint8_t *mask)
{
    double *values = calloc((size_t)window.width + 1, sizeof *values);
    if (!values)
        return clp_fail_host_memory();
    clplace_status status = CLPLACE_OK;
    for (int y = 0; y < window.height && status == CLPLACE_OK; y++, mask += window.width) {
        const cli_window row = {window.x, window.y + y, window.width, 1};
        status = cli_gdal_transfer(validity, GF_Read, row, GDT_Float64, values);
        for (int x = 0; x < window.width; x++)
            mask[x] = mask[x] || !(values[x] > 0);
    }
    free(values);
    return status;
}

static clplace_status read_holes(const page_read *read, GDALDatasetH page, uint8_t *mask)
{
    memset(mask, 0, (size_t)read->window.width * (size_t)read->window.height);
    GDALRasterBandH band = GDALGetRasterBand(page, read->band + 1);
    if (cli_gdal_mask_kind(band) != CLI_MASK_NONE)
        CLP_TRY(add_holes(GDALGetMaskBand(band), read->window, mask));
    for (int other = 0; other < GDALGetRasterCount(page); other++) {
        if (cli_gdal_is_alpha(page, other))
            CLP_TRY(add_holes(GDALGetRasterBand(page, other + 1), read->window, mask));
    }
    return CLPLACE_OK;
}

clplace_status cli_gdal_read_mask(cli_source *source, int band, const cli_box *box, uint8_t *mask)
{
    CLP_TRY(read_pages(source, box,
                       (page_read){.band = band, .type = CLPLACE_UINT8, .run = read_holes}, mask));
    uint8_t *gaps;
    CLP_TRY(find_gaps(source, band, box, &gaps));
    for (int64_t i = gaps ? cli_box_cells(box, 2) - 1 : -1; i >= 0; i--)
        mask[i] |= gaps[i];
    free(gaps);
    return CLPLACE_OK;
}

clplace_status cli_gdal_list_tiles(cli_source *source, cli_rectangle area, json_t *paths)
{
    const cli_vrt *vrt = &((const cli_gdal_source *)source)->vrt;
    for (int band = 0; band < vrt->band_count; band++) {
        const cli_vrt_band *layout = &vrt->bands[band];
        for (size_t i = 0; i < layout->count; i++) {
            if (cli_rectangles_meet(layout->tiles[i].area, area) &&
                json_object_set_new_nocheck(paths, layout->tiles[i].path, json_null()) != 0)
                return clp_fail_host_memory();
        }
    }
    return CLPLACE_OK;
}

void cli_gdal_close_source(cli_source *source)
{
    cli_gdal_source *gdal = (cli_gdal_source *)source;
    cli_gdal_discard(&gdal->page);
    cli_gdal_discard(&gdal->vrt_copy);
    cli_gdal_discard(&gdal->dataset);
    cli_gdal_forget_quantities(gdal->headers);
    cli_netcdf_close(gdal->netcdf);
    cli_tiff_stack_clear(&gdal->stack);
    cli_axes_clear(&source->raster.axes);
    cli_vrt_clear(&gdal->vrt);
    if (*gdal->memory_folder)
        (void)VSIRmdirRecursive(gdal->memory_folder);
    free(source->raster.bands);
    free(gdal);
}
