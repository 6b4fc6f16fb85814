/* Finds which inputs of a folder run are tiles of one survey, and where each lies in it. */
#ifndef CLI_FOLDER_ADJACENCY_H
#define CLI_FOLDER_ADJACENCY_H

#include "raster/halo.h"
#include "raster/neighbours.h"

typedef struct cli_survey_member {
    size_t input;  /* its index among the inputs */
    size_t survey; /* the same for all tiles that are joined through their neighbours */
    cli_survey_place place;
    cli_halo halo; /* This is left for the caller to set. */
} cli_survey_member;

/*
 * Gives the inputs that have a neighbour, as a list to free(). One that cannot be read has none;
 * its worker will say why. Fails where the inputs could mean several things, or where the tiles
 * of a survey do not match.
 */
clplace_status cli_find_survey_members(const char *const *inputs, size_t count, bool uses_z_factor,
                                       cli_survey_member **members, size_t *member_count);

#endif
