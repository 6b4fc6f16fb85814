/* Which cells each action of a job covers for one tile. */
#ifndef CLP_GRAPH_REGIONS_H
#define CLP_GRAPH_REGIONS_H

#include "graph/job.h"

/* The cells of the inputs that the action's buffer holds. It may wrap: see base/region.h. */
clp_region clp_action_region(const clplace_job *job, const clp_action *action,
                             const clp_region *tile);

/* The same buffer in the indices of the outputs, where it holds the tile in one piece. */
clp_region clp_action_output_region(const clplace_job *job, const clp_action *action,
                                    const clp_region *tile);

/* Where the tile itself lies in the action's buffer. */
clp_kept_box clp_action_kept_box(const clplace_job *job, const clp_action *action,
                                 const clp_region *tile);

/* The part of a node's buffer that lies outside the halo of each cut, in the buffer's indices. */
clp_region clp_action_kept_part(const clplace_job *job, const clp_action *action,
                                const clp_region *tile);

/* Copies the region `part` out of a buffer that holds `held`. Each value has `size` bytes. */
clplace_status clp_enqueue_crop(const clplace_job *job, clp_batch *batch, int64_t size,
                                cl_mem source, const clp_region *held, cl_mem target,
                                const clp_region *part);

#endif
