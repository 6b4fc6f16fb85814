/* Builds the library's graph from the steps of a command line. */
#ifndef CLI_RASTER_GRAPH_H
#define CLI_RASTER_GRAPH_H

#include "raster/halo.h"
#include "raster/request.h"

/* What a graph is built for. */
typedef struct cli_graph_input {
    clplace_type type;
    int rank;       /* This is the rank of one band. */
    int stack_rank; /* It is 1 if an axis of bands comes first, and else 0. */
    cli_number nodata;
    bool has_mask;
    bool is_palette;
} cli_graph_input;

typedef struct cli_graph {
    clplace_graph *handle;
    clplace_node input, result;
    clplace_node_info info; /* It describes the result. */
} cli_graph;

/* Adds no output. After a failure too, the caller releases the handle. */
clplace_status cli_graph_build(cli_graph *graph, const cli_filter_request *request,
                               const cli_graph_input *input);

/* How far the chain reaches in a raster of two axes. A chain that cannot apply has no halo. */
cli_halo cli_request_halo(const cli_filter_request *request);

/* The number as the library takes a nodata of this type. */
clplace_value cli_nodata_value(cli_number number, clplace_type type);

#endif
