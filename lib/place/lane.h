/*
 * A lane takes tiles through a device one after another, or through several for a pipeline. It
 * cuts them to fit, and retries when memory is short. A job on one device is one lane. Two lanes on
 * one device overlap the transfers of one tile with the kernels of another.
 */
#ifndef CLP_PLACE_LANE_H
#define CLP_PLACE_LANE_H

#include "base/crate.h"
#include "place/berth.h"
#include "place/conveyor.h"

enum {
    /* Each halving leaves one tile waiting. An axis of n cells halves ceil(log2 n) times, and up
     * to three times more along blocks. */
    CLP_MOST_WAITING = 64 + 4 * CLPLACE_MAX_RANK
};

/* A lane's stop at one device. */
typedef struct clp_post {
    clp_room room;
    clp_berth *berth; /* NULL if no other lane comes here */
    int retries;
    int recoveries; /* the berth's, when the present tile began */
} clp_post;

typedef struct clp_lane {
    const clp_logger *logger;
    clp_build_costs *costs; /* with a stopwatch */
    clp_conveyor *conveyor; /* NULL unless the job is streamed */
    clp_post *posts;
    int post_count;

    int last_post;         /* where the last step ended, and so the one to blame for a failure */
    bool has_finished;     /* a tile */
    bool has_written;      /* to a device array, or may have */
    bool is_spent;         /* a failure has changed what another try would need */
    clp_crate carried[2];  /* from post to post */
    int64_t clipped_cells; /* in the tiles that it has finished */
    int waiting_count;
    clp_region waiting[CLP_MOST_WAITING]; /* a stack, whose top is the next tile */
} clp_lane;

/* Runs the next tile and gives its cells, or gives 0 and prepares to try in another way. */
clplace_status clp_lane_step(clp_lane *lane, int64_t *finished_cells);

void clp_lane_clear(clp_lane *lane);

#endif
