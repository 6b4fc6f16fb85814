/* A compiled pattern: an array of nodes that refer to each other by index. Node 0 is the root. */
#ifndef CLP_BUNDLE_PATTERN_NODE_H
#define CLP_BUNDLE_PATTERN_NODE_H

#include "bundle/pattern.h"

#include <stdint.h>

typedef enum clp_node_kind {
    CLP_NODE_GROUP,
    CLP_NODE_CHARACTER,
    CLP_NODE_START,
    CLP_NODE_END,
    CLP_NODE_BOUNDARY, /* between a word and what is none */
    CLP_NODE_LOOKAHEAD
} clp_node_kind;

enum {
    CLP_ASCII = 128
};

typedef struct clp_pattern_node {
    clp_node_kind kind;
    bool is_negated;
    uint8_t characters[CLP_ASCII / 8];
    int least, most; /* repetitions */
    /* An index of 0 means that there is none. */
    int next;        /* in its sequence */
    int first;       /* of the sequence within a group or a lookahead */
    int alternative; /* a group that holds the sequence after the next '|' */
} clp_node;

static inline bool clp_is_word_character(int c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

#endif
