/* The chain of operations on a command line, read by the library's table of filters. */
#ifndef CLI_RASTER_STEPS_H
#define CLI_RASTER_STEPS_H

#include "ops/filter/table.h"
#include "options.h"
#include "raster/halo.h"

/* An array that a step takes from a file, such as a footprint. */
typedef struct cli_step_file {
    size_t step;
    const clp_parameter *parameter;
    const char *path;
    void *cells;
    clplace_array *array;
} cli_step_file;

typedef struct cli_chain {
    clplace_step *steps;
    size_t step_count;
    cli_step_file *files;
    size_t file_count;
} cli_chain;

/* NULL for an unknown name. */
const clp_filter_info *cli_filter_named(const char *name);

/* The parameter of any filter that the option `word` names, or NULL. */
const clp_parameter *cli_parameter_named(const char *word);

/* The parameter as an option that reads into the field itself. */
cli_option cli_parameter_option(const clp_parameter *parameter);

/* Fails with "PROBLEM; expected gaussian, uniform, ...". */
clplace_status cli_fail_no_filter(const char *problem);

/* Makes room for a command line of `words`. After a failure too, cli_chain_clear() releases it. */
clplace_status cli_chain_init(cli_chain *chain, size_t words);
void cli_chain_clear(cli_chain *chain);

clplace_status cli_chain_add(cli_chain *chain, const char *name);

/* Reads the option `word`, which names `parameter`, into the last step. */
clplace_status cli_chain_read(cli_chain *chain, const clp_parameter *parameter, const char *word,
                              cli_arguments *arguments);

/* Loads the files that the steps name, and makes the checks that need no input. */
clplace_status cli_chain_complete(cli_chain *chain);

/* How far the chain reaches in a raster of two axes. A step that cannot apply adds nothing. */
cli_halo cli_chain_halo(const cli_chain *chain);

#endif
