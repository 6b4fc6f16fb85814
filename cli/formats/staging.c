#include "formats/staging.h"

#include "formats/cleanup.h"
#include "formats/scratch.h"
#include "message.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool add_name(json_t *names, const char *name)
{
    return json_object_set_new_nocheck(names, name, json_null()) == 0;
}

clplace_status cli_staging_check_destination(cli_staging *staging)
{
    struct stat facts;
    if (lstat(staging->destination, &facts) != 0)
        return errno == ENOENT ? CLPLACE_OK : cli_fail_errno();
    if (!S_ISREG(facts.st_mode) && !S_ISLNK(facts.st_mode))
        return cli_fail("it is %s", S_ISDIR(facts.st_mode) ? "a folder" : "a pipe or a device");
    staging->is_replacing = true;
    return staging->may_overwrite ? CLPLACE_OK : cli_fail(CLI_OUTPUT_EXISTS);
}

/* Folders are remembered, because listing one for each of its many outputs takes quadratic time. */
void cli_staging_recover(const char *path)
{
    static json_t *recovered;
    char folder[PATH_MAX];
    if (cli_path_beside(folder, path, ".") != CLPLACE_OK || json_object_get(recovered, folder))
        return;
    recovered = recovered ? recovered : json_object();
    (void)add_name(recovered, folder);
    cli_scratch_reclaim(path);
}

clplace_status cli_staging_open(cli_staging *staging, const char *destination, bool may_overwrite)
{
    *staging = (cli_staging){.destination = destination,
                             .name = cli_path_name(destination),
                             .may_overwrite = may_overwrite,
                             .retired = json_object(),
                             .retired_elsewhere = json_object()};
    if (!staging->retired || !staging->retired_elsewhere)
        return clp_fail_host_memory();
    cli_staging_recover(destination);
    CLP_TRY(cli_staging_check_destination(staging));
    CLP_TRY(cli_cleanup_watch());
    CLP_TRY(cli_scratch_create(destination, staging->folder, &staging->lock));
    cli_cleanup_register(staging->folder);
    CLP_TRY(cli_path_join(staging->scratch, staging->folder, CLI_SCRATCH_PREFIX));
    return cli_path_join(staging->path, staging->folder, staging->name);
}

clplace_status cli_staging_sidecars(const cli_staging *staging, json_t **names)
{
    struct dirent **entries = NULL;
    const int count = scandir(staging->folder, &entries, cli_scratch_is_new_file, alphasort);
    *names = NULL;
    if (count < 0)
        return cli_fail_errno();
    *names = json_object();
    bool is_ok = *names != NULL;
    for (int i = 0; i < count; i++) {
        if (strcmp(entries[i]->d_name, staging->name) != 0)
            is_ok &= add_name(*names, entries[i]->d_name);
        free(entries[i]);
    }
    free((void *)entries);
    return is_ok ? CLPLACE_OK : clp_fail_host_memory();
}

clplace_status cli_staging_retire(cli_staging *staging, const char *path)
{
    if (!cli_is_in_same_folder(staging->destination, path))
        return add_name(staging->retired_elsewhere, path) ? CLPLACE_OK : clp_fail_host_memory();
    struct stat facts;
    if (strcmp(cli_path_name(path), staging->name) == 0 ||
        (lstat(path, &facts) == 0 && S_ISDIR(facts.st_mode)))
        return CLPLACE_OK;
    return add_name(staging->retired, cli_path_name(path)) ? CLPLACE_OK : clp_fail_host_memory();
}

static void release_lock(const cli_staging *staging)
{
    if (staging->lock >= 0)
        (void)close(staging->lock);
}

void cli_staging_abandon(cli_staging *staging)
{
    cli_cleanup_unregister(staging->folder);
    release_lock(staging);
    *staging->folder = '\0';
}

void cli_staging_tidy_message(const cli_staging *staging)
{
    if (!*staging->folder)
        return;
    const char *hidden = cli_path_name(staging->folder);
    const size_t length = strlen(hidden);
    char message[CLP_MESSAGE_SIZE];
    (void)snprintf(message, sizeof message, "%s", clplace_error_message());
    for (char *found; (found = strstr(message, hidden)) && found[length] == '/';)
        memmove(found, found + length + 1, strlen(found + length));
    clp_error_set(clplace_error_layer(), clplace_error_code(), "%s", message);
}

void cli_staging_close(cli_staging *staging)
{
    if (*staging->folder) {
        release_lock(staging); /* NFS keeps a file that is open, and so its folder */
        cli_cleanup_remove(staging->folder);
        cli_cleanup_unregister(staging->folder);
    }
    json_decref(staging->retired);
    json_decref(staging->retired_elsewhere);
    *staging = (cli_staging){0};
}
