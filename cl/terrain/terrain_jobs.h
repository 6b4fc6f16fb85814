/* What the host tells the terrain kernels. It is laid out as arguments.h is. */
#ifndef CLP_CL_TERRAIN_JOBS_H
#define CLP_CL_TERRAIN_JOBS_H

#include "cl/common/arguments.h"

/* A work-group does one unit: `strip` columns of `band` rows of one plane of the target. */
typedef struct clp_terrain_units {
    clp_field width, height;
    clp_field left, right, top, bottom; /* The units cover this box of each plane. */
    clp_field strip, band, first_unit;
} clp_terrain_units;

typedef struct clp_neighbours_job {
    clp_terrain_units units;
    clp_field choices[2]; /* These are the operation's own. */
} clp_neighbours_job;

enum {
    /* A block of units.clh has this many vectors on a CPU. */
    CLP_BLOCK_VECTORS = 4
};

/* The results of horizon.cl. */
enum {
    CLP_HORIZON_SKY,
    CLP_HORIZON_OTHER_SKY,
    CLP_HORIZON_ABOVE,
    CLP_HORIZON_BELOW,
    CLP_HORIZON_RESULTS
};

typedef struct clp_samples_job {
    clp_terrain_units units;
    clp_field reach_down, reach_right; /* No sample lies farther away. */
    clp_field count;                   /* It counts rays in horizon.cl, and else samples. */
    clp_field wanted;                  /* It has a bit for each result of horizon.cl. */
    clp_field total_weight;            /* Only dominance.cl has this. */
} clp_samples_job;

/* What a tap of moments.cl reads. */
enum {
    CLP_PART_CELL,
    CLP_PART_LINE, /* the moments of some cells in one column */
    CLP_PART_AREA, /* the moments of any cells */
    CLP_PART_KINDS
};

/* Each row of stored moments has a row of cells for each of its fields. */
enum {
    CLP_LINE_FIELDS = 7,
    CLP_AREA_FIELDS = 11
};

/* What moments.cl writes, if it is not a kind of part. */
enum {
    CLP_GIVES_RELIEF = CLP_PART_KINDS,
    CLP_GIVES_DEVIATION,
    CLP_GIVES_LARGEST_DEVIATION,
    CLP_GIVES_BRIGHTNESS
};

/* The limits of short_windows_cpu.clh: a window's reach, and a strip's width. */
enum {
    CLP_SHORT_REACH = 32,
    CLP_SHORT_STRIP = 512
};

/* A source of parts, and the taps that read it. */
typedef struct clp_moments_source {
    clp_field width, height;
    clp_field left, top; /* Its first cell lies at this place in the tile. */
    clp_field first_tap, end_tap;
    clp_field reach_down, reach_right; /* None of those taps lies farther away, on either side. */
} clp_moments_source;

typedef struct clp_moments_job {
    clp_terrain_units units;
    clp_field left, top; /* The target's first cell lies at this place in the tile. */
    clp_moments_source sources[CLP_PART_KINDS];
    clp_field reach_up, reach_down, reach_aside; /* No cell that is read lies farther away. */
    clp_field row_step; /* Rows this far apart read the same parts, so they are done in turn. */
    clp_field is_short; /* The lines are not stored, but made from the taps of single cells. */
    clp_field gives;
    clp_field needs_spread;
    clp_field has_earlier; /* The target holds the largest deviation so far. */
} clp_moments_job;

#endif
