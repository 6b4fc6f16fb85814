#include "base/text.h"
#include "base/type.h"
#include "commands/commands.h"
#include "commands/filter_file.h"
#include "commands/filter_report.h"
#include "folder/channel.h"
#include "folder/folder.h"
#include "folder/spread.h"
#include "folder/worker.h"
#include "help.h"
#include "json.h"
#include "message.h"
#include "progress.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct command_line {
    cli_filter_request request;
    const char *output_dir; /* NULL: the names are INPUT and OUTPUT */
    int jobs;               /* 0: not given */
    const char **names;
    size_t name_count;
    bool expects_operation; /* at the start, and after "!" */
} command_line;

static clplace_status read_dtype(const char *text, void *field)
{
    if (clp_type_from_name(text, field))
        return CLPLACE_OK;
    return clp_fail_argument(
        "unknown type '%s'; expected int8 to int64, uint8 to uint64, float32 or float64", text);
}

static clplace_status read_nan_policy(const char *text, void *field)
{
    static const char *const names[] = {[CLPLACE_NAN_PROPAGATE] = "propagate",
                                        [CLPLACE_NAN_OMIT] = "omit",
                                        [CLPLACE_NAN_FILL] = "fill"};
    const int policy = clp_text_find(text, names, CLP_COUNT(names));
    if (policy < 0)
        return clp_fail_argument("unknown rule '%s'; expected omit, propagate or fill", text);
    *(clplace_nan_policy *)field = (clplace_nan_policy)policy;
    return CLPLACE_OK;
}

static clplace_status read_creation_option(const char *text, void *field)
{
    const char **list = field;
    if (!strchr(text, '=') || text[0] == '=')
        return clp_fail_argument("'%s' is not KEY=VALUE", text);
    for (size_t i = 0; i < CLI_MAX_CREATION_OPTIONS; i++) {
        if (!list[i]) {
            list[i] = text;
            return CLPLACE_OK;
        }
    }
    return clp_fail_argument("it is given more than %d times", CLI_MAX_CREATION_OPTIONS);
}

static clplace_status read_folder(const char *text, void *field)
{
    return *text ? cli_read_text(text, field) : clp_fail_argument("the name is empty");
}

static clplace_status read_jobs(const char *text, void *field)
{
    int64_t jobs = 0;
    CLP_TRY(cli_read_integer(text, &jobs));
    if (jobs < 1 || jobs > CLI_MAX_JOBS)
        return clp_fail_argument("'%s' is not from 1 to %d", text, CLI_MAX_JOBS);
    *(int *)field = (int)jobs;
    return CLPLACE_OK;
}

#define FIELD(name) offsetof(command_line, request.name)

static const cli_option options[] = {
    {"residual", NULL, "write the input minus the result: local relief", cli_read_flag,
     FIELD(residual)},
    {"dtype", "T", "the output's type, by NumPy's name", read_dtype, FIELD(dtype)},
    {"nan", "RULE", "missing cells: omit (default), propagate or fill", read_nan_policy,
     FIELD(nan_policy)},
    {"nodata", "V", "the input's nodata, instead of the file's own", cli_read_number,
     FIELD(nodata)},
    {"nodata-out", "V", "the output's nodata", cli_read_number, FIELD(nodata_out)},
    {"co", "KEY=VALUE", "a GDAL creation option; may be repeated", read_creation_option,
     FIELD(creation_options)},
    {"context", "MOSAIC", "take the cells around the input from this mosaic", cli_read_text,
     FIELD(context)},
    CLI_SPLIT_OPTION(FIELD(split)),
    {"overwrite", NULL, "replace an existing output", cli_read_flag, FIELD(overwrite)},
    {"output-dir", "DIR", "filter every INPUT into DIR, skipping those that are done", read_folder,
     offsetof(command_line, output_dir)},
    {"jobs", "N", "filter N files at a time, spread over the GPUs", read_jobs,
     offsetof(command_line, jobs)},
};

static clplace_status read_option(cli_call *call, command_line *line, const char *word)
{
    const clp_parameter *parameter = cli_parameter_named(word);
    if (!parameter)
        return cli_read_option(call, word, line);
    if (line->expects_operation)
        return clp_fail_argument("--%s must follow the operation that it is for", parameter->name);
    return cli_chain_read(&line->request.chain, parameter, word, &call->arguments);
}

static clplace_status read_operand(command_line *line, const char *word)
{
    if (line->expects_operation) {
        line->expects_operation = false;
        return cli_chain_add(&line->request.chain, word);
    }
    if (strcmp(word, "!") == 0)
        line->expects_operation = true;
    else
        line->names[line->name_count++] = word;
    return CLPLACE_OK;
}

static clplace_status check_names(const command_line *line)
{
    if (line->output_dir)
        return line->name_count > 0
                   ? CLPLACE_OK
                   : clp_fail_argument("INPUT is missing; see 'clplace filter --help'");
    if (line->jobs)
        return clp_fail_argument("--jobs needs --output-dir");
    if (line->name_count < 2)
        return clp_fail_argument("%s missing; see 'clplace filter --help'",
                                 line->name_count ? "OUTPUT is" : "INPUT and OUTPUT are");
    if (line->name_count > 2)
        return clp_fail_argument("expected INPUT and OUTPUT, but found '%s', '%s' and '%s'; many "
                                 "inputs need --output-dir",
                                 line->names[0], line->names[1], line->names[2]);
    return CLPLACE_OK;
}

static clplace_status parse(cli_call *call, command_line *line)
{
    size_t word_count = 0;
    while (call->arguments.next[word_count])
        word_count++;
    CLP_TRY(cli_chain_init(&line->request.chain, word_count));
    line->names = (const char **)calloc(word_count + 1, sizeof *line->names);
    if (!line->names)
        return clp_fail_host_memory();

    cli_word word;
    while (cli_arguments_next(&call->arguments, &word))
        CLP_TRY(word.is_option ? read_option(call, line, word.text)
                               : read_operand(line, word.text));
    if (line->expects_operation)
        return cli_fail_no_filter("an operation is missing");
    CLP_TRY(check_names(line));
    return cli_chain_complete(&line->request.chain);
}

static clplace_status filter_one(const cli_common *common, const command_line *line)
{
    clplace_runtime *runtime = NULL;
    CLP_TRY(cli_runtime_open(common, &runtime));
    cli_staging_recover(line->names[1]);
    cli_progress bar = cli_progress_start(common->quiet);
    const cli_filter_task task = {.input = line->names[0],
                                  .output = line->names[1],
                                  .progress = cli_progress_callback,
                                  .progress_user = &bar};
    clplace_report report = cli_report_empty();
    const clplace_status status = cli_filter_file(runtime, &line->request, &task, &report);
    cli_progress_end(&bar);
    clplace_runtime_release(runtime);
    CLP_TRY(status);

    if (!common->quiet)
        cli_warnings_print();
    if (common->verbose)
        cli_message("wrote '%s': %.3f s of filtering on %s, %.3f s for programs", task.output,
                    report.seconds, *report.devices ? report.devices : "no device",
                    report.build_seconds);
    return common->json ? cli_json_print(cli_report_json(&report)) : CLPLACE_OK;
}

static clplace_status plan(const cli_common *common, const command_line *line,
                           cli_candidates *table)
{
    if (line->output_dir)
        return cli_plan_folder(
            &(cli_folder_job){common, &line->request, line->jobs, line->names, line->name_count},
            table);
    clplace_runtime *runtime = NULL;
    CLP_TRY(cli_runtime_open(common, &runtime));
    const cli_filter_task task = {line->names[0], line->names[1], .candidates = table};
    const clplace_status status = cli_filter_file(runtime, &line->request, &task, NULL);
    clplace_runtime_release(runtime);
    return status;
}

static clplace_status parse_and_run(cli_call *call, command_line *line, cli_candidates *table)
{
    char *const *arguments = call->arguments.next;
    CLP_TRY(parse(call, line));
    if (table)
        return plan(&call->common, line, table);
    if (call->command == &cli_filter_worker_command)
        return cli_worker_serve(&call->common, &line->request);
    if (!line->output_dir)
        return filter_one(&call->common, line);
    const cli_crew_settings crew = {&call->common, arguments, .jobs = line->jobs};
    return cli_filter_folder(&crew, &line->request, line->output_dir, line->names,
                             line->name_count);
}

clplace_status cli_run_filter(cli_call *call, cli_candidates *table)
{
    command_line line = {.request = {.nan_policy = CLPLACE_NAN_OMIT}, .expects_operation = true};
    const clplace_status status = parse_and_run(call, &line, table);
    cli_chain_clear(&line.request.chain);
    free((void *)line.names);
    return status;
}

static clplace_status run(cli_call *call)
{
    return cli_run_filter(call, NULL);
}

static void print_parameters(const clp_filter_info *filter)
{
    printf("\nOptions of %s:\n", filter->name);
    for (size_t i = 0; i < clp_parameter_count; i++) {
        const cli_option option = cli_parameter_option(&clp_parameters[i]);
        if (clp_parameters[i].group & filter->groups)
            cli_help_option(&option);
    }
}

/* The help of the first operation on the command line, or else a list of them all. */
static void print_details(const cli_arguments *arguments)
{
    const clp_filter_info *chosen = NULL;
    for (char *const *word = arguments->next; *word && !chosen; word++)
        chosen = cli_filter_named(*word);
    const clp_filter_info *first = chosen ? chosen : clp_filters;
    const clp_filter_info *end = first + (chosen ? 1 : clp_filter_count);

    printf("\n%s:\n", chosen ? "Operation" : "Operations ('clplace filter OP --help' has more)");
    for (const clp_filter_info *filter = first; filter < end; filter++)
        cli_help_row(filter->name, filter->help);
    printf("\nFor example:\n");
    for (const clp_filter_info *filter = first; filter < end; filter++)
        printf("  clplace filter %s %s in.tif out.tif\n", filter->name, filter->example);
    printf("  clplace filter %s %s --output-dir out --jobs 2 tiles/*.tif\n", first->name,
           first->example);
    printf("\nLists run slowest axis first. The extension of OUTPUT picks its format.\n");
    if (chosen)
        print_parameters(chosen);
}

const cli_command cli_filter_command = {
    .name = "filter",
    .summary = "filter a raster or an NPY array",
    .usage = "OP [OP-OPTIONS] [! OP [OP-OPTIONS]]... [OPTIONS] INPUT OUTPUT",
    .common = CLI_TAKES_ALL,
    .options = options,
    .option_count = CLP_COUNT(options),
    .print_details = print_details,
    .run = run,
};

/* A worker of a folder run reads the same command line. */
const cli_command cli_filter_worker_command = {
    .name = CLI_WORKER_COMMAND,
    .usage = "ARGUMENTS-OF-FILTER",
    .common = CLI_TAKES_ALL,
    .options = options,
    .option_count = CLP_COUNT(options),
    .run = run,
};
