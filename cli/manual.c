#include "manual.h"

#include "raster/operations.h"

#include <stdio.h>
#include <string.h>

typedef void (*option_printer)(const cli_option *option);

static void print_command_options(const cli_command *command, option_printer print)
{
    for (size_t i = 0; i < command->option_count; i++)
        print(&command->options[i]);
    for (size_t i = 0; i < cli_common_option_count; i++) {
        if (cli_common_options[i].group & command->common)
            print(&cli_common_options[i].option);
    }
}

static void print_parameters(const cli_operation *operation, option_printer print)
{
    for (cli_parameter parameter = {0}; cli_parameter_next(operation, &parameter);) {
        const cli_option option = cli_parameter_option(&parameter);
        print(&option);
    }
}

/* Unescaped, roff may set these as a hyphen, an accent or a quote, which no shell would take. */
static void print_roff(const char *markup, const char *text)
{
    printf("%s\\&", markup);
    for (; *text; text++) {
        if (strchr("-\\^'", *text))
            printf("\\%s", *text == '-' ? "-" : *text == '^' ? "(ha" : *text == '\'' ? "(aq" : "e");
        else
            putchar(*text);
    }
}

static void print_roff_option(const cli_option *option)
{
    print_roff("\n.TP\n\\fB\\-\\-", option->name);
    print_roff("\\fR \\fI", option->placeholder ? option->placeholder : "");
    print_roff("\\fR\n", option->help);
}

static void print_roff_operations(void)
{
    printf("\n.SH OPERATIONS\n"
           "After \\fB!\\fR, an operation of \\fBfilter\\fR takes the result of the one before.\n"
           "After \\fB+\\fR, it takes the same input as that one, and is a branch with its own "
           "output.\n"
           "Lists run slowest axis first.");
    for (cli_operation operation = {0}; cli_operation_next(&operation);) {
        print_roff("\n.SS ", operation.info.name);
        print_roff("\n", operation.info.help);
        print_roff("\n.br\nExample: clplace filter ", operation.info.name);
        print_roff(" ", operation.info.example);
        printf(" in.tif out.tif");
        print_parameters(&operation, print_roff_option);
    }
}

void cli_print_man_page(const cli_command *const *commands)
{
    printf(".TH CLPLACE 1 \"\" \"clplace %s\"\n.nh\n.ad l\n"
           ".SH NAME\nclplace \\- terrain analysis and image filters on any OpenCL device\n"
           ".SH SYNOPSIS\n\\fBclplace\\fR \\fICOMMAND\\fR [\\fIARGUMENTS\\fR]\n.SH COMMANDS",
           clplace_version());
    for (; *commands; commands++) {
        const cli_command *command = *commands;
        if (!command->summary)
            continue;
        print_roff("\n.SS clplace ", command->name);
        print_roff(" ", command->usage);
        print_roff("\n", command->summary);
        print_command_options(command, print_roff_option);
    }
    print_roff_operations();
    printf("\n.SH EXIT STATUS\n0 when done, 1 after a failure, 2 for wrong usage.\n"
           ".SH ENVIRONMENT\nAn option beats the environment.\n"
           ".TP\n.BR CLPLACE_DEVICE \", \" CLPLACE_MEMORY_LIMIT\n"
           "the defaults of \\fB\\-\\-device\\fR and \\fB\\-\\-memory\\-limit\\fR\n"
           ".TP\n.B CLPLACE_VISIBLE_DEVICES\nthe only devices that may be used\n"
           ".TP\n.B CLPLACE_CACHE_DIR\n"
           "holds built programs and device records (default $XDG_CACHE_HOME/clplace)\n"
           ".TP\n.B CLPLACE_DRIVER_TIMEOUT\nseconds until a silent driver counts as hung (60)\n"
           ".TP\n.B CLPLACE_SCHEDULE\ncpu or gpu: shape the kernels for that kind of device\n"
           ".TP\n.B CLPLACE_LOG\nhow much to report\n"
           ".TP\n.B TMPDIR\nholds the scratch files of wide windows (default /var/tmp)\n");
}

static void print_word(const cli_option *option)
{
    printf(" --%s", option->name);
}

static void print_command_cases(const cli_command *const *commands)
{
    printf("    case $COMP_CWORD:${COMP_WORDS[1]} in\n    2:plan) words='--help filter matmul' ;;\n"
           "    1:* | 2:help) words='--help --version");
    for (const cli_command *const *command = commands; *command; command++) {
        if ((*command)->summary)
            printf(" %s", (*command)->name);
    }
    for (const cli_command *const *command = commands; *command; command++) {
        if (!(*command)->summary)
            continue;
        if ((*command)->actions)
            printf("' ;;\n    2:%s) words='--help %s", (*command)->name, (*command)->actions);
        printf("' ;;\n    *:%s) words='--help", (*command)->name);
        print_command_options(*command, print_word);
    }
    printf("' ;;\n    esac\n");
}

/* After "filter", "!" or "+" an operation is due. Once one is named, its options join the
 * command's. */
static void print_operation_cases(void)
{
    printf("    for word in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do\n"
           "        case ${COMP_WORDS[1]}:$word in\n"
           "        filter:filter | filter:+ | filter:! | 'filter:\\!') more='");
    for (cli_operation operation = {0}; cli_operation_next(&operation);)
        printf(" %s", operation.info.name);
    for (cli_operation operation = {0}; cli_operation_next(&operation);) {
        printf("' ;;\n        filter:%s) more='", operation.info.name);
        print_parameters(&operation, print_word);
    }
    printf("' ;;\n        esac\n    done\n");
}

void cli_print_bash_completion(const cli_command *const *commands)
{
    printf("# shellcheck shell=bash\n_clplace() {\n"
           "    local typed=${COMP_WORDS[COMP_CWORD]} words='' more='' word\n"
           "    if [[ ${COMP_WORDS[1]} == plan ]] && ((COMP_CWORD > 2)); then\n"
           "        local COMP_WORDS=(\"${COMP_WORDS[@]:1}\") COMP_CWORD=$((COMP_CWORD - 1))\n"
           "    fi\n");
    print_command_cases(commands);
    print_operation_cases();
    printf("    COMPREPLY=()\n"
           "    # Options wait for a dash, so that bash offers file names otherwise.\n"
           "    for word in $words $more; do\n"
           "        if [[ $word == \"$typed\"* && ($typed == -* || $word != -*) ]]; then\n"
           "            COMPREPLY+=(\"$word\")\n"
           "        fi\n"
           "    done\n"
           "}\ncomplete -o default -F _clplace clplace\n");
}
