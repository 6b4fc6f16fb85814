/* The memory that a tile may use on one device, and how a tile that needs more is cut. */
#ifndef CLP_TILE_BUDGET_H
#define CLP_TILE_BUDGET_H

#include "compute/operation.h"

typedef struct clp_budget {
    const clp_operation *job;
    /* This is what runs on the device: the whole job, or one pipeline segment. */
    const clp_operation *part;
    clp_engine *engine;
    bool on_disk;
    int runners;   /* This many tiles may be on the device at once. */
    int64_t bytes; /* Each tile may need at most this much. */
} clp_budget;

clp_budget clp_budget_make(const clp_operation *job, clp_engine *engine, bool on_disk, int runners);

/* Lowers the budget to the memory that device arrays now leave free. */
void clp_budget_refresh(clp_budget *budget);

clplace_status clp_budget_need(const clp_budget *budget, const clp_region *tile,
                               clp_memory_need *need);

/* Either the tile fits and needs `bytes`, or it is cut and `halves` replace it. */
typedef struct clp_fitting {
    bool is_cut;
    clp_region halves[2];
    int64_t bytes;
} clp_fitting;

/* Fails if no part of the tile could fit. */
clplace_status clp_budget_fit(const clp_budget *budget, const clp_region *tile,
                              clp_fitting *fitting);

/* Whether even the smallest part of `tile` needs more than one runner's share. */
bool clp_budget_is_too_small(const clp_budget *budget, const clp_region *tile);

/*
 * Shrinks `tile` to one of the tiles that a runner would cut it into, choosing one whose halo no
 * border clips.
 */
clplace_status clp_budget_find_typical(const clp_budget *budget, clp_region *tile);

/*
 * Whether an input should stay on the device from tile to tile, because this one needs all of it.
 */
bool clp_budget_keeps(const clp_budget *budget, int operand, const clp_region *tile);

#endif
