/* An input set among the cells around it, which come from a mosaic or from a survey's tiles. */
#ifndef CLI_RASTER_CONTEXT_H
#define CLI_RASTER_CONTEXT_H

#include "base/digest.h"
#include "raster/halo.h"
#include "raster/mosaic.h"
#include "raster/neighbours.h"

typedef struct cli_context {
    cli_source base; /* It has the input's bands, and the shape of the mosaic or the survey. */
    cli_source *input;
    cli_rectangle place;                  /* The input lies here. */
    cli_source *mosaic;                   /* It is NULL in a survey. */
    cli_source *input_feed, *mosaic_feed; /* Cells are read through these; see unpacked.h. */
    cli_number nodata;                    /* This is --nodata. */
    cli_neighbour_reader neighbours;
    bool has_one_nodata; /* If it is false, each file's nodata marks only that file's holes. */
} cli_context;

/*
 * `nodata`, if set, has replaced the input's. A band of the input that has none gets the mosaic's.
 * The arguments must outlive the context. After a failure too, it is released with
 * cli_context_close(), which accepts zeros.
 */
clplace_status cli_context_of_mosaic(cli_context *context, cli_source *input, cli_number nodata,
                                     const cli_mosaic *mosaic);
clplace_status cli_context_of_survey(cli_context *context, cli_source *input, cli_number nodata,
                                     const cli_neighbours *neighbours, const cli_halo *halo);
void cli_context_close(cli_context *context);

/* This must come before any cell is read. `input_feed` and `spill_folder` are borrowed. */
clplace_status cli_context_feed(cli_context *context, cli_source *input_feed,
                                const char *spill_folder);

/* A digest of all that the context gives the input: the halo's shape, its cells and its holes. */
clplace_status cli_context_digest(cli_context *context, const cli_halo *halo, clp_digest *digest);

#endif
