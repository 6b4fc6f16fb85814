#include "commands/filter_line.h"

#include "base/error.h"
#include "raster/picture.h"

#include <stdlib.h>
#include <string.h>

#define SEE_HELP "see 'clplace filter --help'"

typedef struct parser {
    cli_filter_line *line;
    cli_call *call;
    bool expects_operation; /* It does at the start, and after "!" and "+". */
    bool expects_branch;
    size_t nan_step; /* So many steps came before the last --nan. */
} parser;

static clplace_status fail_differs(const char *name)
{
    return clp_fail_argument("--%s holds for the whole chain, and cannot differ between steps; run "
                             "them as two commands",
                             name);
}

static clplace_status fail_misplaced(const char *name)
{
    return clp_fail_argument("--%s must follow the operation that it is for", name);
}

/* The name of one of the options that are given, or NULL. */
static const char *any_given(const cli_output_options *options)
{
    if (options->residual)
        return "residual";
    if (options->dtype)
        return "dtype";
    if (options->stretch.origin)
        return "stretch";
    if (options->colormap)
        return "colormap";
    return options->nodata_out.is_set ? "nodata-out" : NULL;
}

static void fill_in(cli_output_options *options, const cli_output_options *earlier)
{
    options->residual |= earlier->residual;
    options->dtype = options->dtype ? options->dtype : earlier->dtype;
    options->nodata_out = options->nodata_out.is_set ? options->nodata_out : earlier->nodata_out;
    options->stretch = options->stretch.origin ? options->stretch : earlier->stretch;
    options->colormap = options->colormap ? options->colormap : earlier->colormap;
}

static clplace_status read_command_option(parser *self, const char *word)
{
    cli_filter_line *line = self->line;
    const cli_chain *chain = &line->request.chain;
    cli_step *step = chain->step_count ? &chain->steps[chain->step_count - 1] : NULL;
    cli_output_options *output = step ? &step->output : &line->loose;
    const clplace_nan_policy policy = line->request.nan_policy;
    line->output = (cli_output_options){0};
    line->branch_name = NULL;
    CLP_TRY(cli_read_option(self->call, word, line));
    /* Right after a "+", an option could be meant for the branch on either side. */
    if (self->expects_operation && self->expects_branch && any_given(&line->output))
        return fail_misplaced(any_given(&line->output));
    fill_in(&line->output, output);
    *output = line->output;
    if (line->branch_name && (self->expects_operation || !step))
        return fail_misplaced("name");
    if (line->branch_name)
        step->given_name = line->branch_name;
    if (!cli_word_names(word, "nan"))
        return CLPLACE_OK;
    if (line->request.nan_policy != policy && self->nan_step > 0 &&
        self->nan_step != chain->step_count)
        return fail_differs("nan");
    self->nan_step = chain->step_count;
    line->has_nan_policy = true;
    return CLPLACE_OK;
}

static clplace_status read_option(parser *self, const char *word)
{
    cli_parameter parameter;
    if (!cli_parameter_find_any(word, &parameter))
        return read_command_option(self, word);
    if (self->expects_operation)
        return fail_misplaced(parameter.info.name);
    return cli_chain_read(&self->line->request.chain, word, &self->call->arguments);
}

static clplace_status read_operand(parser *self, const char *word)
{
    cli_filter_line *line = self->line;
    if (self->expects_operation) {
        self->expects_operation = false;
        return cli_chain_add(&line->request.chain, word, self->expects_branch);
    }
    self->expects_branch = strcmp(word, "+") == 0;
    self->expects_operation =
        !self->call->arguments.options_ended && (self->expects_branch || strcmp(word, "!") == 0);
    if (!self->expects_operation)
        line->names[line->name_count++] = word;
    return CLPLACE_OK;
}

static clplace_status read_words(cli_filter_line *line, cli_call *call)
{
    size_t word_count = 0;
    while (call->arguments.next[word_count])
        word_count++;
    CLP_TRY(cli_chain_init(&line->request.chain, word_count));
    line->names = (const char **)calloc(word_count + 1, sizeof *line->names);
    if (!line->names)
        return clp_fail_host_memory();

    parser self = {line, call, .expects_operation = true};
    cli_word word;
    while (cli_arguments_next(&call->arguments, &word))
        CLP_TRY(word.is_option ? read_option(&self, word.text) : read_operand(&self, word.text));
    return self.expects_operation ? cli_fail_no_operation("an operation is missing") : CLPLACE_OK;
}

/* In a chain without branches, a type and a nodata may stand after any step. */
static clplace_status take_from_earlier_step(const cli_chain *chain, const cli_step *step)
{
    const cli_output_options *given = &step->output;
    cli_output_options *output = &cli_chain_output(chain, 0)->output;
    if (chain->has_branches && any_given(given))
        return clp_fail_argument("--%s follows %s, which gives no output; put it after a branch of "
                                 "the last step",
                                 any_given(given), cli_step_name(step));
    if (given->residual)
        return clp_fail_argument("--residual subtracts the result of the whole chain, and cannot "
                                 "stand before a '!'; put it last, or run two commands");
    if (given->stretch.origin || given->colormap)
        return clp_fail_argument("--%s makes a picture of the whole chain's result, and cannot "
                                 "stand before a '!'; put it last",
                                 given->colormap ? "colormap" : "stretch");
    if (given->dtype && output->dtype && given->dtype != output->dtype)
        return fail_differs("dtype");
    if (given->nodata_out.is_set && output->nodata_out.is_set &&
        !cli_number_equals(given->nodata_out, output->nodata_out))
        return fail_differs("nodata-out");
    fill_in(output, given);
    return CLPLACE_OK;
}

static clplace_status gather_output_options(const cli_filter_line *line)
{
    const cli_chain *chain = &line->request.chain;
    for (const cli_step *step = chain->steps; step < cli_chain_output(chain, 0); step++)
        CLP_TRY(take_from_earlier_step(chain, step));
    if (chain->output_count > 1 && any_given(&line->loose))
        return clp_fail_argument("with several outputs, --%s must follow the branch that it is for",
                                 any_given(&line->loose));
    fill_in(&cli_chain_output(chain, 0)->output, &line->loose);
    return CLPLACE_OK;
}

static clplace_status check_file_names(const cli_filter_line *line)
{
    const int outputs = line->request.chain.output_count;
    if (line->name_count == (size_t)outputs + 1)
        return CLPLACE_OK;
    if (line->name_count > (size_t)outputs + 1 && clplace_operation_find(line->names[0]) >= 0)
        return clp_fail_argument("%s needs a '+' before it to run beside the other operations, or "
                                 "a '!' to run after one",
                                 line->names[0]);
    if (outputs > 1)
        return clp_fail_argument("%d branches need INPUT and %d OUTPUTs, or --output-dir, but %zu "
                                 "%s given",
                                 outputs, outputs, line->name_count,
                                 line->name_count == 1 ? "name is" : "names are");
    if (line->name_count < 2)
        return clp_fail_argument("%s missing; " SEE_HELP,
                                 line->name_count ? "OUTPUT is" : "INPUT and OUTPUT are");
    return clp_fail_argument("expected INPUT and OUTPUT, but found '%s', '%s' and '%s'; many "
                             "inputs need --output-dir",
                             line->names[0], line->names[1], line->names[2]);
}

static clplace_status check_subfolders(const cli_chain *chain)
{
    for (int i = 0; i < chain->output_count; i++) {
        const char *name = cli_step_name(cli_chain_output(chain, i));
        for (int k = 0; k < i; k++) {
            if (strcmp(name, cli_step_name(cli_chain_output(chain, k))) == 0)
                return clp_fail_argument("two branches would share the subfolder '%s'; give one "
                                         "another --name",
                                         name);
        }
    }
    return CLPLACE_OK;
}

static clplace_status check_destinations(const cli_filter_line *line)
{
    const cli_filter_request *request = &line->request;
    if (request->update && request->overwrite)
        return clp_fail_argument(
            "--update skips finished outputs, and --overwrite makes them again; give only one");
    if (request->output_dir)
        return line->name_count > 0 ? check_subfolders(&request->chain)
                                    : clp_fail_argument("INPUT is missing; " SEE_HELP);
    if (line->jobs || request->update)
        return clp_fail_argument("--%s needs --output-dir", line->jobs ? "jobs" : "update");
    return check_file_names(line);
}

static clplace_status check_names_are_used(const cli_filter_request *request)
{
    const cli_chain *chain = &request->chain;
    for (const cli_step *step = chain->steps; step < chain->steps + chain->step_count; step++) {
        const bool names_folder = request->output_dir && step >= cli_chain_output(chain, 0);
        if (step->given_name && !step->named_by && !names_folder)
            return clp_fail_argument("--name %s would have no effect: no formula uses it, and it "
                                     "names no subfolder of an --output-dir",
                                     step->given_name);
    }
    return CLPLACE_OK;
}

static clplace_status check_residuals(const cli_chain *chain)
{
    for (int i = 0; i < chain->output_count; i++) {
        const cli_step *other = cli_chain_find_other_quantity(chain, i);
        if (other && cli_chain_output(chain, i)->output.residual)
            return clp_fail_argument("--residual subtracts the result from the input, but %s gives "
                                     "%s, not heights",
                                     other->operation.info.name,
                                     other->alone.meaning == CLPLACE_MEANING_ANGLE ? "angles"
                                                                                   : "numbers");
    }
    return CLPLACE_OK;
}

static clplace_status check_options_are_used(const cli_filter_line *line)
{
    const cli_filter_request *request = &line->request;
    const cli_traits traits = cli_chain_traits(&request->chain, CLI_ALL_OUTPUTS);
    if (line->has_nan_policy && !traits.takes_nan_policy)
        return clp_fail_argument("--nan would have no effect: each of these operations has its own "
                                 "rule for missing cells");
    if (request->cell_size.north > 0 && !traits.uses_cell_size)
        return clp_fail_argument(
            "--cell-size would have no effect: no step has a length in metres, "
            "such as 10m, or measures the ground");
    if (request->z_factor != 0 && !traits.uses_z_factor)
        return clp_fail_argument("--z-factor would have no effect: no step sets heights against "
                                 "lengths");
    return check_names_are_used(request);
}

clplace_status cli_filter_line_parse(cli_filter_line *line, cli_call *call)
{
    *line = (cli_filter_line){.request.nan_policy = CLPLACE_NAN_OMIT};
    CLP_TRY(read_words(line, call));
    CLP_TRY(gather_output_options(line));
    CLP_TRY(cli_chain_load(&line->request.chain));
    CLP_TRY(cli_chain_link(&line->request.chain));
    CLP_TRY(check_destinations(line));
    line->request.outputs = line->request.output_dir ? NULL : line->names + 1;
    CLP_TRY(check_residuals(&line->request.chain));
    for (int i = 0; i < line->request.chain.output_count; i++)
        CLP_TRY(cli_picture_check_options(&line->request.chain, i));
    return check_options_are_used(line);
}

void cli_filter_line_clear(cli_filter_line *line)
{
    cli_chain_clear(&line->request.chain);
    free((void *)line->names);
}
