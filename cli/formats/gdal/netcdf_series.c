/*
 * Reads a variable whose last axis is a series, as in (lat, lon, time). One band of it lies spread
 * over the whole file, so many bands of a box are read at once, and kept for the calls that follow.
 */
#include "base/error.h"
#include "base/region.h"
#include "formats/gdal/netcdf_variable.h"

#include <stdlib.h>

enum {
    SERIES_BYTES = 16 << 20
};

bool cli_netcdf_has_series(const cli_netcdf *netcdf)
{
    return netcdf && netcdf->rank > 2 && netcdf->column_axis < netcdf->rank - 1;
}

static bool holds(const cli_netcdf_series *series, int band, const cli_box *box, clplace_type type)
{
    return band >= series->first && band - series->first < series->count && type == series->type &&
           memcmp(box->start, series->box.start, 2 * sizeof *box->start) == 0 &&
           memcmp(box->extent, series->box.extent, 2 * sizeof *box->extent) == 0;
}

static clplace_status load(cli_netcdf *netcdf, int band, const cli_box *box, clplace_type type)
{
    const size_t last = netcdf->rank - 1;
    cli_netcdf_slab slab = cli_netcdf_locate(netcdf, band, box);
    const int64_t bytes = clp_max(cli_box_cells(box, 2), 1) * (int64_t)clplace_type_size(type);
    const int64_t left =
        (int64_t)(GDALDimensionGetSize(netcdf->dimensions[last]) - slab.start[last]);
    const int64_t count = clp_min(clp_max(SERIES_BYTES / bytes, 1), left);
    slab.extent[last] = (size_t)count;
    cli_netcdf_series *series = &netcdf->series;
    free(series->cells);
    *series = (cli_netcdf_series){*box, type, band, .cells = malloc((size_t)(count * bytes))};
    if (!series->cells)
        return clp_fail_host_memory();
    GDALExtendedDataTypeH cell = GDALExtendedDataTypeCreate(cli_gdal_type(type));
    const bool is_read = GDALMDArrayRead(netcdf->array, slab.start, slab.extent, NULL, NULL, cell,
                                         series->cells, NULL, 0);
    GDALExtendedDataTypeRelease(cell);
    series->count = is_read ? (int)count : 0;
    return cli_gdal_require(is_read, "read its cells");
}

clplace_status cli_netcdf_read_series(cli_netcdf *netcdf, int band, const cli_box *box,
                                      clplace_type type, void *cells)
{
    cli_gdal_start();
    const cli_netcdf_series *series = &netcdf->series;
    if (!holds(series, band, box, type))
        CLP_TRY(load(netcdf, band, box, type));
    const size_t size = clplace_type_size(type);
    const char *from = series->cells + (size_t)(band - series->first) * size;
    for (size_t i = 0, count = (size_t)cli_box_cells(box, 2); i < count; i++)
        memcpy((char *)cells + i * size, from + i * (size_t)series->count * size, size);
    return CLPLACE_OK;
}
