#include "formats/gdal/tiff_layout.h"

#include "base/region.h"
#include "base/type.h"
#include "formats/gdal/tiff_tags.h"

#define PLAIN_COMPRESSIONS "LZW PACKBITS ZSTD LZMA"
#define FAX_COMPRESSIONS "CCITTRLE CCITTFAX3 CCITTFAX4"

enum {
    /* A block is compressed in one piece, so larger ones would need memory and use one core. */
    MOST_STRIP_BYTES = 1 << 20,
    MOST_TILE_SIDE = 2048,
    TILE_MULTIPLE = 16
};

static bool is_usual_side(int64_t side)
{
    return side <= MOST_TILE_SIDE && side % TILE_MULTIPLE == 0;
}

static char **with_blocks(char **options, GDALDatasetH input, const cli_sink_plan *plan,
                          bool is_tiled)
{
    int64_t block[2];
    cli_gdal_block(input, 2, block);
    if (CSLFetchNameValue(options, "BLOCKXSIZE") ||
        CPLFetchBool((CSLConstList)options, "TILED", is_tiled) != is_tiled)
        return options;
    options = CSLSetNameValue(options, "TILED", is_tiled ? "YES" : "NO");
    if (is_tiled && !(is_usual_side(block[0]) && is_usual_side(block[1])))
        return options;
    const bool is_pixel = EQUAL(CSLFetchNameValueDef(options, "INTERLEAVE", ""), "PIXEL");
    const int64_t row_bytes = block[1] * (int64_t)clplace_type_size(plan->type) *
                              (is_pixel ? cli_sink_band_count(plan) : 1);
    if (is_tiled)
        options = CSLSetNameValue(options, "BLOCKXSIZE", CPLSPrintf("%d", (int)block[1]));
    else
        block[0] = clp_max(clp_min(block[0], MOST_STRIP_BYTES / row_bytes), 1);
    return cli_gdal_with_default(options, "BLOCKYSIZE", CPLSPrintf("%d", (int)block[0]));
}

static bool is_one_of(const char *name, const char *names)
{
    char **list = CSLTokenizeString(names);
    const bool is_listed = CSLFindString(list, name) >= 0;
    CSLDestroy(list);
    return is_listed;
}

int cli_tiff_bits(const cli_sink_plan *plan)
{
    char **options = cli_gdal_options(plan);
    const bool is_free = !CSLFetchNameValue(options, "NBITS") &&
                         EQUAL(CSLFetchNameValueDef(options, "PREDICTOR", "1"), "1") &&
                         is_one_of(CSLFetchNameValueDef(options, "COMPRESS", "NONE"),
                                   "NONE DEFLATE " PLAIN_COMPRESSIONS " " FAX_COMPRESSIONS);
    CSLDestroy(options);
    return is_free ? plan->bits : 0;
}

/* In place of a lossy compression, or of one that the type does not suit, there is Deflate. */
static const char *choose_compression(GDALDatasetH input, const cli_sink_plan *plan)
{
    const char *name = GDALGetMetadataItem(input, "COMPRESSION", "IMAGE_STRUCTURE");
    if (!name)
        return "NONE";
    const bool suits_lerc =
        !plan->is_float16 && (clplace_type_size(plan->type) < 8 || plan->type == CLPLACE_FLOAT64);
    return is_one_of(name, PLAIN_COMPRESSIONS) ||
                   (cli_tiff_bits(plan) == 1 && is_one_of(name, FAX_COMPRESSIONS)) ||
                   (suits_lerc && is_one_of(name, "LERC LERC_DEFLATE LERC_ZSTD"))
               ? name
               : "DEFLATE";
}

/* Fewer programs read the predictor for floats, so it is never brought in. */
static const char *choose_predictor(int own, const cli_sink_plan *plan)
{
    if (own <= 1 || plan->type == CLPLACE_INT64 || plan->type == CLPLACE_UINT64)
        return "1";
    if (!clp_type_is_float(plan->type))
        return "2";
    return own == 3 ? "3" : plan->type == plan->source->raster.type ? "2" : "1";
}

static char **with_compression(char **options, GDALDatasetH input, const cli_sink_plan *plan,
                               int predictor)
{
    const char *name = choose_compression(input, plan);
    const bool has_predictor = is_one_of(name, "DEFLATE LZW ZSTD");
    /* An option that tunes the usual compression asks for that one. */
    if (CSLFetchNameValue(options, "COMPRESS") ||
        (CSLFetchNameValue(options, "ZLEVEL") && !EQUAL(name, "DEFLATE")) ||
        (CSLFetchNameValue(options, "PREDICTOR") && !has_predictor))
        return options;
    options = CSLSetNameValue(options, "COMPRESS", name);
    if (EQUAL(name, "DEFLATE"))
        options = cli_gdal_with_default(options, "ZLEVEL", "1");
    if (EQUAL(name, "ZSTD"))
        options = cli_gdal_with_default(options, "ZSTD_LEVEL", "1");
    if (has_predictor && !CSLFetchNameValue(options, "NBITS") && !cli_tiff_bits(plan))
        options = cli_gdal_with_default(options, "PREDICTOR", choose_predictor(predictor, plan));
    return options;
}

/* The size of an uncompressed file is known, so it needs little margin below 4 GiB. */
static char **with_offsets(char **options, const cli_sink_plan *plan, bool is_big)
{
    const cli_raster *raster = &plan->source->raster;
    const cli_box whole = cli_raster_whole(raster);
    const double bytes = (double)cli_box_cells(&whole, raster->rank) * cli_sink_band_count(plan) *
                         (double)clplace_type_size(plan->type);
    if (is_big)
        return cli_gdal_with_default(options, "BIGTIFF", "YES");
    const bool is_known = EQUAL(CSLFetchNameValueDef(options, "COMPRESS", ""), "NONE") &&
                          EQUAL(CSLFetchNameValueDef(options, "TILED", ""), "NO") &&
                          !plan->has_mask;
    return is_known && bytes < 4e9 ? cli_gdal_with_default(options, "BIGTIFF", "NO") : options;
}

char **cli_tiff_options_like(GDALDatasetH input, const cli_sink_plan *plan)
{
    char **options = cli_gdal_options(plan);
    cli_tiff_tags tags;
    if (!cli_tiff_tags_read(input, &tags))
        return options;
    if (GDALGetRasterCount(input) > 1 && GDALGetRasterCount(input) == cli_sink_band_count(plan))
        options = cli_gdal_with_default(options, "INTERLEAVE",
                                        cli_gdal_is_interleaved(input) ? "PIXEL" : "BAND");
    /* JPEG and WebP have needs of their own for the height of a strip. */
    if (!is_one_of(CSLFetchNameValueDef(options, "COMPRESS", ""), "JPEG WEBP JXL"))
        options = with_blocks(options, input, plan, tags.is_tiled);
    options = with_compression(options, input, plan, tags.predictor);
    return with_offsets(options, plan, tags.is_big);
}
