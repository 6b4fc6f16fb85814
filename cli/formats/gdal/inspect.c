#include "formats/gdal/inspect.h"

#include "base/type.h"
#include "formats/alpha.h"
#include "message.h"

#include <math.h>
#include <stdlib.h>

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

static bool is_marked_alpha(GDALDatasetH dataset, int band)
{
    return GDALGetRasterColorInterpretation(GDALGetRasterBand(dataset, band + 1)) == GCI_AlphaBand;
}

bool cli_gdal_is_alpha(GDALDatasetH dataset, int band)
{
    if (cli_alpha_is_data() || !is_marked_alpha(dataset, band))
        return false;
    /* An alpha band with no other band beside it is treated as data. */
    for (int other = 0; other < GDALGetRasterCount(dataset); other++) {
        if (!is_marked_alpha(dataset, other))
            return true;
    }
    return false;
}

cli_mask_kind cli_gdal_mask_kind(GDALRasterBandH band)
{
    const int flags = GDALGetMaskFlags(band);
    if ((flags & (GMF_ALL_VALID | GMF_ALPHA)) || flags == GMF_NODATA)
        return CLI_MASK_NONE;
    return (flags & GMF_PER_DATASET) ? CLI_MASK_SHARED : CLI_MASK_PER_BAND;
}

/* Grey BMP, GIF and min-is-white TIFF files have a table too, but an even ramp of intensities. */
static bool has_palette(GDALRasterBandH band)
{
    GDALColorTableH table = GDALGetRasterColorTable(band);
    const int count = table ? GDALGetColorEntryCount(table) : 0;
    if (count < 2)
        return false;
    const int first = GDALGetColorEntry(table, 0)->c1;
    const int span = GDALGetColorEntry(table, count - 1)->c1 - first;
    for (int i = 0; i < count; i++) {
        const GDALColorEntry *entry = GDALGetColorEntry(table, i);
        const int on_ramp = first + span * i / (count - 1);
        if (entry->c1 != entry->c2 || entry->c1 != entry->c3 || abs(entry->c1 - on_ramp) > 1)
            return true;
    }
    return abs(span) != UINT8_MAX;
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
        raster->bands[i] = (cli_band){cli_number_rounded(band_nodata(band), raster->type),
                                      declared_nodata(band), cli_gdal_is_alpha(dataset, i)};
        if (raster->bands[i].is_alpha)
            continue;
        const cli_mask_kind mask = cli_gdal_mask_kind(band);
        raster->mask = mask > raster->mask ? mask : raster->mask;
        raster->is_palette = raster->is_palette || has_palette(band);
        raster->is_float16 = raster->is_float16 || cli_gdal_is_float16(band);
    }
    return CLPLACE_OK;
}

/* A count in the description that ImageJ writes, such as "images=30"; 1 if it is not there. */
static long imagej_count(GDALDatasetH dataset, const char *key)
{
    const char *text = GDALGetMetadataItem(dataset, "TIFFTAG_IMAGEDESCRIPTION", NULL);
    const char *line = text && STARTS_WITH(text, "ImageJ=") ? strstr(text, key) : NULL;
    return line ? strtol(line + strlen(key), NULL, 10) : 1;
}

static int count_pages(GDALDatasetH dataset)
{
    if (!cli_gdal_is_driver(GDALGetDatasetDriver(dataset), "GTiff") ||
        STARTS_WITH_CI(GDALGetDescription(dataset), "GTIFF_DIR:"))
        return 1;
    const int listed = CSLCount(GDALGetMetadata(dataset, "SUBDATASETS")) / 2;
    const int pages = listed > 1 ? listed : 1;
    const long images = imagej_count(dataset, "\nimages=");
    const long slices = imagej_count(dataset, "\nslices=");
    const long frames = imagej_count(dataset, "\nframes=");
    if (images > pages)
        cli_warn("ImageJ's description counts %ld images, but the file lists %d", images, pages);
    else if (imagej_count(dataset, "\nchannels=") > 1 || (slices > 1 && frames > 1))
        cli_warn("the channels, slices and frames of a hyperstack count as one axis; give "
                 "--axes 1,2 to filter each page alone");
    return pages;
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

clplace_status cli_gdal_inspect(GDALDatasetH dataset, cli_raster *raster)
{
    raster->band_count = GDALGetRasterCount(dataset);
    if (raster->band_count < 1) {
        const char *first = GDALGetMetadataItem(dataset, "SUBDATASET_1_NAME", "SUBDATASETS");
        return first ? cli_fail("it holds several rasters; name one, as in '%s'", first)
                     : cli_fail("it has no bands");
    }
    const int pages = count_pages(dataset);
    if (pages > 1)
        raster->shape[raster->rank++] = pages;
    raster->shape[raster->rank++] = GDALGetRasterYSize(dataset);
    raster->shape[raster->rank++] = GDALGetRasterXSize(dataset);
    cli_gdal_block(dataset, raster->rank, raster->block);
    raster->is_interleaved = cli_gdal_is_interleaved(dataset);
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
           (!nodata.is_set || cli_number_equals(nodata, band_nodata(ours)));
}
