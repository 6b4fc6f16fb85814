/* Checks a caller's step, and reads from it the window along each axis of an array. */
#ifndef CLP_OPS_FILTER_STEP_H
#define CLP_OPS_FILTER_STEP_H

#include "ops/filter/table.h"

enum {
    CLP_MAX_REACH = 1 << 20,
    CLP_MAX_FOOTPRINT_CELLS = 1 << 24,
    CLP_MAX_ORDER = 32
};

/* What a step asks along one axis. An axis that it leaves alone has size 1. */
typedef struct clp_step_axis {
    int position; /* in the step's own lists and its footprint; -1 if not filtered */
    int64_t size;
    int64_t before; /* cell i's window starts at i - before */
    clplace_mode mode;
    double sigma;
    int order;
} clp_step_axis;

extern const clplace_step clp_step_defaults;

/* Its footprint or its weights; NULL if it has neither. */
const clplace_array *clp_step_pattern(const clplace_step *step);

/* Whether it always runs one axis at a time, so that its window's volume needs no limit. */
bool clp_step_is_separable(const clplace_step *step);

/* What a step does to the quantity that cells measure. */
typedef struct clp_step_effect {
    bool is_difference; /* its results are differences, not heights */
    double offset_gain; /* what adding 1 to every cell adds to them */
} clp_step_effect;

/* The step has passed clp_step_check(). */
clp_step_effect clp_step_effect_of(const clplace_step *step);

/* Refuses a list that has values but a count of 0, since they would be ignored. */
clplace_status clp_check_integers(const clplace_integers *list, const char *name);

/* The checks that need no array. */
clplace_status clp_step_check(const clplace_step *step);

/* All checks. Fills one entry of `axes` for each axis of an input of this rank and type. */
clplace_status clp_step_read(const clplace_step *step, int rank, clplace_type type,
                             clp_step_axis *axes);

#endif
