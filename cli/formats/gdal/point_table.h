/* A table of x, y and z, as an XYZ file holds it or a spreadsheet saves it. */
#ifndef CLI_FORMATS_GDAL_POINT_TABLE_H
#define CLI_FORMATS_GDAL_POINT_TABLE_H

#include "formats/gdal/text_cells.h"
#include "formats/words.h"

typedef struct cli_table_point {
    double place[2]; /* These are x and y. */
    double z;        /* It is NaN if it is missing. */
    long line;
} cli_table_point;

typedef struct cli_point_table {
    cli_table_point *points; /* They are in the file's order. */
    size_t count, capacity;
} cli_point_table;

/* Whether the first lines are a table's, with nothing but titles and a header before them. */
bool cli_starts_point_table(cli_words *words);

/* Whether such a table has other columns than those of x, y and z. */
bool cli_starts_wide_point_table(cli_words *words);

/* `table` starts as zeros. After a failure too, the caller frees its points. */
clplace_status cli_point_table_read(cli_words *words, cli_point_table *table,
                                    cli_text_cells *cells);

#endif
