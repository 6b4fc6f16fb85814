#include "formats/gdal/tiff_inks.h"

bool cli_tiff_has_inks(GDALDatasetH dataset)
{
    static const GDALColorInterp inks[] = {GCI_CyanBand, GCI_MagentaBand, GCI_YellowBand,
                                           GCI_BlackBand};
    bool has_inks = dataset && GDALGetRasterCount(dataset) >= 4;
    for (int i = 0; has_inks && i < 4; i++)
        has_inks = GDALGetRasterColorInterpretation(GDALGetRasterBand(dataset, i + 1)) == inks[i];
    return has_inks;
}

bool cli_tiff_hides_inks(GDALDatasetH dataset)
{
    const char *colours =
        cli_gdal_is_driver(GDALGetDatasetDriver(dataset), "GTiff")
            ? GDALGetMetadataItem(dataset, "SOURCE_COLOR_SPACE", "IMAGE_STRUCTURE")
            : NULL;
    return colours && EQUAL(colours, "CMYK");
}

clplace_status cli_tiff_reopen_with_inks(GDALDatasetH *dataset)
{
    if (!cli_tiff_hides_inks(*dataset))
        return CLPLACE_OK;
    char *name = CPLStrdup(CPLSPrintf(CLI_TIFF_RAW_PREFIX "%s", GDALGetDescription(*dataset)));
    cli_gdal_discard(dataset);
    *dataset = GDALOpen(name, GA_ReadOnly);
    if (*dataset)
        GDALSetDescription(*dataset, name + strlen(CLI_TIFF_RAW_PREFIX));
    CPLFree(name);
    return cli_gdal_require_leniently(*dataset != NULL, "open it as CMYK");
}
