/* Builds a graph of operations. Each node is checked as it is added, and equal nodes are merged. */
#ifndef CLP_GRAPH_GRAPH_H
#define CLP_GRAPH_GRAPH_H

#include "compute/operation.h"
#include "graph/descriptor.h"

#include <stdatomic.h>

/* What holds for a node's results, given all the nodes that lead to it. */
typedef struct clp_result {
    clplace_node_info info;
    clplace_type source_type; /* A filter that picks cells picks them from this type. */
    bool fits_float;          /* A float holds every value that goes into the results. */
    bool may_miss;
    double scale, offset; /* These are yet to be applied. */
} clp_result;

struct clp_node {
    const clp_descriptor *descriptor; /* An input has none. */
    int index;
    int step; /* If it is not 0, messages name the node by this number. */
    int input_count;
    const clp_node *inputs[CLP_MAX_NODE_INPUTS];
    const char *input_names[CLP_MAX_NODE_INPUTS];
    const clp_node *expansion; /* A composite operation's results are this node's. */

    /* The node's own reach, along the caller's axes. */
    int64_t halo[CLPLACE_MAX_RANK];
    bool wraps[CLPLACE_MAX_RANK];
    unsigned channel_axes; /* It has a bit for each axis that may stay last as clp_job_shape's
                              channels. */
    bool mixes_cells;
    clp_result result;

    clp_number nodata; /* An input has these two. */
    bool has_mask;
    max_align_t parameters[];
};

typedef struct clp_output {
    const clp_node *node;
    const clp_node *minuend; /* It may be NULL. */
    clp_number nodata;
    bool has_mask;
} clp_output;

typedef struct clp_geometry {
    int row_axis, column_axis; /* With a rank below 2 there is no row axis, and it is -1. */
    double row_step, column_step;
    double z_factor;
} clp_geometry;

typedef struct clp_graph_memory clp_graph_memory;

struct clplace_graph {
    atomic_int references;
    int rank;
    clp_geometry geometry;
    int step; /* New nodes get this. */

    clp_node **nodes; /* Each comes after its inputs. */
    int node_count;
    size_t node_capacity;
    int output_count;
    clp_output outputs[CLP_MAX_OPERANDS];
    clp_graph_memory *memory;
};

/* After a failure too, the graph is released with clp_graph_clear(). `options` may be NULL. */
clplace_status clp_graph_init(clplace_graph *graph, int rank, const clplace_graph_options *options);
void clp_graph_clear(clplace_graph *graph);

/* Gives memory that lasts as long as the graph, or NULL. */
void *clp_graph_allocate(clplace_graph *graph, size_t size);

/* `nodata` is NaN if there is none. */
typedef struct clp_input {
    clplace_type type;
    clp_number nodata;
    bool has_mask;
    double scale, offset;
    clplace_unit unit;
} clp_input;

clplace_status clp_graph_input(clplace_graph *graph, const clp_input *input, const clp_node **node);

typedef struct clp_named_node {
    const char *name;
    const clp_node *node;
} clp_named_node;

/* Copies the struct of parameters. What that points to, and the names, must outlast the graph. */
clplace_status clp_graph_add(clplace_graph *graph, const clp_descriptor *descriptor,
                             const void *parameters, const clp_named_node *inputs, int input_count,
                             const clp_node **node);

/* The same for an operation with one input. */
clplace_status clp_graph_apply(clplace_graph *graph, const clp_descriptor *descriptor,
                               const void *parameters, const clp_node *input,
                               const clp_node **node);

/* The same from a caller's arguments, which are copied. */
clplace_status clp_graph_add_arguments(clplace_graph *graph, const clp_descriptor *descriptor,
                                       const clplace_argument *arguments, size_t count,
                                       const clp_node **node);

clplace_status clp_graph_output(clplace_graph *graph, clp_output output);

/* Finds the node that a caller names. */
clplace_status clp_graph_find(const clplace_graph *graph, clplace_node handle,
                              const clp_node **node);

/*
 * The size in metres of a cell along one of the caller's axes; 0 if the axis is not on the ground.
 */
double clp_cell_size(const clp_geometry *geometry, int axis);

/* A length in metres that is meant to be a whole or a half cell may round to just below it. */
#define CLP_METRE_SLACK (1 + 1e-9)

/* For a `check`: the node applies the scale and the offset, and gives values of this meaning. */
void clp_node_gives_values(clp_node *node, clplace_meaning meaning, clplace_type type);

/* Returns the height that a step of 1 in the node's input stands for. */
double clp_metres_per_element(const clp_geometry *geometry, const clp_node *node);

/* The narrowest float type that holds all that goes into the results. */
static inline clplace_type clp_real_type(const clp_result *result)
{
    return result->fits_float ? CLPLACE_FLOAT32 : CLPLACE_FLOAT64;
}

/* The node that really computes this one's results. Accepts NULL. */
static inline const clp_node *clp_node_expanded(const clp_node *node)
{
    while (node && node->expansion)
        node = node->expansion;
    return node;
}

static inline const void *clp_node_parameters(const clp_node *node)
{
    return node->parameters;
}

#endif
