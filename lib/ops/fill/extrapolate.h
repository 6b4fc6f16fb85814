/* The host's side of cl/fill/extrapolate.cl, which continues the ground into its holes. */
#ifndef CLP_OPS_FILL_EXTRAPOLATE_H
#define CLP_OPS_FILL_EXTRAPOLATE_H

#include "base/region.h"
#include "compute/cells.h"

typedef struct clp_extrapolation_axis {
    int axis;      /* This is its place in the buffer's shape. */
    int64_t reach; /* It is above 0, and below the axis's extent. */
    bool wraps;
} clp_extrapolation_axis;

/* Ties are broken in the order of this list, so it must not depend on the layout in memory. */
typedef struct clp_extrapolation {
    int axis_count;
    clp_extrapolation_axis axes[CLPLACE_MAX_RANK];
} clp_extrapolation;

/* A filled cell depends on the cells up to this far away, along an axis with this reach. */
int64_t clp_extrapolation_halo(int64_t reach);

/* Copies the source, and fills each missing cell that has a valid one within every axis's reach. */
clplace_status clp_extrapolate(clp_planes *planes, const clp_extrapolation *wanted,
                               const clp_region *shape, cl_mem source, cl_mem target);

#endif
