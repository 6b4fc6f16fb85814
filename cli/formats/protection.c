#include "formats/protection.h"

#include "message.h"

#ifdef CLI_HAS_GDAL
#include "formats/gdal/members.h"
#endif

#include <unistd.h>

clplace_status cli_file_set_add_raster(json_t *set, const char *path, const char *label)
{
    json_t *members = json_object();
    clplace_status status = json_object_set_new_nocheck(members, path, json_null()) == 0
                                ? CLPLACE_OK
                                : clp_fail_host_memory();
#ifdef CLI_HAS_GDAL
    if (status == CLPLACE_OK)
        status = cli_gdal_add_members(members, path, false);
#endif
    for (void *at = json_object_iter(members); at && status == CLPLACE_OK;
         at = json_object_iter_next(members, at)) {
        char local_file[PATH_MAX];
        cli_path_find_local_file(local_file, "", json_object_iter_key(at));
        status = cli_file_set_add(set, local_file, label);
    }
    json_decref(members);
    return status;
}

static clplace_status find_in(cli_raster_files *files, const char *label, const char *path,
                              const char **owner)
{
    if (!files || *owner)
        return CLPLACE_OK;
    if (!files->set) {
        json_t *set = json_object();
        const clplace_status status =
            set ? cli_file_set_add_raster(set, files->path, label) : clp_fail_host_memory();
        if (status != CLPLACE_OK) {
            json_decref(set);
            return status;
        }
        files->set = set;
    }
    *owner = cli_file_set_find(files->set, path) ? label : NULL;
    return CLPLACE_OK;
}

clplace_status cli_protection_find(cli_protection *inputs, const char *path, const char **owner)
{
    *owner = NULL;
    if (access(path, F_OK) != 0)
        return CLPLACE_OK;
    CLP_TRY(find_in(inputs->context, "the context", path, owner));
    return find_in(inputs->input, "the input", path, owner);
}

clplace_status cli_protection_check(cli_protection *inputs, const cli_format *format,
                                    const cli_sink_plan *plan, const char *destination)
{
    const char *owner;
    CLP_TRY(cli_protection_find(inputs, destination, &owner));
    if (owner)
        return cli_fail("it is a part of %s; write to another file", owner);
    if (!format->check_replacement || !cli_is_regular_file(destination))
        return CLPLACE_OK;
    return format->check_replacement(plan, destination);
}
