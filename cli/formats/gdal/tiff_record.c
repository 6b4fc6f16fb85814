#include "formats/gdal/tiff_record.h"

#include "base/error.h"

#include <stdlib.h>

#define ITEM "RECORD"

clplace_status cli_tiff_record_set(GDALDatasetH tiff, const char *record)
{
    return cli_gdal_require(!record || GDALSetMetadataItem(tiff, ITEM, record, CLI_RECORD_DOMAIN) ==
                                           CE_None,
                            "store its record");
}

static GDALDatasetH open_tiff(const char *path, unsigned flags)
{
    static const char *const drivers[] = {"GTiff", NULL};
    return GDALOpenEx(path, GDAL_OF_RASTER | flags, drivers, NULL, NULL);
}

clplace_status cli_tiff_record_replace(const char *path, const json_t *record)
{
    char *text = json_dumps(record, JSON_COMPACT | JSON_ENSURE_ASCII);
    if (!text)
        return clp_fail_host_memory();
    GDALDatasetH tiff = open_tiff(path, GDAL_OF_UPDATE | GDAL_OF_VERBOSE_ERROR);
    clplace_status status = tiff ? cli_tiff_record_set(tiff, text)
                                 : cli_gdal_require(false, "open it to store its record");
    if (status == CLPLACE_OK)
        status = cli_gdal_close(&tiff);
    cli_gdal_discard(&tiff);
    free(text);
    return status;
}

static bool has_last_cell(GDALRasterBandH band)
{
    double cell;
    return GDALRasterIO(band, GF_Read, GDALGetRasterBandXSize(band) - 1,
                        GDALGetRasterBandYSize(band) - 1, 1, 1, &cell, 1, 1, GDT_Float64, 0,
                        0) == CE_None;
}

/*
 * The record is at the start of the file and survives an interrupted copy, so the file's end is
 * checked too.
 */
static bool has_its_end(GDALDatasetH tiff)
{
    CPLErrorReset(); /* a page or a mask that cannot be found is an error, but fails no call */
    char **pages = GDALGetMetadata(tiff, "SUBDATASETS");
    if (CPLGetLastErrorType() == CE_Failure)
        return false;
    const int count = CSLCount(pages); /* a name and a description for each */
    GDALDatasetH last = count >= 2 ? open_tiff(CPLParseNameValue(pages[count - 2], NULL), 0) : tiff;
    GDALRasterBandH band = last ? GDALGetRasterBand(last, GDALGetRasterCount(last)) : NULL;
    const bool is_whole = band && has_last_cell(band) && has_last_cell(GDALGetMaskBand(band));
    if (last != tiff)
        cli_gdal_discard(&last);
    return is_whole;
}

json_t *cli_tiff_record_load(const char *path, bool *is_cut_off)
{
    cli_gdal_start();
    CPLPushErrorHandler(CPLQuietErrorHandler);
    GDALDatasetH tiff = open_tiff(path, 0);
    const char *text = tiff ? GDALGetMetadataItem(tiff, ITEM, CLI_RECORD_DOMAIN) : NULL;
    json_t *record = text ? json_loads(text, 0, NULL) : NULL;
    *is_cut_off = record && !has_its_end(tiff);
    cli_gdal_discard(&tiff);
    CPLPopErrorHandler();
    return record;
}
