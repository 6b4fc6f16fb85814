#include "formats/gdal/ground.h"

#include "base/text.h"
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

static clplace_status read_quantities(const cli_gdal_source *gdal, cli_georeference *found)
{
    const cli_raster *raster = &gdal->base.raster;
    found->quantities = calloc((size_t)raster->band_count, sizeof *found->quantities);
    if (!found->quantities)
        return clp_fail_host_memory();
    for (int i = 0; i < raster->band_count; i++) {
        if (raster->bands[i].is_alpha)
            continue;
        GDALRasterBandH band = GDALGetRasterBand(gdal->dataset, i + 1);
        const char *unit = GDALGetRasterUnitType(band);
        cli_quantity *quantity = &found->quantities[found->quantity_count++];
        quantity->scale = GDALGetRasterScale(band, NULL);
        quantity->offset = GDALGetRasterOffset(band, NULL);
        clp_text_append(quantity->unit, sizeof quantity->unit, "%s", unit ? unit : "");
        if (raster->is_palette)
            found->palette = hash_palette(band, found->palette);
    }
    return CLPLACE_OK;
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
    CLP_TRY(read_quantities(gdal, found));
    return cli_gdal_check_leniently(true);
}

bool cli_gdal_is_same_crs(const char *a, const char *b)
{
    static const char *const options[] = {"IGNORE_DATA_AXIS_TO_SRS_AXIS_MAPPING=YES", NULL};
    OGRSpatialReferenceH first = OSRNewSpatialReference(a);
    OGRSpatialReferenceH second = OSRNewSpatialReference(b);
    const bool is_same = first && second && OSRIsSameEx(first, second, options);
    OSRDestroySpatialReference(first);
    OSRDestroySpatialReference(second);
    cli_gdal_forget_errors();
    return is_same;
}
