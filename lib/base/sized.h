/* Public structs that start with their own size, and so may come from an older or newer header. */
#ifndef CLP_BASE_SIZED_H
#define CLP_BASE_SIZED_H

#include <clplace/status.h>

#include <stddef.h>

/* The size that a struct had when `field` was its last. */
#define CLP_SIZE_THROUGH(type, field) \
    (offsetof(type, field) + sizeof(__typeof__(((type *)0)->field)))

/* Copies `ours` into the caller's struct of `size` bytes. Fields unknown to us become zero. */
void clp_sized_write(void *theirs, size_t size, const void *ours);

/*
 * Refuses a struct that does not come from its initialiser. This is all the checking that an output
 * struct needs.
 */
clplace_status clp_sized_check(const void *theirs, size_t first_size, const char *type_name);

/*
 * Overlays `ours`, which holds defaults, with the caller's struct, unless that is NULL. Refuses one
 * that is smaller than the first released size, or sets fields that this release does not know.
 */
clplace_status clp_sized_read(void *ours, const void *theirs, size_t first_size,
                              const char *type_name);

#endif
