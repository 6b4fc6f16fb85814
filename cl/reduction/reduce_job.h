/* What the host tells reduce.cl. It is laid out as arguments.h is. */
#ifndef CLP_CL_REDUCE_JOB_H
#define CLP_CL_REDUCE_JOB_H

#include "cl/common/arguments.h"

enum {
    /* A plain sum of this many floats loses at most 4e-6 of their magnitudes. */
    CLP_ROWS_PER_FOLD = 64,
    /* An item of the CPU schedule keeps this many results at once. */
    CLP_FOLDS_PER_ITEM = 1024
};

/*
 * The source is a row of planes, each of `plane` elements in rows of `width`. The last row may be
 * short. Each band of CLP_ROWS_PER_FOLD rows is folded into one row of the target.
 */
typedef struct clp_reduce_job {
    clp_field count, per_unit, first_unit; /* These count the target's elements. */
    clp_field plane, width, bands;
    clp_field source_type, target_type;
    clp_field is_sum, is_maximum; /* With neither, it is the minimum. */
    clp_field omits_nan;
} clp_reduce_job;

#endif
