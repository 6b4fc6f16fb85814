/* The known-answer trial of a terrain program. */
#ifndef CLP_OPS_TERRAIN_TRIAL_H
#define CLP_OPS_TERRAIN_TRIAL_H

#include "graph/node_trial.h"

/* The ground is a plane at 4,000 m that rises this much in a cell of 1 m. */
enum {
    CLP_TRIAL_RISE_EAST = 3,
    CLP_TRIAL_RISE_NORTH = 4,
    CLP_TRIAL_ROWS = 11,
    CLP_TRIAL_COLUMNS = 141,
    CLP_TRIAL_PEAK = 64
};

/* The middle cell is a hole, and all others must give `wanted`. NULL parameters are the defaults.
 */
clplace_status clp_plane_trial(clp_trial *trial, const clp_descriptor *descriptor,
                               const void *parameters, double wanted);

/* The middle cell stands above the plane. `wanted` gets a cell's distance from it along each axis.
 */
clplace_status clp_peak_trial(clp_trial *trial, const clp_descriptor *descriptor,
                              const void *parameters, double (*wanted)(int rows, int columns),
                              double tolerance);

#endif
