#include "base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define TEMPORARY_PREFIX ".clplace-"

typedef struct path {
    char text[PATH_MAX];
} path;

/* A path that is too long becomes empty, which every system call refuses. */
static path join(const char *folder, const char *name)
{
    path joined;
    if (snprintf(joined.text, sizeof joined.text, "%s/%s", folder, name) >= PATH_MAX)
        joined.text[0] = '\0';
    return joined;
}

/* Without O_NONBLOCK, a pipe under the file's name would hang the process. */
static int open_to_read(const char *folder, const char *name)
{
    const path file = join(folder, name);
    return open(file.text, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

static bool read_all(int descriptor, char *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t count = read(descriptor, data + done, size - done);
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            return false;
    }
    return true;
}

static char *read_contents(int descriptor, size_t limit, size_t *size)
{
    struct stat facts;
    if (fstat(descriptor, &facts) != 0 || !S_ISREG(facts.st_mode) ||
        (uint64_t)facts.st_size > limit)
        return NULL;
    *size = (size_t)facts.st_size;
    char *data = calloc(*size + 1, 1);
    if (data && read_all(descriptor, data, *size))
        return data;
    free(data);
    return NULL;
}

char *clp_file_read(const char *folder, const char *name, size_t limit, size_t *size)
{
    const int descriptor = open_to_read(folder, name);
    if (descriptor < 0)
        return NULL;
    char *data = read_contents(descriptor, limit, size);
    (void)close(descriptor);
    return data;
}

static bool write_all(int descriptor, const char *data, size_t size)
{
    /* Writing past `ulimit -f` would end the process with a signal. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur) {
        errno = EFBIG;
        return false;
    }
    for (size_t done = 0; done < size;) {
        const ssize_t count = write(descriptor, data + done, size - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

bool clp_folder_make(const char *folder, mode_t mode)
{
    /* A parent that cannot be made shows in the last step. */
    path parent = join(folder, "");
    for (char *slash = strchr(parent.text, '/'); slash && slash[1];
         slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(parent.text, mode);
        *slash = '/';
    }
    return mkdir(folder, mode) == 0 || errno == EEXIST;
}

/* Returns the open file. It is locked before it has its name, so it is never seen abandoned. */
static int publish(const char *folder, const char *name, const void *data, size_t size, bool lock)
{
    path temporary = join(folder, TEMPORARY_PREFIX "XXXXXX");
    const path final = join(folder, name);
    if (access(folder, F_OK) != 0 && !clp_folder_make(folder, S_IRWXU))
        return -1;
    const int descriptor = mkostemp(temporary.text, O_CLOEXEC);
    if (descriptor < 0)
        return -1;
    if ((!lock || flock(descriptor, LOCK_EX | LOCK_NB) == 0) && write_all(descriptor, data, size) &&
        rename(temporary.text, final.text) == 0)
        return descriptor;
    const int cause = errno;
    (void)unlink(temporary.text);
    (void)close(descriptor);
    errno = cause;
    return -1;
}

bool clp_file_write(const char *folder, const char *name, const void *data, size_t size)
{
    const int descriptor = publish(folder, name, data, size, false);
    return descriptor >= 0 && close(descriptor) == 0;
}

bool clp_file_remove(const char *folder, const char *name)
{
    const path file = join(folder, name);
    return unlink(file.text) == 0 || errno == ENOENT;
}

bool clp_file_exists(const char *folder, const char *name)
{
    const path file = join(folder, name);
    return access(file.text, F_OK) == 0;
}

void clp_file_touch(const char *folder, const char *name)
{
    const path file = join(folder, name);
    (void)utimensat(AT_FDCWD, file.text, NULL, 0);
}

bool clp_file_is_temporary(const char *name)
{
    return strncmp(name, TEMPORARY_PREFIX, strlen(TEMPORARY_PREFIX)) == 0;
}

bool clp_folder_visit(const char *folder, void (*visit)(void *user, const clp_file_facts *file),
                      void *user)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return errno == ENOENT || errno == ENOTDIR;
    /* cppcheck-suppress readdirCalled ; it is safe on a stream that no other thread has */
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        struct stat facts;
        if (fstatat(dirfd(listing), entry->d_name, &facts, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISREG(facts.st_mode))
            visit(user, &(clp_file_facts){entry->d_name, facts.st_size, facts.st_mtime});
    }
    return closedir(listing) == 0;
}

int clp_file_hold(const char *folder, const char *name, const void *data, size_t size)
{
    return publish(folder, name, data, size, true);
}

void clp_file_release(const char *folder, const char *name, int handle)
{
    (void)clp_file_remove(folder, name);
    (void)close(handle);
}

bool clp_file_is_abandoned(const char *folder, const char *name)
{
    const int descriptor = open_to_read(folder, name);
    if (descriptor < 0)
        return false;
    /* The process that held the file may have released it since the file was opened, and then the
     * name is gone. */
    const path file = join(folder, name);
    const bool abandoned =
        flock(descriptor, LOCK_SH | LOCK_NB) == 0 && access(file.text, F_OK) == 0;
    (void)close(descriptor);
    return abandoned;
}
