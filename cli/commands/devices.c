#include "commands.h"

#include "base/text.h"
#include "device_listing.h"
#include "json.h"
#include "message.h"

#include <stdio.h>

typedef struct settings {
    const char *selector;
    clplace_spelling spelling;
} settings;

static clplace_status read_spelling(const char *text, void *field)
{
    static const char *const names[] = {"torch", "index", "pyopencl"};
    const int found = clp_text_find(text, names, CLP_COUNT(names));
    if (found < 0)
        return clp_fail_argument("'%s' is not torch, index or pyopencl", text);
    *(clplace_spelling *)field = (clplace_spelling)(CLPLACE_SPELLING_TORCH + found);
    return CLPLACE_OK;
}

static const cli_option options[] = {
    {"resolve", "SELECTOR", "print only the device that SELECTOR would use now", cli_read_text,
     offsetof(settings, selector)},
    {"as", "TOOL", "spell that device for torch, index or pyopencl", read_spelling,
     offsetof(settings, spelling)},
};

static clplace_status resolve(clplace_runtime *runtime, const settings *asked, bool json)
{
    char text[1024];
    CLP_TRY(clplace_device_resolve(runtime, asked->selector, asked->spelling, text, sizeof text));
    if (json)
        return cli_json_print(json_pack("{s:s}", "resolved", text));
    printf("%s\n", text);
    return CLPLACE_OK;
}

static clplace_status list(clplace_runtime *runtime, const cli_common *common)
{
    int count = 0;
    CLP_TRY(clplace_device_count(runtime, &count));
    CLP_TRY(cli_list_machine(runtime, count, common->json));

    /* Without a CPU device, this call's error says what to install. */
    char cpu[8];
    const clplace_status status =
        clplace_device_resolve(runtime, "cpu", CLPLACE_SPELLING_CANONICAL, cpu, sizeof cpu);
    if (status != CLPLACE_OK && count > 0 && !common->quiet)
        cli_message("warning: %s", clplace_error_message());
    return count > 0 ? CLPLACE_OK : status;
}

static clplace_status run(cli_call *call)
{
    settings asked = {0};
    CLP_TRY(cli_parse(call, &asked, NULL, 0));
    if (!asked.selector && (asked.spelling != CLPLACE_SPELLING_CANONICAL ||
                            call->common.worker >= 0 || call->common.no_fallback))
        return clp_fail_argument("--as, --worker and --no-fallback need --resolve");
    clplace_runtime_options wanted = cli_runtime_options(&call->common);
    wanted.device = "auto"; /* a mistake in CLPLACE_DEVICE must not hide the list */
    clplace_runtime *runtime = NULL;
    CLP_TRY(clplace_runtime_open(&wanted, &runtime));
    const clplace_status status =
        asked.selector ? resolve(runtime, &asked, call->common.json) : list(runtime, &call->common);
    clplace_runtime_release(runtime);
    return status;
}

const cli_command cli_devices_command = {
    .name = "devices",
    .summary = "list the OpenCL devices, with their place and health",
    .usage = "[--json] [--resolve SELECTOR [--as torch|index|pyopencl]]",
    .common = CLI_TAKES_WORKER | CLI_TAKES_NO_FALLBACK | CLI_TAKES_LOG | CLI_TAKES_JSON,
    .options = options,
    .option_count = CLP_COUNT(options),
    .run = run,
};
