#include "commands/filter_help.h"

#include "help.h"
#include "raster/operations.h"

#include <stdio.h>

static void print_example(const cli_operation *operation, const char *files)
{
    const char *example = operation->info.example;
    printf("  clplace filter %s%s%s %s\n", operation->info.name, *example ? " " : "", example,
           files);
}

static void print_closing_lines(const cli_operation *operation)
{
    print_example(operation, "--output-dir out --jobs 2 tiles/*.tif");
    printf(
        "\n'!' runs steps in series. '+' joins branches, which each give an OUTPUT in one pass.\n"
        "Lists run slowest axis first. The extension of OUTPUT picks its format.\n");
}

static void print_operation(const cli_operation *operation)
{
    printf("\nOperation:\n");
    cli_help_row(operation->info.name, operation->info.help);
    printf("\nFor example:\n");
    print_example(operation, "in.tif out.tif");
    print_closing_lines(operation);
    if (cli_parameter_next(operation, &(cli_parameter){0}))
        printf("\nOptions of %s:\n", operation->info.name);
    for (cli_parameter parameter = {0}; cli_parameter_next(operation, &parameter);) {
        const cli_option option = cli_parameter_option(&parameter);
        cli_help_option(&option);
    }
}

void cli_filter_print_details(const cli_arguments *arguments)
{
    cli_operation operation;
    for (char *const *word = arguments->next; *word; word++) {
        if (cli_operation_find(*word, &operation)) {
            print_operation(&operation);
            return;
        }
    }
    printf("\nOperations ('clplace filter OP --help' has more):\n");
    for (operation = (cli_operation){0}; cli_operation_next(&operation);)
        cli_help_row(operation.info.name, operation.info.help);
    printf("\nFor example:\n");
    for (operation = (cli_operation){0}; cli_operation_next(&operation);)
        print_example(&operation, "in.tif out.tif");
    operation = (cli_operation){0};
    if (cli_operation_next(&operation))
        print_closing_lines(&operation);
}
