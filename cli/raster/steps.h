/*
 * The operations on a command line. "!" starts the next stage, and "+" adds a branch to a stage.
 * Each branch of the last stage gives an output.
 */
#ifndef CLI_RASTER_STEPS_H
#define CLI_RASTER_STEPS_H

#include "formats/number.h"
#include "picture/colormap.h"
#include "raster/operations.h"

#include <clplace/graph.h>

#include <jansson.h>

enum {
    CLI_MAX_ARRAYS = 32, /* A job of the library has so many. */
    /* The input and each output may need a second array for a mask. */
    CLI_MAX_BRANCHES = CLI_MAX_ARRAYS / 2 - 1,
    CLI_MAX_BANDS = 3, /* An operation gives so many at most. */
    CLI_NAME_SIZE = 64
};

/* A set of outputs has a bit for each. */
typedef unsigned cli_outputs;
#define CLI_ALL_OUTPUTS (~0U)

static inline cli_outputs cli_only(int output)
{
    return 1U << output;
}

/* The options that each output has for itself. */
typedef struct cli_output_options {
    clplace_type dtype; /* It is 0 if none is given. */
    cli_number nodata_out;
    bool residual;
    cli_range stretch;
    const char *colormap; /* It is NULL if none is given. */
} cli_output_options;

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
    int stage, branch;      /* Both count from 0. */
    const char *given_name; /* It is NULL without --name. */
    cli_output_options output;
    cli_colormap colormap; /* cli_chain_load() reads it. */

    /* cli_chain_link() finds the rest. */
    char variable[CLI_NAME_SIZE]; /* A formula calls the step by this name. */
    json_t *parameters;           /* They are as a record holds them. */
    clplace_node_info alone;      /* This describes the step, given only its inputs' units. */
    bool reads_x;
    clplace_unit unit_of_x;
    unsigned reads_names;  /* It has a bit for each branch of the stage before. */
    cli_outputs needed_by; /* These depend on the step, */
    cli_outputs named_by;  /* and for these a formula calls it by its name. */
} cli_step;

typedef struct cli_chain {
    cli_step *steps;
    size_t step_count;
    int output_count;
    bool has_branches;
    clplace_argument *arguments; /* Each step has a stretch of these. */
    size_t argument_count;
    cli_step_file *files;
    size_t file_count;
} cli_chain;

/* Makes room for a command line of `words`. After a failure too, cli_chain_clear() releases it. */
clplace_status cli_chain_init(cli_chain *chain, size_t words);
void cli_chain_clear(cli_chain *chain);

/* Adds a branch to the last stage, or else starts a new stage. */
clplace_status cli_chain_add(cli_chain *chain, const char *name, bool is_branch);

/* Reads the option `word`, which names a parameter of some operation, into the last step. */
clplace_status cli_chain_read(cli_chain *chain, const char *word, cli_arguments *arguments);

/* Loads the files that the steps name. */
clplace_status cli_chain_load(cli_chain *chain);

/* The step that gives an output. */
cli_step *cli_chain_output(const cli_chain *chain, int output);

/* The first branch of the stage before the step's. *count is 0 in the first stage. */
cli_step *cli_chain_before(const cli_chain *chain, const cli_step *step, int *count);

/* Tells in the error's message which step it is about, if there are several. Returns `status`. */
clplace_status cli_chain_blame(const cli_chain *chain, const cli_step *step, clplace_status status);

/* That of --name, or else the operation's. */
const char *cli_step_name(const cli_step *step);

/* Adds a step to a graph. `more` has its inputs, and arguments that overrule the step's own. */
clplace_status cli_step_add(const cli_step *step, clplace_graph *graph,
                            const clplace_argument *more, size_t more_count, clplace_node *node);

#endif
