/* The cells around a tile that its results depend on. */
#ifndef CLI_RASTER_HALO_H
#define CLI_RASTER_HALO_H

#include "raster/coverage.h"

/* Each pair has the rows first, and then the columns. */
typedef struct cli_halo {
    int64_t reach[2];
    bool wraps[2]; /* What lies past one edge of the mosaic comes from the other. */
} cli_halo;

static inline bool cli_halo_is_empty(const cli_halo *halo)
{
    return halo->reach[0] == 0 && halo->reach[1] == 0;
}

enum {
    CLI_MAX_HALO_PARTS = 8
};

/* Parts of a mosaic around a tile. None is empty, and none meets the tile or another. */
typedef struct cli_halo_parts {
    int count;
    cli_rectangle parts[CLI_MAX_HALO_PARTS];
} cli_halo_parts;

bool cli_parts_meet(const cli_halo_parts *list, cli_rectangle area);

/* The four sides of `area` that lie outside `tile`. */
cli_halo_parts cli_parts_around(cli_rectangle tile, cli_rectangle area);

/* The halo of a tile in a mosaic of this many rows and columns. */
cli_halo_parts cli_halo_around(const cli_halo *halo, cli_rectangle tile, const int64_t shape[2]);

#endif
