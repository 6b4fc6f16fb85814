/* Finds which steps each output depends on, and what they need, before any input is known. */
#ifndef CLI_RASTER_LINKS_H
#define CLI_RASTER_LINKS_H

#include "raster/steps.h"

/* Completes the steps. Fails if one is wrong, cannot follow the stage before it, or is not used. */
clplace_status cli_chain_link(cli_chain *chain);

/* Each of these holds if it does for any step that the outputs depend on. */
typedef struct cli_traits {
    bool uses_cell_size;
    bool uses_z_factor;
    bool applies_scale;
    bool may_convert_twice; /* It meets lengths with heights that a formula has multiplied. */
    bool loses_unit;        /* Its unit is unknown. */
    bool takes_nan_policy;
    bool ignores_nan_policy;
    bool fills_holes;
} cli_traits;

cli_traits cli_chain_traits(const cli_chain *chain, cli_outputs outputs);

/* The last step before an output that gives several bands, or NULL. */
const cli_step *cli_chain_find_bands(const cli_chain *chain, int output);

/* How many bands an output has for one band of the input. */
int cli_chain_band_count(const cli_chain *chain, int output);

/* The step that keeps an output from being heights, or NULL. A formula may give anything. */
const cli_step *cli_chain_find_other_quantity(const cli_chain *chain, int output);

#endif
