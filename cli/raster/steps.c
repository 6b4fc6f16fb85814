#include "raster/steps.h"

#include "base/text.h"
#include "formats/format.h"
#include "message.h"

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
    for (size_t i = 0; i < chain->step_count; i++)
        json_decref(chain->steps[i].parameters);
    free(chain->files);
    free(chain->arguments);
    free(chain->steps);
}

clplace_status cli_chain_add(cli_chain *chain, const char *name)
{
    cli_operation operation;
    if (!cli_operation_find(name, &operation)) {
        char problem[CLP_MESSAGE_SIZE / 4] = "";
        clp_text_append(problem, sizeof problem, "unknown operation '%s'", name);
        return cli_fail_no_operation(problem);
    }
    chain->steps[chain->step_count++] =
        (cli_step){operation, .arguments = chain->arguments + chain->argument_count};
    return CLPLACE_OK;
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

/* Adds the step alone to a graph of rank 0. `json` may be NULL. */
static clplace_status try_step(const cli_step *step, char **json)
{
    clplace_graph *graph;
    clplace_node node = 0;
    CLP_TRY(clplace_graph_create(0, NULL, &graph));
    clplace_status status = clplace_graph_input(graph, CLPLACE_FLOAT64, NULL, &node);
    const clplace_argument inputs[] = {clplace_argument_node("x", node),
                                       clplace_argument_node("input", node)};
    if (status == CLPLACE_OK)
        status =
            cli_step_add(step, graph, inputs, step->operation.info.names_inputs ? 2 : 1, &node);
    if (status == CLPLACE_OK && json)
        status = clplace_graph_parameters(graph, node, json);
    clplace_graph_release(graph);
    return status;
}

/* An option that lacks its value takes a file's name for it, which is best told at once. */
static clplace_status check_value(const cli_operation *operation, const clplace_argument *argument)
{
    const cli_step alone = {*operation, argument, .argument_count = 1};
    if (try_step(&alone, NULL) == CLPLACE_ERROR_ARGUMENT &&
        clplace_error_code() == CLPLACE_CAUSE_PARAMETER_VALUE)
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
        return check_value(&step->operation, argument);
    chain->files[chain->file_count++] = (cli_step_file){option.name, text, .argument = argument};
    return CLPLACE_OK;
}

static clplace_status read_array(cli_step_file *file, cli_source *source)
{
    const cli_raster *raster = &source->raster;
    if (raster->band_count != 1)
        return cli_fail("it has %d bands instead of one", raster->band_count);
    const cli_box whole = cli_raster_whole(raster);
    file->cells =
        calloc((size_t)cli_box_cells(&whole, raster->rank) + 1, clplace_type_size(raster->type));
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

clplace_status cli_chain_complete(cli_chain *chain)
{
    for (cli_step_file *file = chain->files; file < chain->files + chain->file_count; file++) {
        CLP_TRY(load(file));
        *file->argument = clplace_argument_value(file->parameter, clplace_value_array(file->array));
    }
    for (cli_step *step = chain->steps; step < chain->steps + chain->step_count; step++) {
        char *json = NULL;
        CLP_TRY(try_step(step, &json));
        step->parameters = json_loads(json, 0, NULL);
        free(json);
        if (!step->parameters)
            return clp_fail_host_memory();
    }
    return CLPLACE_OK;
}
