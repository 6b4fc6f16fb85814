#include "raster/bands.h"

#include "message.h"
#include "raster/graph.h"
#include "raster/report.h"
#include "raster/stream.h"

#include <stdlib.h>

enum {
    MOST_STREAMS = 2 + 2 * CLI_MAX_BRANCHES
};

/* The job for one stack of bands. */
typedef struct batch {
    cli_bands *bands;
    cli_stack stack;
    int first, total; /* These count the bands that are not alpha. */

    cli_stream streams[MOST_STREAMS]; /* Those of the input come first. */
    clplace_array *arrays[MOST_STREAMS];
    size_t stream_count, input_count;
    cli_graph graph;
    clplace_job *job;
} batch;

static clplace_status add_stream(batch *work, cli_output *output, bool is_mask)
{
    cli_stream *stream = &work->streams[work->stream_count];
    *stream =
        (cli_stream){work->stack, is_mask, output ? NULL : work->bands->feed, .output = output};
    CLP_TRY(cli_stream_open(stream, work->bands->request->split > CLPLACE_SPLIT_NONE));
    work->arrays[work->stream_count++] = stream->array;
    work->input_count += !output;
    return CLPLACE_OK;
}

static clplace_status add_input(batch *work)
{
    const cli_bands *bands = work->bands;
    const cli_raster *raster = &bands->feed->raster;
    const cli_graph_input input = {raster->type,
                                   raster->rank,
                                   cli_stack_rank(&work->stack),
                                   raster->bands[work->stack.bands[0]].nodata,
                                   cli_raster_has_masks(raster),
                                   .geometry = bands->task->input->geometry,
                                   .heights = bands->task->input->heights[work->first]};
    CLP_TRY(cli_graph_build(&work->graph, bands->request, ~bands->task->skipped, &input));
    CLP_TRY(add_stream(work, NULL, false));
    return input.has_mask ? add_stream(work, NULL, true) : CLPLACE_OK;
}

static clplace_status add_output(batch *work, cli_output *output)
{
    const bool has_mask = output->holes.needs_results;
    CLP_TRY(cli_graph_add_output(&work->graph, work->bands->request, output->number, &output->plan,
                                 has_mask));
    CLP_TRY(add_stream(work, output, false));
    return has_mask ? add_stream(work, output, true) : CLPLACE_OK;
}

static int report_progress(void *user, double fraction)
{
    const batch *work = user;
    const cli_filter_task *task = work->bands->task;
    return task->progress(task->progress_user,
                          (work->first + fraction * work->stack.count) / work->total);
}

static clplace_status call_library(batch *work, clplace_job_arrays arrays)
{
    const cli_bands *bands = work->bands;
    int64_t clipped_cells[CLI_MAX_BRANCHES] = {0};
    clplace_run_options options = clplace_run_options_default();
    options.device = bands->task->device;
    options.split = bands->request->split;
    options.progress = bands->task->progress ? report_progress : NULL;
    options.progress_user = work;
    options.clipped_cells = clipped_cells;
    if (bands->task->candidates) {
        clplace_plan *plan = NULL;
        CLP_TRY(clplace_plan_job(bands->runtime, work->job, arrays, &options, &plan));
        return cli_candidates_add_plan(bands->task->candidates, plan);
    }
    clplace_report report = clplace_report_default();
    const clplace_status status =
        clplace_job_run(bands->runtime, work->job, arrays, &options, &report);
    clp_report_add(bands->total, &report);
    for (int i = 0; i < bands->output_count; i++)
        bands->outputs[i].clipped_cells += clipped_cells[i];
    return status;
}

static clplace_status run_batch(batch *work)
{
    const cli_bands *bands = work->bands;
    CLP_TRY(add_input(work));
    for (int i = 0; i < bands->output_count; i++)
        CLP_TRY(add_output(work, &bands->outputs[i]));
    const clplace_job_arrays arrays = {(const clplace_array *const *)work->arrays,
                                       work->input_count, work->arrays + work->input_count,
                                       work->stream_count - work->input_count};
    const cli_rectangle place = bands->task->input->context.place;
    int64_t start[CLPLACE_MAX_RANK] = {0};
    start[cli_stack_rank(&work->stack)] = place.top;
    start[cli_stack_rank(&work->stack) + 1] = place.left;
    CLP_TRY(clplace_job_create(work->graph.handle, arrays, start, &work->job));
    return call_library(work, arrays);
}

static clplace_status explain(const batch *work, clplace_status status)
{
    cli_bands *bands = work->bands;
    for (size_t i = 0; i < work->stream_count; i++) {
        const cli_stream *stream = &work->streams[i];
        if (*stream->failure) {
            bands->blames_input = stream->source != NULL;
            bands->blamed_output = stream->output;
            return cli_fail("%s", stream->failure);
        }
    }
    if (status == CLPLACE_ERROR_ARGUMENT && clplace_error_code() == CLPLACE_CAUSE_UNMARKED_HOLES)
        return clp_fail_argument(
            "%s; give --nodata-out or a float --dtype%s", clplace_error_message(),
            bands->request->chain.output_count > 1 ? " to each branch of integers" : "");
    return status;
}

static clplace_status filter_stack(cli_bands *bands, cli_stack stack, int first, int total)
{
    batch work = {bands, stack, first, .total = total};
    const clplace_status status = explain(&work, run_batch(&work));
    clplace_job_release(work.job);
    clplace_graph_release(work.graph.handle);
    for (size_t i = 0; i < work.stream_count; i++)
        clplace_array_release(work.arrays[i]);
    return status;
}

/* `numbers` lists the bands that are not alpha, and `a` and `b` are places in that list. */
static bool can_share_a_job(const cli_bands *bands, const int *numbers, int a, int b)
{
    const cli_raster *raster = &bands->feed->raster;
    const cli_heights *heights = bands->task->input->heights;
    return raster->rank < CLPLACE_MAX_RANK &&
           cli_number_equals(raster->bands[numbers[a]].nodata, raster->bands[numbers[b]].nodata) &&
           heights[a].scale == heights[b].scale && heights[a].offset == heights[b].offset &&
           heights[a].z_factor == heights[b].z_factor;
}

clplace_status cli_filter_bands(cli_bands *bands)
{
    const cli_raster *raster = &bands->feed->raster;
    int *numbers = calloc((size_t)raster->band_count, sizeof *numbers);
    if (!numbers)
        return clp_fail_host_memory();
    int total = 0;
    for (int band = 0; band < raster->band_count; band++) {
        if (!raster->bands[band].is_alpha)
            numbers[total++] = band;
    }
    clplace_status status = CLPLACE_OK;
    for (int first = 0, end = 1; first < total && status == CLPLACE_OK; first = end++) {
        while (end < total && can_share_a_job(bands, numbers, first, end))
            end++;
        status = filter_stack(bands, (cli_stack){numbers + first, end - first}, first, total);
    }
    free(numbers);
    return status;
}
