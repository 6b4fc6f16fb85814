#include "device/pocl_cache.h"

#include "base/files.h"
#include "base/host.h"
#include "base/text.h"
#include "device/pocl_files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    BYTES_TO_START = 16 << 20,
    BYTES_TO_BUILD = 4 << 20,
    FILES_TO_BUILD = 64,
    LONGEST_PATH = 768, /* PoCL aborts if this and its own names exceed 1023 characters */
    PRIVATE_FOLDERS = 4
};

typedef struct folder {
    char path[PATH_MAX];
} folder;

static const char *nonempty_variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* Returns the folder that PoCL would choose now, by PoCL's own rule. */
static folder current_folder(void)
{
    const char *chosen = getenv("POCL_CACHE_DIR");
    const char *xdg = nonempty_variable("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    folder found = {""};
    if (chosen)
        clp_text_append(found.path, sizeof found.path, "%s", chosen);
    else if (xdg)
        clp_text_append(found.path, sizeof found.path, "%s/pocl/kcache", xdg);
    else
        clp_text_append(found.path, sizeof found.path, "%s%s/pocl/kcache", home ? home : "/tmp",
                        home ? "/.cache" : "");
    return found;
}

/*
 * A private folder has a fixed name for each user, so that later runs find their kernels. The path
 * may be empty.
 */
static folder private_folder(const clp_settings *settings, int index)
{
    const char *const parents[PRIVATE_FOLDERS] = {nonempty_variable("TMPDIR"), "/tmp", "/var/tmp",
                                                  settings->cache_dir};
    folder found = {""};
    if (parents[index])
        clp_text_append(found.path, sizeof found.path, "%s/clplace-pocl-%u", parents[index],
                        (unsigned)geteuid());
    return found;
}

/* PoCL runs the code that it finds there, so nobody else may have made or filled the folder. */
static bool is_private(const folder *place)
{
    struct stat facts;
    return lstat(place->path, &facts) == 0 && S_ISDIR(facts.st_mode) && facts.st_uid == geteuid() &&
           (facts.st_mode & ACCESSPERMS) == S_IRWXU;
}

/* Returns the folder if it exists, else the one in which it would be made. */
static folder nearest_existing(folder place)
{
    while (place.path[0] && access(place.path, F_OK) != 0 && errno == ENOENT) {
        char *slash = strrchr(place.path, '/');
        if (!slash)
            return (folder){"."};
        if (slash == place.path)
            return (folder){"/"};
        *slash = '\0';
    }
    return place;
}

/* A file system that does not count blocks or files reports a total of 0. */
static bool is_full(const char *path, uint64_t bytes)
{
    struct statvfs disk;
    return statvfs(path, &disk) == 0 &&
           ((disk.f_blocks > 0 && (uint64_t)disk.f_bavail * disk.f_frsize < bytes) ||
            (disk.f_files > 0 && disk.f_favail < FILES_TO_BUILD));
}

/*
 * Writes a file and maps it as code, as PoCL will. Returns NULL, or what is wrong with the folder.
 */
static const char *find_fault(const folder *place)
{
    if (strlen(place->path) > LONGEST_PATH)
        return "has too long a path";
    const folder existing = nearest_existing(*place);
    char name[64] = ".clplace-";
    clp_unique_word(name + strlen(name), sizeof name - strlen(name));
    const int file = existing.path[0] ? clp_file_hold(existing.path, name, "", 1) : -1;
    if (file < 0)
        return errno == ENOSPC || errno == EDQUOT ? "is full" : "cannot be written";
    void *code = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0);
    if (code != MAP_FAILED)
        (void)munmap(code, 1);
    clp_file_release(existing.path, name, file);
    if (code == MAP_FAILED)
        return "does not allow code to run";
    if (clp_pocl_files_deny_access(place->path))
        return "holds another user's folders";
    return is_full(existing.path, BYTES_TO_START) ? "is full" : NULL;
}

static bool move_to(const folder *place)
{
    if (!place->path[0] || find_fault(place))
        return false;
    return clp_folder_make(place->path, S_IRWXU) && is_private(place) &&
           setenv("POCL_CACHE_DIR", place->path, 1) == 0;
}

static void choose(const clp_settings *settings, char *problem, size_t size)
{
    const folder usual = current_folder();
    const char *fault = find_fault(&usual);
    if (!fault)
        return;
    for (int i = 0; i < PRIVATE_FOLDERS; i++) {
        const folder other = private_folder(settings, i);
        if (!move_to(&other))
            continue;
        clp_log(&settings->logger, CLPLACE_LOG_INFO, "%.300s %s, so PoCL keeps its cache in %s",
                usual.path, fault, other.path);
        return;
    }
    clp_text_append(problem, size,
                    "PoCL's cache folder %.300s %s, and no temporary folder can take its place: "
                    "set POCL_CACHE_DIR to a writable folder from which code may run",
                    usual.path, fault);
}

const char *clp_pocl_cache_choose(const clp_settings *settings)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool has_chosen; /* PoCL reads the variable once */
    static char problem[CLP_UNFIT_REASON_SIZE];
    pthread_mutex_lock(&lock);
    if (!has_chosen)
        choose(settings, problem, sizeof problem);
    has_chosen = true;
    pthread_mutex_unlock(&lock);
    return problem[0] ? problem : NULL;
}

static int open_folder(const folder *place)
{
    return open(place->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* The descriptor is never closed, since PoCL may load a kernel until the process ends. */
static void lock_until_exit(void)
{
    const folder place = current_folder();
    const int descriptor = open_folder(&place);
    if (descriptor >= 0)
        (void)TEMP_FAILURE_RETRY(flock(descriptor, LOCK_SH));
}

void clp_pocl_cache_mark_in_use(const clp_device *device)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (device->platform.is_pocl)
        (void)pthread_once(&once, lock_until_exit);
}

clplace_status clp_pocl_cache_check_room(const clp_device *device)
{
    const folder place = current_folder();
    if (!device->platform.is_pocl || !is_full(place.path, BYTES_TO_BUILD))
        return CLPLACE_OK;
    return clp_fail(CLPLACE_ERROR_SYSTEM, CLPLACE_LAYER_HOST, ENOSPC,
                    "PoCL's cache folder %s is full: free some space, or set POCL_CACHE_DIR",
                    place.path);
}

clplace_status clp_pocl_cache_repair_all(const clp_device *device)
{
    static atomic_bool is_repaired;
    if (!device->platform.is_pocl || is_repaired)
        return CLPLACE_OK;
    const folder place = current_folder();
    CLP_TRY(clp_pocl_files_repair(place.path, NULL, 0));
    is_repaired = true;
    return CLPLACE_OK;
}

clplace_status clp_pocl_cache_repair_program(const clp_device *device, const unsigned char *binary,
                                             size_t size)
{
    const folder place = current_folder();
    return device->platform.is_pocl ? clp_pocl_files_repair(place.path, binary, size) : CLPLACE_OK;
}

/* PoCL aborts if a program vanishes under it, so a folder in use loses only what is damaged. */
static clplace_status clear_folder(const folder *place)
{
    const int descriptor = open_folder(place);
    if (descriptor < 0)
        return CLPLACE_OK;
    const bool is_unused = flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
    const clplace_status status =
        is_unused ? clp_pocl_files_clear(place->path) : clp_pocl_files_repair(place->path, NULL, 0);
    (void)close(descriptor);
    return status;
}

clplace_status clp_pocl_cache_clear(const clp_settings *settings)
{
    for (int i = 0; i < PRIVATE_FOLDERS; i++) {
        const folder place = private_folder(settings, i);
        if (is_private(&place))
            CLP_TRY(clear_folder(&place));
    }
    /* A folder that PoCL is not given does no harm, and may be read-only. */
    const folder usual = current_folder();
    const bool is_writable = access(usual.path, W_OK) == 0;
    return is_writable ? clear_folder(&usual) : CLPLACE_OK;
}
