/*
 * A virtual file system that shows a checked text grid to GDAL as a TIFF. A tile is read only when
 * GDAL opens it, and its memory goes when GDAL closes it.
 */
#ifndef CLI_FORMATS_GDAL_TEXT_TILE_H
#define CLI_FORMATS_GDAL_TEXT_TILE_H

/* Returns the name of the TIFF, to free(), or NULL. In it, missing cells are `marker`. */
char *cli_text_tile_name(const char *path, double marker);

#endif
