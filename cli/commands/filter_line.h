/* The command line of `clplace filter`, and its options. */
#ifndef CLI_COMMANDS_FILTER_LINE_H
#define CLI_COMMANDS_FILTER_LINE_H

#include "command.h"
#include "raster/request.h"

typedef struct cli_filter_line {
    cli_filter_request request;
    int jobs;           /* It is 0 if none is given. */
    const char **names; /* These are the input and its outputs, or the inputs of a folder run. */
    size_t name_count;

    /* The options of a branch are read into these two, and then moved to their step. */
    cli_output_options output;
    const char *branch_name;

    cli_output_options loose; /* These stand before the first operation. */
    bool has_nan_policy;
} cli_filter_line;

enum {
    CLI_FILTER_OPTION_COUNT = 19
};

/* Their fields lie in a cli_filter_line. */
extern const cli_option cli_filter_options[CLI_FILTER_OPTION_COUNT];

/*
 * Makes all checks that need no input. After a failure too, `line` is released with
 * cli_filter_line_clear().
 */
clplace_status cli_filter_line_parse(cli_filter_line *line, cli_call *call);
void cli_filter_line_clear(cli_filter_line *line);

#endif
