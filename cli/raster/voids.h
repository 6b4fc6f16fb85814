/*
 * Voids that a file does not declare: a usual nodata, such as -9999, far from all other values of a
 * band that has no nodata. Cells are examined as the filter reads them, and judged afterwards.
 */
#ifndef CLI_RASTER_VOIDS_H
#define CLI_RASTER_VOIDS_H

#include "formats/format.h"

/* Has the raster's bands watched from now on. */
clplace_status cli_voids_watch(cli_raster *raster);

/* Ends that, if it has begun. */
void cli_voids_forget(cli_raster *raster);

/* Takes in cells that were just read. They may come in any order, and more than once. */
clplace_status cli_voids_add(cli_source *feed, int band, const cli_box *box, const void *cells);

/*
 * Fails if a band has shown voids and `input` is georeferenced. `feed` is the watched source: the
 * input, or a context around it.
 */
clplace_status cli_voids_check(const cli_source *feed, cli_source *input);

#endif
