/* What grey and binary morphology share: a structure, and a padded copy in which it is a list. */
#ifndef CLP_OPS_MORPHOLOGY_STRUCTURE_H
#define CLP_OPS_MORPHOLOGY_STRUCTURE_H

#include "cl/morphology/morphology_jobs.h"
#include "ops/window/step.h"

/* A descriptor's `constants` are one of these, and its parameters start with a clp_step. */
typedef struct clp_morphology {
    bool is_dilation;
    double absent; /* An element of the structure that has this value is outside the window. */
} clp_morphology;

/* It is kept as the step's footprint. */
extern const clp_parameter clp_structure_parameter;

/* A structure as fitted to a job, whose order of axes it has. */
typedef struct clp_structure {
    const clp_morphology *kind;
    const clp_step *step;
    int rank;
    clp_step_axis axes[CLPLACE_MAX_RANK];
    int64_t tap_count;
    bool has_own_cell; /* A result's own cell is one of the taps. */
    double largest;    /* This is the greatest magnitude among its taps. */
} clp_structure;

/* Checks the step and the inputs, and sets the halo of so many applications of the structure. */
clplace_status clp_structure_check(const clplace_graph *graph, clp_node *node, int64_t repeats,
                                   clp_structure *structure);

/* Makes the node's state a clp_structure, which free() releases. */
clplace_status clp_structure_fit(const clp_job_shape *job, clp_fitted_node *fitted);

/* Starts a tile's job. In its copy, the cells of a row and those before them fill whole `lanes`. */
clp_morphology_job clp_structure_job(const clp_structure *structure, const clp_node_tile *tile,
                                     int64_t lanes);

int64_t clp_padded_rows(const clp_padding *padding);

/* The distance in the copy from its start to the array's first cell, and to past its last. */
int64_t clp_padding_start(const clp_padding *padding);
int64_t clp_padding_end(const clp_padding *padding);

/* Gives a table of each tap's offset in the copy, and unless `heights` is NULL, one of cells. */
clplace_status clp_structure_tables(const clp_structure *structure, const clp_padding *padding,
                                    const clp_planes *planes, cl_mem *offsets, cl_mem *heights);

/* The work of one phase. */
typedef struct clp_row_work {
    int64_t rows, width;
    double operations; /* Each index of a row takes so many. */
    int lanes;         /* A work-item takes this many indices at once. */
} clp_row_work;

/* Cuts the work into units, which it describes in `units`. */
clp_units clp_cut_rows(const clp_engine *engine, clp_row_work work, clp_row_units *units);

#endif
