#include "raster/bands.h"

#include "message.h"
#include "raster/graph.h"
#include "raster/report.h"
#include "raster/stream.h"

#include <stdlib.h>

enum {
    STATISTICS_VALUES = 6 /* The first is the count of valid cells. */
};

/* The job for one stack of bands. */
typedef struct batch {
    cli_bands *bands;
    cli_stack stack;
    int first, total; /* These count the bands that are not alpha. */

    cli_stream streams[CLI_MAX_ARRAYS];    /* Those of the input come first. */
    clplace_array *arrays[CLI_MAX_ARRAYS]; /* Those of the statistics follow the streams'. */
    size_t stream_count, input_count;
    double statistics[CLI_MAX_ARRAYS]
                     [STATISTICS_VALUES]; /* Each step that fills holes has a row. */
    size_t statistics_count;
    cli_graph graph;
    clplace_job *job;
} batch;

static clplace_status add_stream(batch *work, cli_output *output, int part, bool is_mask)
{
    if (work->stream_count == CLI_MAX_ARRAYS)
        return cli_fail_too_many_arrays();
    cli_stream *stream = &work->streams[work->stream_count];
    *stream =
        (cli_stream){work->stack, is_mask, output ? NULL : work->bands->feed, output, .part = part};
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
                                   .axes = bands->task->input->source->raster.axes,
                                   .geometry = bands->task->input->geometry,
                                   .heights = bands->task->input->heights[work->first]};
    cli_outputs wanted = 0;
    for (int i = 0; i < bands->output_count; i++)
        wanted |= cli_only(bands->outputs[i].number);
    CLP_TRY(cli_graph_build(&work->graph, bands->request, wanted, &input));
    CLP_TRY(add_stream(work, NULL, 0, false));
    return input.has_mask ? add_stream(work, NULL, 0, true) : CLPLACE_OK;
}

static int parts_of(const cli_bands *bands, const cli_output *output)
{
    return cli_chain_band_count(&bands->request->chain, output->number);
}

static clplace_status add_output(batch *work, cli_output *output)
{
    const bool has_mask = output->holes.needs_results;
    for (int part = 0; part < parts_of(work->bands, output); part++) {
        CLP_TRY(add_stream(work, output, part, false));
        if (has_mask)
            CLP_TRY(add_stream(work, output, part, true));
        CLP_TRY(cli_graph_add_output(&work->graph, work->bands->request, output->number, part,
                                     &output->plan, has_mask));
    }
    return CLPLACE_OK;
}

/* The device counts the valid cells that a step gives. */
static clplace_status add_statistics(batch *work, clplace_node counted)
{
    const size_t index = work->stream_count + work->statistics_count;
    if (index == CLI_MAX_ARRAYS)
        return cli_fail_too_many_arrays();
    const clplace_argument x = clplace_argument_node("x", counted);
    clplace_node node;
    CLP_TRY(clplace_graph_add(work->graph.handle, "statistics", &x, 1, &node));
    CLP_TRY(clplace_graph_output(work->graph.handle, node, NULL));
    return clplace_array_wrap(work->statistics[work->statistics_count++], CLPLACE_FLOAT64, 1,
                              (const int64_t[]){STATISTICS_VALUES}, NULL, &work->arrays[index]);
}

static void count_unfilled(const batch *work)
{
    const cli_bands *bands = work->bands;
    const cli_raster *raster = &bands->task->input->source->raster;
    const cli_box whole = cli_stack_box(&work->stack, raster);
    const int64_t cells = cli_box_cells(&whole, raster->rank) * cli_stack_size(&work->stack);
    for (size_t i = 0; i < work->statistics_count; i++)
        cli_unfilled_count(&bands->task->findings->unfilled, &bands->request->chain,
                           work->graph.fillings[i].step, cells - (int64_t)work->statistics[i][0]);
}

static int report_progress(void *user, double fraction)
{
    const batch *work = user;
    const cli_bands *bands = work->bands;
    if (work->stack.volumes)
        fraction = cli_volumes_progress(&bands->feed->raster.axes, work->stack.volumes, fraction);
    const double done = (work->first + fraction * work->stack.count) / work->total;
    return bands->task->progress(bands->task->progress_user,
                                 bands->progress_start * (1 - done) + bands->progress_end * done);
}

static clplace_status call_library(batch *work, clplace_job_arrays arrays)
{
    const cli_bands *bands = work->bands;
    int64_t clipped_cells[CLI_MAX_ARRAYS] = {0};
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
    const int64_t *next = clipped_cells;
    for (cli_output *output = bands->outputs; output < bands->outputs + bands->output_count;
         output++) {
        for (int part = 0; part < parts_of(bands, output); part++)
            output->clipped_cells += *next++;
    }
    if (status == CLPLACE_OK)
        count_unfilled(work);
    return status;
}

static clplace_status run_batch(batch *work)
{
    const cli_bands *bands = work->bands;
    CLP_TRY(add_input(work));
    for (int i = 0; i < bands->output_count; i++)
        CLP_TRY(add_output(work, &bands->outputs[i]));
    for (int i = 0; bands->task->findings && i < work->graph.filling_count; i++)
        CLP_TRY(add_statistics(work, work->graph.fillings[i].node));
    const clplace_job_arrays arrays = {(const clplace_array *const *)work->arrays,
                                       work->input_count, work->arrays + work->input_count,
                                       work->stream_count + work->statistics_count -
                                           work->input_count};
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
    for (size_t i = 0; i < work.stream_count + work.statistics_count; i++)
        clplace_array_release(work.arrays[i]);
    return status;
}

/* Volumes of each depth make a job. */
static clplace_status filter_volumes(cli_bands *bands, cli_stack stack, int first, int total)
{
    const cli_axes *axes = &bands->feed->raster.axes;
    for (int i = 0; i < axes->group_count; i++) {
        stack.volumes = &axes->groups[i];
        CLP_TRY(filter_stack(bands, stack, first, total));
    }
    return axes->group_count ? CLPLACE_OK : filter_stack(bands, stack, first, total);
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
        status =
            filter_volumes(bands, (cli_stack){numbers + first, end - first, NULL}, first, total);
    }
    free(numbers);
    return status;
}
