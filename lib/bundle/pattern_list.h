/*
 * Finds the first of many patterns that matches a name. Some adapters have a pattern for each
 * module, so the patterns are indexed by their endings, and only those that end alike are tried.
 */
#ifndef CLP_BUNDLE_PATTERN_LIST_H
#define CLP_BUNDLE_PATTERN_LIST_H

#include "bundle/pattern.h"

#include <stddef.h>

typedef struct clp_listed_pattern {
    const char *text;
    clp_pattern *compiled;
    char *ending; /* Every match ends in this text, which is reversed. A dot is any character. */
} clp_listed_pattern;

typedef struct clp_pattern_list {
    clp_listed_pattern *patterns; /* in the order in which they were added */
    size_t count;
    const clp_listed_pattern **by_ending;
    const clp_listed_pattern **candidates; /* of the last search */
    size_t candidate_count;
} clp_pattern_list;

/* After a failure too, the list is released with clp_pattern_list_clear(), which accepts zeros. */
clplace_status clp_pattern_list_init(clp_pattern_list *list, size_t capacity);
void clp_pattern_list_clear(clp_pattern_list *list);

/* The text is borrowed. */
clplace_status clp_pattern_list_add(clp_pattern_list *list, const char *text);

/* This must follow the last pattern that is added. */
void clp_pattern_list_index(clp_pattern_list *list);

/* Gives the text of the first pattern that matches, or NULL. A failure gives the one that failed.
 */
clplace_status clp_pattern_list_find(clp_pattern_list *list, const char *name, const char **text);

#endif
