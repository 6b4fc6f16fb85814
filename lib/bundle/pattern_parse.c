/* Reads a pattern by recursive descent. Each character makes at most one node. */
#include "base/error.h"
#include "bundle/pattern_node.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

enum {
    LONGEST_PATTERN = 1 << 14,
    DEEPEST_GROUP = 32,
    NO_CHARACTER = -1
};

typedef struct parser {
    const char *next;
    clp_node *nodes;
    int count;
    int depth;
} parser;

static clplace_status refuse(const char *at)
{
    return *at ? clp_fail_argument("its syntax at '%.12s' is wrong or not supported", at)
               : clp_fail_argument("it ends too early");
}

static bool take(parser *state, const char *word)
{
    const bool is_next = strncmp(state->next, word, strlen(word)) == 0;
    state->next += is_next ? strlen(word) : 0;
    return is_next;
}

static int add_node(parser *state)
{
    state->nodes[state->count] = (clp_node){.least = 1, .most = 1};
    return state->count++;
}

static void add_range(clp_node *node, int first, int last)
{
    for (int c = first; c <= last; c++)
        node->characters[c / 8] |= (uint8_t)(1 << c % 8);
}

static void add_class(clp_node *node, char letter)
{
    const int lower = letter | ('a' - 'A');
    for (int c = 1; c < CLP_ASCII; c++) {
        const char *members = lower == 'd' ? DIGITS : " \t\n\v\f\r\x1C\x1D\x1E\x1F";
        const bool is_member = lower == 'w' ? clp_is_word_character(c) : !!strchr(members, c);
        if (is_member == (letter == lower))
            add_range(node, c, c);
    }
}

/* Adds a character, or a class such as \d, for which it gives NO_CHARACTER. */
static clplace_status read_member(parser *state, clp_node *node, int *character)
{
    const char *start = state->next;
    const bool is_escaped = take(state, "\\");
    const unsigned char c = (unsigned char)*state->next;
    if (c == 0 || c >= CLP_ASCII)
        return refuse(state->next);
    state->next++;
    *character = is_escaped && c != '_' && clp_is_word_character(c) ? NO_CHARACTER : c;
    if (*character != NO_CHARACTER)
        add_range(node, c, c);
    else if (strchr("dDsSwW", c))
        add_class(node, (char)c);
    else
        return refuse(start);
    return CLPLACE_OK;
}

static clplace_status read_set(parser *state, clp_node *node)
{
    node->is_negated = take(state, "^");
    do {
        const char *start = state->next;
        int first = 0;
        int last = 0;
        CLP_TRY(read_member(state, node, &first));
        if (strncmp(state->next, "-]", 2) == 0 || !take(state, "-"))
            continue;
        CLP_TRY(read_member(state, node, &last));
        if (first == NO_CHARACTER || last < first)
            return refuse(start);
        add_range(node, first, last);
    } while (!take(state, "]"));
    return CLPLACE_OK;
}

static int read_count(const char *digits, size_t length, int if_absent)
{
    int count = 0;
    for (size_t i = 0; i < length; i++)
        count = count < INT_MAX / 10 ? count * 10 + (digits[i] - '0') : INT_MAX;
    return length ? count : if_absent;
}

/* A brace that starts none of {m}, {m,}, {,n} and {m,n} stands for itself. */
static bool take_braces(parser *state, int *least, int *most)
{
    if (*state->next != '{')
        return false;
    const char *low = state->next + 1;
    const size_t low_length = strspn(low, DIGITS);
    const char *high = low[low_length] == ',' ? low + low_length + 1 : low;
    const size_t high_length = strspn(high, DIGITS);
    if (*low == '}' || high[high_length] != '}')
        return false;
    *least = read_count(low, low_length, 0);
    *most = read_count(high, high_length, INT_MAX);
    state->next = high + high_length + 1;
    return true;
}

static bool take_repetition(parser *state, clp_node *node)
{
    const char sign = *state->next;
    if (sign == '*' || sign == '+' || sign == '?') {
        node->least = sign == '+';
        node->most = sign == '?' ? 1 : INT_MAX;
        state->next++;
    } else if (!take_braces(state, &node->least, &node->most)) {
        return false;
    }
    (void)take(state, "?"); /* laziness changes what a match covers, not whether there is one */
    return true;
}

static clplace_status read_alternatives(parser *state, clp_node *node);

static clplace_status read_group(parser *state, clp_node *node)
{
    if (++state->depth > DEEPEST_GROUP)
        return clp_fail_argument("it nests more than %d groups", DEEPEST_GROUP);
    node->is_negated = take(state, "?!");
    if (node->is_negated || take(state, "?="))
        node->kind = CLP_NODE_LOOKAHEAD;
    else
        (void)take(state, "?:");
    CLP_TRY(read_alternatives(state, node));
    state->depth--;
    return take(state, ")") ? CLPLACE_OK : refuse(state->next);
}

static bool take_anchor(parser *state, clp_node *node)
{
    node->is_negated = take(state, "\\B");
    if (node->is_negated || take(state, "\\b"))
        node->kind = CLP_NODE_BOUNDARY;
    else if (take(state, "^") || take(state, "\\A"))
        node->kind = CLP_NODE_START;
    else if (take(state, "$") || take(state, "\\Z"))
        node->kind = CLP_NODE_END;
    return node->kind != CLP_NODE_GROUP;
}

static clplace_status read_atom(parser *state, clp_node *node)
{
    if (take(state, "("))
        return read_group(state, node);
    node->kind = CLP_NODE_CHARACTER;
    if (take(state, "["))
        return read_set(state, node);
    node->is_negated = take(state, "."); /* all but the members of an empty set */
    return node->is_negated ? CLPLACE_OK : read_member(state, node, &(int){0});
}

static clplace_status read_item(parser *state, clp_node *node)
{
    const char *start = state->next;
    if (take_repetition(state, node))
        return refuse(start);
    if (take_anchor(state, node))
        return CLPLACE_OK;
    CLP_TRY(read_atom(state, node));
    start = state->next;
    return take_repetition(state, node) && node->least > node->most ? refuse(start) : CLPLACE_OK;
}

static clplace_status read_alternatives(parser *state, clp_node *node)
{
    int *link = &node->first;
    while (*state->next && *state->next != ')') {
        if (take(state, "|")) {
            node->alternative = add_node(state);
            node = &state->nodes[node->alternative];
            link = &node->first;
        } else {
            *link = add_node(state);
            CLP_TRY(read_item(state, &state->nodes[*link]));
            link = &state->nodes[*link].next;
        }
    }
    return CLPLACE_OK;
}

clplace_status clp_pattern_compile(const char *text, clp_pattern **pattern)
{
    *pattern = NULL;
    if (strlen(text) > LONGEST_PATTERN)
        return clp_fail_argument("it has more than %d characters", LONGEST_PATTERN);
    parser state = {text, .nodes = calloc(strlen(text) + 1, sizeof(clp_node))};
    if (!state.nodes)
        return clp_fail_host_memory();
    clplace_status status = read_alternatives(&state, &state.nodes[add_node(&state)]);
    if (status == CLPLACE_OK && *state.next)
        status = refuse(state.next);
    if (status == CLPLACE_OK)
        *pattern = state.nodes;
    else
        free(state.nodes);
    return status;
}
