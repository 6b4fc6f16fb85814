#include "common.h"
#include "message.h"

#include <limits.h>
#include <stdlib.h>

static void print_log(void *user, clplace_log_level level, const char *message)
{
    (void)user;
    cli_message("%s%s", level == CLPLACE_LOG_WARNING ? "warning: " : "", message);
}

/* NULL where /proc is not mounted; the library then works without child processes. */
static const char *own_path(void)
{
    static char path[PATH_MAX];
    return realpath("/proc/self/exe", path);
}

clplace_runtime_options cli_runtime_options(const cli_common *common)
{
    clplace_runtime_options options = clplace_runtime_options_default();
    options.device = common->device;
    options.memory_limit = common->memory_limit;
    options.no_fallback = common->no_fallback;
    options.worker = common->worker;
    options.bind_worker = common->worker >= 0;
    options.helper_program = own_path();
    options.log = print_log;
    if (common->verbose)
        options.log_level = CLPLACE_LOG_INFO;
    else if (common->quiet)
        options.log_level = CLPLACE_LOG_ERROR;
    return options;
}

bool cli_needs_restart(clplace_status status)
{
    return status == CLPLACE_ERROR_NO_DEVICE && clplace_error_code() == ERESTART;
}

clplace_status cli_runtime_open(const cli_common *common, clplace_runtime **runtime)
{
    const clplace_runtime_options options = cli_runtime_options(common);
    return clplace_runtime_open(&options, runtime);
}
