/*
 * A virtual file system that shows GDAL a text grid or a netCDF variable as we read it, in the form
 * of a TIFF. A tile is opened only when GDAL opens it, and its memory goes when GDAL closes it.
 */
#ifndef CLI_FORMATS_GDAL_CHECKED_TILE_H
#define CLI_FORMATS_GDAL_CHECKED_TILE_H

#include <clplace/array.h>

/*
 * Returns the name of the TIFF, to free(), or NULL. In it, missing cells are `marker`. A text grid
 * does not open if it exceeds the range of `type`, unless that is 0.
 */
char *cli_checked_tile_name(const char *path, double marker, clplace_type type);

#endif
