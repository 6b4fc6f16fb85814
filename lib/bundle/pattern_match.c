/* Follows all ways through a pattern at once, as the set of places in the name that they reach. */
#include "base/error.h"
#include "bundle/pattern_node.h"

#include <string.h>

enum {
    WORDS = 8,
    LONGEST_NAME = 64 * WORDS - 1,
    MOST_STEPS = 100000
};

typedef struct places {
    uint64_t words[WORDS];
} places;

typedef struct matcher {
    const clp_node *nodes;
    const char *name;
    int length;
    int steps;
} matcher;

static bool has(const places *set, int place)
{
    return set->words[place / 64] >> place % 64 & 1;
}

static void add(places *set, int place)
{
    set->words[place / 64] |= (uint64_t)1 << place % 64;
}

static bool is_empty(places set)
{
    return memcmp(&set, &(places){0}, sizeof set) == 0;
}

/* Adds `more` to `set`, and gives those of them that are new to it. */
static places absorb(places *set, places more)
{
    for (int i = 0; i < WORDS; i++) {
        more.words[i] &= ~set->words[i];
        set->words[i] |= more.words[i];
    }
    return more;
}

static places pass_repeated(matcher *state, const clp_node *node, places from);

static places pass_group(matcher *state, const clp_node *group, places from)
{
    places reached = {0};
    for (;; group = &state->nodes[group->alternative]) {
        places along = from;
        for (int i = group->first; i && !is_empty(along); i = state->nodes[i].next)
            along = pass_repeated(state, &state->nodes[i], along);
        (void)absorb(&reached, along);
        if (!group->alternative || ++state->steps > MOST_STEPS)
            return reached;
    }
}

/* Whether the node, without its negation, holds at one place. */
static bool holds(matcher *state, const clp_node *node, int place)
{
    const int c = (unsigned char)state->name[place];
    places here = {0};
    switch (node->kind) {
    case CLP_NODE_CHARACTER:
        return node->characters[c / 8] >> c % 8 & 1;
    case CLP_NODE_START:
        return place == 0;
    case CLP_NODE_END:
        return place == state->length;
    case CLP_NODE_BOUNDARY:
        return clp_is_word_character(c) != (place && clp_is_word_character(state->name[place - 1]));
    default:
        add(&here, place);
        return !is_empty(pass_group(state, node, here));
    }
}

static places pass_once(matcher *state, const clp_node *node, places from)
{
    places reached = {0};
    if (++state->steps > MOST_STEPS)
        return reached;
    if (node->kind == CLP_NODE_GROUP)
        return pass_group(state, node, from);
    const int width = node->kind == CLP_NODE_CHARACTER;
    for (int place = 0; place + width <= state->length; place++) {
        if (has(&from, place) && holds(state, node, place) != node->is_negated)
            add(&reached, place + width);
    }
    return reached;
}

static places pass_repeated(matcher *state, const clp_node *node, places from)
{
    for (int i = 0; i < node->least && !is_empty(from); i++)
        from = pass_once(state, node, from);
    places reached = from;
    for (int i = node->least; i < node->most && !is_empty(from); i++)
        from = absorb(&reached, pass_once(state, node, from));
    return reached;
}

clplace_status clp_pattern_match(const clp_pattern *pattern, const char *name, bool *matches)
{
    matcher state = {pattern, name, .length = (int)strnlen(name, LONGEST_NAME + 1)};
    places starts = {{1}};
    for (int i = 0; i < state.length; i++) {
        if (i == LONGEST_NAME || (unsigned char)name[i] < ' ' || (unsigned char)name[i] > '~')
            return clp_fail_argument("patterns apply only to names of at most %d printable ASCII "
                                     "characters",
                                     LONGEST_NAME);
        if (name[i] == '.')
            add(&starts, i + 1);
    }
    const places ends = pass_group(&state, pattern, starts);
    *matches = has(&ends, state.length);
    return state.steps > MOST_STEPS
               ? clp_fail_argument("it takes more than %d steps to match", MOST_STEPS)
               : CLPLACE_OK;
}
