#include "raster/steps.h"

#include "base/limits.h"
#include "base/text.h"
#include "formats/format.h"
#include "message.h"
#include "typed_values.h"

#include <stdlib.h>

clplace_status cli_chain_init(cli_chain *chain, size_t words)
{
    *chain = (cli_chain){.steps = calloc(words + 1, sizeof *chain->steps),
                         .arguments = calloc(words + 1, sizeof *chain->arguments),
                         .files = calloc(words + 1, sizeof *chain->files)};
    return chain->steps && chain->arguments && chain->files ? CLPLACE_OK : clp_fail_host_memory();
}

void cli_chain_clear(cli_chain *chain)
{
    for (size_t i = 0; i < chain->file_count; i++) {
        clplace_array_release(chain->files[i].array);
        free(chain->files[i].cells);
    }
    for (size_t i = 0; i < chain->step_count; i++) {
        json_decref(chain->steps[i].parameters);
        cli_colormap_clear(&chain->steps[i].colormap);
    }
    free(chain->files);
    free(chain->arguments);
    free(chain->steps);
}

clplace_status cli_chain_add(cli_chain *chain, const char *name, bool is_branch)
{
    cli_operation operation;
    if (!cli_operation_find(name, &operation)) {
        char problem[CLP_MESSAGE_SIZE / 4] = "";
        clp_text_append(problem, sizeof problem, "unknown operation '%s'", name);
        return cli_fail_no_operation(problem);
    }
    const int branch = is_branch ? chain->output_count : 0;
    if (branch == CLI_MAX_BRANCHES)
        return clp_fail_argument("a step has at most %d branches", CLI_MAX_BRANCHES);
    const int stage =
        chain->step_count ? chain->steps[chain->step_count - 1].stage + !is_branch : 0;
    chain->steps[chain->step_count++] = (cli_step){
        operation, chain->arguments + chain->argument_count, .stage = stage, .branch = branch};
    chain->output_count = branch + 1;
    chain->has_branches |= is_branch;
    return CLPLACE_OK;
}

cli_step *cli_chain_output(const cli_chain *chain, int output)
{
    return chain->steps + chain->step_count - chain->output_count + output;
}

cli_step *cli_chain_before(const cli_chain *chain, const cli_step *step, int *count)
{
    cli_step *first_of_stage = chain->steps + (step - chain->steps) - step->branch;
    *count = step->stage > 0 ? first_of_stage[-1].branch + 1 : 0;
    return first_of_stage - *count;
}

clplace_status cli_chain_blame(const cli_chain *chain, const cli_step *step, clplace_status status)
{
    if (status == CLPLACE_OK)
        return status;
    const cli_step *last = &chain->steps[chain->step_count - 1];
    if (step->branch > 0 || (step < last && step[1].branch > 0))
        clp_error_prefix("branch %d", step->branch + 1);
    if (last->stage > 0)
        clp_error_prefix("step %d", step->stage + 1);
    return status;
}

const char *cli_step_name(const cli_step *step)
{
    return step->given_name ? step->given_name : step->operation.info.name;
}

clplace_status cli_step_add(const cli_step *step, clplace_graph *graph,
                            const clplace_argument *more, size_t more_count, clplace_node *node)
{
    const size_t count = step->argument_count + more_count;
    clplace_argument *all = calloc(count, sizeof *all);
    if (!all)
        return clp_fail_host_memory();
    memcpy(all, step->arguments, step->argument_count * sizeof *all);
    memcpy(all + step->argument_count, more, more_count * sizeof *all);
    const clplace_status status =
        clplace_graph_add(graph, step->operation.info.name, all, count, node);
    free(all);
    return status;
}

/*
 * An option that lacks its value takes the next word, which may be a file's name. Checking the
 * value now reports that, and not a missing file name.
 */
static clplace_status check_value(const cli_operation *operation, const clplace_argument *argument)
{
    clplace_graph *graph;
    clplace_node node;
    CLP_TRY(clplace_graph_create(0, NULL, &graph));
    const clplace_status status =
        clplace_graph_add(graph, operation->info.name, argument, 1, &node);
    clplace_graph_release(graph);
    if (status == CLPLACE_ERROR_ARGUMENT && clplace_error_code() == CLPLACE_CAUSE_PARAMETER_VALUE)
        return clp_fail_argument("--%s", clplace_error_message());
    return CLPLACE_OK;
}

clplace_status cli_chain_read(cli_chain *chain, const char *word, cli_arguments *arguments)
{
    cli_step *step = &chain->steps[chain->step_count - 1];
    const char *name = step->operation.info.name;
    cli_parameter parameter;
    if (!cli_parameter_find(&step->operation, word, &parameter))
        return clp_fail_argument("%s takes no %.*s; see 'clplace filter %s --help'", name,
                                 (int)strcspn(word, "="), word, name);
    const char *text = NULL;
    const cli_option option = cli_parameter_option(&parameter);
    CLP_TRY(cli_option_read(&option, word, arguments, (void *)&text));

    clplace_argument *argument = &chain->arguments[chain->argument_count++];
    step->argument_count++;
    *argument = clplace_argument_text(option.name, text);
    if (!parameter.info.is_array)
        return cli_value_explain(text, check_value(&step->operation, argument));
    chain->files[chain->file_count++] = (cli_step_file){option.name, text, .argument = argument};
    return CLPLACE_OK;
}

static clplace_status read_array(cli_step_file *file, cli_source *source)
{
    const cli_raster *raster = &source->raster;
    if (raster->band_count != 1)
        return cli_fail("it has %d bands instead of one", raster->band_count);
    const cli_box whole = cli_raster_whole(raster);
    const int64_t count = cli_box_cells(&whole, raster->rank);
    if (count > CLP_MAX_FOOTPRINT_CELLS)
        return clp_fail_argument("it spans %.0f cells; the most is %d", (double)count,
                                 CLP_MAX_FOOTPRINT_CELLS);
    file->cells = calloc((size_t)count + 1, clplace_type_size(raster->type));
    if (!file->cells)
        return clp_fail_host_memory();
    CLP_TRY(source->format->read(source, 0, &whole, raster->type, file->cells));
    return clplace_array_wrap_const(file->cells, raster->type, raster->rank, raster->shape, NULL,
                                    &file->array);
}

static clplace_status load(cli_step_file *file)
{
    cli_source *source;
    clplace_status status = cli_source_open(file->path, &source);
    if (status == CLPLACE_OK)
        status = read_array(file, source);
    cli_source_close(source);
    if (status != CLPLACE_OK)
        clp_error_prefix("cannot read the %s '%s'", file->parameter, file->path);
    return status;
}

clplace_status cli_chain_load(cli_chain *chain)
{
    for (cli_step_file *file = chain->files; file < chain->files + chain->file_count; file++) {
        CLP_TRY(load(file));
        *file->argument = clplace_argument_value(file->parameter, clplace_value_array(file->array));
    }
    for (int i = 0; i < chain->output_count; i++) {
        cli_step *step = cli_chain_output(chain, i);
        if (step->output.colormap)
            CLP_TRY(cli_colormap_load(&step->colormap, step->output.colormap));
    }
    return CLPLACE_OK;
}
