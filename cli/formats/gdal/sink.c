#include "formats/gdal/sink.h"

#include "formats/gdal/container.h"
#include "formats/gdal/driver.h"
#include "formats/gdal/gdal_format.h"
#include "formats/gdal/lossy.h"
#include "formats/gdal/netcdf.h"
#include "formats/gdal/tiff.h"
#include "formats/gdal/tiff_copy.h"
#include "message.h"

#include <gdal_alg.h>
#include <math.h>
#include <stdlib.h>

typedef struct gdal_sink {
    cli_sink base;
    GDALDriverH driver;
    int64_t unflushed_cells;
    bool is_by_pages; /* The output is a TIFF that is made here, and not by a driver's copy. */
    bool is_direct;
    GDALDatasetH canvas; /* takes the boxes: the output itself, or the scratch file */
    GDALDatasetH copy;   /* the output, or a page of it, while the scratch file is copied */
    GDALDatasetH view;   /* of the scratch file, for a lossy picture; else NULL */
} gdal_sink;

bool cli_gdal_writes(const char *extension)
{
    return cli_gdal_driver_for(extension) != NULL;
}

static GDALDriverH driver_of(const cli_sink_plan *plan, const char *path)
{
    return plan->driver ? GDALGetDriverByName(plan->driver)
                        : cli_gdal_driver_for(cli_path_extension(path));
}

clplace_status cli_gdal_check_plan(const cli_sink_plan *plan, const char *path)
{
    return cli_gdal_driver_check(driver_of(plan, path), plan);
}

static clplace_status create_canvas(gdal_sink *gdal)
{
    const cli_sink_plan *plan = &gdal->base.plan;
    const cli_staging *staging = gdal->base.staging;
    if (gdal->is_by_pages) {
        CLP_TRY(cli_tiff_create_page(staging->path, plan, 0, &gdal->copy));
        gdal->is_direct = plan->source->raster.rank == 2 && !cli_gdal_is_interleaved(gdal->copy);
    }
    /* Most drivers copy row by row. In tiles, a box need not rewrite the whole of each row. */
    const bool is_tiled = !gdal->is_by_pages && cli_gdal_is_tiff(gdal->driver);
    if (gdal->is_direct) {
        gdal->canvas = gdal->copy;
        gdal->copy = NULL;
    } else {
        CLP_TRY(cli_tiff_create_scratch(staging->scratch, plan, is_tiled, &gdal->canvas));
    }
    if (gdal->is_direct || is_tiled)
        cli_gdal_block(gdal->canvas, 2, gdal->base.block);
    return CLPLACE_OK;
}

clplace_status cli_gdal_create(const cli_sink_plan *plan, cli_staging *staging, cli_sink **sink)
{
    GDALDriverH driver = driver_of(plan, staging->name);
    CLP_TRY(cli_gdal_driver_check(driver, plan));
    CLP_TRY(cli_netcdf_create(driver, plan, staging, sink));
    if (*sink)
        return CLPLACE_OK;
    gdal_sink *gdal = calloc(1, sizeof *gdal);
    if (!gdal)
        return clp_fail_host_memory();
    *sink = &gdal->base;
    gdal->base = (cli_sink){.format = &cli_gdal_format, .plan = *plan, .staging = staging};
    gdal->driver = driver;
    gdal->is_by_pages = gdal->base.holds_record =
        cli_gdal_is_driver(driver, "GTiff") && !cli_gdal_is_lossy_picture(driver, plan);
    if (!gdal->base.holds_record)
        gdal->base.plan.record = NULL;
    /*
     * Only a TIFF keeps gaps as a mask. Other formats would store 0, with a mask that few programs
     * read, or none.
     */
    if (plan->source->raster.is_mask_of_gaps && !cli_gdal_is_tiff(driver))
        gdal->base.plan.has_mask = false;
    return create_canvas(gdal);
}

#define FLUSHED_CELLS (1 << 20)

static bool ends_with_a_block(const cli_sink *sink, const cli_box *box)
{
    const cli_raster *raster = &sink->plan.source->raster;
    for (int axis = 0; axis < raster->rank; axis++) {
        const int64_t end = box->start[axis] + box->extent[axis];
        if (sink->block[axis] > 0 && end % sink->block[axis] != 0 && end < raster->shape[axis])
            return false;
    }
    return true;
}

/*
 * Finished blocks are flushed, or they would crowd the input out of GDAL's cache and be written by
 * the reading thread.
 */
static clplace_status flush(GDALRasterBandH band)
{
    return cli_gdal_check(GDALFlushRasterCache(band) == CE_None);
}

clplace_status cli_gdal_write(cli_sink *sink, int band, const cli_box *box, const void *cells)
{
    cli_gdal_start();
    const cli_raster *raster = &sink->plan.source->raster;
    GDALRasterBandH canvas = GDALGetRasterBand(((gdal_sink *)sink)->canvas, band + 1);
    const bool is_stack = raster->rank == 3;
    for (int64_t i = 0; i < (is_stack ? box->extent[0] : 1); i++) {
        cli_window window = cli_window_of(box, raster->rank);
        window.y += is_stack ? (int)((box->start[0] + i) * raster->shape[1]) : 0;
        const size_t offset =
            (size_t)(i * window.width * window.height) * clplace_type_size(sink->plan.type);
        CLP_TRY(cli_gdal_transfer(canvas, GF_Write, window, cli_gdal_type(sink->plan.type),
                                  (char *)cells + offset));
    }
    /* A flush looks at the blocks of all pages, and a volume's pages may come one by one. */
    int64_t *unflushed = &((gdal_sink *)sink)->unflushed_cells;
    *unflushed += cli_box_cells(box, raster->rank);
    if (is_stack && *unflushed < FLUSHED_CELLS)
        return CLPLACE_OK;
    *unflushed = 0;
    return ends_with_a_block(sink, box) ? flush(canvas) : CLPLACE_OK;
}

static GDALRasterBandH mask_of(GDALDatasetH dataset)
{
    return GDALGetMaskBand(GDALGetRasterBand(dataset, 1));
}

clplace_status cli_gdal_write_mask(cli_sink *sink, const cli_box *box, const uint8_t *mask)
{
    const size_t count = (size_t)cli_box_cells(box, 2);
    uint8_t *validity = malloc(count + 1);
    if (!validity)
        return clp_fail_host_memory();
    for (size_t i = 0; i < count; i++)
        validity[i] = mask[i] ? 0 : UINT8_MAX;
    GDALRasterBandH band = mask_of(((gdal_sink *)sink)->canvas);
    const clplace_status status =
        cli_gdal_transfer(band, GF_Write, cli_window_of(box, 2), GDT_Byte, validity);
    free(validity);
    return status;
}

/* South-up grids may be stored flipped, so only the rotation and the cell size are compared. */
static bool keeps_transform(GDALDatasetH scratch, GDALDatasetH copy)
{
    double ours[6];
    double theirs[6];
    if (GDALGetGeoTransform(scratch, ours) != CE_None)
        return true;
    bool is_kept = GDALGetGeoTransform(copy, theirs) == CE_None;
    const double tolerance = 1e-4 * (fabs(ours[1]) + fabs(ours[2]));
    for (int i = 0; is_kept && i < 6; i++)
        is_kept = i % 3 == 0 || fabs(fabs(ours[i]) - fabs(theirs[i])) <= tolerance;
    return is_kept;
}

/* A TIFF's palette has no alpha, and neither has a JPEG. */
static bool keeps_transparency(const gdal_sink *gdal)
{
    const cli_sink_plan *plan = &gdal->base.plan;
    bool is_opaque = true;
    for (int byte = 1; plan->palette && byte <= UINT8_MAX; byte++)
        is_opaque &= cli_colormap_colour(plan->palette, plan->range, byte).channels[3] == UINT8_MAX;
    return is_opaque ||
           !(cli_gdal_is_tiff(gdal->driver) || cli_gdal_is_driver(gdal->driver, "JPEG"));
}

static void warn_of_losses(const gdal_sink *gdal)
{
    const char *name = GDALGetDriverShortName(gdal->driver);
    const int all_valid = GDALGetMaskFlags(GDALGetRasterBand(gdal->copy, 1)) & GMF_ALL_VALID;
    /* WebP and GeoPackage leave out an alpha band that is opaque throughout. */
    if (all_valid && !gdal->view && (gdal->base.plan.nodata.is_set || gdal->base.plan.has_mask))
        cli_warn("%s has not kept the nodata or mask, so holes read as ordinary cells", name);
    if (!keeps_transform(gdal->canvas, gdal->copy))
        cli_warn("%s has not kept the georeferencing", name);
    else if (GDALGetSpatialRef(gdal->canvas) && !GDALGetSpatialRef(gdal->copy))
        cli_warn("%s has not kept the coordinate system", name);
}

/* Some drivers narrow the type or drop bands without an error, or overlook a full disk. */
static clplace_status verify_copy(gdal_sink *gdal)
{
    const cli_sink_plan *plan = &gdal->base.plan;
    const char *name = GDALGetDriverShortName(gdal->driver);
    gdal->copy = GDALOpen(gdal->base.staging->path, GA_ReadOnly);
    CLP_TRY(cli_gdal_check_leniently(gdal->copy != NULL));
    const int band_count = cli_sink_band_count(plan);
    if (GDALGetRasterCount(gdal->copy) < band_count)
        return clp_fail_argument("%s cannot hold %d bands", name, band_count);
    for (int i = 1; i <= band_count; i++) {
        GDALRasterBandH band = GDALGetRasterBand(gdal->copy, i);
        if (GDALDataTypeIsConversionLossy(cli_gdal_type(plan->type), GDALGetRasterDataType(band)) &&
            !cli_gdal_is_driver(gdal->driver, "AAIGrid")) /* text has no type of its own */
            return clp_fail_argument("%s cannot hold %s", name, clplace_type_name(plan->type));
        CLP_TRY(cli_gdal_check(GDALChecksumImage(band, 0, 0, GDALGetRasterXSize(gdal->copy),
                                                 GDALGetRasterYSize(gdal->copy)) >= 0));
    }
    CLP_TRY(cli_gdal_check_class_names(plan, gdal->base.staging->destination, gdal->copy));
    warn_of_losses(gdal);
    return cli_gdal_close(&gdal->copy);
}

/* A grid format would take GDAL's default transform for south-up, and store the rows flipped. */
static clplace_status keep_rows_in_order(const gdal_sink *gdal)
{
    static const char *const pictures[] = {"PNG", "JPEG", "GIF",        "BMP",
                                           "PNM", "WEBP", "JP2OpenJPEG"};
    bool needs_transform =
        GDALGetGCPCount(gdal->canvas) == 0 || cli_gdal_is_driver(gdal->driver, "AAIGrid");
    for (size_t i = 0; i < CLP_COUNT(pictures); i++)
        needs_transform = needs_transform && !cli_gdal_is_driver(gdal->driver, pictures[i]);
    double own[6];
    if (!needs_transform || cli_gdal_is_tiff(gdal->driver) ||
        GDALGetGeoTransform(gdal->canvas, own) == CE_None)
        return CLPLACE_OK;
    double north_up[] = {0, 1, 0, GDALGetRasterYSize(gdal->canvas), 0, -1};
    return cli_gdal_check(GDALSetGeoTransform(gdal->canvas, north_up) == CE_None);
}

/* A picture's PNG is deflated at the fastest level too, since that takes most of its time. */
static char **copy_options(const gdal_sink *gdal)
{
    const cli_sink_plan *plan = &gdal->base.plan;
    char **options = cli_gdal_options(plan);
    /* GDAL's cubic overviews would grow holes, and overshoot at every edge. */
    const bool has_means = !plan->has_angles && !plan->palette && !plan->source->raster.is_palette;
    if (cli_gdal_is_driver(gdal->driver, "COG") && !CSLFetchNameValue(options, "RESAMPLING"))
        options = CSLSetNameValue(options, "RESAMPLING", has_means ? "AVERAGE" : "NEAREST");
    if (cli_gdal_is_tiff(gdal->driver))
        return cli_tiff_with_defaults(options, gdal->driver, plan->type);
    const bool is_png = plan->is_picture && cli_gdal_is_driver(gdal->driver, "PNG");
    return is_png && !CSLFetchNameValue(options, "ZLEVEL") ? CSLSetNameValue(options, "ZLEVEL", "1")
                                                           : options;
}

static clplace_status copy_whole(gdal_sink *gdal)
{
    CLP_TRY(keep_rows_in_order(gdal));
    if (cli_gdal_is_lossy_picture(gdal->driver, &gdal->base.plan))
        CLP_TRY(cli_gdal_lossy_view(gdal->driver, &gdal->base.plan, gdal->canvas, &gdal->view));
    char **options = copy_options(gdal);
    const cli_staging *staging = gdal->base.staging;
    const clplace_status status = cli_gdal_is_driver(gdal->driver, "GPKG")
                                      ? cli_gdal_keep_table_name(staging->destination, &options)
                                      : CLPLACE_OK;
    if (status == CLPLACE_OK)
        gdal->copy =
            GDALCreateCopy(gdal->driver, staging->path, gdal->view ? gdal->view : gdal->canvas,
                           TRUE, options, NULL, NULL);
    CSLDestroy(options);
    CLP_TRY(status);
    CLP_TRY(cli_gdal_check(gdal->copy != NULL));
    CLP_TRY(cli_gdal_close(&gdal->copy));
    return verify_copy(gdal);
}

clplace_status cli_gdal_finish(cli_sink *sink)
{
    cli_gdal_start();
    gdal_sink *gdal = (gdal_sink *)sink;
    if (!gdal->is_direct)
        CLP_TRY(gdal->is_by_pages ? cli_tiff_copy_pages(sink, gdal->canvas, &gdal->copy)
                                  : copy_whole(gdal));
    if (!keeps_transparency(gdal))
        cli_warn("%s has not kept the alpha of the colours; PNG and WebP do",
                 GDALGetDriverShortName(gdal->driver));
    CLP_TRY(cli_gdal_close(&gdal->view));
    return cli_gdal_close(&gdal->canvas);
}

void cli_gdal_close_sink(cli_sink *sink)
{
    gdal_sink *gdal = (gdal_sink *)sink;
    cli_gdal_discard(&gdal->copy);
    cli_gdal_discard(&gdal->view);
    cli_gdal_discard(&gdal->canvas);
    free(gdal);
}
