/*
 * The colour files of `gdaldem color-relief`, as editors, spreadsheets and QGIS save them. GDAL's
 * own reader takes a word for 0, and a decimal comma for the end of a field.
 */
#ifndef CLI_PICTURE_COLOUR_FILE_H
#define CLI_PICTURE_COLOUR_FILE_H

#include "picture/colormap.h"

/* Adds the file's stops to an empty map. Messages leave the file's name to the caller. */
clplace_status cli_colour_file_read(const char *path, cli_colormap *map);

#endif
