#include "formats/gdal/checked_tile.h"

#include "base/text.h"
#include "formats/gdal/source.h"
#include "formats/gdal/text_grid.h"
#include "formats/gdal/virtual_tiff.h"
#include "message.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

/* A name is PREFIX, "marker,type/", the tile's path and ENDING, which no sidecar's has. */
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

static clplace_status check_range(const cli_source *source, clplace_type type)
{
    const double *range = ((const cli_gdal_source *)source)->text_range;
    for (int end = 0; end < 2 && type; end++) {
        if (!clp_number_fits(trunc(range[end]), type))
            return cli_fail("it holds %.15g, which the VRT's type, %s, cannot; make that Float64",
                            range[end], clplace_type_name(type));
    }
    return CLPLACE_OK;
}

static clplace_status open_source(tile *self, clplace_type type)
{
    cli_virtual_tiff *tiff = &self->tiff;
    CLP_TRY(cli_gdal_open(self->path, true, &tiff->source));
    const cli_raster *raster = &tiff->source->raster;
    if (raster->rank != 2 || cli_raster_data_bands(raster, raster->band_count) < raster->band_count)
        return cli_fail("it is neither a text grid nor a netCDF variable");
    CLP_TRY(check_range(tiff->source, type));
    if (cli_text_source_kind(tiff->source) == CLI_TEXT_POINTS)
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
    const long type = *slash == ',' ? strtol(slash + 1, &slash, 10) : 0;
    if (*access != 'r' || !ending || strcmp(ending, ENDING) != 0 || slash >= ending)
        return NULL;
    tile *self = VSI_CALLOC_VERBOSE(1, sizeof *self);
    if (!self)
        return NULL;
    char path[PATH_MAX] = "";
    clp_text_append(path, sizeof path, "%.*s", (int)(ending - slash - 1), slash + 1);
    memcpy(self->path, path, sizeof path);
    self->tiff.marker = marker;
    const clplace_status status = open_source(self, (clplace_type)type);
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

char *cli_checked_tile_name(const char *path, double marker, clplace_type type)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install);
    return clp_text_format(PREFIX "%.17g,%d/%s" ENDING, marker, (int)type, path);
}
