#include "formats/staging.h"

#include "formats/cleanup.h"
#include "formats/scratch.h"
#include "message.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static clplace_status fail_exists(void)
{
    return cli_fail("it exists; give --overwrite to replace it");
}

static clplace_status check_destination(cli_staging *staging)
{
    struct stat facts;
    if (lstat(staging->destination, &facts) != 0)
        return errno == ENOENT ? CLPLACE_OK : cli_fail_errno();
    if (!S_ISREG(facts.st_mode) && !S_ISLNK(facts.st_mode))
        return cli_fail("it is %s", S_ISDIR(facts.st_mode) ? "a folder" : "a pipe or a device");
    staging->is_replacing = true;
    return staging->may_overwrite ? CLPLACE_OK : fail_exists();
}

/*
 * The last folder is remembered, because listing it again for each of many outputs would take
 * quadratic time.
 */
void cli_staging_recover(const char *destination)
{
    static char last[PATH_MAX];
    char folder[PATH_MAX];
    if (cli_path_beside(folder, destination, ".") != CLPLACE_OK || strcmp(folder, last) == 0)
        return;
    memcpy(last, folder, strlen(folder) + 1);
    cli_scratch_reclaim(destination);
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
    CLP_TRY(check_destination(staging));
    CLP_TRY(cli_cleanup_watch());
    CLP_TRY(cli_scratch_create(destination, staging->folder, &staging->lock));
    cli_cleanup_doom(staging->folder);
    CLP_TRY(cli_path_join(staging->scratch, staging->folder, CLI_SCRATCH_PREFIX));
    return cli_path_join(staging->path, staging->folder, staging->name);
}

static bool add_name(json_t *names, const char *name)
{
    return json_object_set_new_nocheck(names, name, json_null()) == 0;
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
    char ours[PATH_MAX];
    char theirs[PATH_MAX];
    CLP_TRY(cli_path_beside(ours, staging->destination, "."));
    CLP_TRY(cli_path_beside(theirs, path, "."));
    if (!cli_is_same_file(ours, theirs))
        return add_name(staging->retired_elsewhere, path) ? CLPLACE_OK : clp_fail_host_memory();
    struct stat facts;
    if (strcmp(cli_path_name(path), staging->name) == 0 ||
        (lstat(path, &facts) == 0 && S_ISDIR(facts.st_mode)))
        return CLPLACE_OK;
    return add_name(staging->retired, cli_path_name(path)) ? CLPLACE_OK : clp_fail_host_memory();
}

/* Some file systems report a full disk only when a file is synced. */
static clplace_status sync_file(const char *path)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return cli_fail_errno();
    const clplace_status status =
        fsync(file) == 0 || errno == EINVAL ? CLPLACE_OK : cli_fail_errno();
    (void)close(file);
    return status;
}

static void inherit_mode(const char *staged, const char *final)
{
    struct stat old;
    if (stat(final, &old) == 0 && S_ISREG(old.st_mode))
        (void)chmod(staged, old.st_mode & ACCESSPERMS); /* not every file system has modes */
}

static clplace_status prepare_sidecar(const cli_staging *staging, const char *name)
{
    char staged[PATH_MAX];
    char final[PATH_MAX];
    CLP_TRY(cli_path_join(staged, staging->folder, name));
    CLP_TRY(cli_path_beside(final, staging->destination, name));
    struct stat facts;
    if (lstat(final, &facts) == 0) {
        if (S_ISDIR(facts.st_mode))
            return cli_fail("its sidecar '%s' is a folder", final);
        if (!staging->may_overwrite && !json_object_get(staging->retired, name))
            return cli_fail("its sidecar '%s' exists; give --overwrite to replace it", final);
    }
    CLP_TRY(sync_file(staged));
    inherit_mode(staged, final);
    return CLPLACE_OK;
}

static clplace_status move_each(const cli_staging *staging, json_t *names,
                                clplace_status (*move)(const char *folder, const char *name))
{
    for (void *at = json_object_iter(names); at; at = json_object_iter_next(names, at)) {
        const char *name = json_object_iter_key(at);
        if (move(staging->folder, name) != CLPLACE_OK)
            return cli_fail("its sidecar '%.*s%s': %s", (int)(staging->name - staging->destination),
                            staging->destination, name, clplace_error_message());
    }
    return CLPLACE_OK;
}

static clplace_status move_output(const cli_staging *staging)
{
    if (!staging->may_overwrite) {
        /* Another process may have made the file since it was checked. */
        if (renameat2(AT_FDCWD, staging->path, AT_FDCWD, staging->destination, RENAME_NOREPLACE) ==
            0)
            return CLPLACE_OK;
        if (access(staging->destination, F_OK) == 0)
            return fail_exists();
    }
    inherit_mode(staging->path, staging->destination);
    return rename(staging->path, staging->destination) == 0 ? CLPLACE_OK : cli_fail_errno();
}

/*
 * Old sidecars in other folders may be on another file system. They cannot be parked, so they are
 * removed last.
 */
static void remove_retired_elsewhere(json_t *paths)
{
    for (void *at = json_object_iter(paths); at; at = json_object_iter_next(paths, at)) {
        const char *path = json_object_iter_key(at);
        if (unlink(path) != 0 && errno != ENOENT)
            cli_warn("cannot remove the stale '%s': %s", path, strerror(errno));
    }
}

static clplace_status move_all(const cli_staging *staging, json_t *sidecars)
{
    CLP_TRY(move_each(staging, staging->retired, cli_scratch_park));
    CLP_TRY(move_each(staging, sidecars, cli_scratch_park));
    CLP_TRY(move_each(staging, sidecars, cli_scratch_place));
    CLP_TRY(move_output(staging));
    remove_retired_elsewhere(staging->retired_elsewhere);
    return CLPLACE_OK;
}

static void release_lock(const cli_staging *staging)
{
    if (staging->lock >= 0)
        (void)close(staging->lock);
}

static clplace_status commit(cli_staging *staging, json_t *sidecars)
{
    CLP_TRY(sync_file(staging->path));
    for (void *at = json_object_iter(sidecars); at; at = json_object_iter_next(sidecars, at))
        CLP_TRY(prepare_sidecar(staging, json_object_iter_key(at)));
    cli_cleanup_hold();
    clplace_status status = move_all(staging, sidecars);
    if (status != CLPLACE_OK && !cli_scratch_roll_back(staging->folder)) {
        status =
            cli_fail("%s; old files are left in '%s'", clplace_error_message(), staging->folder);
        cli_cleanup_doom(NULL);
        release_lock(staging);
        *staging->folder = '\0';
    }
    cli_cleanup_resume();
    return status;
}

clplace_status cli_staging_commit(cli_staging *staging)
{
    json_t *sidecars;
    clplace_status status = cli_staging_sidecars(staging, &sidecars);
    if (status == CLPLACE_OK)
        status = commit(staging, sidecars);
    json_decref(sidecars);
    return status;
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
        cli_cleanup_doom(NULL);
    }
    json_decref(staging->retired);
    json_decref(staging->retired_elsewhere);
    *staging = (cli_staging){0};
}
