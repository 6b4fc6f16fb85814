/*
 * Which cells a nodata stands for. The library compares exactly. GDAL, and so every program that
 * reads a raster, also takes floats that are a few units in the last place away, because a nodata
 * is often saved as text with too few digits.
 */
#ifndef CLI_FORMATS_NODATA_H
#define CLI_FORMATS_NODATA_H

#include "formats/number.h"

#include <stddef.h>

typedef struct cli_nodata {
    cli_number value; /* fits the type, or is not set */
    clplace_type type;
    bool is_float16; /* the file stores its float32 cells in 16 bits */
} cli_nodata;

/* Sets the bytes of `holes` whose cells are NaN or nodata, and leaves the others. */
void cli_nodata_mark(const cli_nodata *nodata, const void *cells, size_t count, uint8_t *holes);

/* Writes the nodata into the cells whose byte is set. Without one floats get NaN, and integers 0.
 */
void cli_nodata_fill(const cli_nodata *nodata, void *cells, size_t count, const uint8_t *holes);

/* Whether some cell counts as the nodata without being equal to it. */
bool cli_nodata_has_near(const cli_nodata *nodata, const void *cells, size_t count);

/* Makes input cells that count as the nodata exactly equal to it. */
void cli_nodata_snap(const cli_nodata *nodata, void *cells, size_t count);

/* Moves valid results that would count as the nodata to the nearest value that does not. */
void cli_nodata_avoid(const cli_nodata *nodata, void *cells, size_t count);

/* Whether 16 bits store this float exactly. */
bool cli_is_float16(double value);

#endif
