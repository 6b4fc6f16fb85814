#include "raster/graph.h"

#include "base/region.h"
#include "base/text.h"
#include "base/type.h"
#include "message.h"

enum {
    AXES_TEXT_SIZE = 4 * CLPLACE_MAX_RANK
};

typedef struct builder {
    cli_graph *graph;
    const cli_filter_request *request;
    const cli_graph_input *input;
    int band;
    clplace_node before[CLI_MAX_BRANCHES]; /* These are the results of the stage before. */
    clplace_argument more[CLI_MAX_BRANCHES + 6];
    size_t more_count;
    char axes[AXES_TEXT_SIZE];
} builder;

static clplace_value nodata_value(cli_number number, clplace_type type)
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
static void count_axes_from_end(const cli_step *step, int rank, unsigned apart,
                                char text[AXES_TEXT_SIZE])
{
    const json_t *given = json_object_get(step->parameters, "axes");
    const int count = given ? (int)json_array_size(given) : rank;
    *text = '\0';
    for (int i = 0; i < count; i++) {
        const int axis = given ? (int)json_integer_value(json_array_get(given, i)) : i;
        if (given || !(apart >> i & 1))
            clp_text_append(text, AXES_TEXT_SIZE, "%s%d", *text ? "," : "",
                            axis < 0 ? axis : axis - rank);
    }
}

static void give(builder *self, clplace_argument argument)
{
    self->more[self->more_count++] = argument;
}

static void give_inputs(builder *self, const cli_step *step)
{
    if (step->reads_x)
        give(self, clplace_argument_node("x", self->before[0]));
    if (step->operation.info.names_inputs)
        give(self, clplace_argument_node("input", self->graph->input));
    int count;
    const cli_step *before = cli_chain_before(&self->request->chain, step, &count);
    for (int i = 0; i < count; i++) {
        if (step->reads_names >> i & 1)
            give(self, clplace_argument_node(before[i].variable, self->before[i]));
    }
}

/* `apart` has a bit for each axis that the step takes only if it names it. */
static clplace_status add_along(builder *self, const cli_step *step, unsigned apart)
{
    const cli_operation *operation = &step->operation;
    self->more_count = 0;
    give_inputs(self, step);
    if (cli_operation_takes(operation, "nan"))
        give(self, clplace_argument_text("nan", cli_nan_policy_name(self->request->nan_policy)));
    if (cli_operation_takes(operation, "zero-sum-derivatives"))
        give(self, clplace_argument_text("zero-sum-derivatives", "true"));
    if ((self->input->stack_rank || apart) && cli_operation_takes(operation, "axes")) {
        count_axes_from_end(step, self->input->rank, apart, self->axes);
        give(self, clplace_argument_text("axes", self->axes));
    }
    if (operation->info.band_count > 1)
        give(self, clplace_argument_value("band", clplace_value_integer(self->band)));
    return cli_step_add(step, self->graph->handle, self->more, self->more_count,
                        &self->graph->results[self->band][step->branch]);
}

/* A step whose lists or footprint do not fit the axes in space may be meant for all. */
static clplace_status add_step(builder *self, const cli_step *step)
{
    const cli_axes *axes = &self->input->axes;
    const unsigned apart = axes->is_unclear ? 1 : axes->apart;
    const bool takes_default =
        cli_operation_takes(&step->operation, "axes") && !json_object_get(step->parameters, "axes");
    if (!apart || !takes_default || add_along(self, step, apart) != CLPLACE_OK)
        return add_along(self, step, 0);
    if (axes->is_unclear)
        return clp_fail_argument("it does not tell which of its axes lie in space; give --axes%s",
                                 self->input->rank == 3 ? ", such as 1,2 for each page alone" : "");
    return CLPLACE_OK;
}

clplace_status cli_fail_too_many_arrays(void)
{
    return clp_fail_argument("one pass has room for %d arrays: the input, each band of an output, "
                             "their masks, and a count for each step that fills holes; run some "
                             "branches by themselves",
                             CLI_MAX_ARRAYS);
}

static clplace_status note_filling(const builder *self, const cli_step *step)
{
    cli_graph *graph = self->graph;
    if (!step->alone.fills_holes || self->band > 0)
        return CLPLACE_OK;
    if (graph->filling_count == CLI_MAX_ARRAYS)
        return cli_fail_too_many_arrays();
    graph->fillings[graph->filling_count++] = (struct cli_filling){
        graph->results[0][step->branch], (size_t)(step - self->request->chain.steps)};
    return CLPLACE_OK;
}

/* A formula may pick classes out of a palette, and its results are then plain numbers. */
static clplace_status check_palette(const builder *self, const cli_step *step)
{
    if (!self->input->is_palette || step->operation.info.names_inputs || !step->alone.mixes_cells)
        return CLPLACE_OK;
    clplace_node_info read = clplace_node_info_default();
    CLP_TRY(clplace_graph_describe(self->graph->handle, self->before[0], &read));
    if (read.applies_scale)
        return CLPLACE_OK;
    return cli_fail("its cells are indices into a palette, which %s would average into unrelated "
                    "colours; expand it first (gdal_translate -expand rgb)",
                    step->operation.info.name);
}

static clplace_status start(cli_graph *graph, const cli_graph_input *input)
{
    clplace_graph_options ground = clplace_graph_options_default();
    ground.row_axis = input->geometry.is_transposed ? -1 : -2;
    ground.column_axis = input->geometry.is_transposed ? -2 : -1;
    ground.row_step = input->geometry.north_step;
    ground.column_step = input->geometry.east_step;
    ground.z_factor = input->heights.z_factor;
    CLP_TRY(clplace_graph_create(input->rank + input->stack_rank, &ground, &graph->handle));
    clplace_input_options options = clplace_input_options_default();
    options.nodata = nodata_value(input->nodata, input->type);
    options.has_mask = input->has_mask;
    options.scale = input->heights.scale;
    options.offset = input->heights.offset;
    return clplace_graph_input(graph->handle, input->type, &options, &graph->input);
}

static clplace_status add_band(builder *self, cli_outputs wanted)
{
    const cli_chain *chain = &self->request->chain;
    clplace_node *results = self->graph->results[self->band];
    for (int i = 0; i < chain->output_count; i++)
        wanted &= self->band < cli_chain_band_count(chain, i) ? CLI_ALL_OUTPUTS : ~cli_only(i);
    results[0] = self->graph->input;
    for (const cli_step *step = chain->steps; step < chain->steps + chain->step_count; step++) {
        if (step->branch == 0) {
            memcpy(self->before, results, sizeof self->before);
            memset(results, 0, sizeof self->before);
        }
        if (!(step->needed_by & wanted))
            continue;
        CLP_TRY(check_palette(self, step));
        CLP_TRY(cli_chain_blame(chain, step, add_step(self, step)));
        CLP_TRY(note_filling(self, step));
    }
    return CLPLACE_OK;
}

/* Steps before one that gives several bands are added for each band too, and merge. */
clplace_status cli_graph_build(cli_graph *graph, const cli_filter_request *request,
                               cli_outputs wanted, const cli_graph_input *input)
{
    *graph = (cli_graph){0};
    CLP_TRY(start(graph, input));
    for (builder self = {graph, request, .input = input}; self.band < CLI_MAX_BANDS; self.band++)
        CLP_TRY(add_band(&self, wanted));
    return CLPLACE_OK;
}

/* A result that has had the scale applied is subtracted from an input that has too. */
static clplace_status find_minuend(const cli_graph *graph, bool is_plain, clplace_node *minuend)
{
    const clplace_argument unchanged[] = {clplace_argument_node("x", graph->input),
                                          clplace_argument_text("expr", "x")};
    *minuend = graph->input;
    return is_plain
               ? clplace_graph_add(graph->handle, "calc", unchanged, CLP_COUNT(unchanged), minuend)
               : CLPLACE_OK;
}

/* A formula applies the scale and offset, and the output's conversion rounds to the nearest byte.
 */
static clplace_status add_stretch(const cli_graph *graph, cli_range range, bool is_residual,
                                  clplace_node *node)
{
    const char *shown = is_residual ? "(input - x)" : "x";
    char formula[160] = "";
    if (range.origin)
        clp_text_append(formula, sizeof formula, "1 + %d * clip((%s - (%.17g)) / (%.17g), 0, 1)",
                        CLI_PICTURE_STEPS, shown, range.low, range.high - range.low);
    const clplace_argument arguments[] = {
        clplace_argument_node("x", *node), clplace_argument_node("input", graph->input),
        clplace_argument_text("expr", range.origin ? formula : shown)};
    return clplace_graph_add(graph->handle, "calc", arguments, CLP_COUNT(arguments), node);
}

clplace_status cli_graph_add_output(const cli_graph *graph, const cli_filter_request *request,
                                    int output, int band, const cli_sink_plan *plan, bool has_mask)
{
    const bool is_residual = cli_chain_output(&request->chain, output)->output.residual;
    clplace_node node = graph->results[band][output];
    clplace_output_options options = clplace_output_options_default();
    options.nodata = nodata_value(plan->nodata, plan->type);
    options.has_mask = has_mask;
    if (plan->is_picture || plan->is_scaled_last)
        CLP_TRY(add_stretch(graph, plan->range, is_residual, &node));
    else if (is_residual)
        CLP_TRY(find_minuend(graph, plan->is_plain, &options.minuend));
    return clplace_graph_output(graph->handle, node, &options);
}

clplace_node_info cli_request_describe(const cli_filter_request *request, int output)
{
    const cli_graph_input input = {CLPLACE_FLOAT64, 0, .geometry = CLI_PLAIN_GEOMETRY,
                                   .heights = CLI_PLAIN_HEIGHTS};
    cli_graph graph;
    clplace_node_info info = clplace_node_info_default();
    if (cli_graph_build(&graph, request, cli_only(output), &input) == CLPLACE_OK)
        (void)clplace_graph_describe(graph.handle, graph.results[0][output], &info);
    clplace_graph_release(graph.handle);
    return info;
}

static void widen_halo(cli_halo *halo, const cli_filter_request *request, int output,
                       const cli_graph_input *input)
{
    cli_graph graph;
    clplace_node_info info = clplace_node_info_default();
    const bool is_built = cli_graph_build(&graph, request, cli_only(output), input) == CLPLACE_OK;
    for (int band = 0; is_built && band < cli_chain_band_count(&request->chain, output); band++) {
        if (clplace_graph_describe(graph.handle, graph.results[band][output], &info) != CLPLACE_OK)
            continue;
        for (int axis = 0; axis < 2; axis++) {
            halo->reach[axis] = clp_max(halo->reach[axis], info.halo[axis]);
            halo->wraps[axis] |= info.wraps[axis] != 0;
        }
    }
    clplace_graph_release(graph.handle);
}

cli_halo cli_request_halo(const cli_filter_request *request, cli_outputs wanted,
                          cli_geometry geometry)
{
    const cli_graph_input input = {CLPLACE_FLOAT64, 2, .geometry = geometry,
                                   .heights = CLI_PLAIN_HEIGHTS};
    cli_halo halo = {{0, 0}, {false, false}};
    for (int i = 0; i < request->chain.output_count; i++) {
        if (wanted & cli_only(i))
            widen_halo(&halo, request, i, &input);
    }
    return halo;
}
