#include "formats/scratch.h"

#include "formats/cleanup.h"
#include "formats/sync.h"
#include "message.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOCK CLI_SCRATCH_PREFIX "-lock"
#define OLD CLI_SCRATCH_PREFIX "-old"
#define PLACED CLI_SCRATCH_PREFIX "-placed"
#define GROUP CLI_SCRATCH_PREFIX "-group"

/* An entry of the list PLACED. The size and time tell the file from one that has replaced it. */
typedef struct placed_file {
    char name[NAME_MAX + 1];
    int64_t size, seconds, nanoseconds;
} placed_file;

/*
 * The lock file is locked before it gets its name, so no other run can find it unlocked. On a file
 * system without locks it never gets the name, and other runs leave the folder alone.
 */
static clplace_status take_lock(const char *folder, int *lock)
{
    char unlocked[PATH_MAX];
    char locked[PATH_MAX];
    CLP_TRY(cli_path_join(unlocked, folder, LOCK "-new"));
    CLP_TRY(cli_path_join(locked, folder, LOCK));
    *lock = open(unlocked, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (*lock < 0)
        return cli_fail_errno();
    if (lockf(*lock, F_TLOCK, 0) == 0)
        (void)rename(unlocked, locked);
    return CLPLACE_OK;
}

clplace_status cli_scratch_create(const char *destination, char folder[PATH_MAX], int *lock)
{
    char made[PATH_MAX];
    *lock = -1;
    CLP_TRY(cli_path_beside(made, destination, CLI_SCRATCH_TEMPLATE));
    if (!mkdtemp(made))
        return errno == ENOENT ? cli_fail("its folder does not exist") : cli_fail_errno();
    memcpy(folder, made, sizeof made);
    return take_lock(folder, lock);
}

static int is_entry(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

int cli_scratch_is_new_file(const struct dirent *entry)
{
    return is_entry(entry) &&
           strncmp(entry->d_name, CLI_SCRATCH_PREFIX, strlen(CLI_SCRATCH_PREFIX)) != 0;
}

/* The paths are relative, so that they still hold after a folder above them has been moved. */
static clplace_status write_members(FILE *list, const char *own, const char *const *folders,
                                    int count)
{
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        CLP_TRY(cli_path_between(path, own, folders[i]));
        if (fwrite(path, strlen(path) + 1, 1, list) != 1)
            return cli_fail_errno();
    }
    return fflush(list) == 0 ? CLPLACE_OK : cli_fail_errno();
}

clplace_status cli_scratch_join(const char *const *folders, int count)
{
    char path[PATH_MAX];
    for (int i = 0; i < count; i++) {
        CLP_TRY(cli_path_join(path, folders[i], GROUP));
        FILE *list = fopen(path, "wbe");
        if (!list)
            return cli_fail_errno();
        const clplace_status status = write_members(list, folders[i], folders, count);
        (void)fclose(list);
        CLP_TRY(status);
        cli_sync_start(path);
    }
    for (int i = 0; i < count; i++) {
        CLP_TRY(cli_path_join(path, folders[i], GROUP));
        CLP_TRY(cli_sync(path));
    }
    return CLPLACE_OK;
}

clplace_status cli_scratch_park(const char *folder, const char *name)
{
    char old[PATH_MAX];
    char from[PATH_MAX];
    char to[PATH_MAX];
    CLP_TRY(cli_path_join(old, folder, OLD));
    CLP_TRY(cli_path_beside(from, folder, name));
    CLP_TRY(cli_path_join(to, old, name));
    if ((mkdir(old, S_IRWXU) != 0 && errno != EEXIST) || (rename(from, to) != 0 && errno != ENOENT))
        return cli_fail_errno();
    return CLPLACE_OK;
}

static bool describe(const char *path, placed_file *file)
{
    struct stat facts;
    if (lstat(path, &facts) != 0)
        return false;
    *file = (placed_file){"", facts.st_size, facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec};
    (void)snprintf(file->name, sizeof file->name, "%s", cli_path_name(path));
    return true;
}

clplace_status cli_scratch_list_as_placed(const char *folder, const char *name)
{
    char path[PATH_MAX];
    char list_path[PATH_MAX];
    placed_file file;
    CLP_TRY(cli_path_join(path, folder, name));
    CLP_TRY(cli_path_join(list_path, folder, PLACED));
    FILE *list = describe(path, &file) ? fopen(list_path, "abe") : NULL;
    if (!list)
        return cli_fail_errno();
    const bool is_written = fwrite(&file, sizeof file, 1, list) == 1;
    return fclose(list) == 0 && is_written ? CLPLACE_OK : cli_fail_errno();
}

clplace_status cli_scratch_place(const char *folder, const char *name)
{
    char from[PATH_MAX];
    char to[PATH_MAX];
    CLP_TRY(cli_path_join(from, folder, name));
    CLP_TRY(cli_path_beside(to, folder, name));
    CLP_TRY(cli_scratch_list_as_placed(folder, name));
    return rename(from, to) == 0 ? CLPLACE_OK : cli_fail_errno();
}

static void remove_placed(const char *folder)
{
    char path[PATH_MAX];
    FILE *list = cli_path_join(path, folder, PLACED) == CLPLACE_OK ? fopen(path, "rbe") : NULL;
    if (!list)
        return;
    for (placed_file listed, found; fread(&listed, sizeof listed, 1, list) == 1;) {
        listed.name[NAME_MAX] = '\0';
        if (cli_path_beside(path, folder, listed.name) == CLPLACE_OK && describe(path, &found) &&
            memcmp(&found, &listed, sizeof found) == 0)
            (void)unlink(path); /* if it stays, the old file cannot go back, which is reported */
    }
    (void)fclose(list);
}

/* The old file is not put back over one that somebody else has made under its name since. */
static bool put_back(const char *folder, const char *old, const char *name)
{
    char from[PATH_MAX];
    char to[PATH_MAX];
    struct stat facts;
    return cli_path_join(from, old, name) == CLPLACE_OK &&
           cli_path_beside(to, folder, name) == CLPLACE_OK && lstat(to, &facts) != 0 &&
           rename(from, to) == 0;
}

bool cli_scratch_roll_back(const char *folder)
{
    char old[PATH_MAX];
    if (cli_path_join(old, folder, OLD) != CLPLACE_OK)
        return true; /* nothing can have been parked there */
    remove_placed(folder);
    struct dirent **entries = NULL;
    const int count = scandir(old, &entries, is_entry, NULL);
    bool is_done = count >= 0 || errno == ENOENT;
    for (int i = 0; i < count; i++) {
        is_done &= put_back(folder, old, entries[i]->d_name);
        free(entries[i]);
    }
    free((void *)entries);
    return is_done;
}

/* A folder that cannot be listed is assumed to have new files. */
static bool has_new_files(const char *folder)
{
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, cli_scratch_is_new_file, NULL);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free((void *)entries);
    return count != 0;
}

static bool is_scratch_name(const char *name)
{
    return fnmatch(".clplace-??????", name, 0) == 0;
}

/* The folders that a killed run has left, each with its open lock file. */
typedef struct group {
    int count;
    char folders[CLI_MAX_STAGINGS][PATH_MAX];
    int locks[CLI_MAX_STAGINGS];
} group;

/* Only the lock file shows that a folder is one of ours. */
static void add_member(group *found, const char *folder)
{
    char path[PATH_MAX];
    struct stat facts;
    if (found->count == CLI_MAX_STAGINGS || lstat(folder, &facts) != 0 || !S_ISDIR(facts.st_mode) ||
        facts.st_uid != geteuid() || cli_path_join(path, folder, LOCK) != CLPLACE_OK)
        return;
    /* A lock does not keep out its own process, and closing the file again would give it up. */
    const int lock =
        cli_cleanup_is_registered(folder) ? -1 : open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    if (lock < 0)
        return;
    memcpy(found->folders[found->count], folder, strlen(folder) + 1);
    found->locks[found->count++] = lock;
}

static void add_other_members(group *found)
{
    const char *first = found->folders[0];
    char path[PATH_MAX];
    FILE *list = cli_path_join(path, first, GROUP) == CLPLACE_OK ? fopen(path, "rbe") : NULL;
    if (!list)
        return;
    char *entry = NULL;
    for (size_t size = 0; getdelim(&entry, &size, '\0', list) > 0;) {
        char folder[PATH_MAX];
        if (is_scratch_name(cli_path_name(entry)) &&
            cli_path_join(path, first, entry) == CLPLACE_OK && realpath(path, folder) &&
            !cli_is_same_file(folder, first))
            add_member(found, folder);
    }
    free(entry);
    (void)fclose(list);
}

/* Returns false if the folders must stay, because a live run holds one or old files are stuck. */
static bool settle(const group *found)
{
    bool is_complete = true;
    for (int i = 0; i < found->count; i++) {
        if (lockf(found->locks[i], F_TLOCK, 0) != 0)
            return false;
        is_complete &= !has_new_files(found->folders[i]);
    }
    bool may_remove = true;
    for (int i = 0; i < found->count && !is_complete; i++) {
        if (cli_scratch_roll_back(found->folders[i]))
            continue;
        may_remove = false;
        cli_warn("a killed run left old files in '%s/" OLD "', and they cannot be put back",
                 found->folders[i]);
    }
    return may_remove;
}

static void reclaim(const char *folder)
{
    group found = {0};
    add_member(&found, folder);
    if (found.count > 0)
        add_other_members(&found);
    const bool may_remove = settle(&found);
    for (int i = 0; i < found.count; i++) {
        (void)close(found.locks[i]);
        if (may_remove)
            cli_cleanup_remove(found.folders[i]);
    }
}

static int is_scratch_entry(const struct dirent *entry)
{
    return is_scratch_name(entry->d_name);
}

void cli_scratch_reclaim(const char *destination)
{
    char path[PATH_MAX];
    struct dirent **entries = NULL;
    if (cli_path_beside(path, destination, ".") != CLPLACE_OK)
        return;
    const int count = scandir(path, &entries, is_scratch_entry, NULL);
    for (int i = 0; i < count; i++) {
        if (cli_path_beside(path, destination, entries[i]->d_name) == CLPLACE_OK)
            reclaim(path);
        free(entries[i]);
    }
    free((void *)entries);
}
