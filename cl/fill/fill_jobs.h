/* What the host tells the kernels that fill holes. It is laid out as arguments.h is. */
#ifndef CLP_CL_FILL_JOBS_H
#define CLP_CL_FILL_JOBS_H

#include "cl/common/arguments.h"

/* A word of a bit mask covers this many cells of a row, and a block this many rows of one word. */
enum {
    CLP_MASK_BITS = 32
};

/* fill_holes.cl goes over the raster once for each of these. */
enum {
    CLP_HOLES_MARK,
    CLP_HOLES_FIND_RIMS,
    CLP_HOLES_FILL
};

/* A work-group does one unit: `strip` columns of `band` rows of one plane. */
typedef struct clp_holes_job {
    clp_field phase;
    clp_field width, height;
    clp_field strip, band, first_unit;
    clp_field across, down, diagonal; /* The distance is this many steps in each direction. */
} clp_holes_job;

/* The lattices of extrapolate.cl have radii from 1 up, or all of 1 with more than so many axes. */
enum {
    CLP_LATTICE_COUNT = 3,
    CLP_MOST_WIDE_AXES = 3,
    CLP_WAY_IN_SPACINGS =
        4 /* The second one's centre lies at most this far from the missing cell. */
};

typedef struct clp_fill_axis {
    clp_field extent, stride;
    clp_field reach;
    clp_field wraps;
    clp_field is_last; /* It runs along the rows. */
} clp_fill_axis;

/* All axes but the last count as rows here. A unit is `strip` columns of `band` rows. */
typedef struct clp_extrapolation_job {
    clp_field phase;
    clp_field width, height;
    clp_field strip, band, first_unit;
    clp_field axis_count;
    clp_fill_axis axes[CLP_MAX_OUTER_AXES + 1]; /* The spare ones have one cell. */
    clp_fill_axis along;                        /* This is the phase's own. */
} clp_extrapolation_job;

#endif
