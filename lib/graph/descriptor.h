/*
 * All that the library and the program know of an operation. Its options, help, checks, tiling and
 * measurements follow from this. CONTRIBUTING.md shows how to add one.
 */
#ifndef CLP_GRAPH_DESCRIPTOR_H
#define CLP_GRAPH_DESCRIPTOR_H

#include "compute/convert.h"
#include "graph/parameter.h"
#include "graph/workload.h"

enum {
    CLP_MAX_NODE_INPUTS = 16,
    CLP_MAX_SHARERS = 4,
    CLP_MAX_PARTS = CLPLACE_MAX_RANK + 1,
    CLP_MAX_CARRIED = 3
};

typedef struct clp_node clp_node;

/* What a node learns of a job. Its axes are in the order that the kernels see. */
typedef struct clp_job_shape {
    const clplace_graph *graph;
    clp_region whole;
    int order[CLPLACE_MAX_RANK]; /* Axis i here is the caller's axis order[i]. */
    bool has_channels; /* The last axis is short, as a picture's colours are, and no window lies
                          along it. */
} clp_job_shape;

/*
 * A node of one input may also run as parts, one after another, whose halos add up to its own. The
 * first part reads the input, and the last gives the results. In between, each part carries one
 * buffer of cells to the next. If cells may be missing, up to two more follow it.
 */
typedef struct clp_division {
    int part_count;       /* It is 0 if the node cannot be divided. */
    bool carries_weights; /* Each part but the last gives a second output. */
    bool carries_input;   /* Each part has the node's input as its last one. */
    int64_t halos[CLP_MAX_PARTS][CLPLACE_MAX_RANK];
} clp_division;

/* A node as fitted to one job. It starts from what the node's `check` has found. */
typedef struct clp_fitted_node {
    const clp_node *node;
    void *state; /* It is the operation's own, and is given to its `release`. */
    int64_t halo[CLPLACE_MAX_RANK];
    bool is_exact;     /* It only picks cells, and so can work on integers. */
    bool needs_double; /* A float's range or precision would not do. */
    bool makes_holes;  /* Results may be missing where no cell is. */
    bool is_mean;      /* Results lie within the range of the cells and `border`. */
    clp_number border; /* It is NaN unless the node reads a constant outside the array. */
    clp_division division;
} clp_fitted_node;

/* A dense buffer of elements. It has one index along an axis that has a bit in `broadcast`. */
typedef struct clp_node_buffer {
    cl_mem memory;
    clplace_type type; /* It is 0 for integer cells, which no element type matches. */
    unsigned broadcast;
} clp_node_buffer;

/* Nodes whose results come from one `enqueue`, and the buffer of each. */
typedef struct clp_sharers {
    int count;
    const clp_node *nodes[CLP_MAX_SHARERS];
    cl_mem outputs[CLP_MAX_SHARERS];
} clp_sharers;

/*
 * One tile of a node, with its halo. The node treats that as an array of its own: results near a
 * cut come out wrong, but only within the halo, which is dropped.
 */
typedef struct clp_node_tile {
    const clp_job_shape *job;
    const int64_t *shape;
    clp_region kept; /* Results outside this part are dropped, but must be written all the same. */
    clp_planes planes; /* These have the shape, and the cell type of the buffers. */
    bool may_miss;     /* If it is false, no cell is missing. */
    clp_node_buffer inputs[CLP_MAX_NODE_INPUTS];
    clp_node_buffer output;
    clp_sharers sharers; /* The node itself is the first. See `can_share`. */
    int readback;        /* A reduction reads its partial results back under this id. */
    const clp_inline_conversion *conversion; /* See `converts`. */
    const clp_view *layouts; /* See `takes_strides`. Those of the inputs precede the output's. */
} clp_node_tile;

/*
 * A reduction turns each tile into one partial result. They are merged in the order of the tiles.
 */
typedef struct clp_reduction {
    size_t partial_size;
    int value_count;
    /* Each of these starts from or merges into zeros. */
    void (*summarize)(const clp_readback *readback, clp_cell_type type, void *partial);
    void (*merge)(void *total, const void *partial);
    void (*finish)(const void *total, double *values);
} clp_reduction;

typedef struct clp_descriptor {
    const char *name;
    const char *help;
    const char *example; /* Without one, the command line does not offer the operation. */

    const clp_parameter *const *parameters; /* The list ends with NULL. */
    const void *defaults;
    size_t parameters_size;

    const clp_workload *workloads;
    size_t workload_count;

    bool names_inputs;     /* It takes up to CLP_MAX_NODE_INPUTS under any names, not just "x". */
    bool pins_axes;        /* The rows and the columns on the ground must be the last two axes. */
    bool takes_elements;   /* Its buffers hold elements of any types, where others' hold cells. */
    bool takes_strides;    /* As a job's only node it gets `layouts`, whose rows have no gaps. */
    int band_count;        /* If it is not 0, the hidden parameter "band" picks one of so many. */
    const void *constants; /* Operations that share their functions tell themselves apart by it. */

    /* Checks the parameters, and sets the node's halo and what it does to its input's result. */
    clplace_status (*check)(const clplace_graph *graph, clp_node *node);

    /* A composite operation adds the nodes that do its work. It needs no other function. */
    clplace_status (*expand)(clplace_graph *graph, const clp_node *node, const clp_node **result);

    /* These two may be NULL. `release` is called after a failed `fit` too. */
    clplace_status (*fit)(const clp_job_shape *job, clp_fitted_node *fitted);
    void (*release)(void *state);

    clplace_status (*enqueue)(const clp_fitted_node *fitted, clp_node_tile *tile);

    /* For a node whose `fit` sets a division. The tile's inputs are what was carried to it. */
    clplace_status (*enqueue_part)(const clp_fitted_node *fitted, clp_node_tile *tile, int part,
                                   const cl_mem *outputs);

    /* If this says so, a job of one node gets the caller's elements, and a `conversion`. */
    bool (*converts)(const clp_fitted_node *fitted, const clp_node_tile *tile);

    /*
     * Whether the `enqueue` of the first sharer can give the results of `other` as well. That node
     * reads the same buffer, and its descriptor has this same function.
     */
    bool (*can_share)(const clplace_graph *graph, const clp_sharers *sharers,
                      const clp_node *other);

    const clp_reduction *reduction;
} clp_descriptor;

#define CLP_PARAMETERS(default_values, ...)                          \
    .parameters = (const clp_parameter *const[]){__VA_ARGS__, NULL}, \
    .defaults = &(default_values), .parameters_size = sizeof(default_values)

#define CLP_WORKLOADS(list) .workloads = (list), .workload_count = CLP_COUNT(list)

/* Gives NULL if the operation has no such parameter. */
const clp_parameter *clp_parameter_named(const clp_descriptor *descriptor, const char *name);

/* Gives NULL past the last parameter. */
static inline const clp_parameter *clp_parameter_at(const clp_descriptor *descriptor, int index)
{
    return descriptor->parameters ? descriptor->parameters[index] : NULL;
}

#endif
