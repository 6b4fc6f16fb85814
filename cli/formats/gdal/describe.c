#include "formats/gdal/describe.h"

#include "base/error.h"
#include "formats/alpha.h"
#include "formats/gdal/tiff_record.h"

#include <ogr_srs_api.h>

static bool starts_with_any(const char *text, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (STARTS_WITH_CI(text, prefixes[i]))
            return true;
    }
    return false;
}

/* Metadata about the input's values is dropped, because it is not true of the output. */
static bool is_stale(const char *item, const cli_sink_plan *plan)
{
    static const char *const statistics[] = {
        "STATISTICS_",
        "TIFFTAG_MINSAMPLEVALUE=", "TIFFTAG_MAXSAMPLEVALUE=", "NODATA_VALUES=", "actual_range="};
    /* netCDF's attributes would contradict the band's own type, nodata and offset. */
    static const char *const encodings[] = {
        "_FillValue=", "missing_value=", "add_offset=", "valid_range=",
        "valid_min=",  "valid_max=",     "_Unsigned="};
    static const char *const quantities[] = {"units=", "standard_name=", "long_name="};
    const cli_raster *input = &plan->source->raster;
    const cli_number declared = cli_number_rounded(input->bands[0].declared, input->type);
    const bool is_recoded = plan->is_difference || plan->type != input->type ||
                            !cli_number_equals(plan->nodata, declared);
    const char *hash = item + strcspn(item, "#=");
    const char *key = *hash == '#' ? hash + 1 : item; /* netCDF writes VARIABLE#KEY */
    return starts_with_any(key, statistics, CLP_COUNT(statistics)) ||
           (plan->is_plain && STARTS_WITH_CI(key, "scale_factor=")) ||
           (plan->has_other_unit && starts_with_any(key, quantities, CLP_COUNT(quantities))) ||
           (is_recoded && starts_with_any(key, encodings, CLP_COUNT(encodings)));
}

/*
 * Domains that tell how the input was stored are not copied. The colour profile goes as a creation
 * option instead.
 */
static bool is_carried(const char *domain)
{
    static const char *const structural[] = {"IMAGE_STRUCTURE",
                                             "COLOR_PROFILE",
                                             CLI_RECORD_DOMAIN,
                                             "SUBDATASETS",
                                             "DERIVED_SUBDATASETS",
                                             "ENVI",
                                             "LocationInfo",
                                             "vrt_sources",
                                             "TIFF",
                                             "_DEBUG_",
                                             "xml:",
                                             "json:"};
    return EQUAL(domain, "xml:XMP") || !starts_with_any(domain, structural, CLP_COUNT(structural));
}

static bool copy_metadata(GDALMajorObjectH output, GDALMajorObjectH input,
                          const cli_sink_plan *plan)
{
    bool is_ok = true;
    char **domains = GDALGetMetadataDomainList(input);
    if (CSLFindString(domains, "") < 0)
        domains = CSLAddString(domains, "");
    for (char **domain = domains; *domain; domain++) {
        if (!is_carried(*domain))
            continue;
        char **items = CSLDuplicate(GDALGetMetadata(input, *domain));
        for (int i = CSLCount(items) - 1; i >= 0; i--) {
            if (is_stale(items[i], plan))
                items = CSLRemoveStrings(items, i, 1, NULL);
        }
        if (CSLCount(items) > 0)
            is_ok = GDALSetMetadata(output, items, *domain) != CE_Failure && is_ok;
        CSLDestroy(items);
    }
    CSLDestroy(domains);
    return is_ok;
}

/* A GeoTIFF would give its bands the unit of a vertical system. */
static bool set_crs(GDALDatasetH output, OGRSpatialReferenceH crs, const cli_sink_plan *plan)
{
    if (!plan->has_other_unit || !OSRIsCompound(crs))
        return GDALSetSpatialRef(output, crs) == CE_None;
    OGRSpatialReferenceH horizontal = OSRClone(crs);
#if GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 2, 0)
    (void)OSRDemoteTo2D(horizontal, NULL);
#endif
    const bool is_set = GDALSetSpatialRef(output, horizontal) == CE_None;
    OSRRelease(horizontal);
    return is_set;
}

/* A GeoTIFF holds a transform or control points, not both. */
static bool copy_georeferencing(GDALDatasetH output, GDALDatasetH input, const cli_sink_plan *plan)
{
    double transform[6];
    const bool has_transform = GDALGetGeoTransform(input, transform) == CE_None;
    if (!has_transform && GDALGetGCPCount(input) > 0)
        return GDALSetGCPs2(output, GDALGetGCPCount(input), GDALGetGCPs(input),
                            GDALGetGCPSpatialRef(input)) == CE_None;
    OGRSpatialReferenceH crs = GDALGetSpatialRef(input);
    return (!has_transform || GDALSetGeoTransform(output, transform) == CE_None) &&
           (!crs || set_crs(output, crs, plan));
}

static bool copy_units(GDALRasterBandH output, GDALRasterBandH input, const cli_sink_plan *plan)
{
    const double scale = plan->is_plain ? 1 : GDALGetRasterScale(input, NULL);
    const double offset = plan->is_plain ? 0 : plan->offset_gain * GDALGetRasterOffset(input, NULL);
    const char *unit = plan->has_other_unit ? NULL : GDALGetRasterUnitType(input);
    return (scale == 1 || GDALSetRasterScale(output, scale) == CE_None) &&
           (offset == 0 || GDALSetRasterOffset(output, offset) == CE_None) &&
           (!unit || !*unit || GDALSetRasterUnitType(output, unit) == CE_None);
}

static bool copy_colours(GDALRasterBandH output, GDALRasterBandH input, const cli_sink_plan *plan)
{
    const bool keeps_classes = !plan->is_difference && plan->type == plan->source->raster.type;
    char **categories = keeps_classes ? GDALGetRasterCategoryNames(input) : NULL;
    if (categories && GDALSetRasterCategoryNames(output, categories) != CE_None)
        return false;

    GDALColorTableH table = GDALGetRasterColorTable(input);
    const bool tiff_has_table = plan->source->raster.band_count <= 2 &&
                                GDALGetBandNumber(input) == 1 &&
                                (plan->type == CLPLACE_UINT8 || plan->type == CLPLACE_UINT16);
    if (table && keeps_classes && tiff_has_table)
        return GDALSetRasterColorTable(output, table) == CE_None;
    const GDALColorInterp meaning = GDALGetRasterColorInterpretation(input);
    return meaning == GCI_PaletteIndex || meaning == GCI_Undefined ||
           (meaning == GCI_AlphaBand && cli_alpha_is_data()) ||
           GDALSetRasterColorInterpretation(output, meaning) == CE_None;
}

static bool copy_band(GDALRasterBandH output, GDALRasterBandH input, const cli_sink_plan *plan)
{
    if (*GDALGetDescription(input))
        GDALSetDescription(output, GDALGetDescription(input));
    return copy_metadata(output, input, plan) && copy_units(output, input, plan) &&
           copy_colours(output, input, plan);
}

/* Of an output with bands of its own, only those that each come from one band are named after it.
 */
static void name_band(GDALRasterBandH output, GDALDatasetH input, const cli_sink_plan *plan)
{
    const cli_raster *raster = &plan->source->raster;
    if (plan->band_count != cli_raster_data_bands(raster, raster->band_count))
        return;
    const int band = cli_raster_band_of(raster, GDALGetBandNumber(output) - 1);
    const char *name = GDALGetDescription(GDALGetRasterBand(input, band + 1));
    if (*name)
        GDALSetDescription(output, name);
}

static bool set_palette(GDALRasterBandH band, const cli_sink_plan *plan)
{
    GDALColorTableH table = GDALCreateColorTable(GPI_RGB);
    for (int byte = 0; byte <= UINT8_MAX; byte++) {
        const cli_colour colour = cli_colormap_colour(plan->palette, plan->range, byte);
        const uint8_t *c = colour.channels;
        GDALSetColorEntry(table, byte, &(GDALColorEntry){c[0], c[1], c[2], c[3]});
    }
    const bool is_set = GDALSetRasterColorTable(band, table) == CE_None;
    GDALDestroyColorTable(table);
    return is_set;
}

static bool set_nodata(GDALRasterBandH band, const cli_sink_plan *plan)
{
#if CLI_GDAL_HAS_INT64
    const cli_cell cell = cli_number_cell(plan->nodata, plan->type);
    if (plan->type == CLPLACE_INT64)
        return GDALSetRasterNoDataValueAsInt64(band, cell.i64) == CE_None;
    if (plan->type == CLPLACE_UINT64)
        return GDALSetRasterNoDataValueAsUInt64(band, cell.u64) == CE_None;
#endif
    return GDALSetRasterNoDataValue(band, (double)plan->nodata.exact) == CE_None;
}

clplace_status cli_gdal_describe(GDALDatasetH output, GDALDatasetH input, const cli_sink_plan *plan)
{
    bool is_ok =
        !input || (copy_metadata(output, input, plan) && copy_georeferencing(output, input, plan));
    for (int i = 1; is_ok && i <= GDALGetRasterCount(output); i++) {
        GDALRasterBandH band = GDALGetRasterBand(output, i);
        if (input && plan->band_count)
            name_band(band, input, plan);
        is_ok =
            (!input || plan->band_count || copy_band(band, GDALGetRasterBand(input, i), plan)) &&
            (!plan->palette || set_palette(band, plan)) &&
            (!plan->nodata.is_set || set_nodata(band, plan));
    }
    return cli_gdal_check_leniently(is_ok);
}
