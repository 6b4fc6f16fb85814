#include "formats/gdal/tiff.h"

#include "base/type.h"
#include "formats/gdal/describe.h"
#include "formats/gdal/source.h"
#include "formats/gdal/tiff_inks.h"
#include "formats/gdal/tiff_layout.h"
#include "formats/gdal/tiff_record.h"
#include "message.h"

static bool is_rgb(GDALDatasetH input)
{
    static const GDALColorInterp colours[] = {GCI_RedBand, GCI_GreenBand, GCI_BlueBand};
    if (!input || GDALGetRasterCount(input) < 3)
        return false;
    for (int i = 0; i < 3; i++) {
        if (GDALGetRasterColorInterpretation(GDALGetRasterBand(input, i + 1)) != colours[i])
            return false;
    }
    return true;
}

/* Left to itself, GDAL takes any three bands of bytes for colours, and a fourth for alpha. */
static char **with_layout(char **options, GDALDatasetH input, const cli_sink_plan *plan)
{
    const cli_raster *raster = &plan->source->raster;
    const int band_count = cli_sink_band_count(plan);
    const bool has_colours = plan->is_rgb || is_rgb(input);
    if (band_count >= 3)
        options = cli_gdal_with_default(options, "PHOTOMETRIC", has_colours ? "RGB" : "MINISBLACK");
    /* Bands are written one by one, but viewers expect colours side by side, and some programs read
     * no other order. */
    options = cli_gdal_with_default(options, "INTERLEAVE",
                                    has_colours || band_count == 1 ? "PIXEL" : "BAND");
    if (plan->type == CLPLACE_INT8 && !CLI_GDAL_HAS_INT8)
        options = CSLSetNameValue(options, "PIXELTYPE", "SIGNEDBYTE");

    /* GDAL's own estimate knows only one page. Half the 4 GiB limit allows for bad compression. */
    const cli_box whole = cli_raster_whole(raster);
    const double bytes = (double)cli_box_cells(&whole, raster->rank) * band_count *
                         (double)clplace_type_size(plan->type);
    return cli_gdal_with_default(options, "BIGTIFF", bytes > 0x1p31 ? "YES" : "IF_SAFER");
}

/* The default is Deflate, which every reader has, at its fastest level. */
char **cli_tiff_with_defaults(char **options, GDALDriverH driver, clplace_type type)
{
    const bool is_cog = cli_gdal_is_driver(driver, "COG");
    options = is_cog ? cli_gdal_with_default(options, "BIGTIFF", "IF_SAFER")
                     : cli_gdal_with_default(options, "TILED", "YES");
    options = cli_gdal_with_default(options, "NUM_THREADS",
                                    CPLGetConfigOption("GDAL_NUM_THREADS", "ALL_CPUS"));
    if (CSLFetchNameValue(options, "COMPRESS"))
        return options;
    options = CSLSetNameValue(options, "COMPRESS", "DEFLATE");
    options = cli_gdal_with_default(options, is_cog ? "LEVEL" : "ZLEVEL", "1");
    /* libtiff before 4.4 has no predictor for 64-bit integers, and none has one for odd widths. */
    if (CSLFetchNameValue(options, "NBITS") || type == CLPLACE_INT64 || type == CLPLACE_UINT64)
        return options;
    const char *predictor = clp_type_is_float(type) ? "3" : "2";
    return cli_gdal_with_default(options, "PREDICTOR", is_cog ? "YES" : predictor);
}

/*
 * libtiff takes no colour profile once cells have been written, so it must be there at creation. A
 * scratch file gets none: libpng fails on the commonest sRGB profile.
 */
static char **with_colour_profile(char **options, GDALDatasetH input, const cli_sink_plan *plan)
{
    if (!input || plan->is_difference)
        return options;
    for (char **item = GDALGetMetadata(input, "COLOR_PROFILE"); item && *item; item++) {
        if (!cli_gdal_is_png_colour(*item))
            options = CSLAddString(options, *item);
    }
    return options;
}

/* Releases `options`. */
static clplace_status create(const char *path, const cli_sink_plan *plan, int64_t page,
                             int64_t height, char **options, GDALDatasetH *tiff)
{
    const cli_raster *raster = &plan->source->raster;
    GDALDatasetH input;
    const clplace_status status = cli_gdal_page(plan->source, page, &input);
    if (status == CLPLACE_OK) {
        options = with_layout(options, input, plan);
        *tiff =
            GDALCreate(GDALGetDriverByName("GTiff"), path, (int)raster->shape[raster->rank - 1],
                       (int)height, cli_sink_band_count(plan), cli_gdal_type(plan->type), options);
    }
    CSLDestroy(options);
    CLP_TRY(status);
    CLP_TRY(cli_gdal_require(*tiff != NULL, "create a TIFF"));
    CLP_TRY(cli_gdal_describe(*tiff, input, plan));
    CLP_TRY(cli_tiff_stack_describe(*tiff, plan, page));
    CLP_TRY(cli_tiff_record_set(*tiff, plan->record));
    return cli_gdal_require(!plan->has_mask ||
                                GDALCreateDatasetMaskBand(*tiff, GMF_PER_DATASET) == CE_None,
                            "add its mask");
}

/*
 * GDAL shows a table for a band of one bit, and for one whose zero is white. Such a band needs that
 * table only if it is stored in more bits than before. Returns NULL for any other.
 */
static const char *kind_of_grey(GDALDatasetH input, const cli_sink_plan *plan, int bits)
{
    const cli_raster *raster = &plan->source->raster;
    if (!input || plan->is_difference || cli_sink_band_count(plan) != 1 ||
        plan->type != raster->type ||
        (!bits && GDALGetMetadataItem(GDALGetRasterBand(input, 1), "NBITS", "IMAGE_STRUCTURE")))
        return NULL;
    if (GDALGetMetadataItem(input, "MINISWHITE", "IMAGE_STRUCTURE"))
        return "MINISWHITE";
    GDALColorTableH table = GDALGetRasterColorTable(GDALGetRasterBand(input, 1));
    const bool is_bilevel =
        bits == 1 && table && GDALGetColorEntryCount(table) == 2 && !raster->is_palette;
    return !is_bilevel ? NULL : GDALGetColorEntry(table, 0)->c1 == 0 ? "MINISBLACK" : "MINISWHITE";
}

clplace_status cli_tiff_create_page(const char *path, const cli_sink_plan *plan, int64_t page,
                                    GDALDatasetH *tiff)
{
    const cli_raster *raster = &plan->source->raster;
    GDALDatasetH input;
    CLP_TRY(cli_gdal_page(plan->source, page, &input));
    const int bits = cli_tiff_bits(plan);
    char **options = cli_gdal_options(plan);
    if (bits)
        options = CSLSetNameValue(options, "NBITS", CPLSPrintf("%d", bits));
    options = cli_tiff_with_defaults(options, GDALGetDriverByName("GTiff"), plan->type);
    options = with_colour_profile(options, input, plan);
    if (page > 0)
        options = CSLSetNameValue(options, "APPEND_SUBDATASET", "YES");
    cli_sink_plan own = *plan;
    own.bits = bits;
    const char *grey = kind_of_grey(input, plan, bits);
    own.is_grey = grey && !CSLFetchNameValue(options, "PHOTOMETRIC");
    if (own.is_grey)
        options = CSLSetNameValue(options, "PHOTOMETRIC", grey);
    if (!plan->band_count && cli_tiff_has_inks(input))
        options = cli_gdal_with_default(options, "PHOTOMETRIC", "CMYK");
    return create(path, &own, page, raster->shape[raster->rank - 2], options, tiff);
}

clplace_status cli_tiff_create_scratch(const char *path, const cli_sink_plan *plan, bool is_tiled,
                                       GDALDatasetH *tiff)
{
    const cli_raster *raster = &plan->source->raster;
    const cli_box whole = cli_raster_whole(raster);
    const int64_t rows = cli_box_cells(&whole, raster->rank - 1);
    if (rows > INT_MAX)
        return cli_fail("its pages have more than %d rows together; write .npy", INT_MAX);
    /* Bands are written one by one, and each would rewrite a block that holds them all. */
    char **options = CSLSetNameValue(NULL, "INTERLEAVE", plan->is_rgb ? "BAND" : NULL);
    options = CSLSetNameValue(options, "TILED", is_tiled ? "YES" : "NO");
    /* A row of flat tiles stays in GDAL's cache while strips are copied from it. */
    if (is_tiled && !CPLFetchBool((CSLConstList)plan->options, "TILED", true))
        options =
            CSLSetNameValue(CSLSetNameValue(options, "BLOCKYSIZE", "32"), "BLOCKXSIZE", "256");
    cli_sink_plan own = *plan;
    own.bits = 0;
    return create(path, &own, 0, rows, options, tiff);
}
