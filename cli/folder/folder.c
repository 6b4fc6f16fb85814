#include "folder/folder.h"

#include "base/text.h"
#include "folder/assignment.h"
#include "folder/interrupt.h"
#include "folder/ranges.h"
#include "json.h"
#include "message.h"
#include "raster/report.h"

/* An input that has failed or is pending has this outcome for all its outputs. */
static cli_file_outcome outcome_of(const cli_folder_file *file, int output)
{
    return (file->skipped & cli_only(output)) ? CLI_SKIPPED : file->outcome;
}

/* What is written or skipped is counted in outputs, and the rest in inputs. */
static size_t count_of(const cli_file_list *list, cli_file_outcome outcome)
{
    const int each = outcome == CLI_WRITTEN || outcome == CLI_SKIPPED ? list->output_count : 1;
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        for (int k = 0; k < each; k++)
            count += outcome_of(&list->files[i], k) == outcome;
    }
    return count;
}

typedef struct summary {
    char text[128];
} summary;

static summary summarise(const cli_file_list *list)
{
    summary result = {""};
    clp_text_append(result.text, sizeof result.text, "%zu written, %zu skipped, %zu failed",
                    count_of(list, CLI_WRITTEN), count_of(list, CLI_SKIPPED),
                    count_of(list, CLI_FAILED));
    if (count_of(list, CLI_PENDING) > 0)
        clp_text_append(result.text, sizeof result.text, ", %zu left undone",
                        count_of(list, CLI_PENDING));
    return result;
}

static bool add_to(json_t *object, const char *list, const char *text)
{
    return json_array_append_new(json_object_get(object, list), cli_json_text(text)) == 0;
}

static bool add_file(json_t *object, const cli_folder_file *file, int output_count)
{
    if (file->outcome == CLI_FAILED || file->outcome == CLI_PENDING)
        return add_to(object, "failed", file->input) &&
               add_to(object, "errors", file->outcome == CLI_FAILED ? file->error : "left undone");
    bool is_ok = true;
    for (int i = 0; i < output_count; i++)
        is_ok &= add_to(object, outcome_of(file, i) == CLI_WRITTEN ? "written" : "skipped",
                        file->outputs[i]);
    return is_ok;
}

/* NULL when memory is short. */
static json_t *result_json(const cli_file_list *list, const clplace_report *total)
{
    static const char *const lists[] = {"written", "skipped", "failed", "errors"};
    json_t *object = cli_report_json(total);
    bool is_ok = true;
    for (size_t i = 0; i < CLP_COUNT(lists); i++)
        is_ok = is_ok && json_object_set_new(object, lists[i], json_array()) == 0;
    for (size_t i = 0; i < list->count; i++)
        is_ok = is_ok && add_file(object, &list->files[i], list->output_count);
    if (is_ok)
        return object;
    json_decref(object);
    return NULL;
}

static clplace_status run_pools(cli_pool_settings settings, const cli_filter_request *request,
                                cli_file_list *list, clplace_report *total)
{
    const cli_chain *chain = &request->chain;
    cli_unfilled unfilled = {{0}};
    settings.unfilled = &unfilled;
    CLP_TRY(cli_ranges_find(&settings, request, list, total));
    for (int i = 0; i < chain->output_count && !settings.common->quiet && !cli_is_interrupted();
         i++)
        cli_range_tell(settings.ranges[i], "each picture of ",
                       cli_step_name(cli_chain_output(chain, i)));
    CLP_TRY(cli_pool_run(&settings, list, total));
    if (!settings.common->quiet)
        cli_unfilled_tell(&unfilled, chain);
    return CLPLACE_OK;
}

static clplace_status run(const cli_pool_settings *settings, const cli_filter_request *request,
                          cli_file_list *list)
{
    CLP_TRY(cli_interrupt_watch());
    clplace_report total = cli_report_empty();
    const clplace_status status = run_pools(*settings, request, list, &total);
    cli_processes_end(settings->processes); /* An interrupt ends this process below. */
    if (settings->jobs > 1 && clp_device_names_parse(total.devices).count > 1)
        total.split = CLPLACE_SPLIT_DATA;
    const summary counts = summarise(list);
    if (cli_is_interrupted()) {
        cli_message("interrupted: %s; the same command%s goes on from here", counts.text,
                    request->overwrite ? " with --update for --overwrite" : "");
        cli_interrupt_deliver();
    }
    if (settings->common->json)
        CLP_TRY(cli_json_print(result_json(list, &total)));
    if (status != CLPLACE_OK)
        return cli_fail("%s: %s", clplace_error_message(), counts.text);
    if (count_of(list, CLI_FAILED) > 0)
        return cli_fail("%s", counts.text);
    /*
     * Skipped files are mentioned, or a run that did nothing would look like one that did the work.
     */
    if (settings->common->verbose || (count_of(list, CLI_SKIPPED) > 0 && !settings->common->quiet))
        cli_message("%s", counts.text);
    return CLPLACE_OK;
}

/*
 * An error that would fail every file is reported once, here. Opening a runtime starts no driver.
 */
static clplace_status check_shared(const cli_common *common, const cli_filter_request *request)
{
    clplace_runtime *runtime = NULL;
    CLP_TRY(cli_runtime_open(common, &runtime));
    clplace_runtime_release(runtime);
    if (!request->context)
        return CLPLACE_OK;
    cli_source *mosaic;
    const clplace_status status = cli_source_open(request->context, &mosaic);
    cli_source_close(mosaic);
    if (status != CLPLACE_OK)
        clp_error_prefix("cannot read the context '%s'", request->context);
    return status;
}

static clplace_status list_and_run(const cli_pool_settings *settings, const cli_folder_job *job,
                                   cli_file_list *list)
{
    const cli_common *common = settings->common;
    CLP_TRY(cli_file_list_make(list, job->request, job->inputs, job->count));
    for (int i = 0; i < list->output_count; i++)
        cli_staging_recover(list->files[0].outputs[i]);
    if (!common->quiet)
        cli_warnings_print();
    if (!common->quiet && settings->survey->count > 0)
        cli_message("note: %zu inputs lie side by side, so each takes the cells around it from its "
                    "neighbours; --context none filters each alone",
                    settings->survey->count);
    cli_assignment assignment;
    CLP_TRY(cli_assignment_choose(job, &assignment));
    cli_pool_settings pool_settings = *settings;
    pool_settings.assignment = &assignment;
    pool_settings.jobs = assignment.gpus.count ? assignment.gpus.count : pool_settings.jobs;
    return run(&pool_settings, job->request, list);
}

clplace_status cli_filter_folder(const cli_pool_settings *settings,
                                 const cli_filter_request *request, const char *const *inputs,
                                 size_t count)
{
    for (size_t i = 0; i < count; i++)
        cli_staging_recover(inputs[i]);
    const size_t mark = cli_warnings_mark();
    CLP_TRY(check_shared(settings->common, request));
    cli_warnings_take_back(mark); /* The workers repeat these, with the name of the file. */
    cli_alpha_warn_if_unused_by_files(inputs, count, request->context);
    const cli_folder_job job = {settings->common, request, settings->jobs, inputs, count};
    cli_survey survey = {0};
    cli_file_list list = {0};
    cli_pool_settings pool_settings = *settings;
    pool_settings.survey = &survey;
    /* The first worker loads its libraries while this process surveys the files and devices. */
    clplace_status status = cli_processes_start(settings->processes, 0);
    if (status == CLPLACE_OK && count > 1 && !request->context && !request->is_alone)
        status = cli_survey_find(&survey, inputs, count, request);
    if (status == CLPLACE_OK)
        status = list_and_run(&pool_settings, &job, &list);
    cli_processes_end(settings->processes);
    cli_file_list_clear(&list);
    cli_survey_clear(&survey);
    return status;
}
