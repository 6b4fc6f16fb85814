/* Finds things by name, in a JSON object that maps each name to an index. */
#ifndef CLP_BASE_NAMES_H
#define CLP_BASE_NAMES_H

#include "base/error.h"

#include <fnmatch.h>
#include <jansson.h>
#include <stdbool.h>

/* The name need not be UTF-8. */
static inline clplace_status clp_names_set(json_t *names, const char *name, size_t index)
{
    return json_object_set_new_nocheck(names, name, json_integer((json_int_t)index)) == 0
               ? CLPLACE_OK
               : clp_fail_host_memory();
}

static inline bool clp_names_find(const json_t *names, const char *name, size_t *index)
{
    const json_t *found = json_object_get(names, name);
    *index = (size_t)json_integer_value(found);
    return found != NULL;
}

/* The patterns are a shell's, so * matches no leading dot. Their list ends with NULL. */
static inline bool clp_name_is_among(const char *name, const char *const *patterns)
{
    while (*patterns && fnmatch(*patterns, name, FNM_PERIOD) != 0)
        patterns++;
    return *patterns != NULL;
}

#endif
