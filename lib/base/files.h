/*
 * Small files that several processes share. A reader sees a whole file or none. A function that
 * fails sets errno and leaves the thread's error message alone, because a cache is optional.
 */
#ifndef CLP_BASE_FILES_H
#define CLP_BASE_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct clp_file_facts {
    const char *name;
    int64_t bytes;
    int64_t modified; /* seconds since 1970 */
} clp_file_facts;

/* The contents and a terminator, to free(). NULL unless it is a file of at most `limit` bytes. */
char *clp_file_read(const char *folder, const char *name, size_t limit, size_t *size);

bool clp_file_exists(const char *folder, const char *name);

/* Writes under a temporary name and renames. Creates the folder, for this user only. */
bool clp_file_write(const char *folder, const char *name, const void *data, size_t size);

/* True also when the file was not there. */
bool clp_file_remove(const char *folder, const char *name);
void clp_file_touch(const char *folder, const char *name);

/* Whether clp_file_write() gave this name to a file that it has not finished. */
bool clp_file_is_temporary(const char *name);

/* Works like mkdir -p, but also succeeds if the name exists and is not a folder. */
bool clp_folder_make(const char *folder, mode_t mode);

/* Calls `visit`, which may remove files, for each regular file. A missing folder is empty. */
bool clp_folder_visit(const char *folder, void (*visit)(void *user, const clp_file_facts *file),
                      void *user);

/*
 * Writes a file that counts as held until clp_file_release() removes it, and as abandoned if the
 * process ends first. Returns a handle, or -1.
 */
int clp_file_hold(const char *folder, const char *name, const void *data, size_t size);
void clp_file_release(const char *folder, const char *name, int handle);
bool clp_file_is_abandoned(const char *folder, const char *name);

#endif
