/* clplace filter: one file to its outputs, or many files to a folder. */
#include "base/text.h"
#include "commands/commands.h"
#include "commands/filter_help.h"
#include "commands/filter_line.h"
#include "folder/assignment.h"
#include "folder/channel.h"
#include "folder/folder.h"
#include "folder/inputs.h"
#include "folder/worker.h"
#include "json.h"
#include "message.h"
#include "progress.h"
#include "raster/file.h"
#include "raster/picture.h"
#include "raster/report.h"

#include <stdlib.h>

/* Runs or plans a task on INPUT and its OUTPUTs. */
static clplace_status run_task(const cli_common *common, const cli_filter_line *line,
                               cli_filter_task task, clplace_report *report)
{
    const cli_filter_request *request = &line->request;
    if (cli_is_plain_folder(line->names[0]))
        return clp_fail_argument("'%s' is a folder; give --output-dir to filter the rasters in it",
                                 line->names[0]);
    clplace_runtime *runtime = NULL;
    CLP_TRY(cli_runtime_open(common, &runtime));
    cli_mosaic mosaic = {.files.path = request->context};
    cli_filter_input input = {.path = line->names[0], .mosaic = request->context ? &mosaic : NULL};
    task.input = &input;
    for (int i = 0; i < request->chain.output_count; i++)
        task.destinations[i] =
            (cli_destination){line->names[1 + i], .may_overwrite = request->overwrite};
    const clplace_status status = cli_filter_file(runtime, request, &task, report);
    if (status == CLPLACE_OK && task.findings)
        cli_alpha_warn_if_unused(input.source, mosaic.source);
    cli_filter_input_close(&input);
    cli_mosaic_close(&mosaic);
    clplace_runtime_release(runtime);
    return status;
}

static void tell_of_work(const cli_filter_line *line, const clplace_report *report)
{
    char outputs[CLP_MESSAGE_SIZE] = "";
    for (size_t i = 1; i < line->name_count; i++)
        clp_text_append(outputs, sizeof outputs, "%s'%s'", i > 1 ? ", " : "", line->names[i]);
    cli_message("wrote %s: %.3f s of filtering on %s, %.3f s for programs", outputs,
                report->seconds, *report->devices ? report->devices : "no device",
                report->build_seconds);
}

static void tell_of_findings(const cli_filter_line *line, const cli_findings *findings)
{
    const cli_chain *chain = &line->request.chain;
    cli_warnings_print();
    cli_unfilled_tell(&findings->unfilled, chain);
    for (int i = 0; i < chain->output_count; i++)
        cli_range_tell(findings->ranges[i], "", line->names[1 + i]);
}

static clplace_status filter_one(const cli_common *common, const cli_filter_line *line)
{
    for (size_t i = 0; i < line->name_count; i++)
        cli_staging_recover(line->names[i]);
    cli_progress bar = cli_progress_start(common->quiet);
    cli_findings findings = {0};
    const cli_filter_task task = {
        .progress = cli_progress_callback, .progress_user = &bar, .findings = &findings};
    clplace_report report = cli_report_empty();
    const clplace_status status = run_task(common, line, task, &report);
    cli_progress_end(&bar);
    CLP_TRY(status);

    if (!common->quiet)
        tell_of_findings(line, &findings);
    if (common->verbose)
        tell_of_work(line, &report);
    return common->json ? cli_json_print(cli_report_json(&report)) : CLPLACE_OK;
}

/* Only plans the run if `table` is not NULL. */
static clplace_status filter_many(const cli_pool_settings *settings, const cli_filter_line *line,
                                  cli_candidates *table)
{
    const cli_filter_request *request = &line->request;
    cli_inputs inputs;
    clplace_status status = cli_inputs_find(&inputs, request, line->names, line->name_count);
    if (status == CLPLACE_OK) {
        const cli_folder_job job = {settings->common, request, line->jobs, inputs.paths,
                                    inputs.count};
        status = table ? cli_plan_folder(&job, table)
                       : cli_filter_folder(settings, request, inputs.paths, inputs.count);
    }
    cli_inputs_clear(&inputs);
    return status;
}

/* Only a plain TIFF stores inks, and a VRT shows its tiles as RGB. */
static bool can_keep_inks(const cli_filter_request *request)
{
    static const char *const extensions[] = {"tif", "tiff"};
    bool can = !request->context && (!request->driver || strcmp(request->driver, "GTiff") == 0);
    for (int i = 0; i < request->chain.output_count; i++) {
        can &= !cli_picture_is_asked(&cli_chain_output(&request->chain, i)->output);
        if (request->outputs && !request->driver)
            can &= clp_text_find(cli_path_extension(request->outputs[i]), extensions,
                                 CLP_COUNT(extensions)) >= 0;
    }
    return can;
}

static clplace_status parse_and_run(cli_call *call, cli_filter_line *line, cli_candidates *table)
{
    cli_processes processes = {.arguments = call->arguments.next};
    cli_pool_settings settings = {&call->common, .processes = &processes};
    CLP_TRY(cli_filter_line_parse(line, call));
    settings.jobs = line->jobs;
    cli_alpha_set_role(line->request.alpha);
    cli_sources_keep_inks(can_keep_inks(&line->request));
    if (call->command == &cli_filter_worker_command)
        return cli_worker_serve(&call->common, &line->request);
    if (line->request.output_dir)
        return filter_many(&settings, line, table);
    return table ? run_task(&call->common, line, (cli_filter_task){.candidates = table}, NULL)
                 : filter_one(&call->common, line);
}

clplace_status cli_run_filter(cli_call *call, cli_candidates *table)
{
    cli_filter_line line;
    const clplace_status status = parse_and_run(call, &line, table);
    cli_filter_line_clear(&line);
    return status;
}

static clplace_status run(cli_call *call)
{
    /*
     * PoCL would compile each new kernel twice: for the launch's shape, and for the saved binary.
     * Groups of one item gain little from the first.
     */
    if (setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0) != 0)
        return cli_fail_errno();
    return cli_run_filter(call, NULL);
}

const cli_command cli_filter_command = {
    .name = "filter",
    .summary = "filter a raster or an NPY array",
    .usage = "OP [OP-OPTIONS] [!|+ OP [OP-OPTIONS]]... [OPTIONS] INPUT OUTPUT...",
    .common = CLI_TAKES_ALL,
    .options = cli_filter_options,
    .option_count = CLI_FILTER_OPTION_COUNT,
    .print_details = cli_filter_print_details,
    .run = run,
};

/* A worker of a folder run reads the same command line. */
const cli_command cli_filter_worker_command = {
    .name = CLI_WORKER_COMMAND,
    .usage = "ARGUMENTS-OF-FILTER",
    .common = CLI_TAKES_ALL,
    .options = cli_filter_options,
    .option_count = CLI_FILTER_OPTION_COUNT,
    .run = run,
};
