#include "commands.h"

#include "base/child.h"
#include "base/device_names.h"
#include "base/settings.h"
#include "device_listing.h"
#include "measure/warm.h"

typedef struct warmed_devices {
    int indices[CLP_MAX_DEVICES];
    int count;
} warmed_devices;

static const cli_option options[] = {
    {"timeout", "SECONDS", "how long each device may take before it counts as hung (60)",
     cli_read_real, offsetof(clplace_warm_options, timeout_seconds)},
};

static void note_device(void *user, int index)
{
    warmed_devices *warmed = user;
    warmed->indices[warmed->count++] = index;
}

static clplace_status run(cli_call *call)
{
    warmed_devices warmed = {0};
    clplace_warm_options wanted = clplace_warm_options_default();
    wanted.warmed = note_device;
    wanted.warmed_user = &warmed;
    CLP_TRY(cli_parse(call, &wanted, NULL, 0));
    clplace_runtime *runtime = NULL;
    CLP_TRY(cli_runtime_open(&call->common, &runtime));
    const clplace_status status = clplace_warm(runtime, &wanted);
    const clplace_status listed =
        warmed.count ? cli_list_devices(runtime, warmed.indices, warmed.count, call->common.json)
                     : CLPLACE_OK;
    clplace_runtime_release(runtime);
    return status != CLPLACE_OK ? status : listed;
}

const cli_command cli_warm_command = {
    .name = "warm",
    .summary = "test each device afresh and build the common programs on it",
    .usage = "[--timeout SECONDS] [OPTIONS]",
    .common = CLI_TAKES_DEVICE | CLI_TAKES_WORKER | CLI_TAKES_NO_FALLBACK | CLI_TAKES_LOG |
              CLI_TAKES_JSON,
    .options = options,
    .option_count = CLP_COUNT(options),
    .run = run,
};

static clplace_status run_child(cli_call *call)
{
    const char *operands[3] = {NULL, NULL, NULL};
    CLP_TRY(cli_parse(call, NULL, operands, CLP_COUNT(operands)));
    if (!operands[1] || !clp_child_attach())
        return clp_fail_argument("'" CLP_WARM_CHILD_COMMAND
                                 "' is for the library; use 'clplace warm'");
    int schedule = 0;
    CLP_TRY(cli_read_count(operands[1], &schedule));

    clplace_runtime_options wanted = clplace_runtime_options_default();
    wanted.schedule = (clplace_schedule)schedule;
    wanted.cache_dir = operands[2];
    wanted.no_fallback = 1;
    wanted.ignore_environment = 1;
    clplace_runtime *runtime = NULL;
    CLP_TRY(clplace_runtime_open(&wanted, &runtime));
    const clplace_status status = clp_warm_as_child(runtime, operands[0]);
    clplace_runtime_release(runtime);
    return status;
}

const cli_command cli_warm_child_command = {
    .name = CLP_WARM_CHILD_COMMAND,
    .usage = "IDENTITY SCHEDULE [CACHE_DIR]",
    .run = run_child,
};
