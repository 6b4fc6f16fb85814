/* How a pass is cut into units for work-groups, and how a group's scratch is laid out. */
#ifndef CLP_OPS_WINDOW_LAYOUT_H
#define CLP_OPS_WINDOW_LAYOUT_H

#include "base/region.h"
#include "compute/engine.h"

enum {
    CLP_SECTOR_BYTES = 32 /* A GPU moves global memory in pieces of this size. */
};

/* A kernel's scratch, in rows. */
typedef struct clp_scratch_need {
    int64_t lines; /* as wide as the strip and its halo */
    int64_t ring_rows;
    bool ring_has_halo;
    int64_t ring_margin;  /* otherwise, the cells that its rows have beyond the strip */
    bool ring_may_stream; /* each row is used a few times, so the ring need not stay in the cache */
    bool has_odd_pitches; /* items read down a column, so odd pitches avoid bank conflicts */
    int64_t extra_parts;  /* further copies of all that, for terms with several parts */
    /* If above 0, a unit marches along x this many cells at a time, and ring rows hold columns. */
    int64_t stretch;
} clp_scratch_need;

/* Operations per cell. A band has more input rows than output rows, by its halo. */
typedef struct clp_cell_cost {
    int64_t input, output;
} clp_cell_cost;

/* What a kernel needs, whatever the strip's width. */
typedef struct clp_layout_request {
    int64_t width, height, planes;
    int64_t window_width, window_height;
    int64_t cell_bytes;
    int64_t vector; /* cells */
    int64_t lines_at_once;
    int64_t strip_step; /* the cells that a group covers at once; strips are multiples of it */
    /* If it is above 0, the strip is one step, and bands are multiples of so many rows. */
    int64_t band_step;
    bool packs_rows; /* scratch is in no cache whose sets its rows could compete for */
    clp_scratch_need scratch;
    clp_cell_cost cost;
    bool forces_spill;
} clp_layout_request;

typedef struct clp_layout {
    int64_t strip, band;
    int64_t line_pitch, ring_pitch, scratch_cells;
    bool spills;             /* scratch is in global memory */
    bool exceeds_loop_limit; /* even the smallest unit is beyond the driver's loop limit */
    int64_t units, units_per_launch;
} clp_layout;

/* The most local memory that a group can have without keeping others off its compute unit. */
int64_t clp_layout_room(const clp_engine *engine);

/* The scratch of a strip that is one step wide. */
int64_t clp_layout_least_bytes(const clp_layout_request *request);

clp_layout clp_layout_choose(const clp_engine *engine, const clp_layout_request *request);

#endif
