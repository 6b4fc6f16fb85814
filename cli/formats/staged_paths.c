#include "formats/staged_paths.h"

#include "formats/scratch.h"
#include "message.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LENGTH = sizeof CLI_SCRATCH_TEMPLATE, /* This counts the slash after the folder. */
    RANDOM_LETTERS = 6,
    HEADER_BYTES = 1 << 18 /* Headers and histories lie this near to an end of their file. */
};

/* It leads to the same place as no folder does, and leaves all offsets in a file as they are. */
static const char same_folder[] = "././././././././";
_Static_assert(sizeof same_folder - 1 == LENGTH, "it is as long as a folder's name");

static char *find_folder(char *text, const char *end)
{
    const size_t fixed = LENGTH - 1 - RANDOM_LETTERS;
    for (; (text = memmem(text, (size_t)(end - text), CLI_SCRATCH_TEMPLATE, fixed)); text++) {
        if (end - text >= LENGTH && text[LENGTH - 1] == '/')
            return text;
    }
    return NULL;
}

static void rename_scratch(char *text, const char *end)
{
    static const char plain[] = "its_scratch_file";
    _Static_assert(sizeof plain == sizeof CLI_SCRATCH_PREFIX, "it takes the other's place");
    while ((text = memmem(text, (size_t)(end - text), CLI_SCRATCH_PREFIX, sizeof plain - 1)))
        memcpy(text, plain, sizeof plain - 1);
}

void cli_staged_paths_hide(char *text)
{
    rename_scratch(text, text + strlen(text));
    while ((text = find_folder(text, text + strlen(text))))
        memmove(text, text + LENGTH, strlen(text + LENGTH) + 1);
}

/* Only a file that is all text may get shorter. `bytes` has room for a header and a zero. */
static bool scrub_part(int file, off_t start, off_t file_size, char *bytes)
{
    const ssize_t size = pread(file, bytes, HEADER_BYTES, start);
    if (size < 0 || !find_folder(bytes, bytes + size))
        return size >= 0;
    bytes[size] = '\0';
    if (strlen(bytes) == (size_t)file_size) {
        cli_staged_paths_hide(bytes);
        const size_t length = strlen(bytes);
        return pwrite(file, bytes, length, 0) == (ssize_t)length &&
               ftruncate(file, (off_t)length) == 0;
    }
    rename_scratch(bytes, bytes + size);
    for (char *found = bytes; (found = find_folder(found, bytes + size));)
        memcpy(found, same_folder, LENGTH);
    return pwrite(file, bytes, (size_t)size, start) == size;
}

static clplace_status scrub_file(const cli_staging *staging, const char *name, char *bytes)
{
    char path[PATH_MAX];
    struct stat facts;
    CLP_TRY(cli_path_join(path, staging->folder, name));
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode))
        return CLPLACE_OK;
    const int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return cli_fail_errno();
    const off_t size = facts.st_size;
    const bool is_ok = scrub_part(file, 0, size, bytes) &&
                       (size <= HEADER_BYTES || scrub_part(file, size - HEADER_BYTES, size, bytes));
    return close(file) == 0 && is_ok ? CLPLACE_OK : cli_fail_errno();
}

clplace_status cli_staged_paths_scrub(const cli_staging *staging)
{
    char *bytes = malloc(HEADER_BYTES + 1);
    if (!bytes)
        return clp_fail_host_memory();
    json_t *names;
    clplace_status status = cli_staging_sidecars(staging, &names);
    for (void *at = json_object_iter(names); at && status == CLPLACE_OK;
         at = json_object_iter_next(names, at))
        status = scrub_file(staging, json_object_iter_key(at), bytes);
    if (status == CLPLACE_OK)
        status = scrub_file(staging, staging->name, bytes);
    json_decref(names);
    free(bytes);
    return status;
}
