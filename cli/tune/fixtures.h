/* The arrays of an A/B test. Jobs that ask for the same kind of array share one. */
#ifndef CLI_TUNE_FIXTURES_H
#define CLI_TUNE_FIXTURES_H

#include <clplace/clplace.h>

#include <stdbool.h>

typedef enum cli_contents {
    CLI_RANDOM,  /* from 0 to 1 */
    CLI_HOLED,   /* the same with some NaN */
    CLI_WEIGHTS, /* float64 with a sum below 1, kept on the host */
    CLI_WEIGHTS_WITH_ZERO,
    CLI_POISON /* for results */
} cli_contents;

typedef struct cli_matrix {
    struct cli_matrix *next;
    cli_contents contents;
    clplace_type type;
    int64_t shape[2];
    size_t bytes;
    void *cells;
    clplace_array *host;
    clplace_array *placed; /* what jobs are given; may be `host` */
} cli_matrix;

typedef struct cli_fixtures {
    clplace_runtime *runtime;
    bool uploads; /* so that transfers stay out of the times */
    cli_matrix *first;
} cli_fixtures;

/* The matrix lasts until the fixtures are cleared. */
clplace_status cli_fixtures_get(cli_fixtures *fixtures, cli_contents contents, clplace_type type,
                                int64_t rows, int64_t columns, cli_matrix **matrix);
void cli_fixtures_clear(cli_fixtures *fixtures);

/* Gives the matrix its first contents again. */
clplace_status cli_fixtures_refill(const cli_fixtures *fixtures, cli_matrix *matrix);

/* Brings what jobs have written into its cells. */
clplace_status cli_matrix_fetch(const cli_matrix *matrix);

#endif
