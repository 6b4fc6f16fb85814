/* The text grids that have a header: Esri's and GRASS's. */
#ifndef CLI_FORMATS_GDAL_ASCII_GRID_H
#define CLI_FORMATS_GDAL_ASCII_GRID_H

#include "formats/gdal/text_cells.h"
#include "formats/words.h"

/* These two take a file's first word. */
bool cli_starts_esri_grid(const char *word);
bool cli_starts_grass_grid(const char *word);

/* Checks the text, and writes it to `copy` as a plain Esri grid. */
clplace_status cli_ascii_grid_copy(cli_words *words, bool is_grass, FILE *copy,
                                   cli_text_cells *cells);

#endif
