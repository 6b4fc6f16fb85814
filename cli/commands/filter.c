#include "base/text.h"
#include "base/type.h"
#include "commands/commands.h"
#include "folder/assignment.h"
#include "folder/channel.h"
#include "folder/folder.h"
#include "folder/worker.h"
#include "help.h"
#include "json.h"
#include "message.h"
#include "progress.h"
#include "raster/file.h"
#include "raster/report.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct command_line {
    cli_filter_request request;
    const char *output_dir; /* NULL: the names are INPUT and OUTPUT */
    int jobs;               /* 0: not given */
    const char **names;
    size_t name_count;
    bool expects_operation;      /* at the start, and after "!" */
    bool step_has_residual;      /* --residual has followed the last operation's name */
    size_t nan_step, dtype_step; /* how many steps came before these options; 0: none */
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
    const int policy = clp_text_find(text, cli_nan_policy_names, CLP_COUNT(cli_nan_policy_names));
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

static clplace_status read_context(const char *text, void *field)
{
    cli_filter_request *request = field;
    request->is_alone = strcmp(text, "none") == 0;
    request->context = request->is_alone ? NULL : text;
    return CLPLACE_OK;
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
    {"context", "MOSAIC", "take the cells around the input from this mosaic; none: from nowhere",
     read_context, offsetof(command_line, request)},
    CLI_SPLIT_OPTION(FIELD(split)),
    {"overwrite", NULL, "replace an existing output", cli_read_flag, FIELD(overwrite)},
    {"update", NULL, "with --output-dir: replace only the outputs that are stale", cli_read_flag,
     FIELD(update)},
    {"output-dir", "DIR", "filter every INPUT into DIR, skipping those that are done", read_folder,
     offsetof(command_line, output_dir)},
    {"jobs", "N", "filter N files at a time, spread over the GPUs", read_jobs,
     offsetof(command_line, jobs)},
};

/* Such an option holds for the whole chain, so one step's value would overrule another's. */
static clplace_status check_one_value(const command_line *line, const char *name, bool has_changed,
                                      size_t *step)
{
    const size_t count = line->request.chain.step_count;
    if (has_changed && *step > 0 && *step != count)
        return clp_fail_argument("--%s holds for the whole chain, and cannot differ between steps; "
                                 "run them as two commands",
                                 name);
    *step = count;
    return CLPLACE_OK;
}

static clplace_status read_chain_option(cli_call *call, command_line *line, const char *word)
{
    const cli_filter_request *request = &line->request;
    const clplace_nan_policy policy = request->nan_policy;
    const clplace_type type = request->dtype;
    CLP_TRY(cli_read_option(call, word, line));
    line->step_has_residual |= cli_word_names(word, "residual") && request->chain.step_count > 0;
    if (cli_word_names(word, "nan"))
        return check_one_value(line, "nan", request->nan_policy != policy, &line->nan_step);
    if (cli_word_names(word, "dtype"))
        return check_one_value(line, "dtype", request->dtype != type, &line->dtype_step);
    return CLPLACE_OK;
}

static clplace_status read_option(cli_call *call, command_line *line, const char *word)
{
    cli_parameter parameter;
    if (!cli_parameter_find_any(word, &parameter))
        return read_chain_option(call, line, word);
    if (line->expects_operation)
        return clp_fail_argument("--%s must follow the operation that it is for",
                                 parameter.info.name);
    return cli_chain_read(&line->request.chain, word, &call->arguments);
}

static clplace_status read_operand(command_line *line, const char *word)
{
    if (line->expects_operation) {
        line->expects_operation = false;
        return cli_chain_add(&line->request.chain, word);
    }
    line->expects_operation = strcmp(word, "!") == 0;
    if (!line->expects_operation)
        line->names[line->name_count++] = word;
    else if (line->step_has_residual)
        return clp_fail_argument("--residual subtracts the result of the whole chain, and cannot "
                                 "stand before a '!'; put it last, or run two commands");
    return CLPLACE_OK;
}

static clplace_status check_names(const command_line *line)
{
    if (line->request.update && line->request.overwrite)
        return clp_fail_argument(
            "--update skips finished outputs, and --overwrite makes them again; "
            "give only one");
    if (line->output_dir)
        return line->name_count > 0
                   ? CLPLACE_OK
                   : clp_fail_argument("INPUT is missing; see 'clplace filter --help'");
    if (line->jobs || line->request.update)
        return clp_fail_argument("--%s needs --output-dir", line->jobs ? "jobs" : "update");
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
        return cli_fail_no_operation("an operation is missing");
    CLP_TRY(check_names(line));
    return cli_chain_complete(&line->request.chain);
}

/* Runs or plans a task on INPUT and OUTPUT. */
static clplace_status run_task(const cli_common *common, const command_line *line,
                               cli_filter_task task, clplace_report *report)
{
    const cli_filter_request *request = &line->request;
    clplace_runtime *runtime = NULL;
    CLP_TRY(cli_runtime_open(common, &runtime));
    cli_mosaic mosaic = {.files.path = request->context};
    cli_filter_input input = {.path = line->names[0], .mosaic = request->context ? &mosaic : NULL};
    task.input = &input;
    task.output = line->names[1];
    task.may_overwrite = request->overwrite;
    const clplace_status status = cli_filter_file(runtime, request, &task, report);
    cli_filter_input_close(&input);
    cli_mosaic_close(&mosaic);
    clplace_runtime_release(runtime);
    return status;
}

static clplace_status filter_one(const cli_common *common, const command_line *line)
{
    cli_staging_recover(line->names[0]);
    cli_staging_recover(line->names[1]);
    cli_progress bar = cli_progress_start(common->quiet);
    const cli_filter_task task = {.progress = cli_progress_callback, .progress_user = &bar};
    clplace_report report = cli_report_empty();
    const clplace_status status = run_task(common, line, task, &report);
    cli_progress_end(&bar);
    CLP_TRY(status);

    if (!common->quiet)
        cli_warnings_print();
    if (common->verbose)
        cli_message("wrote '%s': %.3f s of filtering on %s, %.3f s for programs", line->names[1],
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
    return run_task(common, line, (cli_filter_task){.candidates = table}, NULL);
}

static clplace_status parse_and_run(cli_call *call, command_line *line, cli_candidates *table)
{
    char *const *arguments = call->arguments.next;
    CLP_TRY(parse(call, line));
    if (table)
        return plan(&call->common, line, table);
    if (call->command == &cli_filter_worker_command)
        return cli_worker_serve(&call->common, &line->request, line->names, line->name_count);
    if (!line->output_dir)
        return filter_one(&call->common, line);
    const cli_pool_settings settings = {&call->common, arguments, .jobs = line->jobs};
    return cli_filter_folder(&settings, &line->request, line->output_dir, line->names,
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

static void print_examples(const cli_operation *operation, const char *files)
{
    const char *example = operation->info.example;
    printf("  clplace filter %s%s%s %s\n", operation->info.name, *example ? " " : "", example,
           files);
}

static void print_closing_lines(const cli_operation *operation)
{
    print_examples(operation, "--output-dir out --jobs 2 tiles/*.tif");
    printf("\nLists run slowest axis first. The extension of OUTPUT picks its format.\n");
}

static void print_operation(const cli_operation *operation)
{
    printf("\nOperation:\n");
    cli_help_row(operation->info.name, operation->info.help);
    printf("\nFor example:\n");
    print_examples(operation, "in.tif out.tif");
    print_closing_lines(operation);
    for (cli_parameter parameter = {0}, first = {0}; cli_parameter_next(operation, &parameter);
         first = parameter) {
        if (!first.info.name)
            printf("\nOptions of %s:\n", operation->info.name);
        const cli_option option = cli_parameter_option(&parameter);
        cli_help_option(&option);
    }
}

/* The help of the first operation on the command line, or else a list of them all. */
static void print_details(const cli_arguments *arguments)
{
    cli_operation operation;
    for (char *const *word = arguments->next; *word; word++) {
        if (cli_operation_find(*word, &operation)) {
            print_operation(&operation);
            return;
        }
    }
    printf("\nOperations ('clplace filter OP --help' has more):\n");
    for (operation = (cli_operation){0}; cli_operation_next(&operation);)
        cli_help_row(operation.info.name, operation.info.help);
    printf("\nFor example:\n");
    for (operation = (cli_operation){0}; cli_operation_next(&operation);)
        print_examples(&operation, "in.tif out.tif");
    operation = (cli_operation){0};
    if (cli_operation_next(&operation))
        print_closing_lines(&operation);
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
