/*
 * An output that overlaps an input is written to a copy first, so that later tiles, and another
 * device after a failure, still read what the caller gave.
 */
#ifndef CLP_EXEC_STAGING_H
#define CLP_EXEC_STAGING_H

#include "exec/executor.h"

typedef struct clp_staging {
    clp_view destinations[CLP_MAX_OPERANDS]; /* A type of 0 marks an operand that is not staged. */
} clp_staging;

/*
 * Redirects each overlapping output to a copy. Call clp_staging_end() afterwards, even if this
 * fails.
 */
clplace_status clp_staging_begin(clp_staging *staging, clp_operation *operation);

/* Puts the operands back, with the results if `status` is success. Returns the final status. */
clplace_status clp_staging_end(clp_staging *staging, clp_operation *operation, const clp_call *call,
                               clplace_status status);

#endif
