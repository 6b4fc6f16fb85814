#include "folder/listings.h"

#include "formats/paths.h"
#include "message.h"

#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>

enum {
    SMALL_FOLDER = 64
};

typedef struct census {
    json_t *folders;   /* Its keys are those that have been listed. */
    json_t *spellings; /* It maps the names in one folder, and their stems, from lower case. */
    bool has_large_folder;
    bool needs_listing;
} census;

/* By name, GDAL tries an extension in lower and in upper case, but ".aux.xml" only so. */
static bool has_odd_extension(const char *name)
{
    const char *extension = cli_path_extension(name);
    bool has_lower = false;
    bool has_upper = false;
    for (const char *c = extension; *c; c++) {
        has_lower |= islower((unsigned char)*c) != 0;
        has_upper |= isupper((unsigned char)*c) != 0;
    }
    return (has_lower && has_upper) || (strcasestr(name, ".aux.xml") && !strstr(name, ".aux.xml"));
}

/* Finds pairs such as DEM.tif and dem.tfw, or a.TIF and a.tif.ovr. */
static clplace_status note_spellings(census *found, const char *name)
{
    char lower[NAME_MAX + 1] = "";
    for (size_t length = 1; name[length - 1]; length++) {
        lower[length - 1] = (char)tolower((unsigned char)name[length - 1]);
        if (name[length] && name[length] != '.')
            continue;
        const char *known = json_string_value(json_object_get(found->spellings, lower));
        found->needs_listing |= known && strncmp(known, name, length) != 0;
        if (!known && json_object_set_new_nocheck(found->spellings, lower,
                                                  json_stringn_nocheck(name, length)) != 0)
            return clp_fail_host_memory();
    }
    return CLPLACE_OK;
}

/* What cannot be listed here cannot be listed by GDAL either. */
static clplace_status add_folder(census *found, const char *path)
{
    if (json_object_get(found->folders, path))
        return CLPLACE_OK;
    if (json_object_set_new_nocheck(found->folders, path, json_null()) != 0)
        return clp_fail_host_memory();
    struct dirent **entries = NULL;
    const int count = scandir(path, &entries, NULL, NULL);
    found->has_large_folder |= count > SMALL_FOLDER;
    (void)json_object_clear(found->spellings);
    clplace_status status = CLPLACE_OK;
    for (int i = 0; i < count; i++) {
        found->needs_listing |= has_odd_extension(entries[i]->d_name);
        if (status == CLPLACE_OK)
            status = note_spellings(found, entries[i]->d_name);
        free(entries[i]);
    }
    free((void *)entries);
    return status;
}

/* A name may be a folder of inputs, or a file. */
static clplace_status add_name(census *found, const char *name)
{
    char folder[PATH_MAX];
    if (!cli_is_regular_file(name))
        return add_folder(found, name);
    CLP_TRY(cli_path_beside(folder, name, "."));
    return add_folder(found, folder);
}

static clplace_status take_census(census *found, const cli_filter_request *request,
                                  const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        CLP_TRY(add_name(found, names[i]));
    if (request->context)
        CLP_TRY(add_name(found, request->context));
    return add_folder(found, request->output_dir);
}

clplace_status cli_listings_avoid(const cli_filter_request *request, const char *const *names,
                                  size_t count)
{
    census found = {json_object(), .spellings = json_object()};
    const clplace_status status = take_census(&found, request, names, count);
    json_decref(found.spellings);
    json_decref(found.folders);
    if (status != CLPLACE_OK || !found.has_large_folder || found.needs_listing)
        return status;
    return setenv("GDAL_DISABLE_READDIR_ON_OPEN", "TRUE", 0) == 0 ? CLPLACE_OK : cli_fail_errno();
}
