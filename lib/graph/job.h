/*
 * A job is a graph that is fitted to the types and shapes of some arrays, and lowered to a list of
 * actions that every tile goes through. It is constant once it is made.
 */
#ifndef CLP_GRAPH_JOB_H
#define CLP_GRAPH_JOB_H

#include "graph/graph.h"

/*
 * How the buffer of an action holds its values. Each output is computed in the format that it
 * would have alone, so a node that two outputs need in different formats runs once in each.
 */
typedef enum clp_format {
    CLP_FORMAT_FLOAT,
    CLP_FORMAT_DOUBLE,
    CLP_FORMAT_INTEGER,
    CLP_FORMAT_DOUBLE_OR_INTEGER, /* A device without doubles picks 32-bit integers as integers. */
    CLP_FORMAT_ELEMENTS,          /* They are no cells, and have the type of the node's info. */
    CLP_FORMAT_COUNT
} clp_format;

typedef enum clp_action_kind {
    CLP_ACTION_READ, /* Its buffer is an input's operand. */
    CLP_ACTION_LOAD, /* Its buffer is one that an earlier sweep has stored. */
    CLP_ACTION_DECODE,
    CLP_ACTION_NODE,
    CLP_ACTION_CROP,
    CLP_ACTION_ENCODE /* A second input is the minuend. */
} clp_action_kind;

/* How far a buffer reaches past the tile, on both sides of each axis. */
typedef struct clp_margin {
    int64_t cells[CLPLACE_MAX_RANK];
} clp_margin;

typedef struct clp_action {
    clp_action_kind kind;
    int node; /* It is the index of the node whose values the buffer holds. */
    clp_format format;
    clp_margin margin;
    unsigned broadcast; /* See clp_node_buffer. */
    int input_count;
    int inputs[CLP_MAX_NODE_INPUTS]; /* They are earlier actions. */
    int use_count;                   /* So many later actions read it. */
    /*
     * It is the port that the action reads or writes, or -1. A node writes cells straight to its
     * port only where they need no encoding, and the port's own action then has nothing to do.
     */
    int port;
    int plane; /* A load reads this one of the buffers that were carried. */
} clp_action;

/* An input or an output of the graph, and its array. */
typedef struct clp_port {
    const clp_node *node, *minuend;
    clp_encoding encoding;
    int rank;
    int64_t shape[CLPLACE_MAX_RANK]; /* These two are the array's own. */
    unsigned broadcast;
    int array;   /* It is the array's place in the caller's lists. */
    int operand; /* Its mask is the next one. It is -1 for an unused input, and for a reduction. */
    int action;  /* That action's margin is the operand's. */
    bool may_clip; /* A result might lie beyond the range of the output's type. */
} clp_port;

/* A node in a job, with what holds for it and all that leads to it. */
typedef struct clp_job_node {
    clp_fitted_node fitted; /* Its `node` is NULL if no output needs it. */
    bool is_exact, needs_double, may_miss, is_mean;
    clp_number lowest_border, highest_border;
    /* In a sweep, a divided node runs only this part. Past its last, its results are loaded. */
    bool is_divided;
    int part;
} clp_job_node;

/* Counts the buffers that a part of a divided node receives from the one before it. */
static inline int clp_carried_count(const clp_job_node *own, int part)
{
    const clp_division *division = &own->fitted.division;
    const bool carries_more = own->may_miss && part < division->part_count;
    return 1 + (carries_more ? division->carries_weights + division->carries_input : 0);
}

struct clplace_job {
    clplace_graph *graph;
    clp_job_shape shape;
    clp_region space;                       /* It is the outputs' shape. */
    int64_t output_start[CLPLACE_MAX_RANK]; /* The outputs start here within the inputs. */
    bool wraps[CLPLACE_MAX_RANK];

    int node_count;
    clp_job_node *nodes; /* They have the graph's indices. */
    int action_count;
    size_t action_capacity;
    clp_action *actions;
    int node_action_count;
    bool is_chain; /* One input leads to one output through nodes of cells, one after another. */

    /* See graph/sweeps.h. In place of the outputs, a sweep may give what one node stores. */
    bool is_sweep;
    const clp_node *stored;
    clp_format stored_format;

    int operand_count;
    int input_count, port_count; /* The inputs come first. */
    clp_port ports[CLP_MAX_OPERANDS];
};

/* After a failure too, the job is released with clp_job_clear(). The graph must outlast it. */
clplace_status clp_job_init(clplace_job *job, clplace_graph *graph, clplace_job_arrays arrays,
                            const int64_t *output_start);
void clp_job_clear(clplace_job *job);

/* Starts a job on the same graph and arrays, with blank nodes and no actions. */
clplace_status clp_job_init_like(clplace_job *job, const clplace_job *original);

/* Makes the same job with the picture's channels as planes. It is released in the same way. */
clplace_status clp_job_init_planes(clplace_job *job, const clplace_job *picture);

/* These are the steps of clp_job_init(), which also fits the nodes between the two. */
clplace_status clp_job_read_arrays(clplace_job *job, clplace_job_arrays arrays,
                                   const int64_t *output_start);
clplace_status clp_job_lower(clplace_job *job);

/* Takes the inputs and the outputs as one list. */
const clplace_array *clp_job_array_at(clplace_job_arrays arrays, size_t index);

/* Names an array for a message, such as "output 2" or "input mask". */
enum {
    CLP_ROLE_SIZE = 32
};
const char *clp_port_role(const clplace_job *job, int port, bool is_mask, char role[CLP_ROLE_SIZE]);

/* Refuses arrays that differ from those that the job was made for. */
clplace_status clp_job_check_arrays(const clplace_job *job, clplace_job_arrays arrays);

/* An array's view with the job's rank and order of axes. */
clp_view clp_job_view(const clplace_job *job, const clplace_array *array);

/* A port has its array, and then perhaps a mask. */
static inline int clp_port_arrays(const clp_port *port)
{
    return port->encoding.has_mask ? 2 : 1;
}

static inline const clp_reduction *clp_node_reduction(const clp_node *node)
{
    return node->descriptor ? node->descriptor->reduction : NULL;
}

/*
 * Whether the node's own results are elements, which must be decoded for a node that takes cells.
 */
static inline bool clp_node_gives_elements(const clp_node *node)
{
    return !node->descriptor || node->descriptor->takes_elements;
}

#endif
