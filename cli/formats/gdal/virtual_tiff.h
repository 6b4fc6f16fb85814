/*
 * The bytes of an uncompressed TIFF that exists nowhere. Its blocks are read from a source when
 * they are asked for, which is the only way in which GDAL's C API lets a VRT take cells from us.
 */
#ifndef CLI_FORMATS_GDAL_VIRTUAL_TIFF_H
#define CLI_FORMATS_GDAL_VIRTUAL_TIFF_H

#include "formats/gdal/support.h"

typedef struct cli_virtual_tiff {
    cli_source *source; /* The caller sets these three. The source has two axes. */
    double marker;      /* The TIFF has this at the source's holes. */
    bool flips_rows;

    uint64_t size;
    clplace_type type;
    int64_t block[2], block_counts[2];
    size_t header_size, block_size;
    char *header;
    int64_t loaded; /* This block is in `cells`. */
    char *cells, *stored;
    uint8_t *holes;
} cli_virtual_tiff;

/* After a failure too, the TIFF is released with cli_virtual_tiff_clear(). The source stays. */
clplace_status cli_virtual_tiff_open(cli_virtual_tiff *tiff);
void cli_virtual_tiff_clear(cli_virtual_tiff *tiff);

/* The bytes must lie within the TIFF's size. */
clplace_status cli_virtual_tiff_read(cli_virtual_tiff *tiff, uint64_t offset, size_t count,
                                     char *bytes);

#endif
