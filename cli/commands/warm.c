#include "commands.h"

#include "base/child.h"
#include "base/device_names.h"
#include "device_listing.h"
#include "measure/helper.h"

typedef struct warmed_devices {
    int indices[CLP_MAX_DEVICES];
    int count;
} warmed_devices;

static clplace_status read_timeout(const char *text, void *field)
{
    CLP_TRY(cli_read_real(text, field));
    return *(double *)field > 0 ? CLPLACE_OK : clp_fail_argument("'%s' is not above 0", text);
}

static const cli_option options[] = {
    {"timeout", "SECONDS", "how long each program may take before it counts as hung (60)",
     read_timeout, offsetof(clplace_warm_options, timeout_seconds)},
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

static clplace_status run_helper(cli_call *call)
{
    return clp_helper_serve(call->arguments.next);
}

const cli_command cli_helper_command = {
    .name = CLP_HELPER_COMMAND,
    .usage = "-- TASK ARGUMENTS...",
    .run = run_helper,
};
