#include "folder/ranges.h"

#include "base/error.h"
#include "folder/kept.h"
#include "raster/picture.h"

#include <stdlib.h>

/* Returns false if the range has to be measured. */
static bool find_known(const cli_filter_request *request, const cli_file_list *list, int output,
                       cli_range *range)
{
    const cli_range fixed = cli_picture_fixed_range(request, output);
    bool has_pictures = false;
    for (size_t i = 0; i < list->count && !range->origin; i++) {
        const cli_folder_file *file = &list->files[i];
        if (!cli_picture_is_possible(request, output, file->outputs[output]))
            continue;
        has_pictures = true;
        *range = fixed.origin ? fixed : cli_kept_range(request, file->input, output);
    }
    return range->origin || !has_pictures;
}

static clplace_status measure(cli_pool_settings *settings, const cli_filter_request *request,
                              cli_outputs measured, cli_file_list *list, clplace_report *total)
{
    cli_pool_settings pass = *settings;
    pass.measured = measured;
    pass.histograms = calloc(CLI_MAX_BRANCHES, sizeof *pass.histograms);
    if (!pass.histograms)
        return clp_fail_host_memory();
    const clplace_status status = cli_pool_run(&pass, list, total);
    for (int i = 0; i < list->output_count; i++) {
        if (!cli_histogram_is_empty(&pass.histograms[i]))
            settings->ranges[i] =
                cli_histogram_range(&pass.histograms[i], cli_picture_is_signed(request, i));
        cli_histogram_clear(&pass.histograms[i]);
    }
    free(pass.histograms);
    for (cli_folder_file *file = list->files; file < list->files + list->count; file++)
        file->outcome = file->outcome == CLI_FAILED ? CLI_FAILED : CLI_PENDING;
    return status;
}

clplace_status cli_ranges_find(cli_pool_settings *settings, const cli_filter_request *request,
                               cli_file_list *list, clplace_report *total)
{
    cli_outputs measured = 0;
    for (int i = 0; i < list->output_count; i++)
        measured |= find_known(request, list, i, &settings->ranges[i]) ? 0 : cli_only(i);
    return measured ? measure(settings, request, measured, list, total) : CLPLACE_OK;
}
