/* clplace calibrate: measures the devices, and prints each fit as it is made. */
#include "base/error.h"
#include "base/fit_json.h"
#include "commands/commands.h"
#include "json.h"
#include "redirect.h"
#include "units.h"

#include <stdio.h>

typedef struct listing {
    json_t *fits; /* NULL unless --json is given */
    bool lacks_memory;
    bool has_heading;
} listing;

#define ROW "%-7s %-15s %-23s %9s %11s %11s %7s %8s %7s %6s\n"

static void print_fit(void *user, const clplace_fit *fit)
{
    listing *list = user;
    if (!list->has_heading)
        printf(ROW, "DEVICE", "SUBJECT", "LINK", "START", "BANDWIDTH", "RATE", "SAMPLES",
               "OUTLIERS", "ERROR", "WORST");
    list->has_heading = true;
    char link[64];
    char counts[2][16];
    (void)snprintf(link, sizeof link, "%s%s%s", fit->link ? fit->link : "-", fit->peer ? " " : "",
                   fit->peer ? fit->peer : "");
    (void)snprintf(counts[0], sizeof counts[0], "%d", fit->sample_count);
    (void)snprintf(counts[1], sizeof counts[1], "%d", fit->outlier_count);
    printf(ROW, fit->device, fit->subject, link, cli_seconds(fit->start_seconds).text,
           cli_rate(fit->seconds_per_byte, "B/s").text,
           cli_rate(fit->seconds_per_operation, "op/s").text, counts[0], counts[1],
           cli_percent(fit->median_error).text, cli_percent(fit->worst_error).text);
    (void)fflush(stdout);
}

static void collect_fit(void *user, const clplace_fit *fit)
{
    listing *list = user;
    list->lacks_memory |= json_array_append_new(list->fits, clp_fit_json(fit)) != 0;
}

static const cli_option options[] = {
    {"seconds", "S", "the time to spend measuring, beside builds (40)", cli_read_real,
     offsetof(clplace_calibrate_options, seconds)},
};

static clplace_status run(cli_call *call)
{
    clplace_calibrate_options wanted = clplace_calibrate_options_default();
    CLP_TRY(cli_parse(call, &wanted, NULL, 0));
    clplace_runtime *runtime = NULL;
    CLP_TRY(cli_runtime_open(&call->common, &runtime));
    listing list = {.fits = call->common.json ? json_array() : NULL};
    wanted.fitted = call->common.json ? collect_fit : print_fit;
    wanted.fitted_user = &list;
    const cli_redirect redirect =
        call->common.json ? cli_redirect_begin() : (cli_redirect){.kept = -1};
    clplace_status status = cli_redirect_end(redirect, clplace_calibrate(runtime, &wanted));
    clplace_runtime_release(runtime);
    if (status == CLPLACE_OK && call->common.json)
        status = cli_json_print(list.lacks_memory ? NULL : json_pack("{s:O}", "fits", list.fits));
    json_decref(list.fits);
    return status;
}

const cli_command cli_calibrate_command = {
    .name = "calibrate",
    .summary = "measure what kernels and transfers cost, to place work by it",
    .usage = "[--seconds S] [OPTIONS]",
    .common = CLI_TAKES_ALL,
    .options = options,
    .option_count = CLP_COUNT(options),
    .run = run,
};
