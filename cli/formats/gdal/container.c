#include "formats/gdal/container.h"

#include "base/text.h"
#include "formats/gdal/sidecar_users.h"
#include "formats/gdal/source.h"
#include "formats/gdal/text_grid.h"
#include "message.h"

#include <ogr_api.h>

#define CLASSES_LOST "its table of class names would be lost; write to another file"
#define ADVICE "write to another file, or delete this one first"

/* The rasters, variables or layers of a file. */
typedef struct parts {
    int count;
    bool has_numbered_bands;
    char names[200];
} parts;

static void add_part(parts *found, const char *name)
{
    clp_text_append(found->names, sizeof found->names, "%s%s", found->count++ ? ", " : "", name);
}

#if GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 1, 0)

static bool is_coordinate_system(GDALMDArrayH array)
{
    static const char *const marks[] = {"grid_mapping_name", "spatial_ref", "crs_wkt"};
    bool is_marked = false;
    for (size_t i = 0; i < CLP_COUNT(marks); i++) {
        GDALAttributeH attribute = GDALMDArrayGetAttribute(array, marks[i]);
        is_marked |= attribute != NULL;
        GDALAttributeRelease(attribute);
    }
    return is_marked;
}

/*
 * A coordinate variable belongs to the raster that uses it, so it does not count as data of its
 * own.
 */
static bool is_data(GDALMDArrayH array, const char *name)
{
    size_t rank = 0;
    GDALDimensionH *axes = GDALMDArrayGetDimensions(array, &rank);
    const bool is_axis = rank == 1 && strcmp(GDALDimensionGetName(axes[0]), name) == 0;
    GDALReleaseDimensions(axes, rank);
    if (rank == 0)
        return !is_coordinate_system(array);
    return !is_axis && !EQUAL(name, "lat") && !EQUAL(name, "lon");
}

/* Bounds and further coordinates belong to the variable that names them. */
static char **list_companions(GDALGroupH group, char **names)
{
    char **companions = NULL;
    for (char **name = names; name && *name; name++) {
        GDALMDArrayH array = GDALGroupOpenMDArray(group, *name, NULL);
        companions = array ? cli_netcdf_add_companions(companions, array) : companions;
        GDALMDArrayRelease(array);
    }
    return companions;
}

static void add_variables(parts *found, GDALGroupH group)
{
    static const char *const options[] = {"SHOW_ZERO_DIM=YES", NULL};
    char **names = GDALGroupGetMDArrayNames(group, (CSLConstList)options);
    char **companions = list_companions(group, names);
    for (char **name = names; name && *name; name++) {
        if (CSLFindStringCaseSensitive(companions, *name) >= 0)
            continue;
        /* GDAL writes the bands of one raster as Band1, Band2 and so on. */
        const bool is_band = STARTS_WITH(*name, "Band") && CPLAtof(*name + strlen("Band")) >= 1;
        GDALMDArrayH array = GDALGroupOpenMDArray(group, *name, NULL);
        if (!(is_band && found->has_numbered_bands) && (!array || is_data(array, *name)))
            add_part(found, *name);
        found->has_numbered_bands |= is_band;
        GDALMDArrayRelease(array);
    }
    CSLDestroy(companions);
    CSLDestroy(names);
    names = GDALGroupGetGroupNames(group, NULL);
    for (char **name = names; name && *name; name++) {
        GDALGroupH inner = GDALGroupOpenGroup(group, *name, NULL);
        if (inner)
            add_variables(found, inner);
        GDALGroupRelease(inner);
    }
    CSLDestroy(names);
}

/*
 * A variable with one axis, such as a time series, is no subdataset. Only GDAL's multidimensional
 * API lists it.
 */
static bool list_variables(parts *found, const char *path)
{
    static const char *const drivers[] = {"netCDF", "HDF5", "HDF4", NULL};
    GDALDatasetH file = GDALOpenEx(path, GDAL_OF_MULTIDIM_RASTER, drivers, NULL, NULL);
    GDALGroupH root = file ? GDALDatasetGetRootGroup(file) : NULL;
    const bool is_listed = root != NULL;
    if (root)
        add_variables(found, root);
    GDALGroupRelease(root);
    cli_gdal_discard(&file);
    return is_listed;
}

#else

static bool list_variables(parts *found, const char *path)
{
    (void)found;
    (void)path;
    return false;
}

#endif

/* The pages of a TIFF are one volume. */
static void list_rasters(parts *found, GDALDatasetH raster)
{
    if (!raster || cli_gdal_is_driver(GDALGetDatasetDriver(raster), "GTiff"))
        return;
    char **items = GDALGetMetadata(raster, "SUBDATASETS");
    for (char **item = items; item && *item; item++) {
        const char *name = strstr(*item, "_NAME=");
        if (name)
            add_part(found, name + strlen("_NAME="));
    }
}

/*
 * Only some drivers' layers count, because others show a raster's own cells or footprint as a
 * layer.
 */
static clplace_status check_layers(const char *path)
{
    static const char *const drivers[] = {"GPKG", "SQLite", "PCIDSK", "PDF", "PDS4", NULL};
    GDALDatasetH file = GDALOpenEx(path, GDAL_OF_VECTOR, drivers, NULL, NULL);
    parts layers = {0};
    for (int i = 0; file && i < GDALDatasetGetLayerCount(file); i++)
        add_part(&layers, OGR_L_GetName(GDALDatasetGetLayer(file, i)));
    cli_gdal_discard(&file);
    if (layers.count > 0)
        return cli_fail("it holds layers that would be lost (%s); " ADVICE, layers.names);
    return CLPLACE_OK;
}

static clplace_status check_parts(const char *path)
{
    parts found = {0};
    GDALDatasetH raster = GDALOpenEx(path, GDAL_OF_RASTER, NULL, NULL, NULL);
    const bool is_raster = raster != NULL;
    const bool has_variables = list_variables(&found, path);
    if (!has_variables)
        list_rasters(&found, raster);
    cli_gdal_discard(&raster);
    if (found.count > 1)
        return cli_fail("it holds several parts, and the others would be lost (%s); " ADVICE,
                        found.names);
    CLP_TRY(check_layers(path));
    char user[PATH_MAX] = "";
    if (!is_raster)
        CLP_TRY(cli_sidecar_find_user(path, NULL, user));
    return *user ? cli_fail("it is a part of '%s'; write to another file", user) : CLPLACE_OK;
}

/* A histogram and a colour table are kept as attribute tables too, and say nothing of classes. */
bool cli_gdal_names_classes(GDALRasterAttributeTableH table)
{
    for (int column = 0; table && column < GDALRATGetColumnCount(table); column++) {
        const GDALRATFieldUsage usage = GDALRATGetUsageOfCol(table, column);
        if (usage == GFU_Generic || usage == GFU_Name)
            return true;
    }
    return false;
}

static clplace_status check_classes(const cli_sink_plan *plan)
{
    const cli_raster *raster = &plan->source->raster;
    const bool keeps_names = !plan->is_difference && plan->type == raster->type;
    GDALDatasetH input;
    CLP_TRY(cli_gdal_page(plan->source, 0, &input));
    for (int i = 1; input && i <= raster->band_count; i++) {
        GDALRasterBandH band = GDALGetRasterBand(input, i);
        if (cli_gdal_names_classes(GDALGetDefaultRAT(band)) ||
            (!keeps_names && GDALGetRasterCategoryNames(band)))
            return cli_fail(CLASSES_LOST);
    }
    return CLPLACE_OK;
}

clplace_status cli_gdal_check_class_names(const cli_sink_plan *plan, const char *destination,
                                          GDALDatasetH written)
{
    GDALDatasetH input = NULL;
    if (cli_is_same_file(plan->source->path, destination))
        CLP_TRY(cli_gdal_page(plan->source, 0, &input));
    for (int i = 1; input && i <= plan->source->raster.band_count && !plan->band_count; i++) {
        if (CSLCount(GDALGetRasterCategoryNames(GDALGetRasterBand(written, i))) <
            CSLCount(GDALGetRasterCategoryNames(GDALGetRasterBand(input, i))))
            return cli_fail(CLASSES_LOST);
    }
    return CLPLACE_OK;
}

static bool holds_table(const char *path, const char *table)
{
    char **options = CSLSetNameValue(NULL, "TABLE", table);
    GDALDatasetH raster =
        GDALOpenEx(path, GDAL_OF_RASTER, NULL, (const char *const *)options, NULL);
    const bool is_held = raster != NULL;
    cli_gdal_discard(&raster);
    CSLDestroy(options);
    return is_held;
}

clplace_status cli_gdal_keep_table_name(const char *destination, char ***options)
{
    static const char *const drivers[] = {"GPKG", NULL};
    static const char query[] = "SELECT table_name FROM gpkg_contents "
                                "WHERE data_type IN ('tiles', '2d-gridded-coverage')";
    if (CSLFetchNameValue(*options, "RASTER_TABLE"))
        return CLPLACE_OK;
    CPLPushErrorHandler(CPLQuietErrorHandler); /* it may be absent, or damaged */
    GDALDatasetH file = GDALOpenEx(destination, GDAL_OF_RASTER, drivers, NULL, NULL);
    CPLPopErrorHandler();
    if (!file)
        return CLPLACE_OK;
    OGRLayerH tables = GDALDatasetExecuteSQL(file, query, NULL, NULL);
    OGRFeatureH table = tables ? OGR_L_GetNextFeature(tables) : NULL;
    const clplace_status status = cli_gdal_require(table != NULL, "find the old raster's table");
    if (table)
        *options = CSLSetNameValue(*options, "RASTER_TABLE", OGR_F_GetFieldAsString(table, 0));
    OGR_F_Destroy(table);
    GDALDatasetReleaseResultSet(file, tables);
    cli_gdal_discard(&file);
    return status;
}

/* Some creation options make the output one part of the file. */
static clplace_status check_options(const cli_sink_plan *plan, const char *destination)
{
    char **options = cli_gdal_options(plan);
    const char *table = CSLFetchNameValue(options, "RASTER_TABLE");
    const char *adds = CSLFetchBoolean(options, "APPEND_SUBDATASET", FALSE) ? "APPEND_SUBDATASET"
                       : table && !holds_table(destination, table)          ? "RASTER_TABLE"
                                                                            : NULL;
    CSLDestroy(options);
    return adds ? cli_fail("it exists, and clplace cannot add to a file (%s); " ADVICE, adds)
                : CLPLACE_OK;
}

static clplace_status check(const cli_sink_plan *plan, const char *destination)
{
    CLP_TRY(check_options(plan, destination));
    CLP_TRY(check_parts(destination));
    if (!cli_is_same_file(plan->source->path, destination))
        return CLPLACE_OK;
    if (cli_text_grid_has_other_columns(plan->source))
        return cli_fail(
            "it has more columns than x, y and z, which would be lost; write to another file");
    return check_classes(plan);
}

clplace_status cli_gdal_check_replacement(const cli_sink_plan *plan, const char *destination)
{
    CPLPushErrorHandler(CPLQuietErrorHandler); /* it may be no raster at all */
    const clplace_status status = check(plan, destination);
    CPLPopErrorHandler();
    return status;
}
