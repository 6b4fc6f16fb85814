/* How a tile reaches the scratch files between sweeps. A file holds one word of each cell. */
#ifndef CLP_GRAPH_SWEEP_FILES_H
#define CLP_GRAPH_SWEEP_FILES_H

#include "graph/run.h"

/* Returns the first of the operands that hold one of an action's planes. */
int clp_sweep_files_find(const clp_job_run *run, int action, int plane, clp_cell_type type);

/* Copies between a part of a buffer of cells and the files that hold just that part. */
clplace_status clp_sweep_files_copy(const clp_planes *planes, cl_mem cells, const clp_region *held,
                                    const cl_mem *files, const clp_region *part, bool stores);

#endif
