/*
 * Whether the commas and points of a text grid are decimal marks. GDAL takes every comma for one,
 * and so reads a height of 1,250 m as 1.25. A mark that may separate thousands is refused.
 */
#ifndef CLI_FORMATS_GDAL_DECIMAL_MARKS_H
#define CLI_FORMATS_GDAL_DECIMAL_MARKS_H

#include <clplace/status.h>

#include <stdbool.h>

/* What the numbers so far have shown. It starts as zeros. */
typedef struct cli_marks {
    char header, cells;                  /* the marks; 0 until one has been seen */
    bool is_header_sure, are_cells_sure; /* Some number's mark cannot separate thousands. */
    bool has_whole_cells;                /* Some cell is from 10 to 999, with no mark. */
    char separator; /* It is that of the fields in a table of points, and else 0. */
} cli_marks;

/* These two take a number. The coordinates in a table of points count as its header. */
clplace_status cli_marks_add_header(cli_marks *marks, const char *word, long line);
clplace_status cli_marks_add_cell(cli_marks *marks, const char *word, long line);

/* Checks what only the whole file shows, such as 998 beside 1,002. */
clplace_status cli_marks_finish(const cli_marks *marks);

#endif
