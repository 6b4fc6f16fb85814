/* The memory that a tile may use on one device, and how a tile that needs more is cut. */
#ifndef CLP_TILE_BUDGET_H
#define CLP_TILE_BUDGET_H

#include "compute/operation.h"

typedef struct clp_budget {
    const clp_operation *job;
    const clp_operation *part; /* what runs here: the job, or a segment of it */
    clp_engine *engine;
    bool on_disk;
    int runners;   /* tiles that may be on the device at once */
    int64_t bytes; /* the most that each may need */
} clp_budget;

clp_budget clp_budget_make(const clp_operation *job, clp_engine *engine, bool on_disk, int runners);

/* Lowers the budget to what device arrays now leave. */
void clp_budget_refresh(clp_budget *budget);

clplace_status clp_budget_need(const clp_budget *budget, const clp_region *tile,
                               clp_memory_need *need);

/* Either `tile` has a good size and needs `bytes`, or it gives way to its halves. */
typedef struct clp_fitting {
    bool is_cut;
    clp_region halves[2];
    int64_t bytes;
} clp_fitting;

/* Fails if no part of the tile could fit. */
clplace_status clp_budget_fit(const clp_budget *budget, const clp_region *tile,
                              clp_fitting *fitting);

/* Whether an input should stay on the device from tile to tile, because this one needs all of it.
 */
bool clp_budget_keeps(const clp_budget *budget, int operand, const clp_region *tile);

#endif
