/*
 * Blobs on disk by key, shared by processes. A damaged entry is a miss, because drivers crash on
 * damaged binaries. With a NULL `cache_dir` the cache is always empty. docs/internals/caches.md
 * gives the format.
 */
#ifndef CLP_PROGRAM_CACHE_H
#define CLP_PROGRAM_CACHE_H

#include "base/digest.h"
#include "base/error.h"

#include <stdint.h>

#define CLP_CACHE_LIMIT ((int64_t)256 << 20)

/* Returns a blob to free(), or NULL for a miss. */
unsigned char *clp_cache_load(const char *cache_dir, const clp_digest *key, size_t *size);

/* Whether the entry exists. Its contents are not checked. */
bool clp_cache_has(const char *cache_dir, const clp_digest *key);

/* Saving also evicts the least recently used entries beyond the limit. Sets errno on failure. */
bool clp_cache_save(const char *cache_dir, const clp_digest *key, const void *blob, size_t size);
void clp_cache_drop(const char *cache_dir, const clp_digest *key);

clplace_status clp_cache_measure(const char *cache_dir, int64_t *entries, int64_t *bytes);

/* Removes only files that the cache has named. */
clplace_status clp_cache_clear(const char *cache_dir);

#endif
