#include "formats/gdal/text_tile.h"

#include "base/text.h"
#include "formats/gdal/source.h"
#include "formats/gdal/text_grid.h"
#include "message.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

/* A name is PREFIX, the marker, a slash, the grid's path and ENDING, which no sidecar's has. */
#define PREFIX "/vsitextgrid/"
#define ENDING "/checked.tif"

/* A VRT counts in the rows that GDAL itself finds, and GDAL keeps the order of a table's rows. */
static clplace_status find_order(const char *path, const cli_raster *raster, bool *is_south_up)
{
    static const char *const drivers[] = {"XYZ", NULL};
    GDALDatasetH table = GDALOpenEx(path, GDAL_OF_RASTER, drivers, NULL, NULL);
    if (!table)
        return CLPLACE_OK;
    double transform[6];
    *is_south_up = GDALGetGeoTransform(table, transform) == CE_None && transform[5] > 0;
    const bool is_alike = GDALGetRasterYSize(table) == raster->shape[0] &&
                          GDALGetRasterXSize(table) == raster->shape[1];
    (void)GDALClose(table);
    return is_alike ? CLPLACE_OK : cli_fail("GDAL puts its points on another grid; convert it");
}

static clplace_status copy_rows(cli_source *grid, double marker, bool is_south_up,
                                GDALDatasetH tiff)
{
    const int rows = GDALGetRasterYSize(tiff);
    const int columns = GDALGetRasterXSize(tiff);
    double *cells = calloc((size_t)columns, sizeof *cells);
    clplace_status status = cells ? CLPLACE_OK : clp_fail_host_memory();
    for (int y = 0; cells && y < rows && status == CLPLACE_OK; y++) {
        status = cli_gdal_read(grid, 0, &(cli_box){{y, 0}, {1, columns}}, CLPLACE_FLOAT64, cells);
        for (int x = 0; x < columns; x++)
            cells[x] = isnan(cells[x]) ? marker : cells[x];
        const cli_window row = {0, is_south_up ? rows - 1 - y : y, columns, 1};
        if (status == CLPLACE_OK)
            status =
                cli_gdal_transfer(GDALGetRasterBand(tiff, 1), GF_Write, row, GDT_Float64, cells);
    }
    free(cells);
    return status;
}

static clplace_status write_tiff(cli_source *grid, cli_text_kind kind, double marker,
                                 const char *name)
{
    const cli_raster *raster = &grid->raster;
    bool is_south_up = false;
    if (kind == CLI_TEXT_POINTS)
        CLP_TRY(find_order(grid->path, raster, &is_south_up));
    GDALDatasetH tiff = GDALCreate(GDALGetDriverByName("GTiff"), name, (int)raster->shape[1],
                                   (int)raster->shape[0], 1, cli_gdal_type(raster->type), NULL);
    if (!tiff)
        return clp_fail_host_memory();
    const clplace_status status = copy_rows(grid, marker, is_south_up, tiff);
    (void)GDALClose(tiff);
    return status == CLPLACE_OK && CPLGetLastErrorNo() == CPLE_OutOfMemory ? clp_fail_host_memory()
                                                                           : status;
}

static clplace_status convert(const char *path, double marker, VSILFILE **file)
{
    const cli_text_kind kind = cli_text_grid_kind(path);
    if (kind == CLI_TEXT_NONE)
        return cli_fail("it has changed since the run began");
    cli_source *grid = NULL;
    clplace_status status = cli_text_grid_open(path, kind, &grid);
    if (status == CLPLACE_OK) {
        /* The folder goes with the source, but a file that is open lives on. */
        char name[128] = "";
        clp_text_append(name, sizeof name, "%s" ENDING, ((cli_gdal_source *)grid)->memory_folder);
        status = write_tiff(grid, kind, marker, name);
        *file = status == CLPLACE_OK ? VSIFOpenL(name, "rb") : NULL;
    }
    cli_source_close(grid);
    return status;
}

static void *open_tile(void *user, const char *name, const char *access)
{
    (void)user;
    const char *ending = strrchr(name, '/');
    char *slash;
    const double marker = strtod(name, &slash);
    if (*access != 'r' || !ending || strcmp(ending, ENDING) != 0 || slash >= ending)
        return NULL;
    char path[PATH_MAX] = "";
    clp_text_append(path, sizeof path, "%.*s", (int)(ending - slash - 1), slash + 1);
    VSILFILE *file = NULL;
    CPLPushErrorHandler(CPLQuietErrorHandler);
    const clplace_status status = convert(path, marker, &file);
    CPLPopErrorHandler();
    CPLErrorReset();
    if (status != CLPLACE_OK)
        CPLError(CE_Failure, CPLE_OpenFailed, "its tile '%s': %s", path, clplace_error_message());
    return file;
}

/* GDAL asks this only of sidecars. */
static int stat_nothing(void *user, const char *name, VSIStatBufL *facts, int flags)
{
    (void)user, (void)name, (void)facts, (void)flags;
    return -1;
}

static vsi_l_offset tell_tile(void *file)
{
    return VSIFTellL(file);
}

static int seek_tile(void *file, vsi_l_offset offset, int whence)
{
    return VSIFSeekL(file, offset, whence);
}

static size_t read_tile(void *file, void *bytes, size_t size, size_t count)
{
    return VSIFReadL(bytes, size, count, file);
}

static int is_tile_at_end(void *file)
{
    return VSIFEofL(file);
}

static int close_tile(void *file)
{
    return VSIFCloseL(file);
}

/* If this fails, GDAL reports that a tile does not exist. */
static void install(void)
{
    VSIFilesystemPluginCallbacksStruct *callbacks = VSIAllocFilesystemPluginCallbacksStruct();
    if (!callbacks)
        return;
    callbacks->open = open_tile;
    callbacks->stat = stat_nothing;
    callbacks->tell = tell_tile;
    callbacks->seek = seek_tile;
    callbacks->read = read_tile;
    callbacks->eof = is_tile_at_end;
    callbacks->close = close_tile;
    (void)VSIInstallPluginHandler(PREFIX, callbacks);
    VSIFreeFilesystemPluginCallbacksStruct(callbacks);
}

char *cli_text_tile_name(const char *path, double marker)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install);
    return clp_text_format(PREFIX "%.17g/%s" ENDING, marker, path);
}
