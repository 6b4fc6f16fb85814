/* What ties a raster to the world: its place on the ground, and what its values measure. */
#ifndef CLI_FORMATS_GEOREFERENCE_H
#define CLI_FORMATS_GEOREFERENCE_H

#include "formats/format.h"
#include "formats/grid.h"

typedef struct cli_quantity {
    double scale, offset;
    char unit[32]; /* empty if none is named */
} cli_quantity;

struct cli_georeference {
    cli_grid grid;
    char *crs; /* as WKT; NULL if none is named */
    int quantity_count;
    cli_quantity *quantities; /* of the bands that are not alpha */
    uint64_t palette;         /* a hash of its colours; 0 without one */
};

/* After a failure too, `found` is released with cli_georeference_clear(). */
clplace_status cli_georeference_read(cli_source *source, cli_georeference *found);
void cli_georeference_clear(cli_georeference *found);

/*
 * A file that names no coordinate system, as with most ASCII grids, is taken to have the other's.
 */
bool cli_crs_match(const char *a, const char *b);

typedef struct cli_difference {
    char text[160]; /* such as "scale (0.1 and 0.01)"; empty if there is none */
} cli_difference;

/*
 * Tells why equal cells of two rasters would mean different things. Both must have as many bands.
 */
cli_difference cli_quantities_compare(const cli_georeference *a, const cli_georeference *b);

#endif
