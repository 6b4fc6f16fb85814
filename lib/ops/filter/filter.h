/* A chain of filter steps as an operation. */
#ifndef CLP_OPS_FILTER_FILTER_H
#define CLP_OPS_FILTER_FILTER_H

#include "compute/convert.h"
#include "compute/operation.h"
#include "ops/window/stage.h"

typedef struct clp_filter {
    clp_operation operation;
    clp_stage *stages;
    size_t stage_count;
    size_t first_stage, end_stage; /* those that run: all, unless this is a segment */
    clp_cell_type segment_cells;   /* what the segments of a chain hand on; else 0 */
    clp_encoding input, output;
    bool subtracts;
    bool is_exact; /* no stage does arithmetic */
    bool needs_double;
    bool may_clip;    /* a result might lie beyond the range of the output's type */
    bool is_queued;   /* all that it writes is on the device, so no count comes back */
    clp_region whole; /* the input */
    int64_t output_start[CLPLACE_MAX_RANK]; /* within it */
    int64_t halo[CLPLACE_MAX_RANK];
    bool wraps[CLPLACE_MAX_RANK];
} clp_filter;

/*
 * The arrays' shapes and the options are checked; the steps are checked here. Cleared with
 * clp_filter_clear(), after a failure too.
 */
clplace_status clp_filter_prepare(clp_filter *filter, const clplace_step *steps, size_t step_count,
                                  const clplace_array *input, const clplace_array *output,
                                  const clplace_filter_options *options);
void clp_filter_clear(clp_filter *filter);

#endif
