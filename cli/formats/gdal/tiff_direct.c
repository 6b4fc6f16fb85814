#include "formats/gdal/tiff_direct.h"

#include "base/region.h"
#include "formats/gdal/tiff_tags.h"
#include "formats/paths.h"

enum {
    /* A smaller window shares most of its blocks with others, and a narrower one most of a row. */
    LEAST_CELLS = 1 << 18,
    LEAST_WIDTH = 256
};

static int64_t tiff_number(GDALDatasetH dataset, const char *key)
{
    const char *text = GDALGetMetadataItem(GDALGetRasterBand(dataset, 1), key, "TIFF");
    return text ? CPLAtoGIntBig(text) : 0;
}

/* GDAL's direct reads would run past the end of a short block. A last strip may have fewer rows. */
static bool has_full_blocks(GDALDatasetH dataset)
{
    const int64_t height = GDALGetRasterYSize(dataset);
    const int64_t width = GDALGetRasterXSize(dataset);
    const int size = GDALGetDataTypeSizeBytes(GDALGetRasterDataType(GDALGetRasterBand(dataset, 1)));
    int64_t block[2];
    cli_gdal_block(dataset, 2, block);
    for (int row = 0; row * block[0] < height; row++) {
        const int64_t bytes = clp_min(block[0], height - row * block[0]) * block[1] * size;
        for (int column = 0; column * block[1] < width; column++) {
            if (tiff_number(dataset, CPLSPrintf("BLOCK_SIZE_%d_%d", column, row)) < bytes)
                return false;
        }
    }
    return true;
}

/* Only libtiff turns the bits of each byte round, and GDAL's direct reads go past it. */
static bool has_usual_bit_order(GDALDatasetH dataset)
{
    cli_tiff_tags tags;
    return cli_tiff_tags_read(dataset, &tags) && !tags.has_reversed_bits;
}

/* Without the cache, each of several bands would read the cells of all. */
static bool is_suited(GDALDatasetH dataset)
{
    return cli_gdal_is_driver(GDALGetDatasetDriver(dataset), "GTiff") &&
           GDALGetRasterCount(dataset) == 1 &&
           !GDALGetMetadataItem(dataset, "COMPRESSION", "IMAGE_STRUCTURE") &&
           cli_is_regular_file(GDALGetDescription(dataset)) && has_usual_bit_order(dataset) &&
           has_full_blocks(dataset);
}

/* GDAL looks at its option only while it opens a file. A user's own setting is left to work. */
static GDALDatasetH open_again(GDALDatasetH dataset)
{
    static const char option[] = "GTIFF_DIRECT_IO";
    static const char *const drivers[] = {"GTiff", NULL};
    if (CPLGetConfigOption(option, NULL))
        return NULL;
    CPLSetThreadLocalConfigOption(option, "YES");
    GDALDatasetH again =
        GDALOpenEx(GDALGetDescription(dataset), GDAL_OF_RASTER, drivers, NULL, NULL);
    CPLSetThreadLocalConfigOption(option, NULL);
    /* The name opens the first page, which may be a thumbnail. */
    if (again && tiff_number(again, "IFD_OFFSET") != tiff_number(dataset, "IFD_OFFSET"))
        cli_gdal_discard(&again);
    return again;
}

bool cli_tiff_direct_read(cli_tiff_direct *direct, GDALDatasetH dataset, cli_window window,
                          GDALDataType type, void *cells)
{
    if (window.width < LEAST_WIDTH || (int64_t)window.width * window.height < LEAST_CELLS)
        return false;
    CPLPushErrorHandler(CPLQuietErrorHandler);
    if (!direct->is_decided && is_suited(dataset))
        direct->dataset = open_again(dataset);
    direct->is_decided = true;
    const bool is_read =
        direct->dataset && GDALRasterIO(GDALGetRasterBand(direct->dataset, 1), GF_Read, window.x,
                                        window.y, window.width, window.height, cells, window.width,
                                        window.height, type, 0, 0) == CE_None;
    CPLPopErrorHandler();
    return is_read;
}
