#include "raster/links.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

/*
 * A step is checked alone, in a graph of any rank. Each name that it may read is a separate input,
 * so that the graph shows which of them it does read.
 */
typedef struct trial {
    clplace_graph *graph;
    clplace_argument inputs[CLI_MAX_BRANCHES + 2];
    size_t input_count;
    clplace_node result;
} trial;

static clplace_status offer(trial *self, const char *name, clplace_unit unit)
{
    clplace_input_options options = clplace_input_options_default();
    options.unit = unit;
    clplace_node node;
    CLP_TRY(clplace_graph_input(self->graph, CLPLACE_FLOAT64, &options, &node));
    self->inputs[self->input_count++] = clplace_argument_node(name, node);
    return CLPLACE_OK;
}

static bool has_read(const trial *self, size_t input)
{
    return clplace_graph_depends(self->graph, self->result, self->inputs[input].node);
}

static clplace_status try_formula(trial *self, cli_step *step, const cli_step *before, int count)
{
    CLP_TRY(offer(self, "input", CLPLACE_UNIT_HEIGHTS));
    for (int i = 0; i < count; i++)
        CLP_TRY(offer(self, before[i].variable, before[i].alone.unit));
    const clplace_status status =
        cli_step_add(step, self->graph, self->inputs, self->input_count, &self->result);
    step->reads_x = status == CLPLACE_OK && has_read(self, 0);
    if (count > 1 && step->reads_x)
        return clp_fail_argument("x could be any of the %d branches before %s; call each by its "
                                 "name, such as %s",
                                 count, step->operation.info.name, before->variable);
    /* Without x, a message lists only the names that the formula may use. */
    CLP_TRY(count > 1 ? cli_step_add(step, self->graph, self->inputs + 1, self->input_count - 1,
                                     &self->result)
                      : status);
    for (int i = 0; i < count; i++)
        step->reads_names |= (unsigned)has_read(self, 2 + (size_t)i) << i;
    return CLPLACE_OK;
}

static clplace_status try_step(trial *self, cli_step *step, const cli_step *before, int count)
{
    step->unit_of_x = count > 0 ? before->alone.unit : CLPLACE_UNIT_HEIGHTS;
    CLP_TRY(offer(self, "x", step->unit_of_x));
    step->reads_x = true;
    CLP_TRY(step->operation.info.names_inputs
                ? try_formula(self, step, before, count)
                : cli_step_add(step, self->graph, self->inputs, 1, &self->result));
    step->alone = clplace_node_info_default();
    CLP_TRY(clplace_graph_describe(self->graph, self->result, &step->alone));
    char *json;
    CLP_TRY(clplace_graph_parameters(self->graph, self->result, &json));
    step->parameters = json_loads(json, 0, NULL);
    free(json);
    return step->parameters ? CLPLACE_OK : clp_fail_host_memory();
}

static clplace_status check_variables(const cli_step *branches, int count)
{
    for (const cli_step *branch = branches; branch < branches + count; branch++) {
        const char *name = branch->variable;
        if (!strchr(LETTERS, *name) || name[strspn(name, LETTERS "0123456789")])
            return clp_fail_argument("a formula cannot call a branch '%s'; start its --name with a "
                                     "letter, and go on with letters, digits, - and _",
                                     cli_step_name(branch));
        for (const cli_step *other = branches; other < branch; other++) {
            if (strcmp(other->variable, name) == 0)
                return clp_fail_argument("two branches before it are called %s; give one another "
                                         "--name",
                                         name);
        }
    }
    return CLPLACE_OK;
}

static clplace_status check_place(const cli_step *step, const cli_step *before, int count)
{
    if (step->operation.info.band_count > CLI_MAX_BANDS)
        return clp_fail_argument("%s gives more than %d bands", step->operation.info.name,
                                 CLI_MAX_BANDS);
    if (step->operation.info.names_inputs)
        return check_variables(before, count);
    if (count > 1)
        return clp_fail_argument("%s takes one input, and cannot follow %d branches; join them "
                                 "with calc first",
                                 step->operation.info.name, count);
    return CLPLACE_OK;
}

static clplace_status examine(const cli_chain *chain, cli_step *step)
{
    clp_text_append(step->variable, sizeof step->variable, "%s", cli_step_name(step));
    for (char *hyphen; (hyphen = strchr(step->variable, '-'));)
        *hyphen = '_';
    int count;
    const cli_step *before = cli_chain_before(chain, step, &count);
    CLP_TRY(check_place(step, before, count));
    trial self = {0};
    CLP_TRY(clplace_graph_create(0, NULL, &self.graph));
    const clplace_status status = try_step(&self, step, before, count);
    clplace_graph_release(self.graph);
    return status;
}

static void pass_needs_back(const cli_chain *chain, const cli_step *step)
{
    int count;
    cli_step *before = cli_chain_before(chain, step, &count);
    for (int i = 0; i < count; i++) {
        before[i].named_by |= step->reads_names >> i & 1 ? step->needed_by : 0;
        before[i].needed_by |= before[i].named_by | (step->reads_x ? step->needed_by : 0);
    }
}

clplace_status cli_chain_link(cli_chain *chain)
{
    for (cli_step *step = chain->steps; step < chain->steps + chain->step_count; step++)
        CLP_TRY(cli_chain_blame(chain, step, examine(chain, step)));
    for (int i = 0; i < chain->output_count; i++)
        cli_chain_output(chain, i)->needed_by = cli_only(i);
    for (size_t i = chain->step_count; i-- > 0;) {
        const cli_step *step = &chain->steps[i];
        if (!step->needed_by)
            return clp_fail_argument("no output depends on %s; use it in the formula that follows "
                                     "it, or leave it out",
                                     step->variable);
        pass_needs_back(chain, step);
    }
    return CLPLACE_OK;
}

static bool changes_unit(const cli_step *step)
{
    return step->alone.meaning != CLPLACE_MEANING_HEIGHT &&
           step->alone.meaning != CLPLACE_MEANING_DIFFERENCE;
}

cli_traits cli_chain_traits(const cli_chain *chain, cli_outputs outputs)
{
    cli_traits traits = {0};
    for (const cli_step *step = chain->steps; step < chain->steps + chain->step_count; step++) {
        if (!(step->needed_by & outputs))
            continue;
        const bool takes_nan_policy = cli_operation_takes(&step->operation, "nan");
        traits.uses_cell_size |= step->alone.uses_geometry != 0;
        traits.uses_z_factor |= step->alone.uses_z_factor != 0;
        traits.applies_scale |= step->alone.applies_scale != 0;
        traits.may_convert_twice |=
            step->alone.uses_z_factor && step->unit_of_x == CLPLACE_UNIT_UNKNOWN;
        traits.loses_unit |= step->alone.unit == CLPLACE_UNIT_UNKNOWN;
        traits.fills_holes |= step->alone.fills_holes != 0;
        traits.takes_nan_policy |= takes_nan_policy;
        traits.ignores_nan_policy |= !takes_nan_policy;
    }
    return traits;
}

const cli_step *cli_chain_find_bands(const cli_chain *chain, int output)
{
    const cli_step *found = NULL;
    for (const cli_step *step = chain->steps; step < chain->steps + chain->step_count; step++) {
        if ((step->needed_by & cli_only(output)) && step->operation.info.band_count > 1)
            found = step;
    }
    return found;
}

int cli_chain_band_count(const cli_chain *chain, int output)
{
    const cli_step *step = cli_chain_find_bands(chain, output);
    return step ? step->operation.info.band_count : 1;
}

const cli_step *cli_chain_find_other_quantity(const cli_chain *chain, int output)
{
    const cli_step *step = cli_chain_output(chain, output);
    for (int count = 1; count > 0 && !step->operation.info.names_inputs;
         step = cli_chain_before(chain, step, &count)) {
        if (changes_unit(step))
            return step;
    }
    return NULL;
}
