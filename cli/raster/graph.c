#include "raster/graph.h"

#include "base/text.h"
#include "base/type.h"
#include "message.h"

enum {
    AXES_TEXT_SIZE = 4 * CLPLACE_MAX_RANK
};

clplace_value cli_nodata_value(cli_number number, clplace_type type)
{
    if (!number.is_set)
        return clplace_input_options_default().nodata;
    const cli_cell cell = cli_number_cell(number, type);
    if (type == CLPLACE_INT64)
        return clplace_value_integer(cell.i64);
    return type == CLPLACE_UINT64 ? clplace_value_unsigned(cell.u64)
                                  : clplace_value_real(clp_type_read(type, &cell));
}

/* Axes that count from the end stay the same when an axis of bands comes before them. */
static void count_axes_from_end(const cli_step *step, int rank, char text[AXES_TEXT_SIZE])
{
    const json_t *given = json_object_get(step->parameters, "axes");
    const int count = given ? (int)json_array_size(given) : rank;
    for (int i = 0; i < count; i++) {
        const int axis = given ? (int)json_integer_value(json_array_get(given, i)) : i;
        clp_text_append(text, AXES_TEXT_SIZE, "%s%d", i ? "," : "", axis < 0 ? axis : axis - rank);
    }
}

static clplace_status add_step(cli_graph *graph, const cli_filter_request *request,
                               const cli_graph_input *input, const cli_step *step)
{
    const cli_operation *operation = &step->operation;
    clplace_argument more[5] = {clplace_argument_node("x", graph->result)};
    size_t count = 1;
    if (operation->info.names_inputs)
        more[count++] = clplace_argument_node("input", graph->input);
    if (cli_operation_takes(operation, "nan"))
        more[count++] = clplace_argument_text("nan", cli_nan_policy_names[request->nan_policy]);
    if (cli_operation_takes(operation, "zero-sum-derivatives"))
        more[count++] = clplace_argument_text("zero-sum-derivatives", "true");
    char axes[AXES_TEXT_SIZE] = "";
    if (input->stack_rank && cli_operation_takes(operation, "axes")) {
        count_axes_from_end(step, input->rank, axes);
        more[count++] = clplace_argument_text("axes", axes);
    }
    CLP_TRY(cli_step_add(step, graph->handle, more, count, &graph->result));
    return clplace_graph_describe(graph->handle, graph->result, &graph->info);
}

clplace_status cli_graph_build(cli_graph *graph, const cli_filter_request *request,
                               const cli_graph_input *input)
{
    const cli_chain *chain = &request->chain;
    *graph = (cli_graph){.info = clplace_node_info_default()};
    CLP_TRY(clplace_graph_create(input->rank + input->stack_rank, NULL, &graph->handle));
    clplace_input_options options = clplace_input_options_default();
    options.nodata = cli_nodata_value(input->nodata, input->type);
    options.has_mask = input->has_mask;
    CLP_TRY(clplace_graph_input(graph->handle, input->type, &options, &graph->input));
    graph->result = graph->input;
    for (size_t i = 0; i < chain->step_count; i++) {
        const clplace_status status = add_step(graph, request, input, &chain->steps[i]);
        if (status != CLPLACE_OK && chain->step_count > 1)
            clp_error_prefix("step %zu", i + 1);
        CLP_TRY(status);
        if (input->is_palette && graph->info.mixes_cells)
            return cli_fail("its cells are indices into a palette, which %s would average into "
                            "unrelated colours; expand it first (gdal_translate -expand rgb)",
                            chain->steps[i].operation.info.name);
    }
    return CLPLACE_OK;
}

cli_halo cli_request_halo(const cli_filter_request *request)
{
    cli_graph graph;
    cli_halo halo = {{0, 0}, {false, false}};
    const clplace_node_info *info = &graph.info;
    if (cli_graph_build(&graph, request, &(cli_graph_input){CLPLACE_FLOAT64, .rank = 2}) ==
        CLPLACE_OK)
        halo = (cli_halo){{info->halo[0], info->halo[1]}, {info->wraps[0], info->wraps[1]}};
    clplace_graph_release(graph.handle);
    return halo;
}
