/*
 * Esri's ASCII grids as editors and spreadsheets save them. GDAL's reader knows no byte-order mark,
 * takes any word for 0 and ignores values past the last row. So the text is checked here, and GDAL
 * gets a plain copy in memory. The functions are those of cli_format.
 */
#ifndef CLI_FORMATS_GDAL_ASCII_GRID_H
#define CLI_FORMATS_GDAL_ASCII_GRID_H

#include "formats/format.h"

bool cli_ascii_grid_reads(const unsigned char head[CLI_PROBE_SIZE]);
clplace_status cli_ascii_grid_open(const char *path, cli_source **source);

/* Tells whether a path, which may name a member of an archive, is an ASCII grid. */
bool cli_is_ascii_grid(const char *path);

#endif
