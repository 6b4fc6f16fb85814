#include "formats/gdal/inspect.h"

#include "base/region.h"
#include "base/type.h"
#include "formats/alpha.h"
#include "formats/gdal/stack.h"
#include "message.h"

#include <math.h>
#include <stdlib.h>

enum {
    GRADIENT_STEP = 20 /* A gamma of 0.5 starts with a step of 16. */
};

static clplace_type band_type(GDALRasterBandH band)
{
    const clplace_type type = cli_type_of_gdal(GDALGetRasterDataType(band));
#if !CLI_GDAL_HAS_INT8
    const char *pixel_type = GDALGetMetadataItem(band, "PIXELTYPE", "IMAGE_STRUCTURE");
    if (type == CLPLACE_UINT8 && pixel_type && EQUAL(pixel_type, "SIGNEDBYTE"))
        return CLPLACE_INT8;
#endif
    return type;
}

bool cli_gdal_hides_sign(GDALDatasetH dataset)
{
    return !CLI_GDAL_HAS_INT8 && GDALGetRasterCount(dataset) > 0 &&
           band_type(GDALGetRasterBand(dataset, 1)) == CLPLACE_INT8;
}

static cli_number declared_nodata(GDALRasterBandH band)
{
    int is_set = 0;
    cli_number nodata;
    switch (band_type(band)) {
#if CLI_GDAL_HAS_INT64
    case CLPLACE_INT64:
        nodata = cli_number_of(GDALGetRasterNoDataValueAsInt64(band, &is_set));
        break;
    case CLPLACE_UINT64:
        nodata = cli_number_of(GDALGetRasterNoDataValueAsUInt64(band, &is_set));
        break;
#endif
    default:
        nodata = cli_number_of(GDALGetRasterNoDataValue(band, &is_set));
    }
    return is_set ? nodata : (cli_number){0};
}

/*
 * A nodata that no cell can equal, such as -9999 on bytes, is dropped. For integers GDAL cuts off a
 * fraction.
 */
static cli_number band_nodata(GDALRasterBandH band)
{
    const clplace_type type = band_type(band);
    const cli_number nodata = declared_nodata(band);
    if (!type || !nodata.is_set)
        return (cli_number){0};
    if (clp_type_is_float(type))
        return cli_number_rounded(nodata, type);
    const clp_number outer = copysignl(ceill(fabsl(nodata.exact)), nodata.exact);
    return clp_number_fits(outer, type) ? cli_number_of(truncl(nodata.exact)) : (cli_number){0};
}

/* Before release 3.11, GDAL shows such a band as Float32 and gives the width as metadata. */
bool cli_gdal_is_float16(GDALRasterBandH band)
{
    const char *bits = GDALGetMetadataItem(band, "NBITS", "IMAGE_STRUCTURE");
    return band_type(band) == CLPLACE_FLOAT32 &&
           (GDALGetRasterDataType(band) != GDT_Float32 || (bits && EQUAL(bits, "16")));
}

static int packed_bits(GDALRasterBandH band)
{
    const char *text = GDALGetMetadataItem(band, "NBITS", "IMAGE_STRUCTURE");
    const long bits = text ? strtol(text, NULL, 10) : 0;
    return band_type(band) == CLPLACE_UINT8 && bits > 0 && bits < CHAR_BIT ? (int)bits : 0;
}

/* A VRT's tiles need not keep to the bits that it states. */
static int find_bits(GDALDatasetH dataset)
{
    int bits = packed_bits(GDALGetRasterBand(dataset, 1));
    for (int i = 2; bits && i <= GDALGetRasterCount(dataset); i++)
        bits = packed_bits(GDALGetRasterBand(dataset, i)) == bits ? bits : 0;
    return cli_gdal_is_driver(GDALGetDatasetDriver(dataset), "VRT") ? 0 : bits;
}

static bool is_marked_alpha(GDALDatasetH dataset, int band)
{
    return GDALGetRasterColorInterpretation(GDALGetRasterBand(dataset, band + 1)) == GCI_AlphaBand;
}

static bool is_alpha_by_default(GDALDatasetH dataset, int band)
{
    if (!is_marked_alpha(dataset, band))
        return false;
    /* An alpha band with no other band beside it is treated as data. */
    for (int other = 0; other < GDALGetRasterCount(dataset); other++) {
        if (!is_marked_alpha(dataset, other))
            return true;
    }
    return false;
}

bool cli_gdal_is_alpha(GDALDatasetH dataset, int band)
{
    return !cli_alpha_is_data() && is_alpha_by_default(dataset, band);
}

cli_mask_kind cli_gdal_mask_kind(GDALRasterBandH band)
{
    const int flags = GDALGetMaskFlags(band);
    if ((flags & (GMF_ALL_VALID | GMF_ALPHA)) || flags == GMF_NODATA)
        return CLI_MASK_NONE;
    return (flags & GMF_PER_DATASET) ? CLI_MASK_SHARED : CLI_MASK_PER_BAND;
}

/* Grey BMP, GIF and min-is-white TIFF files have a table too, but an even ramp of intensities. */
static bool is_grey_ramp(GDALColorTableH table, int count)
{
    const int first = GDALGetColorEntry(table, 0)->c1;
    const int span = GDALGetColorEntry(table, count - 1)->c1 - first;
    for (int i = 0; i < count; i++) {
        const GDALColorEntry *entry = GDALGetColorEntry(table, i);
        const int on_ramp = first + span * i / (count - 1);
        if (entry->c1 != entry->c2 || entry->c1 != entry->c3 || abs(entry->c1 - on_ramp) > 1)
            return false;
    }
    return abs(span) == UINT8_MAX;
}

static int colour_distance(GDALColorTableH table, int i, int j)
{
    const GDALColorEntry *a = GDALGetColorEntry(table, i);
    const GDALColorEntry *b = GDALGetColorEntry(table, j);
    return (int)clp_max(abs(a->c1 - b->c1), clp_max(abs(a->c2 - b->c2), abs(a->c3 - b->c3)));
}

/* A table that displays intensities goes far in small steps, so a mean has a colour in between. */
static bool is_gradient(GDALColorTableH table, int count)
{
    bool goes_far = false;
    for (int i = 1; i < count; i++) {
        if (colour_distance(table, i - 1, i) > GRADIENT_STEP)
            return false;
        goes_far |= colour_distance(table, 0, i) > UINT8_MAX / 2;
    }
    return goes_far;
}

static bool has_palette(GDALDatasetH dataset, GDALRasterBandH band)
{
    GDALColorTableH table = GDALGetRasterColorTable(band);
    const int count = table ? GDALGetColorEntryCount(table) : 0;
    return count >= 2 && !is_grey_ramp(table, count) && !is_gradient(table, count) &&
           !cli_tiff_has_intensities(dataset);
}

/* A VRT's bands may differ in type; they are all read in one that holds each. */
static clplace_status find_type(GDALDatasetH dataset, cli_raster *raster)
{
    for (int i = 0; i < raster->band_count; i++) {
        GDALRasterBandH band = GDALGetRasterBand(dataset, i + 1);
        const clplace_type type = band_type(band);
        if (!type)
            return cli_fail("its type, %s, cannot be filtered",
                            GDALGetDataTypeName(GDALGetRasterDataType(band)));
        if (i == 0 || type == raster->type)
            raster->type = type;
        else if (!CLI_GDAL_HAS_INT8 && (type == CLPLACE_INT8 || raster->type == CLPLACE_INT8))
            return cli_fail("it mixes int8 with other types, which needs GDAL 3.7");
        else
            raster->type = cli_type_of_gdal(
                GDALDataTypeUnion(cli_gdal_type(raster->type), cli_gdal_type(type)));
    }
    return CLPLACE_OK;
}

static clplace_status inspect_bands(GDALDatasetH dataset, cli_raster *raster)
{
    raster->bands = calloc((size_t)raster->band_count, sizeof *raster->bands);
    if (!raster->bands)
        return clp_fail_host_memory();
    CLP_TRY(find_type(dataset, raster));
    for (int i = 0; i < raster->band_count; i++) {
        GDALRasterBandH band = GDALGetRasterBand(dataset, i + 1);
        raster->bands[i] =
            (cli_band){cli_number_rounded(band_nodata(band), raster->type), declared_nodata(band),
                       .is_alpha = cli_gdal_is_alpha(dataset, i),
                       .is_alpha_data = cli_alpha_is_data() && is_alpha_by_default(dataset, i)};
        if (raster->bands[i].is_alpha)
            continue;
        const cli_mask_kind mask = cli_gdal_mask_kind(band);
        raster->mask = mask > raster->mask ? mask : raster->mask;
        raster->is_palette = raster->is_palette || has_palette(dataset, band);
        raster->is_float16 = raster->is_float16 || cli_gdal_is_float16(band);
    }
    return CLPLACE_OK;
}

/* GDAL takes the missing end of an ENVI file for a sparse one, and reads zeros. */
static clplace_status check_envi_size(GDALDatasetH dataset, const cli_raster *raster)
{
    VSIStatBufL facts;
    if (!cli_gdal_is_driver(GDALGetDatasetDriver(dataset), "ENVI") ||
        VSIStatL(GDALGetDescription(dataset), &facts) != 0)
        return CLPLACE_OK;
    const char *compression = GDALGetMetadataItem(dataset, "file_compression", "ENVI");
    const char *offset = GDALGetMetadataItem(dataset, "header_offset", "ENVI");
    const double claimed = (offset ? CPLAtof(offset) : 0) +
                           (double)raster->shape[0] * (double)raster->shape[1] *
                               raster->band_count * (double)clplace_type_size(raster->type);
    if ((compression && CPLAtof(compression) != 0) || (double)facts.st_size >= claimed)
        return CLPLACE_OK;
    return cli_fail("the file is cut off: its header claims %.0f bytes, and it holds %.0f", claimed,
                    (double)facts.st_size);
}

clplace_status cli_gdal_inspect(GDALDatasetH dataset, int64_t pages, cli_raster *raster)
{
    raster->band_count = GDALGetRasterCount(dataset);
    if (raster->band_count < 1) {
        /* netCDF's driver gives these only as a whole list. */
        const char *first =
            CSLFetchNameValue(GDALGetMetadata(dataset, "SUBDATASETS"), "SUBDATASET_1_NAME");
        return first ? cli_fail("it holds several rasters; name one, as in '%s'", first)
                     : cli_fail("it has no bands");
    }
    if (pages > 1)
        raster->shape[raster->rank++] = pages;
    raster->shape[raster->rank++] = GDALGetRasterYSize(dataset);
    raster->shape[raster->rank++] = GDALGetRasterXSize(dataset);
    cli_gdal_block(dataset, raster->rank, raster->block);
    raster->is_interleaved = cli_gdal_is_interleaved(dataset);
    raster->bits = find_bits(dataset);
    CLP_TRY(inspect_bands(dataset, raster));
    return check_envi_size(dataset, raster);
}

bool cli_gdal_pages_match(GDALDatasetH first, GDALDatasetH page)
{
    if (GDALGetRasterXSize(page) != GDALGetRasterXSize(first) ||
        GDALGetRasterYSize(page) != GDALGetRasterYSize(first) ||
        GDALGetRasterCount(page) != GDALGetRasterCount(first))
        return false;
    /*
     * A TIFF page has one type and one nodata, but many writers put the nodata tag only on the
     * first page.
     */
    GDALRasterBandH ours = GDALGetRasterBand(first, 1);
    GDALRasterBandH theirs = GDALGetRasterBand(page, 1);
    const cli_number nodata = band_nodata(theirs);
    return band_type(theirs) == band_type(ours) &&
           (!packed_bits(ours) || packed_bits(theirs) == packed_bits(ours)) &&
           (!nodata.is_set || cli_number_equals(nodata, band_nodata(ours)));
}
