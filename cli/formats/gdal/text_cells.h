/* The cells of a text grid of any format: numbers, and the words for a missing cell. */
#ifndef CLI_FORMATS_GDAL_TEXT_CELLS_H
#define CLI_FORMATS_GDAL_TEXT_CELLS_H

#include "formats/gdal/decimal_marks.h"

#include <stdint.h>
#include <stdio.h>

/* What the cells so far have shown. It starts as zeros. */
typedef struct cli_text_cells {
    cli_marks marks;
    bool has_missing, has_fractions;
    bool exceeds_int32;
    bool has_long_integers; /* A float32 would round some whole number. */
    bool needs_float64;
    bool has_nodata;
    double nodata;
    bool has_range; /* The next three leave out the missing cells and the nodata. */
    double lowest, highest;
    double worst_rounding; /* by a float32, among the numbers whose digits it would change */
    int64_t number_count;
    int fewest_decimals, most_decimals;
} cli_text_cells;

/* Whether this is nan, NA, null, * or the like, in any letter case. */
bool cli_text_means_missing(const char *word);

/*
 * A comma counts as a decimal point. Returns false for any other word, and for a number that is
 * too large or too small for a double.
 */
bool cli_text_to_number(const char *word, double *value);

/* The same, with a failure that names the line. */
clplace_status cli_text_read_number(const char *word, long line, double *value);

/* It comes before any cell. */
void cli_text_cells_set_nodata(cli_text_cells *cells, const char *word, double value);
bool cli_text_cells_is_nodata(const cli_text_cells *cells, double value);

/* Notes what a number that is computed from a cell asks of the grid's type. */
void cli_text_cells_admit(cli_text_cells *cells, const char *word, double value);

/*
 * Checks a cell, which is NaN if it is missing or empty. `is_at_end` says that the file ends right
 * after it, so that it may have lost digits.
 */
clplace_status cli_text_cells_add(cli_text_cells *cells, const char *word, long line,
                                  bool is_at_end, double *value);

/* Writes a checked cell for GDAL. Errors are found when the stream is closed. */
void cli_text_cell_write(FILE *copy, const char *word, double value, bool is_first);

/* The open option of the type that GDAL would choose, unless that would lose a value or a hole. */
const char *cli_text_cells_type(const cli_text_cells *cells);

#endif
