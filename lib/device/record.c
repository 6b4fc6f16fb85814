#include "device/record.h"

#include "base/files.h"
#include "base/text.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    FORMAT = 1,
    LARGEST_FILE = 1 << 16
};

typedef struct record_file {
    char name[CLP_RECORD_NAME_SIZE + 8];
} record_file;

static record_file file_of(const char *name, const char *extension)
{
    record_file file;
    (void)snprintf(file.name, sizeof file.name, "%s.%s", name, extension);
    return file;
}

clp_record clp_record_make(const char *name, const char *reason, int64_t seconds)
{
    clp_record record = {.time = time(NULL), .seconds = seconds};
    clp_text_copy_printable(record.name, sizeof record.name, name);
    clp_text_copy_printable(record.reason, sizeof record.reason, reason);
    return record;
}

bool clp_record_holds(const clp_record *record)
{
    if (!record->name[0] || record->seconds == 0)
        return record->name[0] != '\0';
    /* A record from the future was written under a wrong clock, and must not hold until then. */
    const double age = (double)time(NULL) - (double)record->time;
    return age < (double)record->seconds && age > -(double)record->seconds;
}

static bool parse(const char *text, size_t size, const char *name, clp_record *record)
{
    json_t *object = json_loadb(text, size, 0, NULL);
    int format = 0;
    const char *reason = NULL;
    json_int_t written = 0;
    json_int_t seconds = 0;
    int attempt = 0;
    int has_log = 0;
    int loop_limit = 0;
    const bool valid =
        object &&
        json_unpack(object, "{s:i, s:s, s:I, s:I, s:i, s:b, s?i}", "format", &format, "reason",
                    &reason, "time", &written, "seconds", &seconds, "attempt", &attempt, "log",
                    &has_log, "loop_limit", &loop_limit) == 0 &&
        format == FORMAT && loop_limit >= 0;
    if (valid) {
        *record = clp_record_make(name, reason, seconds);
        record->time = written;
        record->attempt = attempt;
        record->has_log = has_log;
        record->loop_limit = loop_limit;
    }
    json_decref(object);
    return valid;
}

bool clp_record_read(const char *folder, const char *file_name, clp_record *record)
{
    const char *extension = strrchr(file_name, '.');
    char name[CLP_RECORD_NAME_SIZE];
    if (!extension || strcmp(extension, ".json") != 0 || strlen(file_name) >= sizeof name)
        return false;
    (void)snprintf(name, sizeof name, "%.*s", (int)(extension - file_name), file_name);
    size_t size = 0;
    char *text = clp_file_read(folder, file_name, LARGEST_FILE, &size);
    const bool valid = text && parse(text, size, name, record);
    free(text);
    return valid;
}

/* Returns the length, or 0 on failure. */
static size_t serialise(const clp_record *record, char *text, size_t size)
{
    json_t *object = json_pack("{s:i, s:s, s:I, s:I, s:i, s:b, s:i}", "format", FORMAT, "reason",
                               record->reason, "time", (json_int_t)record->time, "seconds",
                               (json_int_t)record->seconds, "attempt", record->attempt, "log",
                               record->has_log, "loop_limit", record->loop_limit);
    const size_t length = object ? json_dumpb(object, text, size, JSON_INDENT(2)) : 0;
    json_decref(object);
    return length <= size ? length : 0;
}

bool clp_record_write(const char *folder, clp_record *record, const char *log)
{
    const record_file log_file = file_of(record->name, "log");
    const record_file file = file_of(record->name, "json");
    record->has_log = log && *log && clp_file_write(folder, log_file.name, log, strlen(log));
    char text[3 * CLP_MESSAGE_SIZE];
    const size_t length = serialise(record, text, sizeof text);
    return length && clp_file_write(folder, file.name, text, length);
}

void clp_record_remove(const char *folder, const char *name)
{
    const record_file file = file_of(name, "json");
    const record_file log_file = file_of(name, "log");
    (void)clp_file_remove(folder, file.name);
    (void)clp_file_remove(folder, log_file.name);
}

int clp_record_hold(const char *folder, const clp_record *record)
{
    const record_file file = file_of(record->name, "json");
    char text[3 * CLP_MESSAGE_SIZE];
    const size_t length = serialise(record, text, sizeof text);
    return length ? clp_file_hold(folder, file.name, text, length) : -1;
}

void clp_record_release(const char *folder, const char *name, int handle)
{
    const record_file file = file_of(name, "json");
    clp_file_release(folder, file.name, handle);
}
