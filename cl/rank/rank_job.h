/* What the host tells sorted_rank.cl. Both compilers read this file. */
#ifndef CLP_CL_RANK_JOB_H
#define CLP_CL_RANK_JOB_H

#include "cl/common/arguments.h"

/* The values of the option METHOD. */
#define CLP_RANK_RUNS 0
#define CLP_RANK_BOX_COLUMNS 1
#define CLP_RANK_ROUND_COLUMNS 2

enum {
    CLP_RANK_BLOCK = 64,       /* ordinals that a CPU tests at once */
    CLP_RANK_SURVEY_WORDS = 5, /* sort.clh's survey is at most so many cells long */
    /*
     * For columns, no side of a tile is longer than these, with places of 16 and 32 bits. Nor does
     * it have more cells than their square.
     */
    CLP_RANK_WIDEST_SMALL_TILE = 256,
    CLP_RANK_WIDEST_LARGE_TILE = 2048
};

typedef struct clp_rank_job {
    clp_pass_axis x, y, z;
    clp_field outputs_x, outputs_y, outputs_z; /* of one tile */
    clp_field run_x, run_y, run_z;             /* 1, except along the axis of the runs */
    clp_field tile_step, array_step;           /* cells between neighbours along that axis */

    clp_field first_tile, tile_count; /* of this launch */
    clp_field capacity;               /* the length of each array in a group's scratch */
    clp_field scratch_bytes;          /* of one group */
    clp_field digit_bits;             /* the most that one pass of the sort may take */

    clp_field cell_count, chord_count, edge_count;
    clp_field nearest, farthest; /* a round window's squared distances from its middle */
    clp_field keeps_holes;
} clp_rank_job;

#endif
