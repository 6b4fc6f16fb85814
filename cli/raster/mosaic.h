/* The raster that --context names. It stays open from one input to the next. */
#ifndef CLI_RASTER_MOSAIC_H
#define CLI_RASTER_MOSAIC_H

#include "formats/georeference.h"
#include "formats/protection.h"

/* The caller sets files.path, and zeros the rest. */
typedef struct cli_mosaic {
    cli_raster_files files;
    cli_source *source; /* It is NULL until the mosaic is open. */
    cli_georeference georeference;
} cli_mosaic;

/* Does nothing if it is open. After a failure too, it is released with cli_mosaic_close(). */
clplace_status cli_mosaic_open(cli_mosaic *mosaic);
void cli_mosaic_close(cli_mosaic *mosaic);

/* Gives the input's place in the mosaic, or says why the two do not fit. */
clplace_status cli_mosaic_locate(const cli_mosaic *mosaic, cli_source *input, cli_rectangle *place);

#endif
