#include "device/profile.h"

#include "base/files.h"
#include "base/text.h"
#include "device/describe.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_FILE = 1 << 22
};

typedef struct part_file {
    char name[64];
} part_file;

static part_file file_of(const char *part)
{
    part_file file;
    (void)snprintf(file.name, sizeof file.name, "%s.json", part);
    return file;
}

static char *folder_of(const clp_device *device, const clp_settings *settings)
{
    if (!settings->cache_dir)
        return NULL;
    return clp_text_format("%s/profiles/%s", settings->cache_dir, clp_device_identity(device).hex);
}

json_t *clp_profile_read(const clp_device *device, const clp_settings *settings, const char *part,
                         int newest_format)
{
    char *folder = folder_of(device, settings);
    const part_file file = file_of(part);
    size_t size = 0;
    char *text = folder ? clp_file_read(folder, file.name, LARGEST_FILE, &size) : NULL;
    json_t *contents = text ? json_loadb(text, size, 0, NULL) : NULL;
    const json_int_t format = json_integer_value(json_object_get(contents, "format"));
    if (text && (format < 1 || format > newest_format)) {
        clp_log(&settings->logger, CLPLACE_LOG_WARNING, "ignoring %s/%s, which is %s", folder,
                file.name, format < 1 ? "damaged" : "from a later release");
        json_decref(contents);
        contents = NULL;
    }
    free(text);
    free(folder);
    return contents;
}

/*
 * Returns the file's text, to free(). json_dumps() will not do, because the application may have
 * given Jansson another allocator.
 */
static char *serialise(const clp_device *device, int format, json_t *contents, size_t *size)
{
    const size_t flags = JSON_INDENT(2) | JSON_SORT_KEYS;
    if (json_object_set_new(contents, "format", json_integer(format)) != 0 ||
        json_object_set_new(contents, "device", json_string(device->name)) != 0 ||
        json_object_set_new(contents, "driver", json_string(device->driver)) != 0)
        return NULL;
    *size = json_dumpb(contents, NULL, 0, flags);
    char *text = *size ? malloc(*size) : NULL;
    if (text && json_dumpb(contents, text, *size, flags) != *size) {
        free(text);
        return NULL;
    }
    return text;
}

clplace_status clp_profile_write(const clp_device *device, const clp_settings *settings,
                                 const char *part, int format, json_t *contents)
{
    if (!settings->cache_dir)
        return clp_fail(CLPLACE_ERROR_SYSTEM, CLPLACE_LAYER_HOST, 0,
                        "there is no cache folder to keep a profile in; set CLPLACE_CACHE_DIR");
    char *folder = folder_of(device, settings);
    const part_file file = file_of(part);
    size_t size = 0;
    char *text = serialise(device, format, contents, &size);
    clplace_status status = folder && text ? CLPLACE_OK : clp_fail_host_memory();
    if (status == CLPLACE_OK && !clp_file_write(folder, file.name, text, size))
        status = clp_fail(CLPLACE_ERROR_SYSTEM, CLPLACE_LAYER_HOST, errno, "cannot write %s/%s: %s",
                          folder, file.name, strerror(errno));
    free(text);
    free(folder);
    return status;
}

clplace_status clp_profile_check_writable(const clp_device *device, const clp_settings *settings)
{
    json_t *nothing = json_object();
    const clplace_status status =
        nothing ? clp_profile_write(device, settings, "trial", 1, nothing) : clp_fail_host_memory();
    char *folder = status == CLPLACE_OK ? folder_of(device, settings) : NULL;
    if (folder)
        (void)clp_file_remove(folder, "trial.json");
    free(folder);
    json_decref(nothing);
    return status;
}

char *clp_profile_path(const clp_device *device, const clp_settings *settings, const char *part)
{
    char *folder = folder_of(device, settings);
    const part_file file = file_of(part);
    char *path = folder ? clp_text_format("%s/%s", folder, file.name) : NULL;
    free(folder);
    return path;
}
