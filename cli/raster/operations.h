/* The operations of the library's registry that the command line offers, and their options. */
#ifndef CLI_RASTER_OPERATIONS_H
#define CLI_RASTER_OPERATIONS_H

#include "options.h"

#include <clplace/registry.h>

/* Start with zeros, and call cli_operation_next() to get the first. */
typedef struct cli_operation {
    int number;
    clplace_operation_info info;
} cli_operation;

/* Start with zeros, and call cli_parameter_next() to get the first. */
typedef struct cli_parameter {
    int number;
    clplace_parameter_info info;
} cli_parameter;

/* These two return false after the last one. They pass over what has no place on a command line. */
bool cli_operation_next(cli_operation *operation);
bool cli_parameter_next(const cli_operation *operation, cli_parameter *parameter);

bool cli_operation_find(const char *name, cli_operation *operation);

/* Finds the parameter that the option `word` names. */
bool cli_parameter_find(const cli_operation *operation, const char *word, cli_parameter *parameter);

/* The same among all operations. */
bool cli_parameter_find_any(const char *word, cli_parameter *parameter);

/* Hidden parameters count too. */
bool cli_operation_takes(const cli_operation *operation, const char *name);

/* The option reads its value into a `const char *`. A flag's value is "true". */
cli_option cli_parameter_option(const cli_parameter *parameter);

/* Fails with "PROBLEM; expected gaussian, uniform, ...". */
clplace_status cli_fail_no_operation(const char *problem);

#endif
