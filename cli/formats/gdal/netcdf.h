/*
 * A netCDF variable with its own axes. GDAL's raster driver takes the last two for y and x, guesses
 * which way the rows run, knows only one marker of missing cells, and writes other coordinates than
 * it has read. Its multidimensional API shows the file as it is.
 */
#ifndef CLI_FORMATS_GDAL_NETCDF_H
#define CLI_FORMATS_GDAL_NETCDF_H

#include "formats/gdal/support.h"

typedef struct cli_netcdf cli_netcdf;

#define CLI_GDAL_HAS_NETCDF_AXES (GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 2, 0))

#if CLI_GDAL_HAS_NETCDF_AXES

/* Opens any raster. For netCDF, it leaves the axes and the valid range to cli_netcdf_open(). */
GDALDatasetH cli_gdal_open_raster(const char *name, const char *const *options);

/*
 * Replaces *dataset with one whose rows and columns lie in space, and whose bands are the other
 * axes, unless `keeps_raster` is set. *netcdf stays NULL for other formats. After a failure too,
 * the caller closes both.
 */
clplace_status cli_netcdf_open(GDALDatasetH *dataset, bool keeps_raster, cli_netcdf **netcdf);

/* Adds what cli_gdal_inspect() cannot see. */
void cli_netcdf_inspect(const cli_netcdf *netcdf, cli_raster *raster);

/* Whether the last axis is none in space, so that cli_netcdf_read_series() reads. Accepts NULL. */
bool cli_netcdf_has_series(const cli_netcdf *netcdf);
clplace_status cli_netcdf_read_series(cli_netcdf *netcdf, int band, const cli_box *box,
                                      clplace_type type, void *cells);

/* Writes the nodata into the cells that the variable's attributes call missing. Accepts NULL. */
void cli_netcdf_mark_missing(const cli_netcdf *netcdf, const cli_nodata *nodata, void *cells,
                             size_t count);

/* The dataset is closed first. Accepts NULL. */
void cli_netcdf_close(cli_netcdf *netcdf);

/* Adds the names of the variables that an array calls its coordinates, bounds, grid mapping, cell
 * measures or formula terms. */
char **cli_netcdf_add_companions(char **names, GDALMDArrayH array);

/* Creates a file with the axes of the input's variable. *sink stays NULL if the plan is for none.
 */
clplace_status cli_netcdf_create(GDALDriverH driver, const cli_sink_plan *plan,
                                 cli_staging *staging, cli_sink **sink);

#else

#define cli_gdal_open_raster(name, options) \
    GDALOpenEx(name, GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR, NULL, options, NULL)
#define cli_netcdf_open(dataset, keeps_raster, netcdf) CLPLACE_OK
#define cli_netcdf_inspect(netcdf, raster) ((void)0)
#define cli_netcdf_mark_missing(netcdf, nodata, cells, count) ((void)(netcdf))
#define cli_netcdf_has_series(netcdf) false
#define cli_netcdf_read_series(netcdf, band, box, type, cells) CLPLACE_OK
#define cli_netcdf_close(netcdf) ((void)0)
#define cli_netcdf_add_companions(names, array) NULL
#define cli_netcdf_create(driver, plan, staging, sink) (*(sink) = NULL, CLPLACE_OK)

#endif

#endif
