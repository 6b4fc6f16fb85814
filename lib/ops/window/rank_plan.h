/* How cl/rank/sorted_rank.cl cuts an array into tiles, and what that is predicted to cost. */
#ifndef CLP_OPS_WINDOW_RANK_PLAN_H
#define CLP_OPS_WINDOW_RANK_PLAN_H

#include "ops/window/rank_outline.h"

typedef struct clp_rank_plan {
    int method;                     /* cl/rank/rank_job.h lists these. */
    int place_bits;                 /* An ordinal has 16 or 32. */
    int axis;                       /* The window moves along this one. */
    int64_t outputs[CLP_RANK_AXES]; /* These are a tile's, without its halo. */

    /* clp_rank_plan_complete() sets the rest. */
    int64_t run; /* A work-item moves its window over so many outputs. */
    int64_t tile_count;
    int64_t tile_cells; /* This includes the halo. */
    int64_t capacity;   /* Each array in a group's scratch has this length. */
    int64_t scratch_bytes;
    int64_t groups; /* So many have scratch at once. */
    /* Work is counted in the operations of rank_search.clh that would take as long. */
    double tile_work;
    double work; /* This includes that of compute units which are left without a tile. */
} clp_rank_plan;

void clp_rank_plan_complete(clp_rank_plan *plan, const clp_rank_outline *outline,
                            const clp_planes *planes);

/* Finds the cheapest plan. Returns false if none keeps to the device's limits. */
bool clp_rank_plan_choose(clp_rank_plan *plan, const clp_rank_outline *outline,
                          const clp_planes *planes);

/* The operations that a work-item of the search does at once. */
int clp_rank_lanes(const clp_engine *engine);

/* Returns the search's work for a row, which it makes in whole vectors for each item of a group. */
double clp_rank_search_work(const clp_stage *stage, const clp_engine *engine, int64_t width);

#endif
