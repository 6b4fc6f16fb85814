#include "device/pocl_files.h"

#include "base/text.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A program's folder is a hash in the letters A to P, with a slash for its third character. */
#define HASH_LETTERS "ABCDEFGHIJKLMNOP"
#define ASIDE ".closed-"

enum {
    HASH_LENGTH = 40,
    HASH_PREFIX_LENGTH = 2,
    LETTER_COUNT = sizeof HASH_LETTERS - 1,
    PREFIX_COUNT = LETTER_COUNT * LETTER_COUNT,
    PREFIX_LEVEL = 1,
    PROGRAM_LEVEL = 2,        /* of a program's folder, below the cache folder */
    BINARY_HEADER_BYTES = 256 /* the hash lies within these */
};

static bool is_hash_part(const char *name, size_t length)
{
    return strspn(name, HASH_LETTERS) == length;
}

/* Returns false if the binary names no folder, as one of another release of PoCL might. */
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

/* After its magic, LLVM's bitcode is a row of blocks, each with its length in its second word. */
static bool is_whole_bitcode(int file)
{
    char magic[4];
    if (pread(file, magic, sizeof magic, 0) != sizeof magic || memcmp(magic, "BC", 2) != 0)
        return false;
    uint32_t header[2];
    off_t end = sizeof magic;
    while (pread(file, header, sizeof header, end) == sizeof header)
        end += (off_t)(sizeof header + le32toh(header[1]) * sizeof *header);
    return end > (off_t)sizeof magic && end == lseek(file, 0, SEEK_END);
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
    const bool is_sound = is_library ? is_whole_library(file) : is_whole_bitcode(file);
    (void)close(file);
    return !is_sound;
}

/* POCL_CACHE_DIR may name a folder that holds other things too. */
static bool is_foreign(const FTSENT *entry, int level)
{
    const size_t length = HASH_LENGTH - HASH_PREFIX_LENGTH - 1;
    return level == PROGRAM_LEVEL &&
           (entry->fts_namelen != length || !is_hash_part(entry->fts_name, length));
}

/*
 * Opens the folder of one program, or for NULL that of every prefix. Those are tried by name, since
 * each start of PoCL 3.1 leaves an empty file beside them, and a listing would grow ever longer.
 */
static FTS *open_tree(const char *cache, const char *hash)
{
    char *roots[PREFIX_COUNT + 1] = {NULL};
    const int count = hash ? 1 : PREFIX_COUNT;
    bool has_all = true;
    for (int i = 0; i < count; i++) {
        const char prefix[] = {HASH_LETTERS[i / LETTER_COUNT], HASH_LETTERS[i % LETTER_COUNT], 0};
        roots[i] = clp_text_format("%s/%s", cache, hash ? hash : prefix);
        has_all &= roots[i] != NULL;
    }
    FTS *tree = has_all ? fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL) : NULL;
    for (int i = 0; i < count; i++)
        free(roots[i]);
    return tree;
}

/* Returns the next entry that is PoCL's. `level` is the depth of the tree's root in the cache. */
static FTSENT *read_tree(FTS *tree, int level)
{
    FTSENT *entry = fts_read(tree);
    for (; entry && is_foreign(entry, level + entry->fts_level); entry = fts_read(tree))
        (void)fts_set(tree, entry, FTS_SKIP);
    return entry;
}

static bool is_denied_folder(const FTSENT *entry)
{
    return entry->fts_info == FTS_D && access(entry->fts_path, R_OK | W_OK | X_OK) != 0 &&
           errno == EACCES;
}

bool clp_pocl_files_deny_access(const char *cache)
{
    FTS *tree = open_tree(cache, NULL);
    if (!tree)
        return false;
    FTSENT *entry = read_tree(tree, PREFIX_LEVEL);
    for (; entry && !is_denied_folder(entry); entry = read_tree(tree, PREFIX_LEVEL)) {
        if (PREFIX_LEVEL + entry->fts_level == PROGRAM_LEVEL)
            (void)fts_set(tree, entry, FTS_SKIP);
    }
    const bool is_closed = entry != NULL;
    (void)fts_close(tree);
    return is_closed;
}

/* Another user's folder cannot be removed from ours, but PoCL makes a new one if it is renamed. */
static void set_aside(const FTSENT *entry)
{
    if (strstr(entry->fts_name, ASIDE))
        return;
    char *name = clp_text_format("%s" ASIDE "%ju", entry->fts_path, (uintmax_t)entry->fts_ino);
    if (name)
        (void)rename(entry->fts_path, name);
    free(name);
}

/* Removes the damaged files, or all. What cannot be read is passed over. */
static clplace_status sweep(const char *cache, const char *hash, bool removes_all)
{
    FTS *tree = open_tree(cache, hash);
    if (!tree)
        return errno == ENOMEM ? clp_fail_host_memory() : CLPLACE_OK;
    const int level = hash ? PROGRAM_LEVEL : PREFIX_LEVEL;
    clplace_status status = CLPLACE_OK;
    for (FTSENT *entry; status == CLPLACE_OK && (entry = read_tree(tree, level));) {
        const int depth = level + entry->fts_level;
        const bool is_file = entry->fts_info == FTS_F || entry->fts_info == FTS_NSOK;
        if (is_denied_folder(entry)) {
            if (depth > PROGRAM_LEVEL)
                set_aside(entry);
            (void)fts_set(tree, entry, FTS_SKIP);
        } else if (removes_all && entry->fts_info == FTS_DP && depth >= PROGRAM_LEVEL) {
            (void)rmdir(entry->fts_path); /* another process may have begun to fill it again */
        } else if (is_file && depth > PROGRAM_LEVEL && (removes_all || is_damaged(entry)) &&
                   unlink(entry->fts_path) != 0 && errno != ENOENT) {
            status = clp_fail(CLPLACE_ERROR_SYSTEM, CLPLACE_LAYER_HOST, errno,
                              "cannot remove %s from PoCL's cache: %s", entry->fts_path,
                              strerror(errno));
        }
    }
    (void)fts_close(tree);
    return status;
}

clplace_status clp_pocl_files_clear(const char *cache)
{
    return sweep(cache, NULL, true);
}

clplace_status clp_pocl_files_repair(const char *cache, const unsigned char *binary, size_t size)
{
    char hash[HASH_LENGTH + 1];
    return sweep(cache, binary && find_hash(binary, size, hash) ? hash : NULL, false);
}
