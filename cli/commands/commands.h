/* Every command. Each is defined in the file of its name, and listed in main.c. */
#ifndef CLI_COMMANDS_COMMANDS_H
#define CLI_COMMANDS_COMMANDS_H

#include "command.h"
#include "commands/candidates.h"

extern const cli_command cli_bench_command;
extern const cli_command cli_bundle_command;
extern const cli_command cli_check_command;
extern const cli_command cli_filter_command;
extern const cli_command cli_filter_worker_command;
extern const cli_command cli_matmul_command;
extern const cli_command cli_devices_command;
extern const cli_command cli_warm_command;
extern const cli_command cli_helper_command;
extern const cli_command cli_cache_command;
extern const cli_command cli_calibrate_command;
extern const cli_command cli_plan_command;
extern const cli_command cli_tune_command;
extern const cli_command cli_tune_child_command;

/* These run their commands or, given a table, only add their plans to it. */
clplace_status cli_run_filter(cli_call *call, cli_candidates *table);
clplace_status cli_run_matmul(cli_call *call, cli_candidates *table);

#endif
