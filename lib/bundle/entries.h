/* What is behind the bundle handle. */
#ifndef CLP_BUNDLE_ENTRIES_H
#define CLP_BUNDLE_ENTRIES_H

#include "exec/array.h"

#include <clplace/bundle.h>

#include <jansson.h>

typedef struct clp_entry {
    char *name;
    clplace_entry facts; /* owns its value */
    clplace_array **parts;
} clp_entry;

struct clplace_bundle {
    clplace_runtime *runtime;
    clp_entry *entries;
    size_t count, capacity;
    json_t *names; /* see base/names.h */
};

clplace_status clp_bundle_check(const clplace_bundle *bundle);

/* Refuses a NULL bundle, and a name that it lacks. */
clplace_status clp_bundle_find(const clplace_bundle *bundle, const char *name, clp_entry **entry);

/* Puts the entry's name before the message of a failure. */
clplace_status clp_about_entry(const char *name, clplace_status status);

/* Allocates a list of `count` arrays, all NULL. Returns NULL when memory is short. */
clplace_array **clp_arrays_create(size_t count);

/* Releases the arrays and their list. Accepts NULL. */
void clp_arrays_release(clplace_array **arrays, size_t count);

/*
 * Ends a change that has made one array, or NULL, for each entry. If `status` is CLPLACE_OK, each
 * takes the place of its entry's parts, which cannot fail. Releases `made`, and returns `status`.
 */
clplace_status clp_bundle_commit(clplace_bundle *bundle, clplace_array **made,
                                 clplace_status status);

#endif
