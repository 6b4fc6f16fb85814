/* What the host tells the kernels of morphology. It is laid out as arguments.h is. */
#ifndef CLP_CL_MORPHOLOGY_JOBS_H
#define CLP_CL_MORPHOLOGY_JOBS_H

#include "cl/common/arguments.h"

enum {
    CLP_MORPHOLOGY_BATCH = 4, /* A work-item applies each tap to this many vectors. */
    CLP_PACKED_CELLS = 32,    /* One word holds the bits of so many cells. */
    CLP_CHANGE_SLOTS = 3
};

/* The values of clplace_nan_policy. */
enum {
    CLP_HOLES_SPREAD,
    CLP_HOLES_STAY,
    CLP_HOLES_FILL
};

typedef struct clp_padded_axis {
    clp_field extent;
    clp_field before; /* The array's first cell has this index in the copy. */
    clp_field padded; /* This is the copy's extent. */
    clp_field mode;
} clp_padded_axis;

/* A dense copy of an array, with room for every window. A tap is then one offset in any rank. */
typedef struct clp_padding {
    clp_padded_axis x;
    clp_field outer_rank;
    clp_padded_axis outer[CLP_MAX_OUTER_AXES]; /* The fastest axis is first. */
} clp_padding;

/* A group does one unit: `strip` indices of each of `band` rows. */
typedef struct clp_row_units {
    clp_field rows, width;
    clp_field band, strip;
    clp_field first;
} clp_row_units;

/* A node launches one kernel several times, for these phases. */
enum {
    CLP_PHASE_COPY, /* It makes the padded copy. */
    CLP_PHASE_TAPS,
    CLP_PHASE_CLEAR, /* Only binary.cl has these two, which are its first and its last. */
    CLP_PHASE_UNPACK
};

typedef struct clp_morphology_job {
    clp_padding padding;
    clp_row_units units;
    clp_field phase;
    clp_field tap_count;
    clp_field is_dilation;
    clp_field policy;
} clp_morphology_job;

/* The steps of binary.cl. A plane's words are counted from the first that a step may change. */
typedef struct clp_binary_steps {
    clp_field first, count;
    clp_field second_plane; /* It starts at this word of a buffer. With 0, steps work in place. */
    clp_field first_word;
    clp_field reach; /* No tap lies more than so many vectors from its result. */
    clp_field has_holes, has_mask, border_spreads;
} clp_binary_steps;

#endif
