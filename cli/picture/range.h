/* The results that a picture shows as its bytes 1 and 255. */
#ifndef CLI_PICTURE_RANGE_H
#define CLI_PICTURE_RANGE_H

#include <clplace/status.h>

#include <stdbool.h>

/* A picture's bytes rise by so much from `low` to `high`. The byte 0 marks a hole. */
enum {
    CLI_PICTURE_STEPS = 254
};

typedef enum cli_range_origin {
    CLI_RANGE_NONE,
    CLI_RANGE_GIVEN,
    CLI_RANGE_OF_COLOURS,
    CLI_RANGE_OF_OPERATION,
    CLI_RANGE_OF_PERCENTILES,
    CLI_RANGE_OF_SIGNED_PERCENTILES,
    CLI_RANGE_OF_EXTREMES,
    CLI_RANGE_KEPT,
    CLI_RANGE_OF_NO_CELLS
} cli_range_origin;

/* All zero means that there is none. `low` may be above `high`, as for a slope. */
typedef struct cli_range {
    cli_range_origin origin;
    double low, high;
} cli_range;

/* The cli_reader of an option whose field is a cli_range. */
clplace_status cli_read_range(const char *text, void *field);

bool cli_range_equals(cli_range a, cli_range b);

/* Prints a note, unless the user gave the range. Its subject is `before` 'name'. */
void cli_range_tell(cli_range range, const char *before, const char *name);

#endif
