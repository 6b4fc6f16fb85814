/*
 * Which schedule to try next. The search moves one field of the best schedule to a neighbouring
 * value, or two competing fields in opposite directions, and repeats a move that wins. It tries
 * these short moves in every section before any longer one, so it may be stopped at any time.
 */
#ifndef CLP_MEASURE_SEARCH_H
#define CLP_MEASURE_SEARCH_H

#include "program/tunable.h"

enum {
    CLP_MOST_SCHEDULES_SEEN = 256
};

/* The caller sets the first three fields, and leaves the rest zero. */
typedef struct clp_search {
    const clp_device_limits *limits;
    const char *sections; /* These are names between commas, or NULL for all sections. */
    clp_schedule best;    /* The caller puts each winner here. */

    size_t move;
    int seen_count;
    clp_schedule seen[CLP_MOST_SCHEDULES_SEEN];
} clp_search;

/*
 * Makes the next candidate. Returns the section in which it differs from the best, or NULL when the
 * search is over.
 */
const char *clp_search_next(clp_search *search, clp_schedule *candidate);

/* Counts the candidates still to come if none of them wins. */
int clp_search_remaining(const clp_search *search);

#endif
