/* The chain of operations on a command line. */
#ifndef CLI_RASTER_STEPS_H
#define CLI_RASTER_STEPS_H

#include "raster/operations.h"

#include <clplace/graph.h>

#include <jansson.h>

/* An array that a step takes from a file, such as a footprint. */
typedef struct cli_step_file {
    const char *parameter;
    const char *path;
    clplace_argument *argument; /* It gets the array. */
    void *cells;
    clplace_array *array;
} cli_step_file;

typedef struct cli_step {
    cli_operation operation;
    const clplace_argument *arguments;
    size_t argument_count;
    json_t *parameters; /* They are as a record holds them. */
} cli_step;

typedef struct cli_chain {
    cli_step *steps;
    size_t step_count;
    clplace_argument *arguments; /* Each step has a stretch of these. */
    size_t argument_count;
    cli_step_file *files;
    size_t file_count;
} cli_chain;

/* Makes room for a command line of `words`. After a failure too, cli_chain_clear() releases it. */
clplace_status cli_chain_init(cli_chain *chain, size_t words);
void cli_chain_clear(cli_chain *chain);

clplace_status cli_chain_add(cli_chain *chain, const char *name);

/* Reads the option `word`, which names a parameter of some operation, into the last step. */
clplace_status cli_chain_read(cli_chain *chain, const char *word, cli_arguments *arguments);

/* Loads the files that the steps name, and makes the checks that need no input. */
clplace_status cli_chain_complete(cli_chain *chain);

/* Adds a step to a graph. `more` has its inputs, and arguments that overrule the step's own. */
clplace_status cli_step_add(const cli_step *step, clplace_graph *graph,
                            const clplace_argument *more, size_t more_count, clplace_node *node);

#endif
