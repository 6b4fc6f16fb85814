#include "raster/bands.h"

#include "base/text.h"
#include "message.h"
#include "ops/filter/step.h"
#include "raster/report.h"

#include <clplace/stream.h>

#include <stdio.h>
#include <stdlib.h>

/* The streams of a call. The first two are read, perhaps while another thread writes the others. */
typedef enum role {
    INPUT,
    INPUT_MASK,
    OUTPUT,
    OUTPUT_MASK,
    ROLES
} role;

enum {
    SMALL_CELLS = 1 << 20
};

typedef struct batch batch;

typedef struct channel {
    batch *work;
    role purpose;
    clplace_array *array;
    char failure[CLP_MESSAGE_SIZE]; /* of its callback, whose thread may be gone */
} channel;

struct batch {
    cli_bands *bands;
    const cli_raster *raster;
    int *numbers; /* of the bands that are not alpha */
    int total;
    int first, count; /* those of the present call */
    int stack_rank;   /* 1 if the streams have an axis for them, else 0 */
    clplace_step *steps;
    channel channels[ROLES];
};

static clplace_status read_band(cli_source *feed, int band, const cli_box *box, void *cells)
{
    const cli_nodata nodata = cli_raster_nodata(&feed->raster, band);
    CLP_TRY(feed->format->read(feed, band, box, feed->raster.type, cells));
    cli_nodata_snap(&nodata, cells, (size_t)cli_box_cells(box, feed->raster.rank));
    return CLPLACE_OK;
}

/* The library keeps valid results from being equal to the nodata, but not from being near it. */
static clplace_status write_band(cli_sink *sink, int band, const cli_box *box, const void *cells)
{
    const cli_nodata nodata = {sink->plan.nodata, sink->plan.type, sink->plan.is_float16};
    const size_t count = (size_t)cli_box_cells(box, sink->plan.source->raster.rank);
    if (!cli_nodata_has_near(&nodata, cells, count))
        return sink->format->write(sink, band, box, cells);
    const size_t size = count * clplace_type_size(nodata.type);
    void *moved = malloc(size);
    if (!moved)
        return clp_fail_host_memory();
    memcpy(moved, cells, size);
    cli_nodata_avoid(&nodata, moved, count);
    const clplace_status status = sink->format->write(sink, band, box, moved);
    free(moved);
    return status;
}

static clplace_status move_band(const channel *way, int band, const cli_box *box, void *cells)
{
    cli_bands *bands = way->work->bands;
    cli_source *feed = bands->feed;
    switch (way->purpose) {
    case INPUT:
        return read_band(feed, band, box, cells);
    case INPUT_MASK:
        return feed->format->read_mask(feed, band, box, cells);
    case OUTPUT:
        return write_band(bands->sink, band, box, cells);
    default:
        return cli_holes_add(&bands->holes, box, cells);
    }
}

static int move_box(void *user, const int64_t *start, const int64_t *count, void *cells)
{
    channel *way = user;
    const batch *work = way->work;
    const int rank = work->raster->rank;
    cli_box box = {{0}, {0}};
    memcpy(box.start, start + work->stack_rank, (size_t)rank * sizeof *start);
    memcpy(box.extent, count + work->stack_rank, (size_t)rank * sizeof *count);
    const int64_t bytes =
        cli_box_cells(&box, rank) * (int64_t)clplace_type_size(clplace_array_type(way->array));
    const int *numbers = work->numbers + work->first + (work->stack_rank ? start[0] : 0);
    for (int64_t i = 0; i < (work->stack_rank ? count[0] : 1); i++) {
        if (move_band(way, numbers[i], &box, (char *)cells + i * bytes) != CLPLACE_OK) {
            (void)snprintf(way->failure, sizeof way->failure, "%s", clplace_error_message());
            return 1;
        }
    }
    return 0;
}

static int write_box(void *user, const int64_t *start, const int64_t *count, const void *cells)
{
    return move_box(user, start, count, (void *)cells);
}

/* A split that is asked for may cut the blocks of a raster so small that GDAL's cache joins them.
 */
static void find_output_block(const batch *work, int64_t *block)
{
    const cli_bands *bands = work->bands;
    const int rank = work->raster->rank;
    const cli_box whole = cli_raster_whole(work->raster);
    if (bands->request->split > CLPLACE_SPLIT_NONE && cli_box_cells(&whole, rank) <= SMALL_CELLS)
        return;
    for (int axis = 0; axis < rank; axis++) {
        const int64_t usual = axis >= rank - 2 ? bands->format->block_side : 0;
        block[axis] = bands->sink ? bands->sink->block[axis] : usual;
    }
}

static clplace_status open_channel(batch *work, role purpose, clplace_type type)
{
    const cli_bands *bands = work->bands;
    channel *way = &work->channels[purpose];
    const bool is_read = purpose < OUTPUT;
    const cli_raster *raster = is_read ? &bands->feed->raster : work->raster;
    const size_t size = (size_t)raster->rank * sizeof(int64_t);
    clplace_stream stream = clplace_stream_default();
    stream.read = is_read ? move_box : NULL;
    stream.write = is_read ? NULL : write_box;
    stream.user = way;
    if (is_read)
        memcpy(stream.block + work->stack_rank, raster->block, size);
    else
        find_output_block(work, stream.block + work->stack_rank);
    int64_t shape[CLPLACE_MAX_RANK] = {work->count};
    memcpy(shape + work->stack_rank, raster->shape, size);
    *way = (channel){.work = work, .purpose = purpose};
    return clplace_array_stream(&stream, type, raster->rank + work->stack_rank, shape, &way->array);
}

static clplace_status open_channels(batch *work)
{
    const cli_bands *bands = work->bands;
    CLP_TRY(open_channel(work, INPUT, bands->feed->raster.type));
    CLP_TRY(open_channel(work, OUTPUT, bands->plan.type));
    if (cli_raster_has_masks(&bands->feed->raster))
        CLP_TRY(open_channel(work, INPUT_MASK, CLPLACE_UINT8));
    return bands->holes.needs_results ? open_channel(work, OUTPUT_MASK, CLPLACE_UINT8) : CLPLACE_OK;
}

/* Each step is checked on one band first, so that a message names the user's own axes. */
static clplace_status adapt_steps(batch *work)
{
    const cli_chain *chain = &work->bands->request->chain;
    const int rank = work->raster->rank;
    memcpy(work->steps, chain->steps, chain->step_count * sizeof *work->steps);
    for (size_t i = 0; i < chain->step_count && work->stack_rank; i++) {
        clp_step_axis checked[CLPLACE_MAX_RANK];
        const clplace_status status =
            clp_step_read(&chain->steps[i], rank, work->raster->type, checked);
        if (status != CLPLACE_OK && chain->step_count > 1)
            clp_error_prefix("step %zu", i + 1);
        CLP_TRY(status);
        clplace_integers *axes = &work->steps[i].axes;
        const bool takes_all = axes->count == 0;
        axes->count = takes_all ? rank : axes->count;
        for (int64_t k = 0; k < axes->count; k++)
            axes->values[k] = takes_all ? k + 1 : axes->values[k] + (axes->values[k] >= 0);
    }
    return CLPLACE_OK;
}

static int report_progress(void *user, double fraction)
{
    const batch *work = user;
    const cli_filter_task *task = work->bands->task;
    return task->progress(task->progress_user,
                          (work->first + fraction * work->count) / work->total);
}

static clplace_status call_library(const batch *work, const clplace_filter_options *options)
{
    cli_bands *bands = work->bands;
    const size_t step_count = bands->request->chain.step_count;
    const clplace_array *input = work->channels[INPUT].array;
    clplace_array *output = work->channels[OUTPUT].array;
    if (bands->task->candidates) {
        clplace_plan *plan = NULL;
        CLP_TRY(clplace_plan_filter(bands->runtime, work->steps, step_count, input, output, options,
                                    &plan));
        return cli_candidates_add_plan(bands->task->candidates, plan);
    }
    clplace_report report = clplace_report_default();
    const clplace_status status =
        clplace_filter(bands->runtime, work->steps, step_count, input, output, options, &report);
    clp_report_add(bands->total, &report);
    bands->clipped_cells += report.clipped_cells;
    return status;
}

static cli_number nodata_of(const batch *work, int index)
{
    return work->bands->feed->raster.bands[work->numbers[index]].nodata;
}

static clplace_status filter_stack(batch *work)
{
    const cli_bands *bands = work->bands;
    const cli_number nodata = nodata_of(work, work->first);
    const cli_cell input_nodata = cli_number_cell(nodata, work->raster->type);
    const cli_cell output_nodata = cli_number_cell(bands->plan.nodata, bands->plan.type);
    CLP_TRY(adapt_steps(work));
    CLP_TRY(open_channels(work));

    clplace_filter_options options = clplace_filter_options_default();
    options.device = bands->task->device;
    options.nan_policy = bands->request->nan_policy;
    options.residual = bands->request->residual;
    options.zero_sum_derivatives = true;
    options.split = bands->request->split;
    options.input_nodata = nodata.is_set ? &input_nodata : NULL;
    options.output_nodata = bands->plan.nodata.is_set ? &output_nodata : NULL;
    options.input_mask = work->channels[INPUT_MASK].array;
    options.output_mask = work->channels[OUTPUT_MASK].array;
    options.progress = bands->task->progress ? report_progress : NULL;
    options.progress_user = work;
    options.output_start.count = work->raster->rank + work->stack_rank;
    memcpy(options.output_start.values + work->stack_rank, bands->place.start,
           (size_t)work->raster->rank * sizeof(int64_t));
    return call_library(work, &options);
}

static clplace_status explain(const batch *work, clplace_status status, cli_culprit *culprit)
{
    for (const channel *way = work->channels; way < work->channels + ROLES; way++) {
        if (*way->failure) {
            *culprit = way->purpose < OUTPUT ? CLI_BLAMES_INPUT : CLI_BLAMES_OUTPUT;
            return cli_fail("%s", way->failure);
        }
    }
    if (status == CLPLACE_ERROR_ARGUMENT && strstr(clplace_error_message(), "nodata"))
        return clp_fail_argument("%s; give --nodata-out or a float --dtype",
                                 clplace_error_message());
    return status;
}

static clplace_status filter_all(batch *work, cli_culprit *culprit)
{
    for (int band = 0; band < work->raster->band_count; band++) {
        if (!work->raster->bands[band].is_alpha)
            work->numbers[work->total++] = band;
    }
    for (; work->first < work->total; work->first += work->count) {
        work->count = 1;
        while (work->first + work->count < work->total && work->raster->rank < CLPLACE_MAX_RANK &&
               cli_number_equals(nodata_of(work, work->first),
                                 nodata_of(work, work->first + work->count)))
            work->count++;
        work->stack_rank = work->count > 1;
        const clplace_status status = explain(work, filter_stack(work), culprit);
        for (int i = 0; i < ROLES; i++) {
            clplace_array_release(work->channels[i].array);
            work->channels[i].array = NULL;
        }
        CLP_TRY(status);
    }
    return CLPLACE_OK;
}

clplace_status cli_filter_bands(cli_bands *bands, cli_culprit *culprit)
{
    const cli_raster *raster = &bands->plan.source->raster;
    batch work = {bands, raster, calloc((size_t)raster->band_count, sizeof(int)),
                  .steps = calloc(bands->request->chain.step_count, sizeof(clplace_step))};
    *culprit = CLI_BLAMES_FILTER;
    const clplace_status status =
        work.numbers && work.steps ? filter_all(&work, culprit) : clp_fail_host_memory();
    free(work.numbers);
    free(work.steps);
    return status;
}
