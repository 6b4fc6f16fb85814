/* What the finished tiles of one run add up to: counts of clipped cells, and reductions. */
#ifndef CLP_GRAPH_TOTALS_H
#define CLP_GRAPH_TOTALS_H

#include "graph/job.h"

#include <pthread.h>

typedef struct clp_partial clp_partial;

typedef struct clp_totals {
    const clplace_job *job;
    pthread_mutex_t lock;
    int64_t clipped_cells[CLP_MAX_OPERANDS]; /* Each port has an entry. */
    clp_partial **partials;
    size_t partial_count, partial_capacity;
} clp_totals;

void clp_totals_init(clp_totals *totals, const clplace_job *job);
void clp_totals_clear(clp_totals *totals);

/* Takes in a finished tile, whose readbacks have ports as their ids. It is thread-safe. */
clplace_status clp_totals_add(clp_totals *totals, const clp_region *tile,
                              const clp_readback *readbacks);

/* Writes the outputs of the reductions, which do not depend on the order in which tiles finished.
 */
clplace_status clp_totals_write(clp_totals *totals, clplace_job_arrays arrays);

#endif
