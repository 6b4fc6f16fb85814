#include "base/exit_limit.h"
#include "commands/commands.h"
#include "help.h"
#include "json.h"
#include "manual.h"
#include "message.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2
};

/* In the order of the help. */
static const cli_command *const commands[] = {
    &cli_filter_command,
    &cli_matmul_command,
    &cli_bundle_command,
    &cli_devices_command,
    &cli_warm_command,
    &cli_calibrate_command,
    &cli_plan_command,
    &cli_cache_command,
    &cli_check_command,
    &cli_bench_command,
    &cli_tune_command,
    &cli_tune_child_command,    /* hidden */
    &cli_filter_worker_command, /* hidden */
    &cli_helper_command,        /* hidden */
    NULL,
};

static clplace_status run_command(const char *name, cli_arguments arguments, bool wants_help)
{
    cli_call call = {.arguments = arguments, .common = {.worker = -1}};
    for (const cli_command *const *command = commands; *command; command++) {
        if (strcmp(name, (*command)->name) == 0)
            call.command = *command;
    }
    if (!call.command && clplace_operation_find(name) >= 0)
        return clp_fail_argument("%s is an operation, not a command; write 'clplace filter %s'",
                                 name, name);
    if (!call.command)
        return clp_fail_argument("unknown %s '%s'; see 'clplace --help'",
                                 name[0] == '-' ? "option" : "command", name);
    if (!wants_help)
        return call.command->run(&call);
    cli_help_command(&call);
    return CLPLACE_OK;
}

static clplace_status run(cli_arguments arguments)
{
    bool wants_help =
        cli_arguments_have(arguments, "--help") || cli_arguments_have(arguments, "-h");
    const char *name = *arguments.next++;
    if (!name)
        return clp_fail_argument("no command given; see 'clplace --help'");
    if (strcmp(name, "help") == 0) {
        wants_help = true;
        name = *arguments.next++;
    }
    if (wants_help && (!name || name[0] == '-'))
        cli_help_program(commands);
    else if (strcmp(name, "--version") == 0)
        printf("clplace %s\n", clplace_version());
    else if (strcmp(name, "--man-page") == 0)
        cli_print_man_page(commands);
    else if (strcmp(name, "--bash-completion") == 0)
        cli_print_bash_completion(commands);
    else
        return run_command(name, arguments, wants_help);
    return CLPLACE_OK;
}

int main(int argc, char **argv)
{
    const cli_arguments arguments = {.next = argc > 0 ? argv + 1 : argv};
    /* An inherited SIG_IGN would hide how our children and PoCL's linker end. */
    (void)signal(SIGCHLD, SIG_DFL);
    clplace_status status = run(arguments);
    if (cli_needs_restart(status))
        (void)execv("/proc/self/exe", argv);
    clp_exit_limit(NULL);
    if (status == CLPLACE_OK && (fflush(stdout) != 0 || ferror(stdout)))
        status = cli_fail("cannot write to standard output: %s", strerror(errno));
    if (status == CLPLACE_OK)
        return EXIT_DONE;

    (void)fflush(stdout);
    cli_message("%s", clplace_error_message());
    if (cli_arguments_have(arguments, "--json"))
        cli_json_print_error(clplace_error_message());
    return status == CLPLACE_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_FAILED;
}
