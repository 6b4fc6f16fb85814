#include "raster/file.h"

#include "base/type.h"
#include "formats/commit.h"
#include "formats/record.h"
#include "message.h"
#include "raster/bands.h"
#include "raster/unpacked.h"

#include <inttypes.h>

typedef struct job {
    const cli_filter_task *task;
    cli_source *source;
    cli_source *unpacked; /* NULL unless the source is filtered from a copy */
    cli_raster_files input_files;
    cli_protection inputs;
    cli_staging staging;
    cli_bands bands;
} job;

/* These three name the file that a failure is about. */
static clplace_status reading(const job *work, clplace_status status)
{
    if (status != CLPLACE_OK)
        clp_error_prefix("cannot read '%s'", work->task->input->path);
    return status;
}

static clplace_status filtering(const job *work, clplace_status status)
{
    if (status != CLPLACE_OK)
        clp_error_prefix("cannot filter '%s'", work->task->input->path);
    return status;
}

static clplace_status writing(const job *work, clplace_status status)
{
    if (status != CLPLACE_OK) {
        cli_staging_tidy_message(&work->staging);
        clp_error_prefix("cannot write '%s'", work->task->output);
    }
    return status;
}

static clplace_status filter_bands(job *work)
{
    cli_culprit culprit;
    const clplace_status status = cli_filter_bands(&work->bands, &culprit);
    if (culprit == CLI_BLAMES_FILTER)
        return filtering(work, status);
    return culprit == CLI_BLAMES_INPUT ? reading(work, status) : writing(work, status);
}

static clplace_status fill_output(job *work)
{
    cli_bands *bands = &work->bands;
    CLP_TRY(writing(work, cli_holes_open(&bands->holes, bands->sink, bands->request->nan_policy)));
    if (bands->feed == work->source && cli_is_worth_unpacking(&work->source->raster)) {
        CLP_TRY(reading(work, cli_unpack(work->source, &work->staging, &work->unpacked)));
        bands->feed = work->unpacked;
    }
    CLP_TRY(filter_bands(work));
    const clplace_status status = cli_holes_write(&bands->holes);
    return bands->holes.blames_input ? reading(work, status) : writing(work, status);
}

static clplace_status check_destination(job *work)
{
    const cli_filter_task *task = work->task;
    const cli_bands *bands = &work->bands;
    const cli_chain *chain = &bands->request->chain;
    const bool is_in_place = cli_is_same_file(task->input->path, task->output);
    for (size_t i = 0; i < chain->file_count && !is_in_place; i++) {
        if (cli_is_same_file(chain->files[i].path, task->output))
            return cli_fail("it holds the %s; write to another file", chain->files[i].parameter);
    }
    work->input_files.path = task->input->path;
    work->inputs.input = is_in_place ? NULL : &work->input_files;
    work->inputs.context = task->input->mosaic ? &task->input->mosaic->files : NULL;
    return cli_protection_check(&work->inputs, bands->format, &bands->plan, task->output);
}

static clplace_status begin_output(job *work)
{
    cli_bands *bands = &work->bands;
    bands->plan.record = work->task->record;
    CLP_TRY(check_destination(work));
    CLP_TRY(cli_staging_open(&work->staging, work->task->output, work->task->may_overwrite));
    return bands->format->create(&bands->plan, &work->staging, &bands->sink);
}

static clplace_status end_output(job *work)
{
    const cli_format *format = work->bands.format;
    CLP_TRY(format->finish(work->bands.sink));
    CLP_TRY(cli_record_stage(&work->staging, work->task->record));
    if (format->settle_sidecars)
        CLP_TRY(format->settle_sidecars(&work->staging, &work->inputs));
    return cli_staging_commit(&work->staging);
}

static void warn_of_clipping(const cli_bands *bands)
{
    const clplace_type type = bands->plan.type;
    if (bands->clipped_cells > 0)
        cli_warn("%" PRId64 " %s beyond the range of %s, and %s; --dtype %s holds all results",
                 bands->clipped_cells, bands->clipped_cells == 1 ? "cell lies" : "cells lie",
                 clplace_type_name(type), bands->clipped_cells == 1 ? "is clipped" : "are clipped",
                 clp_type_is_float(type) ? "float64" : "float32");
}

static clplace_status run(job *work)
{
    const cli_filter_task *task = work->task;
    cli_filter_input *input = task->input;
    cli_bands *bands = &work->bands;
    if (task->output)
        CLP_TRY(writing(work, cli_format_for_output(task->output, &bands->format)));
    CLP_TRY(cli_filter_input_open(input, bands->request));
    work->source = input->source;
    bands->feed = input->context.input ? &input->context.base : input->source;
    bands->place = cli_box_within(input->context.place, (cli_rectangle){0});
    bands->format = bands->format ? bands->format : work->source->format;
    CLP_TRY(filtering(work,
                      cli_filter_plan(bands->request, work->source, bands->format, &bands->plan)));
    if (task->candidates)
        return filter_bands(work);
    CLP_TRY(writing(work, begin_output(work)));
    CLP_TRY(fill_output(work));
    CLP_TRY(writing(work, end_output(work)));
    warn_of_clipping(bands);
    return CLPLACE_OK;
}

clplace_status cli_filter_file(clplace_runtime *runtime, const cli_filter_request *request,
                               const cli_filter_task *task, clplace_report *total)
{
    job work = {task, .bands = {runtime, request, task, .total = total}};
    const clplace_status status = run(&work);

    cli_holes_close(&work.bands.holes);
    cli_sink_close(work.bands.sink);
    cli_staging_close(&work.staging);
    cli_source_close(work.unpacked);
    json_decref(work.input_files.set);
    return status;
}
