#include "formats/gdal/tiff_tags.h"

#include "formats/gdal/tiff_chain.h"
#include "message.h"

#include <stdlib.h>

#define PAGE_PREFIX "GTIFF_DIR:"

bool cli_tiff_tags_read(GDALDatasetH page, cli_tiff_tags *tags)
{
    if (!page || !cli_gdal_is_driver(GDALGetDatasetDriver(page), "GTiff"))
        return false;
    const char *offset = GDALGetMetadataItem(GDALGetRasterBand(page, 1), "IFD_OFFSET", "TIFF");
    const uint64_t start = offset ? strtoull(offset, NULL, 10) : 0;
    const char *name = GDALGetDescription(page);
    const char *rest =
        STARTS_WITH_CI(name, PAGE_PREFIX) ? strchr(name + strlen(PAGE_PREFIX), ':') : NULL;
    cli_tiff_chain chain = {0};
    cli_tiff_directory found;
    const bool is_read = start > 0 &&
                         cli_tiff_chain_open(&chain, rest ? rest + 1 : name, "rb") == CLPLACE_OK &&
                         cli_tiff_chain_read(&chain, start, &found) == CLPLACE_OK;
    cli_tiff_chain_close(&chain);
    if (is_read)
        *tags = (cli_tiff_tags){chain.offset_size == 8,    found.is_tiled,
                                found.predictor,           found.orientation,
                                found.has_imagej_metadata, found.has_reversed_bits};
    return is_read;
}

int cli_tiff_orientation(GDALDatasetH input)
{
    cli_tiff_tags tags = {0};
    const char *exif = input ? GDALGetMetadataItem(input, "EXIF_Orientation", NULL) : NULL;
    const long orientation = cli_tiff_tags_read(input, &tags) && tags.orientation
                                 ? tags.orientation
                                 : strtol(exif ? exif : "0", NULL, 10);
    return orientation > 1 && orientation <= 8 ? (int)orientation : 0;
}

clplace_status cli_tiff_set_orientation(const char *path, int orientation)
{
    cli_tiff_chain chain;
    clplace_status status = cli_tiff_chain_open(&chain, path, "r+b");
    if (status == CLPLACE_OK)
        status = cli_tiff_chain_set_orientation(&chain, orientation);
    cli_tiff_chain_close(&chain);
    if (status != CLPLACE_OK)
        clp_error_prefix("its orientation cannot be stored");
    return status;
}
