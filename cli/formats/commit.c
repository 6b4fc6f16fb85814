#include "formats/commit.h"

#include "formats/cleanup.h"
#include "formats/scratch.h"
#include "formats/sync.h"
#include "message.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct member {
    cli_staging *staging;
    json_t *sidecars;
    bool is_last;
} member;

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
    CLP_TRY(cli_sync(staged));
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
            return cli_fail(CLI_OUTPUT_EXISTS);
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

static clplace_status prepare(member *output)
{
    const cli_staging *staging = output->staging;
    CLP_TRY(cli_staging_sidecars(staging, &output->sidecars));
    CLP_TRY(cli_sync(staging->path));
    json_t *names = output->sidecars;
    for (void *at = json_object_iter(names); at; at = json_object_iter_next(names, at))
        CLP_TRY(prepare_sidecar(staging, json_object_iter_key(at)));
    return CLPLACE_OK;
}

/* Any output but the last may have to be undone, so the file that it replaces is kept too. */
static clplace_status park(member *output)
{
    cli_staging *staging = output->staging;
    CLP_TRY(move_each(staging, staging->retired, cli_scratch_park));
    CLP_TRY(move_each(staging, output->sidecars, cli_scratch_park));
    if (output->is_last || !staging->may_overwrite)
        return CLPLACE_OK;
    CLP_TRY(cli_staging_check_destination(staging));
    inherit_mode(staging->path, staging->destination);
    return cli_scratch_park(staging->folder, staging->name);
}

static clplace_status place(member *output)
{
    const cli_staging *staging = output->staging;
    CLP_TRY(move_each(staging, output->sidecars, cli_scratch_place));
    if (!output->is_last)
        CLP_TRY(cli_scratch_list_as_placed(staging->folder, staging->name));
    return move_output(staging);
}

static clplace_status for_each(clplace_status (*act)(member *output), member *outputs, int count,
                               int *culprit)
{
    for (int i = 0; i < count; i++) {
        *culprit = i;
        CLP_TRY(act(&outputs[i]));
    }
    return CLPLACE_OK;
}

/* If old files are stuck, all folders stay: together they show that the commit is unfinished. */
static clplace_status roll_back(const member *outputs, int count, clplace_status status)
{
    const char *stuck = NULL;
    for (int i = 0; i < count; i++) {
        if (!cli_scratch_roll_back(outputs[i].staging->folder))
            stuck = outputs[i].staging->folder;
    }
    if (!stuck)
        return status;
    status = cli_fail("%s; old files are left in '%s'", clplace_error_message(), stuck);
    for (int i = 0; i < count; i++)
        cli_staging_abandon(outputs[i].staging);
    return status;
}

static clplace_status commit(member *outputs, int count, int *culprit)
{
    CLP_TRY(for_each(prepare, outputs, count, culprit));
    const char *folders[CLI_MAX_STAGINGS];
    for (int i = 0; i < count; i++)
        folders[i] = outputs[i].staging->folder;
    if (count > 1)
        CLP_TRY(cli_scratch_join(folders, count));

    cli_cleanup_hold();
    clplace_status status = for_each(park, outputs, count, culprit);
    if (status == CLPLACE_OK)
        status = for_each(place, outputs, count, culprit);
    if (status != CLPLACE_OK)
        status = roll_back(outputs, count, status);
    for (int i = 0; i < count && status == CLPLACE_OK; i++)
        remove_retired_elsewhere(outputs[i].staging->retired_elsewhere);
    cli_cleanup_resume();
    return status;
}

clplace_status cli_commit(cli_staging *const *stagings, int count, int *culprit)
{
    member outputs[CLI_MAX_STAGINGS];
    for (int i = 0; i < count; i++)
        outputs[i] = (member){stagings[i], .is_last = i == count - 1};
    const clplace_status status = commit(outputs, count, culprit);
    for (int i = 0; i < count; i++)
        json_decref(outputs[i].sidecars);
    return status;
}

clplace_status cli_staging_commit(cli_staging *staging)
{
    int culprit;
    return cli_commit(&staging, 1, &culprit);
}
