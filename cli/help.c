#include "help.h"

#include "base/text.h"

#include <stdio.h>

void cli_help_row(const char *term, const char *text)
{
    printf("  %-22s %s\n", term, text);
}

void cli_help_option(const cli_option *option)
{
    char term[64] = "";
    clp_text_append(term, sizeof term, "--%s %s", option->name,
                    option->placeholder ? option->placeholder : "");
    cli_help_row(term, option->help);
}

void cli_help_command(const cli_call *call)
{
    const cli_command *command = call->command;
    printf("Usage: clplace %s %s\n", command->name, command->usage);
    if (command->summary)
        printf("\n%s\n", command->summary);
    if (command->print_details)
        command->print_details(&call->arguments);

    printf("\nOptions:\n");
    for (size_t i = 0; i < command->option_count; i++)
        cli_help_option(&command->options[i]);
    for (size_t i = 0; i < cli_common_option_count; i++) {
        if (cli_common_options[i].group & command->common)
            cli_help_option(&cli_common_options[i].option);
    }
    cli_help_row("--help", "show this help");
}

void cli_help_program(const cli_command *const *commands)
{
    printf("Usage: clplace COMMAND [ARGUMENTS]\n\n"
           "Analyses terrain, and runs the filters of scipy.ndimage, on any OpenCL device.\n\n"
           "Commands:\n");
    for (; *commands; commands++) {
        if ((*commands)->summary)
            cli_help_row((*commands)->name, (*commands)->summary);
    }
    printf("\nOptions:\n");
    cli_help_row("--help", "show this help, or a command's after its name");
    cli_help_row("--version", "show the version");
    cli_help_row("--man-page", "print the man page, for 'man -l -'");
    cli_help_row("--bash-completion", "print a script that makes bash complete these commands");
}
