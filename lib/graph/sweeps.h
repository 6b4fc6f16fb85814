/*
 * A job whose windows are wide along several axes may run as a series of sweeps over the array.
 * Each sweep but the last runs one part of a wide node (see clp_division), and stores what that
 * carries in scratch files. So a tile needs a wide halo along one axis only.
 */
#ifndef CLP_GRAPH_SWEEPS_H
#define CLP_GRAPH_SWEEPS_H

#include "graph/run.h"
#include "memory/file_array.h"

typedef struct clp_sweep {
    clplace_job job; /* It borrows the graph and the nodes' states from the original job. */
    clp_job_run run;
    int file_count;
    clp_file_array files[CLP_MAX_CARRIED * CLP_MOST_CELL_WORDS]; /* The sweep writes these. */
    int last_reader;                                             /* This sweep reads them last. */
    double work; /* The planner sets this, in a unit that all sweeps share. */
} clp_sweep;

typedef struct clp_sweeps {
    clp_sweep *list;
    int count;
} clp_sweeps;

/* Whether sweeps could help. This is quick, and false for most small calls. */
bool clp_job_has_wide_windows(const clplace_job *job);

/*
 * Divides a run. The last part of each wide node either has a sweep to itself, or runs with the
 * nodes after it. The count stays 0 if the run cannot be divided so. Cells have the types that they
 * would have on the device `head`. After a failure too, clp_sweeps_clear() releases the sweeps.
 */
clplace_status clp_sweeps_init(clp_sweeps *sweeps, const clp_job_run *whole,
                               const clp_device_limits *head, bool stores_results);
void clp_sweeps_clear(clp_sweeps *sweeps);

#endif
