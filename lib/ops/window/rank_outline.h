/* A rank filter's window as cl/rank/sorted_rank.cl sees it: along three axes, in a stack of
 * volumes. */
#ifndef CLP_OPS_WINDOW_RANK_OUTLINE_H
#define CLP_OPS_WINDOW_RANK_OUTLINE_H

#include "cl/rank/rank_job.h"
#include "ops/window/stage.h"

enum {
    CLP_RANK_X,
    CLP_RANK_Y,
    CLP_RANK_Z,
    CLP_RANK_AXES
};

typedef struct clp_rank_outline {
    const clp_stage *stage;
    clp_pass_axis axes[CLP_RANK_AXES];
    int64_t volumes;
    /* So many cells enter the window when it moves by one along each axis. */
    int64_t edges[CLP_RANK_AXES];
    /*
     * A round window has just the cells whose squared distances from its middle lie between these.
     */
    bool is_round;
    int64_t nearest, farthest;
} clp_rank_outline;

/*
 * Neighbouring axes that the window does not extend along are merged. Returns false if that leaves
 * too many.
 */
bool clp_rank_outline_find(clp_rank_outline *outline, const clp_stage *stage, const int64_t *shape);

/*
 * These write parts of the kernel's table, in which cells lie `steps` apart along the axes. The map
 * must start as zeros.
 */
void clp_rank_write_chords(const clp_rank_outline *outline, const int64_t *steps, int32_t *chords);
void clp_rank_write_edges(const clp_rank_outline *outline, const int64_t *steps, int axis,
                          int32_t *edges);
void clp_rank_write_map(const clp_rank_outline *outline, const int64_t *steps, uint32_t *map);

#endif
