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

#endif
