#include "formats/gdal/supplement.h"

#include "base/text.h"
#include "formats/gdal/driver.h"
#include "message.h"

#include <cpl_minixml.h>
#include <gdal_utils.h>
#include <ogr_srs_api.h>

static bool add_nodata(const char *path, cli_number nodata)
{
    GDALDatasetH file = GDALOpen(path, GA_ReadOnly);
    const bool is_added = file && GDALSetRasterNoDataValue(GDALGetRasterBand(file, 1),
                                                           (double)nodata.exact) == CE_None;
    cli_gdal_discard(&file);
    return is_added;
}

/* Through GDAL, some drivers would again try to store the system in the file itself. */
static bool add_crs(const char *path, OGRSpatialReferenceH crs)
{
    char name[PATH_MAX + 8] = "";
    clp_text_append(name, sizeof name, "%s.aux.xml", path);
    CPLXMLNode *root = cli_is_regular_file(name)
                           ? CPLParseXMLFile(name)
                           : CPLCreateXMLNode(NULL, CXT_Element, "PAMDataset");
    char *text = NULL;
    const bool is_added = root && OSRExportToWkt(crs, &text) == OGRERR_NONE &&
                          CPLSetXMLValue(root, "SRS", text) &&
                          CPLSerializeXMLTreeToFile(root, name);
    CPLFree(text);
    CPLDestroyXMLNode(root);
    cli_gdal_forget_errors();
    return is_added;
}

bool cli_supplement_add(const char *path, GDALDriverH driver, const cli_sample *sample,
                        const cli_finding *finding)
{
    switch (finding->flaw) {
    case CLI_FLAW_PLACE:
        return !finding->has_transform &&
               GDALWriteWorldFile(path, "wld", (double *)sample->transform);
    case CLI_FLAW_NO_CRS:
        return add_crs(path, sample->crs);
    case CLI_FLAW_HOLES:
        return !finding->nodata.is_set && sample->plan->nodata.is_set && cli_gdal_is_text(driver) &&
               add_nodata(path, sample->plan->nodata);
    default:
        return false;
    }
}

/* Most programs that warp or merge take only a mask for all bands. */
static bool create_masks(GDALDatasetH file)
{
    const int count = GDALGetRasterCount(file);
    bool is_created = true;
    for (int i = 1; i <= count && is_created; i++)
        is_created = GDALCreateMaskBand(GDALGetRasterBand(file, i),
                                        count == 1 ? GMF_PER_DATASET : 0) == CE_None;
    return is_created;
}

/* The file may have another order of rows than its canvas, so its own cells are read. */
static clplace_status fill_masks(GDALDatasetH file)
{
    char **words = CSLTokenizeString("-of VRT -a_nodata nan -mask none");
    GDALTranslateOptions *options = GDALTranslateOptionsNew(words, NULL);
    GDALDatasetH view = options ? GDALTranslate("", file, options, NULL) : NULL;
    GDALTranslateOptionsFree(options);
    CSLDestroy(words);
    bool is_filled = view != NULL;
    for (int i = 1; i <= GDALGetRasterCount(file) && is_filled; i++)
        is_filled = GDALRasterBandCopyWholeRaster(GDALGetMaskBand(GDALGetRasterBand(view, i)),
                                                  GDALGetMaskBand(GDALGetRasterBand(file, i)), NULL,
                                                  NULL, NULL) == CE_None;
    const clplace_status status = cli_gdal_require(is_filled, "mark its holes with a mask");
    cli_gdal_discard(&view);
    return status;
}

clplace_status cli_supplement_mask_nan(const char *path)
{
    GDALDatasetH file = GDALOpen(path, GA_ReadOnly);
    CLP_TRY(cli_gdal_require_leniently(file != NULL, "open what it has written"));
    CPLErrorReset();
    const bool has_masks = create_masks(file);
    const bool takes_none = !has_masks && CPLGetLastErrorNo() == CPLE_NotSupported;
    clplace_status status = CLPLACE_OK;
    if (takes_none)
        cli_warn("its holes are NaN, which this format cannot declare as the nodata");
    else
        status = has_masks ? fill_masks(file) : cli_gdal_require(false, "add a mask");
    if (has_masks && status == CLPLACE_OK)
        return cli_gdal_close(&file);
    cli_gdal_discard(&file);
    return status;
}
