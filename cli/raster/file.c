#include "raster/file.h"

#include "base/thread.h"
#include "formats/alpha.h"
#include "formats/cleanup.h"
#include "formats/commit.h"
#include "formats/siblings.h"
#include "message.h"
#include "raster/bands.h"
#include "raster/percentiles.h"
#include "raster/sink_plan.h"
#include "raster/voids.h"

#include <stdlib.h>
#include <strings.h>

_Static_assert((int)CLI_MAX_BRANCHES <= (int)CLI_MAX_STAGINGS, "all outputs can be staged at once");

typedef struct job {
    cli_bands bands;
    cli_filter_input *input;
    cli_source *watched; /* It is the feed, unless --nodata has settled what is missing. */
    cli_raster_files input_files;
    cli_output *outputs, *end;
} job;

/* These two name the input in the message of a failure. */
static clplace_status reading(const job *work, clplace_status status)
{
    if (status != CLPLACE_OK)
        clp_error_prefix("cannot read '%s'", work->input->path);
    return status;
}

static clplace_status filtering(const job *work, clplace_status status)
{
    if (status != CLPLACE_OK)
        clp_error_prefix("cannot filter '%s'", work->input->path);
    return status;
}

/* No driver packs what it writes, so a.txt is named like a.txt.gz, and b.txt.gz is not. */
static bool is_named_like(const char *input, const char *path)
{
    char unpacked[PATH_MAX];
    cli_path_unpacked(unpacked, input);
    return strcasecmp(cli_path_extension(unpacked), cli_path_extension(path)) == 0;
}

/* A PNG that is misnamed a.tif does not make b.tif one. */
static const char *find_own_driver(const job *work, const char *path)
{
    const char *own = cli_source_driver(work->input->source);
    if (!own || work->bands.request->output_dir || cli_is_same_file(work->input->path, path))
        return own;
    return cli_driver_takes_extension(own, cli_path_extension(path)) ? own : NULL;
}

/* An output with the input's extension may get the input's driver, which only opening it tells. */
static clplace_status choose_format(const job *work, cli_output *output)
{
    const cli_filter_request *request = work->bands.request;
    const char *path = output->destination.path;
    if (!request->driver && is_named_like(work->input->path, path)) {
        CLP_TRY(cli_filter_input_open(work->input, request));
        output->driver = find_own_driver(work, path);
        output->format = output->driver ? cli_driver_format(output->driver) : NULL;
    }
    if (output->format)
        return CLPLACE_OK;
    return cli_output_blame(output, cli_format_for_output(path, request->driver, &output->format));
}

static clplace_status choose_formats(const job *work)
{
    for (cli_output *output = work->outputs; output < work->end; output++) {
        const char *path = output->destination.path;
        for (const cli_output *other = work->outputs; path && other < output; other++)
            CLP_TRY(
                cli_output_blame(output, cli_siblings_check_paths(path, other->destination.path)));
    }
    for (cli_output *output = work->outputs; output < work->end; output++) {
        if (output->destination.path)
            CLP_TRY(choose_format(work, output));
    }
    return CLPLACE_OK;
}

static clplace_status plan_outputs(const job *work)
{
    const cli_filter_request *request = work->bands.request;
    for (cli_output *output = work->outputs; output < work->end; output++) {
        output->format = output->format ? output->format : work->input->source->format;
        const cli_destination *destination = &output->destination;
        const clplace_status status = cli_sink_plan_make(
            request, output->number, work->input, output->format, output->driver,
            destination->path ? destination->path : work->input->path, &output->plan);
        if (output->plan.is_picture && destination->range.origin)
            output->plan.range = destination->range;
        /* Any range takes the same work. */
        if (cli_lacks_range(output) && work->bands.task->candidates)
            output->plan.range = (cli_range){CLI_RANGE_GIVEN, 0, 1};
        if (status != CLPLACE_OK && request->chain.output_count > 1 && output->destination.path)
            clp_error_prefix("for '%s'", output->destination.path);
        CLP_TRY(filtering(work, status));
    }
    /* A survey has had its warning once, for all its tiles. */
    if (cli_chain_traits(&request->chain, ~work->bands.task->skipped).uses_cell_size &&
        !work->input->neighbours)
        cli_geometry_warn(&work->input->ground, request->cell_size);
    return CLPLACE_OK;
}

static clplace_status blame_pass(const job *work, clplace_status status)
{
    if (work->bands.blamed_output)
        return cli_output_blame(work->bands.blamed_output, status);
    return work->bands.blames_input ? reading(work, status) : filtering(work, status);
}

/* A misspelt --co is not worth a pass over a survey. */
static clplace_status check_plans(const job *work)
{
    for (const cli_output *output = work->outputs; output < work->end; output++)
        CLP_TRY(cli_output_blame(
            output, output->format->check_plan(&output->plan, output->destination.path)));
    return CLPLACE_OK;
}

static clplace_status watch_for_voids(job *work)
{
    const cli_number nodata = work->bands.request->nodata;
    if (nodata.is_set || nodata.is_none || !work->input->source->format->georeference)
        return CLPLACE_OK;
    work->watched = work->bands.feed;
    return cli_voids_watch(&work->watched->raster);
}

/* Takes the status of a pass over the cells. */
static clplace_status end_pass(const job *work, clplace_status status)
{
    CLP_TRY(blame_pass(work, status));
    return work->watched ? filtering(work, cli_voids_check(work->watched, work->input->source))
                         : CLPLACE_OK;
}

static clplace_status count_results(job *work)
{
    CLP_TRY(check_plans(work));
    return end_pass(work, cli_percentiles_count(&work->bands, work->bands.task->histograms));
}

/* The percentiles come first, because a file starts with its palette, which depends on them. */
static clplace_status begin_outputs(job *work)
{
    const cli_filter_request *request = work->bands.request;
    for (cli_output *output = work->outputs; output < work->end; output++)
        CLP_TRY(cli_output_blame(
            output, cli_output_check(output, request, work->input, &work->input_files)));
    for (cli_output *output = work->outputs; output < work->end; output++)
        CLP_TRY(cli_output_blame(output, cli_output_stage(output)));
    CLP_TRY(check_plans(work));
    CLP_TRY(end_pass(work, cli_percentiles_apply(&work->bands)));
    for (cli_output *output = work->outputs; output < work->end; output++)
        CLP_TRY(cli_output_blame(output, cli_output_begin(output, request)));
    return CLPLACE_OK;
}

static bool is_picture_file(const cli_output *output)
{
    return output->plan.is_picture &&
           cli_is_picture_format(output->destination.path, output->plan.driver);
}

static clplace_status finish_output(void *output)
{
    return cli_output_blame(output, cli_output_finish(output));
}

/* Their encoders use one core each, and take longer than the device does for most operations. */
static clplace_status finish_picture_files(const job *work)
{
    clp_thread threads[CLI_MAX_BRANCHES] = {{0}};
    cli_output *own = NULL;
    for (cli_output *output = work->outputs; output < work->end; output++) {
        if (own && is_picture_file(output))
            clp_thread_start(&threads[output->number], finish_output, output);
        else if (is_picture_file(output))
            own = output;
    }
    clplace_status status = own ? finish_output(own) : CLPLACE_OK;
    for (clp_thread *thread = threads; thread < threads + CLI_MAX_BRANCHES; thread++) {
        if (status == CLPLACE_OK)
            status = clp_thread_await(thread);
        clp_thread_discard(thread);
    }
    return status;
}

static clplace_status fill_outputs(job *work)
{
    CLP_TRY(end_pass(work, cli_filter_bands(&work->bands)));
    CLP_TRY(reading(work, cli_alpha_warn_of_data(work->input->source)));
    for (cli_output *output = work->outputs; output < work->end; output++) {
        const clplace_status status = cli_holes_write(&output->holes);
        CLP_TRY(output->holes.blames_input ? reading(work, status)
                                           : cli_output_blame(output, status));
        if (!is_picture_file(output))
            CLP_TRY(finish_output(output));
    }
    return finish_picture_files(work);
}

static clplace_status for_each_pair(const job *work,
                                    clplace_status (*act)(const cli_sibling *, const cli_sibling *))
{
    for (cli_output *output = work->outputs; output < work->end; output++) {
        const cli_sibling ours = {&output->staging, output->sidecars};
        for (cli_output *other = work->outputs; other < work->end; other++) {
            const cli_sibling theirs = {&other->staging, other->sidecars};
            if (other != output)
                CLP_TRY(cli_output_blame(output, act(&ours, &theirs)));
        }
    }
    return CLPLACE_OK;
}

static clplace_status settle_sidecars(const job *work)
{
    CLP_TRY(for_each_pair(work, cli_siblings_check_sidecars));
    for (cli_output *output = work->outputs; output < work->end; output++) {
        if (output->format->settle_sidecars)
            CLP_TRY(cli_output_blame(
                output, output->format->settle_sidecars(&output->staging, &output->inputs)));
    }
    return for_each_pair(work, cli_siblings_share);
}

/* An output that replaces the input goes last, so that the input is never out of its place. */
static clplace_status commit(const job *work)
{
    const int count = (int)(work->end - work->outputs);
    int first = 0;
    for (int i = 0; i < count; i++)
        first = work->outputs[i].is_in_place ? i + 1 : first;
    cli_staging *stagings[CLI_MAX_BRANCHES];
    for (int i = 0; i < count; i++)
        stagings[i] = &work->outputs[(first + i) % count].staging;
    int culprit = 0;
    const clplace_status status = cli_commit(stagings, count, &culprit);
    return cli_output_blame(&work->outputs[(first + culprit) % count], status);
}

static clplace_status run(job *work)
{
    cli_filter_input *input = work->input;
    cli_bands *bands = &work->bands;
    CLP_TRY(choose_formats(work));
    CLP_TRY(cli_filter_input_open(input, bands->request));
    bands->feed = input->context.input ? &input->context.base : input->feed;
    CLP_TRY(plan_outputs(work));
    if (bands->task->candidates)
        return blame_pass(work, cli_filter_bands(bands));
    CLP_TRY(watch_for_voids(work));
    if (bands->task->histograms)
        return count_results(work);
    CLP_TRY(begin_outputs(work));
    CLP_TRY(fill_outputs(work));
    CLP_TRY(settle_sidecars(work));
    CLP_TRY(commit(work));
    for (const cli_output *output = work->outputs; output < work->end; output++) {
        cli_output_warn_of_clipping(output, bands->request->chain.output_count > 1);
        if (bands->task->findings)
            bands->task->findings->ranges[output->number] = output->plan.range;
    }
    return CLPLACE_OK;
}

clplace_status cli_filter_file(clplace_runtime *runtime, const cli_filter_request *request,
                               const cli_filter_task *task, clplace_report *total)
{
    cli_output *outputs = calloc((size_t)request->chain.output_count, sizeof *outputs);
    if (!outputs)
        return clp_fail_host_memory();
    int count = 0;
    for (int i = 0; i < request->chain.output_count; i++) {
        if (!(task->skipped & cli_only(i)))
            outputs[count++] = (cli_output){i, task->destinations[i], .driver = request->driver};
    }
    job work = {{runtime, request, task, total, outputs, .output_count = count, .progress_end = 1},
                task->input,
                .input_files.path = task->input->path,
                .outputs = outputs,
                .end = outputs + count};
    const clplace_status status = count > 0 ? run(&work) : CLPLACE_OK;
    for (int i = 0; i < count; i++)
        cli_output_close(&outputs[i]);
    free(outputs);
    if (work.watched)
        cli_voids_forget(&work.watched->raster);
    json_decref(work.input_files.set);
    return status;
}
