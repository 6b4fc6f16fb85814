#include "formats/gdal/gdal_format.h"

#include "formats/gdal/container.h"
#include "formats/gdal/ground.h"
#include "formats/gdal/quantities.h"
#include "formats/gdal/sidecars.h"
#include "formats/gdal/sink.h"
#include "formats/gdal/source.h"

static bool reads_anything(const unsigned char head[CLI_PROBE_SIZE])
{
    (void)head;
    return true;
}

static clplace_status open_whole(const char *path, cli_source **source)
{
    return cli_gdal_open(path, false, source);
}

const cli_format cli_gdal_format = {
    .reads = reads_anything,
    .open = open_whole,
    .read = cli_gdal_read,
    .read_mask = cli_gdal_read_mask,
    .georeference = cli_gdal_georeference,
    .list_tiles = cli_gdal_list_tiles,
    .list_quantities = cli_gdal_list_quantities,
    .close_source = cli_gdal_close_source,
    .writes = cli_gdal_writes,
    .check_plan = cli_gdal_check_plan,
    .create = cli_gdal_create,
    .write = cli_gdal_write,
    .write_mask = cli_gdal_write_mask,
    .finish = cli_gdal_finish,
    .close_sink = cli_gdal_close_sink,
    .check_replacement = cli_gdal_check_replacement,
    .settle_sidecars = cli_gdal_settle_sidecars,
    .declares_nodata = true,
    .block_side = 256,
};
