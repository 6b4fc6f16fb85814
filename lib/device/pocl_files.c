#include "device/pocl_files.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <link.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A program's folder is a hash in the letters A to P, with a slash for its third character. */
#define HASH_LETTERS "ABCDEFGHIJKLMNOP"

enum {
    HASH_LENGTH = 40,
    HASH_PREFIX_LENGTH = 2,
    BINARY_HEADER_BYTES = 256 /* the hash lies within these */
};

static bool is_hash_part(const char *name, size_t length)
{
    return strspn(name, HASH_LETTERS) == length;
}

/* False if the binary names no folder, as one of another release of PoCL might. */
static bool find_hash(const unsigned char *binary, size_t size, char hash[HASH_LENGTH + 1])
{
    for (size_t at = 0; at < BINARY_HEADER_BYTES && at + HASH_LENGTH <= size; at++) {
        memcpy(hash, binary + at, HASH_LENGTH);
        hash[HASH_LENGTH] = '\0';
        if (is_hash_part(hash, HASH_PREFIX_LENGTH) && hash[HASH_PREFIX_LENGTH] == '/' &&
            is_hash_part(hash + HASH_PREFIX_LENGTH + 1, HASH_LENGTH - HASH_PREFIX_LENGTH - 1))
            return true;
    }
    return false;
}

/* A linker writes the table of sections last, so a library that was cut short lacks it. */
static bool is_whole_library(int file)
{
    ElfW(Ehdr) header;
    ElfW(Shdr) last;
    if (pread(file, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return false;
    if (header.e_shnum == 0)
        return true;
    const off_t offset = (off_t)(header.e_shoff + (header.e_shnum - 1U) * sizeof last);
    return pread(file, &last, sizeof last, offset) == sizeof last && last.sh_type != SHT_NULL;
}

static bool is_bitcode(int file)
{
    char magic[2];
    return pread(file, magic, sizeof magic, 0) == sizeof magic && memcmp(magic, "BC", 2) == 0;
}

static bool is_damaged(const FTSENT *entry)
{
    const char *extension = strrchr(entry->fts_name, '.');
    const bool is_library = extension && strcmp(extension, ".so") == 0;
    if (!is_library && strcmp(entry->fts_name, "program.bc") != 0)
        return false;
    const int file = open(entry->fts_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    if (file < 0)
        return false;
    const bool is_sound = is_library ? is_whole_library(file) : is_bitcode(file);
    (void)close(file);
    return !is_sound;
}

/* POCL_CACHE_DIR may name a folder that holds other things too. */
static bool is_foreign(const FTSENT *entry, int level)
{
    const size_t length = level == 1 ? HASH_PREFIX_LENGTH : HASH_LENGTH - HASH_PREFIX_LENGTH - 1;
    return (level == 1 || level == 2) &&
           (entry->fts_namelen != length || !is_hash_part(entry->fts_name, length));
}

/* `level` is that of `root` below the cache folder. What cannot be read is passed over. */
static clplace_status repair_tree(char *root, int level)
{
    FTS *tree = fts_open((char *[]){root, NULL},
                         FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    if (!tree)
        return errno == ENOMEM ? clp_fail_host_memory() : CLPLACE_OK;
    clplace_status status = CLPLACE_OK;
    for (FTSENT *entry = fts_read(tree); entry && status == CLPLACE_OK; entry = fts_read(tree)) {
        if (is_foreign(entry, level + entry->fts_level))
            (void)fts_set(tree, entry, FTS_SKIP);
        else if ((entry->fts_info == FTS_F || entry->fts_info == FTS_NSOK) && is_damaged(entry) &&
                 unlink(entry->fts_path) != 0 && errno != ENOENT)
            status = clp_fail(CLPLACE_ERROR_SYSTEM, CLPLACE_LAYER_HOST, errno,
                              "cannot remove the damaged file %s from PoCL's cache: %s",
                              entry->fts_path, strerror(errno));
    }
    (void)fts_close(tree);
    return status;
}

clplace_status clp_pocl_files_repair(const char *cache, const unsigned char *binary, size_t size)
{
    char hash[HASH_LENGTH + 1];
    const bool is_one = binary && find_hash(binary, size, hash);
    char *root = is_one ? clp_text_format("%s/%s", cache, hash) : strdup(cache);
    if (!root)
        return clp_fail_host_memory();
    const clplace_status status = repair_tree(root, is_one ? 2 : 0);
    free(root);
    return status;
}
