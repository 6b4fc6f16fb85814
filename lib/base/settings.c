#include "base/settings.h"

#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORKER_MEMORY_LIMIT ((int64_t)3584 << 20)
#define DRIVER_SECONDS 60.0

/* An empty variable counts as unset. */
static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static const char *setting(const clplace_runtime_options *options, const char *given,
                           const char *name)
{
    return given || options->ignore_environment ? given : variable(name);
}

static clplace_status copy_text(char **copy, const char *text)
{
    *copy = text ? strdup(text) : NULL;
    return text && !*copy ? clp_fail_host_memory() : CLPLACE_OK;
}

/* Reads digits with an optional point. strtod would follow the application's locale. */
static const char *read_decimal(const char *text, double *value)
{
    double divisor = 0;
    for (*value = 0; (*text >= '0' && *text <= '9') || (*text == '.' && divisor == 0); text++) {
        if (*text == '.') {
            divisor = 1;
        } else {
            *value = *value * 10 + (*text - '0');
            divisor *= 10;
        }
    }
    *value /= divisor > 0 ? divisor : 1;
    return text;
}

/* Returns the bytes per unit, or 0 for an unknown one. */
static double unit_bytes(const char *unit)
{
    static const char *const spellings[][3] = {{"", "b", "bytes"},
                                               {"k", "kb", "kib"},
                                               {"m", "mb", "mib"},
                                               {"g", "gb", "gib"},
                                               {"t", "tb", "tib"}};
    for (size_t power = 0; power < CLP_COUNT(spellings); power++) {
        if (clp_text_find(unit, spellings[power], CLP_COUNT(spellings[power])) >= 0)
            return ldexp(1, 10 * (int)power);
    }
    return 0;
}

int64_t clp_size_from_text(const char *text)
{
    double number;
    const char *unit = read_decimal(text + strspn(text, " \t"), &number);
    const double bytes = number * unit_bytes(unit);
    return bytes >= 1 && bytes < 0x1p62 ? (int64_t)bytes : 0;
}

static clplace_status read_memory_limit(clp_memory_limit *limit, const char *text)
{
    if (!text)
        return CLPLACE_OK;
    double number;
    const char *unit = read_decimal(text + strspn(text, " \t"), &number);
    const int64_t bytes = clp_size_from_text(text);
    if (clp_text_matches(unit, "%") && number > 0 && number <= 100)
        limit->fraction = number / 100;
    else if (bytes > 0)
        limit->bytes = bytes;
    else
        return clp_fail_argument("memory limit '%s' is not a size such as 256M, 3.5G or 50%%",
                                 text);
    return CLPLACE_OK;
}

static clplace_status read_driver_seconds(double *seconds, const clplace_runtime_options *options)
{
    const double given = options->driver_timeout_seconds;
    if (!(given >= 0))
        return clp_fail_argument("driver_timeout_seconds is negative or NaN");
    *seconds = given > 0 ? given : DRIVER_SECONDS;
    const char *text = given > 0 ? NULL : setting(options, NULL, "CLPLACE_DRIVER_TIMEOUT");
    if (!text)
        return CLPLACE_OK;
    const char *rest = read_decimal(text + strspn(text, " \t"), seconds);
    if (!clp_text_matches(rest, "") || *seconds == 0)
        return clp_fail_argument("CLPLACE_DRIVER_TIMEOUT is '%s'; expected seconds, such as 120",
                                 text);
    return CLPLACE_OK;
}

static clplace_status read_cache_dir(char **folder, const char *given)
{
    if (given)
        return *given ? copy_text(folder, given)
                      : clp_fail_argument("the cache folder is empty text");
    const char *xdg = variable("XDG_CACHE_HOME");
    const bool has_xdg = xdg && xdg[0] == '/';
    const char *parent = has_xdg ? xdg : variable("HOME");
    if (!parent)
        return CLPLACE_OK;
    *folder = clp_text_format("%s%s/clplace", parent, has_xdg ? "" : "/.cache");
    return *folder ? CLPLACE_OK : clp_fail_host_memory();
}

/* An enumeration whose 0 defers to the variable `name`, and whose other values are `words`. */
typedef struct choice {
    const char *name;
    const char *words[4];
    int count;
    const char *expected;
} choice;

static clplace_status read_choice(const clplace_runtime_options *options, const choice *choices,
                                  int *value)
{
    if (*value < 0 || *value > choices->count)
        return clp_fail_argument("the option for %s has the unknown value %d", choices->name,
                                 *value);
    const char *text = *value ? NULL : setting(options, NULL, choices->name);
    if (!text)
        return CLPLACE_OK;
    *value = clp_text_find(text, choices->words, (size_t)choices->count) + 1;
    if (!*value)
        return clp_fail_argument("%s is '%s'; expected %s", choices->name, text, choices->expected);
    return CLPLACE_OK;
}

static clplace_status read_choices(clp_settings *settings, const clplace_runtime_options *options)
{
    static const choice levels = {
        "CLPLACE_LOG", {"error", "warning", "info", "debug"}, 4, "error, warning, info or debug"};
    static const choice schedules = {"CLPLACE_SCHEDULE", {"cpu", "gpu"}, 2, "cpu or gpu"};
    int level = (int)options->log_level;
    int schedule = (int)options->schedule;
    CLP_TRY(read_choice(options, &levels, &level));
    CLP_TRY(read_choice(options, &schedules, &schedule));
    settings->logger.level = level ? (clplace_log_level)level : CLPLACE_LOG_WARNING;
    settings->schedule = (clplace_schedule)schedule;
    return CLPLACE_OK;
}

clplace_status clp_settings_read(clp_settings *settings, const clplace_runtime_options *options)
{
    *settings = (clp_settings){
        .logger = {.callback = options->log, .user = options->log_user},
        .worker = options->worker,
        .bind_worker = options->bind_worker != 0,
        .no_fallback = options->no_fallback != 0,
    };
    if (options->worker < -1)
        return clp_fail_argument("worker %d is negative", options->worker);
    CLP_TRY(read_choices(settings, options));
    CLP_TRY(read_driver_seconds(&settings->driver_seconds, options));
    CLP_TRY(read_memory_limit(&settings->memory_limit,
                              setting(options, options->memory_limit, "CLPLACE_MEMORY_LIMIT")));
    CLP_TRY(copy_text(&settings->device, setting(options, options->device, "CLPLACE_DEVICE")));
    CLP_TRY(copy_text(&settings->visible_devices,
                      setting(options, options->visible_devices, "CLPLACE_VISIBLE_DEVICES")));
    CLP_TRY(copy_text(&settings->helper_program, options->helper_program));
    return read_cache_dir(&settings->cache_dir,
                          setting(options, options->cache_dir, "CLPLACE_CACHE_DIR"));
}

void clp_settings_clear(clp_settings *settings)
{
    free(settings->device);
    free(settings->visible_devices);
    free(settings->cache_dir);
    free(settings->drivers_cache_dir);
    free(settings->helper_program);
    *settings = (clp_settings){0};
}

int64_t clp_settings_memory_limit(const clp_settings *settings, int64_t device_bytes)
{
    const clp_memory_limit *limit = &settings->memory_limit;
    if (limit->fraction > 0)
        return (int64_t)(limit->fraction * (double)device_bytes);
    if (limit->bytes > 0)
        return limit->bytes < device_bytes ? limit->bytes : device_bytes;
    if (settings->worker >= 0)
        return device_bytes / 2 < WORKER_MEMORY_LIMIT ? device_bytes / 2 : WORKER_MEMORY_LIMIT;
    return device_bytes;
}
