/* Runs one node by itself, for the trial of an operation's program. */
#ifndef CLP_GRAPH_NODE_TRIAL_H
#define CLP_GRAPH_NODE_TRIAL_H

#include "compute/trial.h"
#include "graph/graph.h"

typedef struct clp_node_trial {
    const clp_descriptor *descriptor;
    const void *parameters; /* NULL stands for the defaults. */
    int64_t shape[2];       /* Cells are 1 m wide, and the rows run south. */
    clp_trial_array input;  /* Both arrays have their memory already. */
    clp_trial_array output;
} clp_node_trial;

/* Enqueues the node on cells of the type that the program's options name. */
clplace_status clp_node_trial_enqueue(clp_trial *trial, const clp_node_trial *node);

#endif
