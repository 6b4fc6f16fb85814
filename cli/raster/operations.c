#include "raster/operations.h"

#include "base/text.h"

#include <string.h>

bool cli_operation_next(cli_operation *operation)
{
    for (int number = operation->info.name ? operation->number + 1 : 0;
         number < clplace_operation_count(); number++) {
        *operation = (cli_operation){number, clplace_operation_info_default()};
        if (clplace_operation_describe(number, &operation->info) == CLPLACE_OK &&
            operation->info.example)
            return true;
    }
    return false;
}

static bool describe(const cli_operation *operation, int number, cli_parameter *parameter)
{
    *parameter = (cli_parameter){number, clplace_parameter_info_default()};
    return number < operation->info.parameter_count &&
           clplace_parameter_describe(operation->number, number, &parameter->info) == CLPLACE_OK;
}

bool cli_parameter_next(const cli_operation *operation, cli_parameter *parameter)
{
    for (int number = parameter->info.name ? parameter->number + 1 : 0;
         describe(operation, number, parameter); number++) {
        if (!parameter->info.is_hidden)
            return true;
    }
    return false;
}

bool cli_operation_find(const char *name, cli_operation *operation)
{
    const int number = clplace_operation_find(name);
    *operation = (cli_operation){number, clplace_operation_info_default()};
    return number >= 0 && clplace_operation_describe(number, &operation->info) == CLPLACE_OK &&
           operation->info.example;
}

bool cli_parameter_find(const cli_operation *operation, const char *word, cli_parameter *parameter)
{
    for (*parameter = (cli_parameter){0}; cli_parameter_next(operation, parameter);) {
        if (cli_word_names(word, parameter->info.name))
            return true;
    }
    return false;
}

bool cli_parameter_find_any(const char *word, cli_parameter *parameter)
{
    for (cli_operation operation = {0}; cli_operation_next(&operation);) {
        if (cli_parameter_find(&operation, word, parameter))
            return true;
    }
    return false;
}

bool cli_operation_takes(const cli_operation *operation, const char *name)
{
    cli_parameter parameter;
    for (int number = 0; describe(operation, number, &parameter); number++) {
        if (strcmp(parameter.info.name, name) == 0)
            return true;
    }
    return false;
}

static clplace_status read_value(const char *text, void *field)
{
    return cli_read_text(text ? text : "true", field);
}

cli_option cli_parameter_option(const cli_parameter *parameter)
{
    const clplace_parameter_info *info = &parameter->info;
    return (cli_option){info->name, info->placeholder, info->help, read_value, 0};
}

clplace_status cli_fail_no_operation(const char *problem)
{
    char names[CLP_MESSAGE_SIZE] = "";
    for (cli_operation operation = {0}; cli_operation_next(&operation);) {
        cli_operation following = operation;
        const char *separator = cli_operation_next(&following) ? ", " : " or ";
        clp_text_append(names, sizeof names, "%s%s", *names ? separator : "", operation.info.name);
    }
    return clp_fail_argument("%s; expected %s", problem, names);
}
