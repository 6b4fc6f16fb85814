#include "measure/search.h"

#include "base/text.h"
#include "measure/tuner.h"
#include "ops/matmul/clblast.h"

#include <string.h>

enum {
    MOVES_PER_PASS = 4
};

/*
 * A move takes steps along one field's list of values, and along that of the field that it competes
 * with.
 */
typedef struct move {
    int own, competitor;
} move;

static const move passes[][MOVES_PER_PASS] = {
    {{1, 0}, {-1, 0}, {1, -1}, {-1, 1}},
    {{2, 0}, {-2, 0}, {3, 0}, {-3, 0}},
};

static bool starts_with_item(const char *list, const char *name)
{
    return strcspn(list, ",") == strlen(name) && strncmp(list, name, strlen(name)) == 0;
}

static const char *next_item(const char *list)
{
    const char *comma = strchr(list, ',');
    return comma ? comma + 1 : NULL;
}

clplace_status clp_tuner_check_sections(const char *sections)
{
    for (const char *item = sections; item; item = next_item(item)) {
        char names[CLP_MESSAGE_SIZE] = "";
        bool exists = false;
        for (size_t i = 0; i < clp_tunable_count; i++) {
            const char *name = clp_tunables[i].section;
            exists |= starts_with_item(item, name);
            if (i == 0 || strcmp(name, clp_tunables[i - 1].section) != 0)
                clp_text_append(names, sizeof names, "%s%s", i ? ", " : "", name);
        }
        if (!exists)
            return clp_fail_argument("'%.*s' is none of %s", (int)strcspn(item, ","), item, names);
    }
    return CLPLACE_OK;
}

static bool is_wanted(const clp_search *search, const char *section)
{
    for (const char *item = search->sections; item; item = next_item(item)) {
        if (starts_with_item(item, section))
            return true;
    }
    return !search->sections;
}

/* Returns false if the move would leave the field's list of values. */
static bool shift(const clp_tunable *field, clp_schedule *schedule, int steps)
{
    const clp_choices *choices = clp_tunable_choices(field, schedule);
    int index = 0;
    while (index < choices->count && choices->values[index] < clp_tunable_get(field, schedule))
        index++;
    index += steps;
    if (index < 0 || index >= choices->count)
        return false;
    clp_tunable_set(field, schedule, choices->values[index]);
    return true;
}

static bool is_seen(const clp_search *search, const clp_schedule *schedule)
{
    for (int i = 0; i < search->seen_count; i++) {
        if (!clp_tunables_differ(schedule, &search->seen[i], NULL))
            return true;
    }
    return false;
}

static size_t move_count(void)
{
    return CLP_COUNT(passes) * clp_tunable_count * MOVES_PER_PASS;
}

/*
 * Applies a move. Returns the section that it changes, or NULL if it leads to nothing new that can
 * run.
 */
static const char *try_move(const clp_search *search, size_t index, clp_schedule *candidate)
{
    const clp_tunable *field = &clp_tunables[index / MOVES_PER_PASS % clp_tunable_count];
    const move steps = passes[index / MOVES_PER_PASS / clp_tunable_count][index % MOVES_PER_PASS];
    *candidate = search->best;
    if (!is_wanted(search, field->section) || !shift(field, candidate, steps.own))
        return NULL;
    if (steps.competitor &&
        !(field->competes_with_next && shift(field + 1, candidate, steps.competitor)))
        return NULL;
    if (!clp_has_clblast &&
        candidate->matmul.prefers_clblast != search->best.matmul.prefers_clblast)
        return NULL;
    if (is_seen(search, candidate) || clp_tunables_check(candidate, search->limits) != CLPLACE_OK)
        return NULL;
    return field->section;
}

const char *clp_search_next(clp_search *search, clp_schedule *candidate)
{
    if (search->seen_count == 0)
        search->seen[search->seen_count++] = search->best;
    for (; search->move < move_count() && search->seen_count < CLP_MOST_SCHEDULES_SEEN;
         search->move++) {
        const char *section = try_move(search, search->move, candidate);
        if (section) {
            search->seen[search->seen_count++] = *candidate;
            return section;
        }
    }
    return NULL;
}

int clp_search_remaining(const clp_search *search)
{
    int count = 0;
    clp_schedule candidate;
    for (size_t index = search->move; index < move_count(); index++)
        count += try_move(search, index, &candidate) != NULL;
    return count;
}
