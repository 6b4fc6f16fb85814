#include "raster/output.h"

#include "base/type.h"
#include "formats/record.h"
#include "formats/sync.h"
#include "message.h"

#include <inttypes.h>

clplace_status cli_output_check(cli_output *output, const cli_filter_request *request,
                                const cli_filter_input *input, cli_raster_files *input_files)
{
    const cli_chain *chain = &request->chain;
    const char *path = output->destination.path;
    output->is_in_place = cli_is_same_file(input->path, path);
    for (size_t i = 0; i < chain->file_count && !output->is_in_place; i++) {
        if (cli_is_same_file(chain->files[i].path, path))
            return cli_fail("it holds the %s; write to another file", chain->files[i].parameter);
    }
    for (int i = 0; i < chain->output_count; i++) {
        const cli_step *step = cli_chain_output(chain, i);
        if (step->output.colormap && !step->colormap.name &&
            cli_is_same_file(step->output.colormap, path))
            return cli_fail("it holds the colours; write to another file");
    }
    output->inputs.input = output->is_in_place ? NULL : input_files;
    output->inputs.context = input->mosaic ? &input->mosaic->files : NULL;
    return cli_protection_check(&output->inputs, output->format, &output->plan, path);
}

clplace_status cli_output_stage(cli_output *output)
{
    const cli_destination *destination = &output->destination;
    return cli_staging_open(&output->staging, destination->path, destination->may_overwrite);
}

clplace_status cli_output_begin(cli_output *output, const cli_filter_request *request)
{
    output->plan.record = output->destination.record;
    CLP_TRY(output->format->create(&output->plan, &output->staging, &output->sink));
    const cli_traits traits = cli_chain_traits(&request->chain, cli_only(output->number));
    const bool keeps_holes = request->nan_policy == CLPLACE_NAN_OMIT &&
                             !traits.ignores_nan_policy && !traits.fills_holes;
    return cli_holes_open(&output->holes, output->sink, keeps_holes);
}

clplace_status cli_output_finish(cli_output *output)
{
    CLP_TRY(output->sink->format->finish(output->sink));
    cli_sync_start(output->staging.path);
    CLP_TRY(
        cli_record_stage(&output->staging, output->destination.record, output->sink->holds_record));
    return cli_staging_sidecars(&output->staging, &output->sidecars);
}

clplace_status cli_output_blame(const cli_output *output, clplace_status status)
{
    if (status != CLPLACE_OK) {
        cli_staging_tidy_message(&output->staging);
        clp_error_prefix("cannot write '%s'", output->destination.path);
    }
    return status;
}

void cli_output_warn_of_clipping(const cli_output *output, bool names_it)
{
    const clplace_type type = output->plan.type;
    const bool is_one = output->clipped_cells == 1;
    if (output->clipped_cells > 0)
        cli_warn("%s%s%" PRId64 " %s beyond the range of %s, and %s; --dtype %s holds all results",
                 names_it ? output->destination.path : "", names_it ? ": " : "",
                 output->clipped_cells, is_one ? "cell lies" : "cells lie", clplace_type_name(type),
                 is_one ? "is clipped" : "are clipped",
                 clp_type_is_float(type) ? "float64" : "float32");
}

void cli_output_close(cli_output *output)
{
    cli_holes_close(&output->holes);
    cli_sink_close(output->sink);
    cli_staging_close(&output->staging);
    json_decref(output->sidecars);
}
