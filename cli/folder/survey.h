/*
 * A survey is a set of inputs that lie side by side. This finds the neighbours that each tile
 * needs.
 */
#ifndef CLI_FOLDER_SURVEY_H
#define CLI_FOLDER_SURVEY_H

#include "folder/adjacency.h"
#include "raster/request.h"

/* All zero means that every input is filtered alone. */
typedef struct cli_survey {
    cli_traits traits; /* These are of all outputs together. */
    size_t count;
    cli_survey_member *members;         /* by survey, and then by their first row */
    const cli_survey_member **by_input; /* NULL for an input that has no neighbour */
    int64_t most_rows;                  /* of one tile */
} cli_survey;

typedef struct cli_neighbour {
    size_t input;
    cli_rectangle area;
} cli_neighbour;

/* After a failure too, `survey` is released with cli_survey_clear(). */
clplace_status cli_survey_find(cli_survey *survey, const char *const *inputs, size_t count,
                               const cli_filter_request *request);
void cli_survey_clear(cli_survey *survey);

/* Whether outputs with this halo and these traits may differ from those of the tile alone. */
bool cli_survey_matters(const cli_survey_place *place, const cli_halo *halo, cli_traits traits);

/* The place is all zero if filtering the input alone gives the same result. */
cli_survey_place cli_survey_place_of(const cli_survey *survey, size_t input);

/* Gives the tiles within the input's halo one by one. *cursor starts as 0. False after the last. */
bool cli_survey_next_neighbour(const cli_survey *survey, size_t input, size_t *cursor,
                               cli_neighbour *found);

#endif
