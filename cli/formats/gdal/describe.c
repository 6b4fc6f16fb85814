#include "formats/gdal/describe.h"

#include "base/error.h"
#include "formats/alpha.h"
#include "formats/gdal/source.h"
#include "formats/gdal/tiff_record.h"

#include <math.h>
#include <ogr_srs_api.h>

static bool starts_with_any(const char *text, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (STARTS_WITH_CI(text, prefixes[i]))
            return true;
    }
    return false;
}

/* netCDF writes VARIABLE#KEY, for the coordinates and the grid mapping too. */
static bool is_of_other_variable(const char *item, const cli_sink_plan *plan)
{
    const size_t end = strcspn(item, "#=");
    GDALDatasetH input = NULL;
    if (item[end] != '#' || STARTS_WITH(item, "NC_GLOBAL#") ||
        cli_gdal_page(plan->source, 0, &input) != CLPLACE_OK || !input)
        return false;
    const char *slash = memrchr(item, '/', end);
    const char *name = slash ? slash + 1 : item;
    const char *own = GDALGetMetadataItem(GDALGetRasterBand(input, 1), "NETCDF_VARNAME", NULL);
    return own && !(STARTS_WITH(name, own) && name + strlen(own) == item + end);
}

/* Metadata about the input's values is dropped, because it is not true of the output. */
static bool is_stale(const char *item, const cli_sink_plan *plan)
{
    static const char *const statistics[] = {"STATISTICS_",
                                             "TIFFTAG_MINSAMPLEVALUE=",
                                             "TIFFTAG_MAXSAMPLEVALUE=",
                                             "NODATA_VALUES=",
                                             "actual_range=",
                                             "DATAMIN=",
                                             "DATAMAX=",
                                             "DATASUM=",
                                             "CHECKSUM=",
                                             "default_stretch=",
                                             "z_plot_range="};
    /* netCDF's attributes would contradict the band's own type, nodata and offset. */
    static const char *const encodings[] = {
        "_FillValue=", "missing_value=", "add_offset=", "valid_range=",
        "valid_min=",  "valid_max=",     "_Unsigned="};
    static const char *const quantities[] = {
        "units=", "standard_name=", "long_name=", "reflectance_scale_factor="};
    if (is_of_other_variable(item, plan))
        return false;
    const cli_raster *input = &plan->source->raster;
    const cli_number declared = cli_number_rounded(input->bands[0].declared, input->type);
    const bool is_recoded = plan->is_difference || plan->type != input->type ||
                            !cli_number_equals(plan->nodata, declared);
    const char *hash = item + strcspn(item, "#=");
    const char *key = *hash == '#' ? hash + 1 : item;
    return starts_with_any(key, statistics, CLP_COUNT(statistics)) ||
           (plan->is_plain && STARTS_WITH_CI(key, "scale_factor=")) ||
           (plan->has_other_unit && starts_with_any(key, quantities, CLP_COUNT(quantities))) ||
           (is_recoded && starts_with_any(key, encodings, CLP_COUNT(encodings)));
}

/* An ENVI header also tells how its file is stored, and what GDAL shows in other ways. */
static bool is_stale_in_envi(const char *item, const cli_sink_plan *plan)
{
    static const char *const structural[] = {"samples=",
                                             "lines=",
                                             "bands=",
                                             "header_offset=",
                                             "file_type=",
                                             "file_compression=",
                                             "data_type=",
                                             "interleave=",
                                             "byte_order=",
                                             "major_frame_offsets=",
                                             "minor_frame_offsets=",
                                             "map_info=",
                                             "projection_info=",
                                             "coordinate_system_string=",
                                             "geo_points=",
                                             "rpc_info=",
                                             "band_names=",
                                             "data_ignore_value=",
                                             "data_gain_values=",
                                             "data_offset_values=",
                                             "classes=",
                                             "class_lookup=",
                                             "class_names="};
    const bool has_other_bands = cli_sink_band_count(plan) != plan->source->raster.band_count;
    /* GDAL describes a file by its path. */
    if (STARTS_WITH_CI(item, "description="))
        return strstr(item, cli_path_name(plan->source->path)) != NULL;
    return starts_with_any(item, structural, CLP_COUNT(structural)) ||
           (has_other_bands && strchr(item, '{'));
}

/* These tell how the input is stored, or point at its cells. */
static bool is_structural(const char *domain)
{
    static const char *const structural[] = {"IMAGE_STRUCTURE",
                                             CLI_RECORD_DOMAIN,
                                             "SUBDATASETS",
                                             "DERIVED_SUBDATASETS",
                                             "OVERVIEWS",
                                             "ERS",
                                             "LocationInfo",
                                             "vrt_sources",
                                             "TIFF",
                                             "_DEBUG_",
                                             "xml:VRT",
                                             "xml:gml.root-instance"};
    return starts_with_any(domain, structural, CLP_COUNT(structural));
}

static bool is_label(const char *domain)
{
    return STARTS_WITH_CI(domain, "json:") || EQUAL(domain, "xml:PDS4");
}

bool cli_gdal_is_document(const char *domain)
{
    return STARTS_WITH_CI(domain, "xml:") || STARTS_WITH_CI(domain, "json:");
}

bool cli_gdal_is_png_colour(const char *item)
{
    return STARTS_WITH(item, "PNG_") || STARTS_WITH(item, "SOURCE_ICC_PROFILE_NAME=");
}

char **cli_gdal_domains(GDALMajorObjectH object)
{
    char **domains = GDALGetMetadataDomainList(object);
    return CSLFindString(domains, "") < 0 ? CSLAddString(domains, "") : domains;
}

char **cli_gdal_true_metadata(GDALMajorObjectH input, const char *domain, const cli_sink_plan *plan)
{
    if (is_structural(domain) || (plan->is_difference && EQUAL(domain, "COLOR_PROFILE")))
        return NULL;
    char **items = CSLDuplicate(GDALGetMetadata(input, domain));
    const int count = CSLCount(items);
    int kept = 0;
    for (int i = 0; i < count; i++) {
        char *item = items[i];
        items[i] = NULL;
        if (is_stale(item, plan) || (EQUAL(domain, "ENVI") && is_stale_in_envi(item, plan)) ||
            (EQUAL(domain, "ISCE") && STARTS_WITH_CI(item, "FILE_NAME=")))
            CPLFree(item);
        else
            items[kept++] = item;
    }
    if (kept > 0)
        return items;
    CSLDestroy(items);
    return NULL;
}

/* Whether the raster that an item names lies apart from the input, so that the name stays true. */
static bool names_other_file(char **items, const char *key, const cli_source *source)
{
    char path[PATH_MAX];
    char own[PATH_MAX];
    cli_path_find_local_file(path, "", CSLFetchNameValueDef(items, key, ""));
    cli_path_find_local_file(own, "", source->path);
    if (!*path || cli_is_same_file(path, own) ||
        CPLFetchBool(items, CPLSPrintf("%s_RELATIVE_TO_SOURCE", key), false))
        return false;
    json_t *tiles = ((const cli_gdal_source *)source)->vrt.paths;
    for (void *at = json_object_iter(tiles); at; at = json_object_iter_next(tiles, at)) {
        if (cli_is_same_file(path, json_object_iter_key(at)))
            return false;
    }
    return true;
}

/*
 * The colour profile goes as a creation option instead. A label describes its own file too, so only
 * the driver that has read it gets it, and brings it up to date.
 */
static bool is_carried(GDALMajorObjectH input, const char *domain, const cli_sink_plan *plan)
{
    if (EQUAL(domain, "GEOLOCATION"))
        return names_other_file(GDALGetMetadata(input, domain), "X_DATASET", plan->source) &&
               names_other_file(GDALGetMetadata(input, domain), "Y_DATASET", plan->source);
    if (is_label(domain))
        return plan->driver && EQUAL(strchr(domain, ':') + 1, plan->driver);
    return !EQUAL(domain, "COLOR_PROFILE");
}

static bool copy_metadata(GDALMajorObjectH output, GDALMajorObjectH input,
                          const cli_sink_plan *plan)
{
    bool is_ok = true;
    char **domains = cli_gdal_domains(input);
    for (char **domain = domains; *domain; domain++) {
        char **items =
            is_carried(input, *domain, plan) ? cli_gdal_true_metadata(input, *domain, plan) : NULL;
        if (items)
            is_ok = GDALSetMetadata(output, items, *domain) != CE_Failure && is_ok;
        CSLDestroy(items);
    }
    CSLDestroy(domains);
    return is_ok;
}

/*
 * Only ENVI's own driver looks into its domain, and a TIFF's colour profile has no place for a
 * PNG's gamma or for a name. So these are listed with the rest.
 */
static bool show_foreign_items(GDALDatasetH output, GDALDatasetH input, const cli_sink_plan *plan)
{
    const bool is_envi = plan->driver && EQUAL(plan->driver, "ENVI");
    char **items = is_envi ? NULL : CSLDuplicate(GDALGetMetadata(output, "ENVI"));
    char **profile = cli_gdal_true_metadata(input, "COLOR_PROFILE", plan);
    for (char **item = profile; item && *item; item++)
        items = cli_gdal_is_png_colour(*item) ? CSLAddString(items, *item) : items;
    CSLDestroy(profile);
    if (!items)
        return true;
    items = CSLMerge(items, GDALGetMetadata(output, NULL));
    const bool is_ok = GDALSetMetadata(output, items, NULL) != CE_Failure;
    CSLDestroy(items);
    return is_ok;
}

static void complete_domains(GDALMajorObjectH copy, GDALMajorObjectH canvas)
{
    char **domains = GDALGetMetadataDomainList(canvas);
    for (char **domain = domains; domain && *domain; domain++) {
        char **items =
            **domain && !is_structural(*domain) ? GDALGetMetadata(canvas, *domain) : NULL;
        if (!items || is_label(*domain))
            continue;
        char **own = GDALGetMetadata(copy, *domain);
        if (own && cli_gdal_is_document(*domain))
            continue;
        char **all = own ? CSLMerge(CSLDuplicate(items), own) : CSLDuplicate(items);
        if (CSLCount(all) > CSLCount(own))
            (void)GDALSetMetadata(copy, all, *domain);
        CSLDestroy(all);
    }
    CSLDestroy(domains);
}

static void complete_band(GDALRasterBandH copy, GDALRasterBandH canvas)
{
    complete_domains(copy, canvas);
    if (*GDALGetRasterUnitType(canvas) && !*GDALGetRasterUnitType(copy))
        (void)GDALSetRasterUnitType(copy, GDALGetRasterUnitType(canvas));
}

void cli_gdal_complete_metadata(GDALDatasetH copy, GDALDatasetH canvas)
{
    CPLPushErrorHandler(CPLQuietErrorHandler);
    complete_domains(copy, canvas);
    for (int i = 1; i <= GDALGetRasterCount(copy) && i <= GDALGetRasterCount(canvas); i++)
        complete_band(GDALGetRasterBand(copy, i), GDALGetRasterBand(canvas, i));
    CPLPopErrorHandler();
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
    const double own = GDALGetRasterScale(input, NULL);
    const double scale = plan->is_plain ? 1 : plan->is_deviation ? fabs(own) : own;
    const double offset = plan->is_plain ? 0 : plan->offset_gain * GDALGetRasterOffset(input, NULL);
    const char *unit = plan->has_other_unit ? "" : GDALGetRasterUnitType(input);
    if (!*unit && GDALGetRasterColorInterpretation(input) != GCI_AlphaBand)
        unit = plan->unit;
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

    if (plan->is_grey)
        return true;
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

/* GDAL adds an ENVI band's wavelength to its name each time that it reads the file. */
static void copy_name(GDALRasterBandH output, GDALRasterBandH input, const cli_sink_plan *plan)
{
    const char *name = GDALGetDescription(input);
    const char *wavelength = GDALGetMetadataItem(input, "wavelength", NULL);
    const char *added = wavelength && plan->driver && EQUAL(plan->driver, "ENVI")
                            ? strstr(name, CPLSPrintf(" (%s", wavelength))
                            : NULL;
    if (*name)
        GDALSetDescription(output, added ? CPLSPrintf("%.*s", (int)(added - name), name) : name);
}

static bool copy_band(GDALRasterBandH output, GDALRasterBandH input, const cli_sink_plan *plan)
{
    copy_name(output, input, plan);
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
        !input || (copy_metadata(output, input, plan) && show_foreign_items(output, input, plan) &&
                   copy_georeferencing(output, input, plan));
    for (int i = 1; is_ok && i <= GDALGetRasterCount(output); i++) {
        GDALRasterBandH band = GDALGetRasterBand(output, i);
        if (input && plan->band_count)
            name_band(band, input, plan);
        is_ok =
            (!input || plan->band_count || copy_band(band, GDALGetRasterBand(input, i), plan)) &&
            (!plan->palette || set_palette(band, plan)) &&
            (!plan->nodata.is_set || set_nodata(band, plan));
    }
    return cli_gdal_require_leniently(is_ok, "give it the input's georeferencing and metadata");
}
