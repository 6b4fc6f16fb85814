/* The tiles of a survey that lie within one tile's halo, read as one raster. */
#ifndef CLI_RASTER_NEIGHBOURS_H
#define CLI_RASTER_NEIGHBOURS_H

#include "formats/georeference.h"

/* Where a tile lies in its survey, which is the smallest rectangle that holds all of its tiles. */
typedef struct cli_survey_place {
    int64_t shape[2]; /* This is the survey's. */
    cli_rectangle area;
    clplace_type type; /* All tiles are read in this type. It is 0 for a tile that is alone. */
    bool is_widened;   /* The tile's own type is another. */
    cli_ground ground; /* This is the survey's too. */
} cli_survey_place;

typedef struct cli_neighbours {
    cli_survey_place place;
    size_t count;
    cli_tile *tiles; /* They are sorted. Where they overlap, the last that has a value gives it. */
} cli_neighbours;

/* Opens the tiles as they are needed, and keeps only so many open. */
typedef struct cli_neighbour_reader {
    const cli_neighbours *neighbours;
    cli_number nodata;        /* If it is set, it replaces that of every tile. */
    const char *spill_folder; /* The owner sets this before any cell is read; see unpacked.h. */
    cli_source **sources, **feeds;
    size_t open_count, next_to_close;
} cli_neighbour_reader;

/* After a failure too, `reader` is released with cli_neighbours_close(), which accepts zeros. */
clplace_status cli_neighbours_open(cli_neighbour_reader *reader, const cli_neighbours *neighbours,
                                   cli_number nodata);
void cli_neighbours_close(cli_neighbour_reader *reader);

/* The source is valid until the next call with this reader. */
clplace_status cli_neighbours_source(cli_neighbour_reader *reader, size_t index,
                                     cli_source **source);

/* Reads a band, counted without alpha bands. `holes` gets 1 at gaps and missing cells, else 0. */
clplace_status cli_neighbours_read(cli_neighbour_reader *reader, int data_band, cli_rectangle area,
                                   void *cells, uint8_t *holes);

#endif
