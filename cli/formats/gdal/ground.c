#include "formats/gdal/ground.h"

#include "base/error.h"
#include "formats/gdal/source.h"

#include <ogr_srs_api.h>
#include <stdlib.h>
#include <xxhash.h>

static uint64_t hash_palette(GDALRasterBandH band, uint64_t hash)
{
    GDALColorTableH table = GDALGetRasterColorTable(band);
    for (int i = 0; table && i < GDALGetColorEntryCount(table); i++) {
        const GDALColorEntry *entry = GDALGetColorEntry(table, i);
        const int colour[] = {i, entry->c1, entry->c2, entry->c3};
        if (entry->c1 || entry->c2 || entry->c3) /* formats pad a table with black */
            hash = XXH3_64bits_withSeed(colour, sizeof colour, hash);
    }
    return hash;
}

clplace_status cli_gdal_georeference(cli_source *source, cli_georeference *found)
{
    const cli_gdal_source *gdal = (const cli_gdal_source *)source;
    double transform[6];
    if (GDALGetGeoTransform(gdal->dataset, transform) == CE_None)
        found->grid = cli_grid_make(transform, GDALGetRasterYSize(gdal->dataset),
                                    GDALGetRasterXSize(gdal->dataset));
    const char *crs = GDALGetProjectionRef(gdal->dataset);
    if (crs && *crs) {
        found->crs = strdup(crs);
        if (!found->crs)
            return clp_fail_host_memory();
    }
    for (int i = 0; source->raster.is_palette && i < source->raster.band_count; i++) {
        if (!source->raster.bands[i].is_alpha)
            found->palette = hash_palette(GDALGetRasterBand(gdal->dataset, i + 1), found->palette);
    }
    return cli_gdal_check_leniently(true);
}

/* It has many names and codes, but is always Mercator's projection of the same sphere. */
static bool is_web_mercator(OGRSpatialReferenceH system)
{
    char *text = NULL;
    const bool is_it = OSRExportToProj4(system, &text) == OGRERR_NONE &&
                       strstr(text, "+proj=merc ") && strstr(text, "+y_0=0 ") &&
                       (strstr(text, "+lat_ts=0 ") || strstr(text, "+k=1 ")) &&
                       (strstr(text, "+a=6378137 +b=6378137 ") || strstr(text, "+R=6378137 "));
    CPLFree(text);
    return is_it;
}

static cli_crs_units units_of(OGRSpatialReferenceH system)
{
    const double vertical =
        OSRIsVertical(system) ? OSRGetTargetLinearUnits(system, "VERT_CS", NULL) : 0;
    if (OSRIsGeographic(system)) {
        const double inverse = OSRGetInvFlattening(system, NULL);
        return (cli_crs_units){CLI_CRS_ANGLES, OSRGetAngularUnits(system, NULL), vertical,
                               OSRGetSemiMajor(system, NULL), inverse > 0 ? 1 / inverse : 0};
    }
    return (cli_crs_units){is_web_mercator(system) ? CLI_CRS_WEB_MERCATOR : CLI_CRS_LENGTHS,
                           OSRGetLinearUnits(system, NULL), vertical, SRS_WGS84_SEMIMAJOR,
                           1 / SRS_WGS84_INVFLATTENING};
}

cli_crs_units cli_gdal_crs_units(const char *crs)
{
    CPLPushErrorHandler(CPLQuietErrorHandler);
    OGRSpatialReferenceH system = OSRNewSpatialReference(crs);
    const cli_crs_units units = system ? units_of(system) : cli_crs_units_of(NULL);
    OSRDestroySpatialReference(system);
    CPLPopErrorHandler();
    return units;
}

static bool are_same(const char *a, const char *b)
{
    static const char *const options[] = {"IGNORE_DATA_AXIS_TO_SRS_AXIS_MAPPING=YES", NULL};
    OGRSpatialReferenceH first = OSRNewSpatialReference(a);
    OGRSpatialReferenceH second = OSRNewSpatialReference(b);
    const bool is_same = first && second && OSRIsSameEx(first, second, options);
    OSRDestroySpatialReference(first);
    OSRDestroySpatialReference(second);
    return is_same;
}

/* Destroys `system`, and returns its Esri WKT to CPLFree(), or NULL. */
static char *to_esri_text(OGRSpatialReferenceH system)
{
    static const char *const options[] = {"FORMAT=WKT1_ESRI", NULL};
    char *text = NULL;
    if (!system || OSRExportToWktEx(system, &text, options) != OGRERR_NONE) {
        CPLFree(text);
        text = NULL;
    }
    OSRDestroySpatialReference(system);
    return text;
}

/* Frees both texts. A system without a vertical part is taken to have the other's. */
static bool are_same_esri_texts(char *a, char *b)
{
    char *heights[] = {a ? strstr(a, ",VERTCS[") : NULL, b ? strstr(b, ",VERTCS[") : NULL};
    if (!heights[0] != !heights[1])
        *(heights[0] ? heights[0] : heights[1]) = '\0';
    const bool is_same = a && b && (strcmp(a, b) == 0 || are_same(a, b));
    CPLFree(a);
    CPLFree(b);
    return is_same;
}

/*
 * Systems are compared in Esri's WKT, which has no axis order: a .prj loses that, and a raster's
 * transform ignores it.
 */
bool cli_gdal_is_same_crs(const char *a, const char *b)
{
    CPLPushErrorHandler(CPLQuietErrorHandler);
    const bool is_same =
        are_same(a, b) || are_same_esri_texts(to_esri_text(OSRNewSpatialReference(a)),
                                              to_esri_text(OSRNewSpatialReference(b)));
    CPLPopErrorHandler();
    return is_same;
}

static char *read_prj(const char *path)
{
    char **lines = CSLLoad(path);
    OGRSpatialReferenceH system = OSRNewSpatialReference(NULL);
    const bool is_read = lines && system && OSRImportFromESRI(system, lines) == OGRERR_NONE;
    CSLDestroy(lines);
    if (is_read)
        return to_esri_text(system);
    OSRDestroySpatialReference(system);
    return NULL;
}

bool cli_gdal_are_same_prj(const char *a, const char *b)
{
    return are_same_esri_texts(read_prj(a), read_prj(b));
}
