#include "formats/gdal/driver.h"

#include "base/text.h"
#include "formats/gdal/lossy.h"
#include "formats/gdal/source.h"
#include "formats/gdal/text_grid.h"
#include "message.h"

/* Whether the driver's list of words under `key` has `word`, in any letter case. */
static bool lists(GDALDriverH driver, const char *key, const char *word)
{
    const char *text = GDALGetMetadataItem(driver, key, NULL);
    char **words = text ? CSLTokenizeString(text) : NULL;
    const bool is_listed = CSLFindString(words, word) >= 0;
    CSLDestroy(words);
    return is_listed;
}

/* A VRT holds no cells: it would only point at the scratch file. */
static bool writes_rasters(GDALDriverH driver)
{
    return !cli_gdal_is_driver(driver, "VRT") && !cli_gdal_is_driver(driver, "MEM") &&
           lists(driver, GDAL_DCAP_RASTER, "YES") &&
           (lists(driver, GDAL_DCAP_CREATE, "YES") || lists(driver, GDAL_DCAP_CREATECOPY, "YES"));
}

GDALDriverH cli_gdal_driver_for(const char *extension)
{
    cli_gdal_start();
    for (int i = 0; i < GDALGetDriverCount(); i++) {
        GDALDriverH driver = GDALGetDriver(i);
        if (lists(driver, GDAL_DMD_EXTENSIONS, extension) && writes_rasters(driver))
            return driver;
    }
    return EQUAL(extension, "csv") ? GDALGetDriverByName("XYZ") : NULL;
}

/* Since release 3.9, GDAL knows the drivers of plugins that are not installed, and where to get
 * them. */
clplace_status cli_gdal_check_plugin(const char *extension)
{
#if GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 9, 0)
    CPLErrorReset();
    CPLPushErrorHandler(CPLQuietErrorHandler);
    CSLDestroy(GDALGetOutputDriversForDatasetName(CPLSPrintf("a.%s", extension), GDAL_OF_RASTER,
                                                  true, true));
    CPLPopErrorHandler();
    if (strstr(CPLGetLastErrorMsg(), "plugin"))
        return cli_fail("%s", CPLGetLastErrorMsg());
#endif
    (void)extension;
    return CLPLACE_OK;
}

/* Some sources are read from a copy in another format, so the file itself is asked then. */
const char *cli_gdal_source_driver(cli_source *source)
{
    GDALDatasetH input = NULL;
    if (cli_gdal_page(source, 0, &input) != CLPLACE_OK || !input)
        return NULL;
    /* GDAL knows few of the spellings of a text grid, and writes none of GRASS. */
    const cli_text_kind kind = cli_text_source_kind(source);
    if (kind != CLI_TEXT_NONE)
        return kind == CLI_TEXT_POINTS ? "XYZ" : "AAIGrid";
    CPLPushErrorHandler(CPLQuietErrorHandler);
    GDALDriverH driver = strcmp(GDALGetDescription(input), source->path) == 0
                             ? GDALGetDatasetDriver(input)
                             : GDALIdentifyDriverEx(source->path, GDAL_OF_RASTER, NULL, NULL);
    CPLPopErrorHandler();
    return driver && writes_rasters(driver) ? GDALGetDriverShortName(driver) : NULL;
}

/* GDAL finds a missing driver only by its extension, which is its name in most cases. */
static const char *extension_of_plugin(const char *name)
{
    static const char *const names[] = {"netcdf", "jp2openjpeg", "grib", "jpegxl"};
    static const char *const extensions[] = {"nc", "jp2", "grb2", "jxl"};
    const int found = clp_text_find(name, names, CLP_COUNT(names));
    return found < 0 ? name : extensions[found];
}

clplace_status cli_gdal_find_driver(const char *text, const char **name)
{
    cli_gdal_start();
    GDALDriverH driver = GDALGetDriverByName(text);
    if (driver && !writes_rasters(driver))
        return clp_fail_argument("GDAL's driver %s writes no files of cells",
                                 GDALGetDriverShortName(driver));
    driver = driver ? driver : cli_gdal_driver_for(text);
    if (!driver) {
        CLP_TRY(cli_gdal_check_plugin(extension_of_plugin(text)));
        return clp_fail_argument("unknown format '%s'; expected GTiff, COG, PNG, JPEG, NPY or "
                                 "another of 'gdalinfo --formats'",
                                 text);
    }
    *name = GDALGetDriverShortName(driver);
    return CLPLACE_OK;
}

bool cli_gdal_is_tiff(GDALDriverH driver)
{
    return cli_gdal_is_driver(driver, "GTiff") || cli_gdal_is_driver(driver, "COG");
}

bool cli_gdal_is_text(GDALDriverH driver)
{
    static const char *const names[] = {"aaigrid", "gsag", "xyz", "zmap"};
    return clp_text_find(GDALGetDriverShortName(driver), names, CLP_COUNT(names)) >= 0;
}

bool cli_gdal_takes_option(GDALDriverH driver, const char *key)
{
    const char *list = GDALGetMetadataItem(driver, GDAL_DMD_CREATIONOPTIONLIST, NULL);
    return list && strstr(list, key);
}

/* Older releases list no extension for COG. */
cli_extension cli_gdal_extension(const char *name, const char *preferred)
{
    GDALDriverH driver = GDALGetDriverByName(EQUAL(name, "COG") ? "GTiff" : name);
    const char *listed = GDALGetMetadataItem(driver, GDAL_DMD_EXTENSIONS, NULL);
    const char *chosen = lists(driver, GDAL_DMD_EXTENSIONS, preferred) ? preferred : listed;
    cli_extension found = {""};
    if (chosen)
        clp_text_append(found.text, sizeof found.text, "%.*s", (int)strcspn(chosen, " "), chosen);
    return found;
}

static clplace_status check_shape(GDALDriverH driver, const cli_raster *raster)
{
    const char *name = GDALGetDriverShortName(driver);
    const bool has_pages = cli_gdal_is_driver(driver, "GTiff");
    if (raster->rank != 2 && !(raster->rank == 3 && has_pages))
        return clp_fail_argument("%s holds arrays of %s axes, and this has %d; write %s", name,
                                 has_pages ? "2 or 3" : "2", raster->rank,
                                 raster->rank == 3 ? ".tif or .npy" : ".npy");
    for (int axis = 0; axis < raster->rank; axis++) {
        if (raster->shape[axis] < 1 || raster->shape[axis] > INT_MAX)
            return clp_fail_argument("%s holds 1 to %d cells along an axis; write .npy", name,
                                     INT_MAX);
    }
    return CLPLACE_OK;
}

bool cli_gdal_holds(GDALDriverH driver, clplace_type type)
{
    const GDALDataType theirs = cli_gdal_type(type);
    if (theirs == GDT_Unknown)
        return false;
    if (type == CLPLACE_INT8 && !CLI_GDAL_HAS_INT8)
        return cli_gdal_is_driver(driver, "GTiff");
    /* This driver writes all digits of a double, but does not list the type. */
    if (type == CLPLACE_FLOAT64 && cli_gdal_is_driver(driver, "AAIGrid"))
        return true;
    /* A driver that lists no types is checked after it has written the file. */
    return cli_gdal_is_driver(driver, "GTiff") ||
           !GDALGetMetadataItem(driver, GDAL_DMD_CREATIONDATATYPES, NULL) ||
           lists(driver, GDAL_DMD_CREATIONDATATYPES, GDALGetDataTypeName(theirs));
}

static clplace_status check_type(GDALDriverH driver, clplace_type type)
{
    if (cli_gdal_holds(driver, type))
        return CLPLACE_OK;
    char names[128] = "";
    for (clplace_type other = CLPLACE_INT8; other <= CLPLACE_FLOAT64; other++) {
        if (cli_gdal_holds(driver, other))
            clp_text_append(names, sizeof names, "%s%s", *names ? ", " : "",
                            clplace_type_name(other));
    }
    return clp_fail_argument("%s cannot hold %s; write another format, or give --dtype (%s)",
                             GDALGetDriverShortName(driver), clplace_type_name(type), names);
}

/* Such a format would take a second or a fourth band for alpha. */
static clplace_status check_picture(GDALDriverH driver, const cli_sink_plan *plan)
{
    const char *name = GDALGetDriverShortName(driver);
    const bool is_lossy = cli_gdal_is_lossy_picture(driver, plan);
    if (is_lossy && plan->source->raster.rank != 2)
        return clp_fail_argument("a lossy picture cannot have pages; give another COMPRESS");
    if ((is_lossy || (plan->is_picture && cli_is_picture_format("", name))) &&
        plan->band_count != 1 && plan->band_count != 3)
        return clp_fail_argument("a picture in this format has 1 or 3 bands, and this has %d; "
                                 "write a lossless .tif with --stretch",
                                 plan->band_count);
    return CLPLACE_OK;
}

/* GDAL itself only warns of a misspelt option, and goes on without it. */
static clplace_status check_options(GDALDriverH driver, const cli_sink_plan *plan)
{
    CPLPushErrorHandler(CPLQuietErrorHandler);
    const bool is_valid =
        !plan->options[0] || GDALValidateCreationOptions(driver, (char **)plan->options);
    CPLPopErrorHandler();
    return is_valid ? CLPLACE_OK : clp_fail_argument("--co: %s", CPLGetLastErrorMsg());
}

clplace_status cli_gdal_driver_check(GDALDriverH driver, const cli_sink_plan *plan)
{
    CLP_TRY(check_shape(driver, &plan->source->raster));
    CLP_TRY(check_type(driver, plan->type));
    CLP_TRY(check_picture(driver, plan));
    return check_options(driver, plan);
}
