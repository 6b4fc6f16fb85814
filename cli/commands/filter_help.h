/* The part of `clplace filter --help` that lists the operations. */
#ifndef CLI_COMMANDS_FILTER_HELP_H
#define CLI_COMMANDS_FILTER_HELP_H

#include "options.h"

/* Prints the help of the first operation on the command line, or else a list of them all. */
void cli_filter_print_details(const cli_arguments *arguments);

#endif
