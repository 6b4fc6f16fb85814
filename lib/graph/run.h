/* One run of a job on some arrays, as an operation for the executor. */
#ifndef CLP_GRAPH_RUN_H
#define CLP_GRAPH_RUN_H

#include "graph/job.h"
#include "graph/totals.h"

typedef struct clp_job_run {
    clp_operation operation;
    const clplace_job *job;
    clp_totals *totals;
    /*
     * A segment of a pipeline gets the results of one action from the segment before it, and hands
     * on those of another. Each is -1 where there is no such segment.
     */
    int received, handed_on;
    const clp_device_limits *head; /* All segments and sweeps use the cell types of this device. */
    /*
     * A sweep has files as operands, after the job's own. For each, this is the action that stores
     * it, or the first of the actions that load it and its fellows.
     */
    int file_actions[CLP_MAX_OPERANDS];
} clp_job_run;

enum {
    CLP_MOST_CELL_WORDS = 2
};

/* No element is as wide as an integer cell, so a buffer of those takes two files. */
static inline int clp_cell_words(clp_cell_type type)
{
    return type == CLP_CELL_INTEGER ? CLP_MOST_CELL_WORDS : 1;
}

static inline clplace_type clp_cell_word_type(clp_cell_type type)
{
    return type == CLP_CELL_FLOAT ? CLPLACE_UINT32 : CLPLACE_UINT64;
}

/* A call that is left queued cannot bring a count back. */
static inline bool clp_job_run_counts_clipped(const clp_job_run *run)
{
    return run->operation.collect != NULL;
}

/* The arrays have passed clp_job_check_arrays(), and the totals are the job's. */
void clp_job_run_init(clp_job_run *run, const clplace_job *job, clplace_job_arrays arrays,
                      clp_totals *totals);

/* Starts the run of one sweep of `whole`, with those of its arrays that the sweep uses. */
void clp_job_run_init_sweep(clp_job_run *run, const clp_job_run *whole, const clplace_job *sweep,
                            const clp_device_limits *head);

/* Goes through the job's actions for one tile. */
clplace_status clp_job_enqueue(const clp_operation *operation, const clp_region *tile,
                               const cl_mem *buffers, clp_batch *batch);

/* The cells of a format that is not CLP_FORMAT_ELEMENTS, on a device with these limits. */
static inline clp_cell_type clp_format_cells(clp_format format, const clp_device_limits *limits)
{
    if (format == CLP_FORMAT_FLOAT)
        return CLP_CELL_FLOAT;
    const bool is_double = format == CLP_FORMAT_DOUBLE ||
                           (format == CLP_FORMAT_DOUBLE_OR_INTEGER && limits->has_doubles);
    return is_double ? CLP_CELL_DOUBLE : CLP_CELL_INTEGER;
}

#endif
