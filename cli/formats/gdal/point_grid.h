/*
 * The grid on which a table's points lie. GDAL's own reader takes only some orders of rows, and
 * gives an absent point a value that a cell may have too.
 */
#ifndef CLI_FORMATS_GDAL_POINT_GRID_H
#define CLI_FORMATS_GDAL_POINT_GRID_H

#include "formats/gdal/text_cells.h"
#include "formats/words.h"

/* Reads the table, and writes it to `copy` as a plain Esri grid. */
clplace_status cli_point_grid_copy(cli_words *words, FILE *copy, cli_text_cells *cells);

#endif
