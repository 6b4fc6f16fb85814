/*
 * An output's mask and alpha bands, which are not filtered. They mark the cells that are missing in
 * every band of the result, and so are written last.
 */
#ifndef CLI_RASTER_HOLES_H
#define CLI_RASTER_HOLES_H

#include "formats/stored_array.h"

typedef struct cli_holes {
    cli_sink *sink;
    bool is_marked;         /* The output's mask or alpha follows the holes. */
    bool needs_results;     /* The holes may differ from the input's, so `valid` is kept. */
    cli_stored_array valid; /* It is nonzero where some band has had a result. */
    bool blames_input;      /* The last failure was one of reading the input. */
} cli_holes;

/*
 * `keeps_holes` says that the results are missing where the input is. After a failure too, `holes`
 * is released with cli_holes_close(), which accepts zeros.
 */
clplace_status cli_holes_open(cli_holes *holes, cli_sink *sink, bool keeps_holes);
void cli_holes_close(cli_holes *holes);

/* Takes in a box of one band's output mask. */
clplace_status cli_holes_add(cli_holes *holes, const cli_box *box, const uint8_t *mask);

/* Writes the alpha bands and the mask, if there are any. */
clplace_status cli_holes_write(cli_holes *holes);

#endif
