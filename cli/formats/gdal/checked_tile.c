#include "formats/gdal/checked_tile.h"

#include "base/text.h"
#include "formats/gdal/source.h"
#include "formats/gdal/text_grid.h"
#include "formats/gdal/virtual_tiff.h"
#include "message.h"

#include <pthread.h>
#include <stdlib.h>

/* A name is PREFIX, the marker, a slash, the tile's path and ENDING, which no sidecar's has. */
#define PREFIX "/vsichecked/"
#define ENDING "/checked.tif"

typedef struct tile {
    char path[PATH_MAX];
    cli_virtual_tiff tiff;
    uint64_t position;
} tile;

/* A VRT counts in the rows that GDAL itself finds, and GDAL keeps the order of a table's rows. */
static clplace_status find_order(const char *path, const cli_raster *raster, bool *is_south_up)
{
    static const char *const drivers[] = {"XYZ", NULL};
    CPLPushErrorHandler(CPLQuietErrorHandler);
    GDALDatasetH table = GDALOpenEx(path, GDAL_OF_RASTER, drivers, NULL, NULL);
    CPLPopErrorHandler();
    if (!table)
        return CLPLACE_OK;
    double transform[6];
    *is_south_up = GDALGetGeoTransform(table, transform) == CE_None && transform[5] > 0;
    const bool is_alike = GDALGetRasterYSize(table) == raster->shape[0] &&
                          GDALGetRasterXSize(table) == raster->shape[1];
    (void)GDALClose(table);
    return is_alike ? CLPLACE_OK : cli_fail("GDAL puts its points on another grid; convert it");
}

static clplace_status open_source(tile *self)
{
    cli_virtual_tiff *tiff = &self->tiff;
    const cli_text_kind kind = cli_text_grid_kind(self->path);
    CLP_TRY(kind == CLI_TEXT_NONE ? cli_gdal_open_as_tile(self->path, &tiff->source)
                                  : cli_text_grid_open(self->path, kind, &tiff->source));
    const cli_raster *raster = &tiff->source->raster;
    if (raster->rank != 2 || cli_raster_data_bands(raster, raster->band_count) < raster->band_count)
        return cli_fail("it is neither a text grid nor a netCDF variable");
    if (raster->type == CLPLACE_INT8 && !CLI_GDAL_HAS_INT8)
        return cli_fail(CLI_VRT_LOSES_SIGN);
    if (kind == CLI_TEXT_POINTS)
        CLP_TRY(find_order(self->path, raster, &tiff->flips_rows));
    return cli_virtual_tiff_open(tiff);
}

static int close_tile(void *file)
{
    tile *self = file;
    cli_virtual_tiff_clear(&self->tiff);
    cli_source_close(self->tiff.source);
    VSIFree(self);
    return 0;
}

static void report_failure(const char *path)
{
    CPLError(CE_Failure, CPLE_AppDefined, "its tile '%s': %s", path, clplace_error_message());
}

static void *open_tile(void *user, const char *name, const char *access)
{
    (void)user;
    const char *ending = strrchr(name, '/');
    char *slash;
    const double marker = strtod(name, &slash);
    if (*access != 'r' || !ending || strcmp(ending, ENDING) != 0 || slash >= ending)
        return NULL;
    tile *self = VSI_CALLOC_VERBOSE(1, sizeof *self);
    if (!self)
        return NULL;
    char path[PATH_MAX] = "";
    clp_text_append(path, sizeof path, "%.*s", (int)(ending - slash - 1), slash + 1);
    memcpy(self->path, path, sizeof path);
    self->tiff.marker = marker;
    const clplace_status status = open_source(self);
    CPLErrorReset();
    if (status == CLPLACE_OK)
        return self;
    (void)close_tile(self); /* This forgets GDAL's errors, so the report comes after it. */
    report_failure(path);
    return NULL;
}

/* GDAL asks this only of sidecars. */
static int stat_nothing(void *user, const char *name, VSIStatBufL *facts, int flags)
{
    (void)user, (void)name, (void)facts, (void)flags;
    return -1;
}

static vsi_l_offset tell_tile(void *file)
{
    return ((const tile *)file)->position;
}

static int seek_tile(void *file, vsi_l_offset offset, int whence)
{
    tile *self = file;
    const uint64_t origin = whence == SEEK_END ? self->tiff.size : self->position;
    self->position = offset + (whence == SEEK_SET ? 0 : origin);
    return 0;
}

static int is_tile_at_end(void *file)
{
    const tile *self = file;
    return self->position >= self->tiff.size;
}

static size_t read_tile(void *file, void *bytes, size_t size, size_t count)
{
    tile *self = file;
    if (size == 0 || is_tile_at_end(self))
        return 0;
    count = MIN(count, (self->tiff.size - self->position) / size);
    if (cli_virtual_tiff_read(&self->tiff, self->position, size * count, bytes) != CLPLACE_OK) {
        report_failure(self->path);
        return 0;
    }
    self->position += size * count;
    return count;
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

char *cli_checked_tile_name(const char *path, double marker)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install);
    return clp_text_format(PREFIX "%.17g/%s" ENDING, marker, path);
}
