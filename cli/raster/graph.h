/* Builds the library's graph from the steps of a command line. */
#ifndef CLI_RASTER_GRAPH_H
#define CLI_RASTER_GRAPH_H

#include "formats/axes.h"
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
    cli_axes axes;
    cli_geometry geometry;
    cli_heights heights;
} cli_graph_input;

typedef struct cli_graph {
    clplace_graph *handle;
    clplace_node input;
    /* Each band has a row. An output that is not wanted, or lacks the band, has 0 there. */
    clplace_node results[CLI_MAX_BANDS][CLI_MAX_BRANCHES];
    /* These are the first bands of the wanted steps that fill holes, with their places in the
     * chain. */
    struct cli_filling {
        clplace_node node;
        size_t step;
    } fillings[CLI_MAX_ARRAYS];
    int filling_count;
} cli_graph;

/* Adds the steps that `wanted` depend on. After a failure too, the caller releases the handle. */
clplace_status cli_graph_build(cli_graph *graph, const cli_filter_request *request,
                               cli_outputs wanted, const cli_graph_input *input);

/*
 * Makes a band of a result the graph's next output, as `plan` encodes it. A picture that has no
 * range yet gives the values that it would stretch.
 */
clplace_status cli_graph_add_output(const cli_graph *graph, const cli_filter_request *request,
                                    int output, int band, const cli_sink_plan *plan, bool has_mask);

/* Describes an output as far as that holds for every raster. */
clplace_node_info cli_request_describe(const cli_filter_request *request, int output);

clplace_status cli_fail_too_many_arrays(void);

/* How far outputs reach in a raster of two axes. One that cannot apply to that has no halo. */
cli_halo cli_request_halo(const cli_filter_request *request, cli_outputs wanted,
                          cli_geometry geometry);

#endif
