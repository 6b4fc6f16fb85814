/*
 * Makes sure that cells from different files mean the same before they meet in a window.
 * docs/internals/folders.md gives the rules.
 */
#ifndef CLI_RASTER_QUANTITIES_H
#define CLI_RASTER_QUANTITIES_H

#include "raster/context.h"

#define CLI_CONVERT_ADVICE "convert one to match the other"

/* What the steps do with a raster's cells. */
typedef struct cli_cell_use {
    cli_halo halo;
    bool applies_scale;
    bool has_context; /* Cells from outside the raster enter its windows. */
    /* It is NULL unless heights meet lengths. It then gives the unit where a band names none. */
    const cli_ground *ground;
} cli_cell_use;

/*
 * As cli_quantity_compare(), but with a `ground`, a band that names no unit has that of the ground.
 */
cli_difference cli_quantity_compare_on(const cli_ground *ground, const cli_quantity *a,
                                       const cli_quantity *b);

/*
 * Gives the quantity of a band, counted without alpha bands. Fails if the tiles of a VRT differ in
 * a way that matters for this use.
 */
clplace_status cli_quantity_find(cli_source *source, int data_band, const cli_cell_use *use,
                                 cli_quantity *found);

/* Fails if a mosaic's cells within the halo differ from the input's, whose quantity is `own`. */
clplace_status cli_quantity_check_mosaic(const cli_context *context, int data_band,
                                         const cli_cell_use *use, const cli_quantity *own);

#endif
