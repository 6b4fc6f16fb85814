#include "formats/gdal/sink.h"

#include "formats/gdal/copy.h"
#include "formats/gdal/driver.h"
#include "formats/gdal/gdal_format.h"
#include "formats/gdal/lossy.h"
#include "formats/gdal/netcdf.h"
#include "formats/gdal/source.h"
#include "formats/gdal/tiff.h"
#include "formats/gdal/tiff_copy.h"
#include "formats/gdal/tiff_layout.h"
#include "formats/gdal/tiff_tags.h"
#include "formats/gdal/verify.h"
#include "formats/sync.h"
#include "message.h"

#include <stdlib.h>

enum {
    /* Up to these sizes, of a raster and of its halo's rows, tiles as wide as a strip are cheap. */
    SMALL_RASTER_BYTES = 16 << 20,
    SMALL_HALO_BYTES = 512 << 10,
    FLUSHED_CELLS = 1 << 20,
    SYNCED_CELLS = 1 << 21
};

typedef struct gdal_sink {
    cli_sink base;
    GDALDriverH driver;
    int64_t unflushed_cells, unsynced_cells;
    bool is_by_pages; /* The output is a TIFF that is made here, and not by a driver's copy. */
    bool is_direct;
    GDALDatasetH canvas; /* takes the boxes: the output itself, or the scratch file */
    GDALDatasetH copy;   /* the output, or a page of it, while the scratch file is copied */
    char **options;      /* those of the plan, if the input has added some */
    int orientation;     /* 0 if viewers show the rows as they are stored */
    cli_sample sample;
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

/* A wide halo needs square tiles, and each of those would compress all its strips again. */
static bool would_cut_strips(const cli_sink_plan *plan)
{
    const int64_t *shape = plan->source->raster.shape;
    const int64_t row_bytes = shape[1] * (int64_t)clplace_type_size(plan->type);
    return !CPLFetchBool((CSLConstList)plan->options, "TILED", true) &&
           shape[0] > SMALL_RASTER_BYTES / row_bytes &&
           plan->halo_rows > SMALL_HALO_BYTES / row_bytes;
}

static clplace_status create_canvas(gdal_sink *gdal)
{
    const cli_sink_plan *plan = &gdal->base.plan;
    const cli_staging *staging = gdal->base.staging;
    const bool cuts_strips =
        gdal->is_by_pages && plan->source->raster.rank == 2 && would_cut_strips(plan);
    if (gdal->is_by_pages) {
        CLP_TRY(cli_tiff_create_page(staging->path, plan, 0, &gdal->copy));
        gdal->is_direct =
            plan->source->raster.rank == 2 && !cli_gdal_is_interleaved(gdal->copy) && !cuts_strips;
    }
    /* Most drivers copy row by row. In tiles, a box need not rewrite the whole of each row. */
    const bool is_tiled = cuts_strips || (!gdal->is_by_pages && cli_gdal_is_tiff(gdal->driver));
    if (gdal->is_direct) {
        gdal->canvas = gdal->copy;
        gdal->copy = NULL;
    } else {
        CLP_TRY(cli_tiff_create_scratch(staging->scratch, plan, is_tiled, &gdal->canvas));
    }
    if (gdal->is_direct || is_tiled)
        cli_gdal_block(gdal->canvas, 2, gdal->base.block);
    /* A TIFF holds any cell, so its extremes need not be found. */
    return cli_sample_open(&gdal->sample, gdal->canvas, plan, !gdal->is_by_pages);
}

static clplace_status follow_input(gdal_sink *gdal)
{
    cli_sink_plan *plan = &gdal->base.plan;
    GDALDatasetH input;
    CLP_TRY(cli_gdal_page(plan->source, 0, &input));
    gdal->orientation = cli_tiff_orientation(input);
    gdal->options = gdal->is_by_pages ? cli_tiff_options_like(input, plan) : NULL;
    if (gdal->options)
        plan->options = (const char *const *)gdal->options;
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
    gdal->is_by_pages =
        cli_gdal_is_driver(driver, "GTiff") && !cli_gdal_is_lossy_picture(driver, plan);
    /* Only a file that is named as a TIFF is searched for a record. */
    gdal->base.holds_record =
        gdal->is_by_pages && cli_driver_takes_extension("GTiff", cli_path_extension(staging->name));
    if (!gdal->base.holds_record)
        gdal->base.plan.record = NULL;
    /*
     * Only a TIFF keeps gaps as a mask. Other formats would store 0, with a mask that few programs
     * read, or none.
     */
    if (plan->source->raster.is_mask_of_gaps && !cli_gdal_is_tiff(driver))
        gdal->base.plan.has_mask = false;
    CLP_TRY(follow_input(gdal));
    return create_canvas(gdal);
}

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
 * the reading thread. The disk then takes those of a large output while the next are computed.
 */
static clplace_status flush(gdal_sink *gdal, GDALRasterBandH band, int64_t cells)
{
    CLP_TRY(cli_gdal_require(GDALFlushRasterCache(band) == CE_None, "write the cells"));
    gdal->unsynced_cells += cells;
    if (gdal->is_direct && gdal->unsynced_cells >= SYNCED_CELLS) {
        cli_sync_start(gdal->base.staging->path);
        gdal->unsynced_cells = 0;
    }
    return CLPLACE_OK;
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
        cli_sample_add(&((gdal_sink *)sink)->sample, band, window, (const char *)cells + offset);
    }
    /* A flush looks at the blocks of all pages, and a volume's pages may come one by one. */
    int64_t *unflushed = &((gdal_sink *)sink)->unflushed_cells;
    *unflushed += cli_box_cells(box, raster->rank);
    if (is_stack && *unflushed < FLUSHED_CELLS)
        return CLPLACE_OK;
    *unflushed = 0;
    return ends_with_a_block(sink, box)
               ? flush((gdal_sink *)sink, canvas, cli_box_cells(box, raster->rank))
               : CLPLACE_OK;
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
    cli_sample_add_mask(&((gdal_sink *)sink)->sample, cli_window_of(box, 2), mask);
    GDALRasterBandH band = mask_of(((gdal_sink *)sink)->canvas);
    const clplace_status status =
        cli_gdal_transfer(band, GF_Write, cli_window_of(box, 2), GDT_Byte, validity);
    free(validity);
    return status;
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

static clplace_status finish_tiff(gdal_sink *gdal)
{
    const cli_staging *staging = gdal->base.staging;
    if (!gdal->is_direct)
        CLP_TRY(cli_tiff_copy_pages(&gdal->base, gdal->canvas, &gdal->copy));
    CLP_TRY(cli_gdal_close(&gdal->canvas));
    if (gdal->orientation)
        CLP_TRY(cli_tiff_set_orientation(staging->path, gdal->orientation));
    cli_finding finding;
    return cli_gdal_verify(staging, gdal->driver, &gdal->sample, &finding);
}

/* Only JPEG has a place for the orientation that viewers read. */
static clplace_status finish_copy(gdal_sink *gdal)
{
    if (gdal->orientation)
        CLP_TRY(cli_gdal_require(GDALSetMetadataItem(gdal->canvas, "EXIF_Orientation",
                                                     CPLSPrintf("%d", gdal->orientation),
                                                     NULL) == CE_None,
                                 "store its orientation"));
    if (gdal->orientation && !cli_gdal_is_driver(gdal->driver, "JPEG"))
        cli_warn("%s has not kept the orientation, so viewers show it turned; TIFF and JPEG do",
                 GDALGetDriverShortName(gdal->driver));
    CLP_TRY(cli_gdal_copy(gdal->base.staging, gdal->driver, gdal->canvas, &gdal->sample));
    return cli_gdal_close(&gdal->canvas);
}

clplace_status cli_gdal_finish(cli_sink *sink)
{
    cli_gdal_start();
    gdal_sink *gdal = (gdal_sink *)sink;
    CLP_TRY(gdal->is_by_pages ? finish_tiff(gdal) : finish_copy(gdal));
    if (!keeps_transparency(gdal))
        cli_warn("%s has not kept the alpha of the colours; PNG and WebP do",
                 GDALGetDriverShortName(gdal->driver));
    return CLPLACE_OK;
}

void cli_gdal_close_sink(cli_sink *sink)
{
    gdal_sink *gdal = (gdal_sink *)sink;
    cli_gdal_discard(&gdal->copy);
    cli_gdal_discard(&gdal->canvas);
    cli_sample_clear(&gdal->sample);
    CSLDestroy(gdal->options);
    free(gdal);
}
