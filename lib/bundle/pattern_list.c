#include "bundle/pattern_list.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

#define SPECIAL "\\^$*+?{}[]()"

typedef const clp_listed_pattern *entry;

clplace_status clp_pattern_list_init(clp_pattern_list *list, size_t capacity)
{
    *list = (clp_pattern_list){.patterns = calloc(capacity + 1, sizeof *list->patterns),
                               .by_ending = (entry *)calloc(capacity + 1, sizeof(entry)),
                               .candidates = (entry *)calloc(capacity + 1, sizeof(entry))};
    return list->patterns && list->by_ending && list->candidates ? CLPLACE_OK
                                                                 : clp_fail_host_memory();
}

void clp_pattern_list_clear(clp_pattern_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        clp_pattern_destroy(list->patterns[i].compiled);
        free(list->patterns[i].ending);
    }
    free(list->patterns);
    free((void *)list->by_ending);
    free((void *)list->candidates);
    *list = (clp_pattern_list){0};
}

/* Takes the literals and dots after the last special character. Alternatives have no one ending. */
static char *reversed_ending(const char *text)
{
    const size_t size = strlen(text) + 1;
    char *buffer = calloc(size, 1);
    if (!buffer || strchr(text, '|'))
        return buffer;
    char *const end = buffer + size - 1;
    char *start = end;
    for (const char *next = text; *next && strcmp(next, "$") != 0; next++) {
        const bool is_escape = *next == '\\' && next[1];
        next += is_escape;
        if (is_escape ? *next == '.' : !strchr(SPECIAL, *next))
            *--start = *next;
        else
            start = end;
    }
    return memmove(buffer, start, (size_t)(end - start) + 1);
}

clplace_status clp_pattern_list_add(clp_pattern_list *list, const char *text)
{
    clp_listed_pattern *added = &list->patterns[list->count];
    list->by_ending[list->count++] = added;
    *added = (clp_listed_pattern){text, .ending = reversed_ending(text)};
    return added->ending ? clp_pattern_compile(text, &added->compiled) : clp_fail_host_memory();
}

static int compare_endings(const void *first, const void *second)
{
    return strcmp((*(const entry *)first)->ending, (*(const entry *)second)->ending);
}

static int compare_places(const void *first, const void *second)
{
    entry a = *(const entry *)first;
    entry b = *(const entry *)second;
    return (a > b) - (a < b);
}

void clp_pattern_list_index(clp_pattern_list *list)
{
    qsort((void *)list->by_ending, list->count, sizeof(entry), compare_endings);
}

/* A run of the index, in which all endings agree in their first `depth` characters. */
typedef struct run {
    const entry *first, *end;
    size_t depth;
} run;

static const entry *lower_bound(run within, int character)
{
    while (within.first < within.end) {
        const entry *middle = within.first + (within.end - within.first) / 2;
        if ((*middle)->ending[within.depth] < character)
            within.first = middle + 1;
        else
            within.end = middle;
    }
    return within.first;
}

static run narrowed(run within, char character)
{
    return (run){lower_bound(within, character), lower_bound(within, character + 1),
                 within.depth + 1};
}

/* Walks back through the name, of which `length` characters are left. */
static void collect(clp_pattern_list *list, run within, const char *name, size_t length)
{
    while (within.first < within.end && !(*within.first)->ending[within.depth])
        list->candidates[list->candidate_count++] = *within.first++;
    if (within.first == within.end || length == 0)
        return;
    collect(list, narrowed(within, '.'), name, length - 1);
    if (name[length - 1] != '.')
        collect(list, narrowed(within, name[length - 1]), name, length - 1);
}

clplace_status clp_pattern_list_find(clp_pattern_list *list, const char *name, const char **text)
{
    *text = list->count ? list->patterns->text : NULL;
    if (!*text)
        return CLPLACE_OK;
    CLP_TRY(clp_pattern_check_name(name));
    list->candidate_count = 0;
    collect(list, (run){list->by_ending, list->by_ending + list->count, 0}, name, strlen(name));
    qsort((void *)list->candidates, list->candidate_count, sizeof(entry), compare_places);
    for (size_t i = 0; i < list->candidate_count; i++) {
        bool matches = false;
        *text = list->candidates[i]->text;
        CLP_TRY(clp_pattern_match(list->candidates[i]->compiled, name, &matches));
        if (matches)
            return CLPLACE_OK;
    }
    *text = NULL;
    return CLPLACE_OK;
}
