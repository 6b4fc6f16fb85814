/* What the host tells the terrain kernels. It is laid out as arguments.h is. */
#ifndef CLP_CL_TERRAIN_JOBS_H
#define CLP_CL_TERRAIN_JOBS_H

#include "cl/common/arguments.h"

/* A work-group does one unit: `strip` columns of `band` rows of one plane. */
typedef struct clp_neighbours_job {
    clp_field width, height;
    clp_field strip, band, first_unit;
    clp_field choices[2]; /* These are the operation's own. */
} clp_neighbours_job;

#endif
