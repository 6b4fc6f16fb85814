#include "program/cache.h"

#include "base/files.h"
#include "base/list.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <xxhash.h>

#define EXTENSION ".bin"

enum {
    FORMAT = 1,
    LARGEST_BLOB = 64 << 20,
    SECONDS_TO_WRITE = 60 * 60 /* a temporary file older than this has lost its writer */
};

typedef struct header {
    char magic[8];
    uint64_t format;
    char key[CLP_DIGEST_LENGTH];
    uint64_t size;
    uint64_t checksum;
} header;

typedef struct entry {
    char name[CLP_DIGEST_LENGTH + sizeof EXTENSION];
    int64_t bytes;
    int64_t used;
} entry;

/* The folder of entries, and what listing it has found. */
typedef struct listing {
    char folder[PATH_MAX];
    entry *entries;
    size_t count, capacity;
    int64_t bytes;
    int error; /* an errno value */
} listing;

static bool find_folder(const char *cache_dir, listing *found)
{
    *found = (listing){0};
    return cache_dir &&
           snprintf(found->folder, sizeof found->folder, "%s/programs", cache_dir) < PATH_MAX;
}

static entry entry_of(const clp_digest *key)
{
    entry named = {0};
    (void)snprintf(named.name, sizeof named.name, "%s" EXTENSION, key->hex);
    return named;
}

static bool is_entry(const char *name)
{
    return clp_starts_with_digest(name) && strcmp(name + CLP_DIGEST_LENGTH, EXTENSION) == 0;
}

static header header_of(const clp_digest *key, const void *blob, size_t size)
{
    header made = {
        .magic = "clplace", .format = FORMAT, .size = size, .checksum = XXH3_64bits(blob, size)};
    memcpy(made.key, key->hex, sizeof made.key);
    return made;
}

static bool is_intact(const clp_digest *key, const char *file, size_t file_size)
{
    if (file_size <= sizeof(header))
        return false;
    const header expected = header_of(key, file + sizeof(header), file_size - sizeof(header));
    return memcmp(file, &expected, sizeof expected) == 0;
}

bool clp_cache_has(const char *cache_dir, const clp_digest *key)
{
    listing place;
    const entry wanted = entry_of(key);
    return find_folder(cache_dir, &place) && clp_file_exists(place.folder, wanted.name);
}

unsigned char *clp_cache_load(const char *cache_dir, const clp_digest *key, size_t *size)
{
    listing place;
    if (!find_folder(cache_dir, &place))
        return NULL;
    const entry wanted = entry_of(key);
    size_t file_size = 0;
    char *file =
        clp_file_read(place.folder, wanted.name, sizeof(header) + LARGEST_BLOB, &file_size);
    if (!file || !is_intact(key, file, file_size)) {
        free(file);
        return NULL;
    }
    clp_file_touch(place.folder, wanted.name);
    *size = file_size - sizeof(header);
    return memmove(file, file + sizeof(header), *size);
}

static void list_entry(void *user, const clp_file_facts *file)
{
    listing *place = user;
    if (!is_entry(file->name))
        return;
    entry *grown = clp_list_grow(place->entries, sizeof *grown, place->count, &place->capacity);
    if (!grown) {
        place->error = ENOMEM;
        return;
    }
    place->entries = grown;
    entry *added = &grown[place->count++];
    *added = (entry){.bytes = file->bytes, .used = file->modified};
    memcpy(added->name, file->name, sizeof added->name);
    place->bytes += file->bytes;
}

static void list_and_tidy(void *user, const clp_file_facts *file)
{
    const listing *place = user;
    if (clp_file_is_temporary(file->name) && time(NULL) - file->modified > SECONDS_TO_WRITE)
        (void)clp_file_remove(place->folder, file->name);
    list_entry(user, file);
}

static int oldest_first(const void *first, const void *second)
{
    const int64_t a = ((const entry *)first)->used;
    const int64_t b = ((const entry *)second)->used;
    return (a > b) - (a < b);
}

static void trim(listing *place)
{
    if (clp_folder_visit(place->folder, list_and_tidy, place) && place->bytes > CLP_CACHE_LIMIT)
        qsort(place->entries, place->count, sizeof *place->entries, oldest_first);
    for (size_t i = 0; i < place->count && place->bytes > CLP_CACHE_LIMIT; i++) {
        if (clp_file_remove(place->folder, place->entries[i].name))
            place->bytes -= place->entries[i].bytes;
    }
    free(place->entries);
}

bool clp_cache_save(const char *cache_dir, const clp_digest *key, const void *blob, size_t size)
{
    listing place;
    errno = size > LARGEST_BLOB ? EFBIG : ENOENT;
    if (size > LARGEST_BLOB || !find_folder(cache_dir, &place))
        return false;
    char *file = malloc(sizeof(header) + size);
    if (!file)
        return false;
    const header head = header_of(key, blob, size);
    memcpy(file, &head, sizeof head);
    memcpy(file + sizeof head, blob, size);
    const entry added = entry_of(key);
    const bool saved = clp_file_write(place.folder, added.name, file, sizeof head + size);
    free(file);
    if (saved)
        trim(&place);
    return saved;
}

void clp_cache_drop(const char *cache_dir, const clp_digest *key)
{
    listing place;
    const entry dropped = entry_of(key);
    if (find_folder(cache_dir, &place))
        (void)clp_file_remove(place.folder, dropped.name);
}

static clplace_status walk(const char *cache_dir, void (*visit)(void *, const clp_file_facts *),
                           listing *place)
{
    if (find_folder(cache_dir, place) && !clp_folder_visit(place->folder, visit, place))
        place->error = errno;
    free(place->entries);
    if (place->error)
        return clp_fail(CLPLACE_ERROR_SYSTEM, CLPLACE_LAYER_HOST, place->error, "%s: %s",
                        place->folder, strerror(place->error));
    return CLPLACE_OK;
}

clplace_status clp_cache_measure(const char *cache_dir, int64_t *entries, int64_t *bytes)
{
    listing place;
    CLP_TRY(walk(cache_dir, list_entry, &place));
    *entries = (int64_t)place.count;
    *bytes = place.bytes;
    return CLPLACE_OK;
}

static void remove_ours(void *user, const clp_file_facts *file)
{
    listing *place = user;
    if ((is_entry(file->name) || clp_file_is_temporary(file->name)) &&
        !clp_file_remove(place->folder, file->name))
        place->error = errno;
}

clplace_status clp_cache_clear(const char *cache_dir)
{
    listing place;
    return walk(cache_dir, remove_ours, &place);
}
