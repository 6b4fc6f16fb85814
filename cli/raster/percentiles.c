#include "raster/percentiles.h"

#include "base/error.h"
#include "raster/picture.h"

#include <math.h>
#include <stdlib.h>

/* A sink that keeps only a histogram of its cells. */
typedef struct counter {
    cli_sink base;
    cli_histogram *histogram;
} counter;

static clplace_status count_box(cli_sink *sink, int band, const cli_box *box, const void *cells)
{
    (void)band;
    return cli_histogram_count(((counter *)sink)->histogram, cells,
                               (size_t)cli_box_cells(box, sink->plan.source->raster.rank));
}

clplace_status cli_percentiles_count(cli_bands *bands, cli_histogram *histograms)
{
    static const cli_format format = {.write = count_box};
    counter counters[CLI_MAX_BRANCHES];
    cli_filter_task task = *bands->task;
    task.findings = NULL;
    cli_bands pass = *bands;
    pass.task = &task;
    pass.output_count = 0;
    pass.outputs = calloc((size_t)bands->output_count, sizeof *pass.outputs);
    if (!pass.outputs)
        return clp_fail_host_memory();
    for (int i = 0; i < bands->output_count; i++) {
        const cli_output *output = &bands->outputs[i];
        if (!cli_lacks_range(output))
            continue;
        cli_sink_plan plan = output->plan;
        plan.type = CLPLACE_FLOAT32;
        plan.nodata = cli_number_of(NAN);
        counters[i] = (counter){{&format, .plan = plan}, &histograms[output->number]};
        pass.outputs[pass.output_count++] = (cli_output){output->number, .format = &format,
                                                         .plan = plan, .sink = &counters[i].base};
    }
    const clplace_status status = pass.output_count > 0 ? cli_filter_bands(&pass) : CLPLACE_OK;
    bands->blames_input = pass.blames_input;
    free(pass.outputs);
    return status;
}

clplace_status cli_percentiles_apply(cli_bands *bands)
{
    cli_histogram *histograms = calloc(CLI_MAX_BRANCHES, sizeof *histograms);
    if (!histograms)
        return clp_fail_host_memory();
    const double end = bands->progress_end;
    bands->progress_end = (bands->progress_start + end) / 2;
    const clplace_status status = cli_percentiles_count(bands, histograms);
    for (int i = 0; i < bands->output_count; i++) {
        cli_output *output = &bands->outputs[i];
        if (!cli_lacks_range(output))
            continue;
        output->plan.range = cli_histogram_range(
            &histograms[output->number], cli_picture_is_signed(bands->request, output->number));
        cli_histogram_clear(&histograms[output->number]);
        bands->progress_start = bands->progress_end;
    }
    bands->progress_end = end;
    free(histograms);
    return status;
}
