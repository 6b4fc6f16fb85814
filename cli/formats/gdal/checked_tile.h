/*
 * A virtual file system that shows GDAL a text grid or a netCDF variable as we read it, in the form
 * of a TIFF. A tile is opened only when GDAL opens it, and its memory goes when GDAL closes it.
 */
#ifndef CLI_FORMATS_GDAL_CHECKED_TILE_H
#define CLI_FORMATS_GDAL_CHECKED_TILE_H

/* Returns the name of the TIFF, to free(), or NULL. In it, missing cells are `marker`. */
char *cli_checked_tile_name(const char *path, double marker);

#endif
