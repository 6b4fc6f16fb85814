#include "folder/record_v1.h"

#include "base/type.h"
#include "formats/npy.h"
#include "formats/walk.h"
#include "message.h"
#include "raster/sink_plan.h"

#include <math.h>
#include <sys/stat.h>

/* A list of one value holds for every axis. */
static double number_at(const json_t *list, size_t axis)
{
    return json_number_value(json_array_get(list, json_array_size(list) > 1 ? axis : 0));
}

static bool has_even_derivative(const cli_chain *chain, int output)
{
    for (const cli_step *step = chain->steps; step < chain->steps + chain->step_count; step++) {
        if (!(step->needed_by & cli_only(output)))
            continue;
        const json_t *orders = json_object_get(step->parameters, "order");
        const json_t *sigmas = json_object_get(step->parameters, "sigma");
        for (size_t i = 0; i < json_array_size(orders) || i < json_array_size(sigmas); i++) {
            const int order = (int)number_at(orders, i);
            if (order > 0 && order % 2 == 0 && number_at(sigmas, i) > 0)
                return true;
        }
    }
    return false;
}

static bool has_signed_weights(const cli_chain *chain, int output)
{
    for (const cli_step *step = chain->steps; step < chain->steps + chain->step_count; step++) {
        if (step->needed_by & cli_only(output) && step->alone.is_signed)
            return true;
    }
    return false;
}

/* Looks for cells that version 1 took for valid, and that are holes now. */
typedef struct hole_search {
    cli_source *source;
    cli_box offset; /* of the part that is searched */
    int band;
    cli_nodata nodata;
    bool gaps_were_cells;
    bool is_found;
} hole_search;

static clplace_status search_box(void *user, const cli_box *part, void *cells)
{
    hole_search *search = user;
    cli_source *source = search->source;
    cli_box box = *part;
    for (int axis = 0; axis < source->raster.rank; axis++)
        box.start[axis] += search->offset.start[axis];
    const size_t count = (size_t)cli_box_cells(&box, source->raster.rank);
    if (search->gaps_were_cells && !search->is_found) {
        CLP_TRY(source->format->read_mask(source, search->band, &box, cells));
        search->is_found = memchr(cells, 1, count) != NULL;
    }
    if (search->is_found || !search->nodata.value.is_set || isnan(search->nodata.value.exact) ||
        !clp_type_is_float(source->raster.type))
        return CLPLACE_OK;
    CLP_TRY(source->format->read(source, search->band, &box, source->raster.type, cells));
    search->is_found = cli_nodata_has_near(&search->nodata, cells, count);
    return CLPLACE_OK;
}

/* `nodata`, if set, marked holes as well as the source's own did. */
static clplace_status find_new_holes(cli_source *source, cli_box box, cli_number nodata,
                                     bool *is_found)
{
    const cli_raster *raster = &source->raster;
    cli_raster part = *raster;
    memcpy(part.shape, box.extent, sizeof part.shape);
    for (int band = 0; band < raster->band_count && !*is_found; band++) {
        const cli_number declared = raster->bands[band].declared;
        hole_search search = {source, box, band, .nodata = cli_raster_nodata(raster, band)};
        if (!declared.is_set && nodata.is_set)
            search.nodata.value = nodata;
        /* A gap was read as the declared nodata or else as 0, and a fraction was rounded. */
        const cli_number filling =
            declared.is_set ? cli_number_rounded(declared, raster->type) : cli_number_of(0);
        search.gaps_were_cells =
            raster->has_gaps && !cli_number_equals(filling, search.nodata.value) &&
            cli_raster_data_bands(raster, raster->band_count) == raster->band_count;
        search.is_found =
            declared.is_set && !nodata.is_set && !cli_number_equals(filling, search.nodata.value);
        CLP_TRY(cli_walk(&part, raster->block, sizeof(double), search_box, &search));
        *is_found = search.is_found;
    }
    return CLPLACE_OK;
}

static clplace_status find_new_holes_of_input(const cli_record_subject *subject, bool *is_found)
{
    const cli_filter_request *request = subject->request;
    const cli_filter_input *input = subject->input;
    const cli_raster *raster = &input->source->raster;
    CLP_TRY(find_new_holes(input->source, cli_raster_whole(raster), request->nodata, is_found));
    cli_source *mosaic = input->context.mosaic;
    if (!mosaic)
        return CLPLACE_OK;
    const cli_halo_parts around =
        cli_halo_around(&subject->halo, input->context.place, mosaic->raster.shape);
    for (int i = 0; i < around.count; i++)
        CLP_TRY(find_new_holes(mosaic, cli_box_within(around.parts[i], (cli_rectangle){0}),
                               raster->bands[0].nodata, is_found));
    return CLPLACE_OK;
}

/* The box has room for a byte after each cell. */
static clplace_status search_for_any_hole(void *user, const cli_box *box, void *cells)
{
    hole_search *search = user;
    const cli_raster *raster = &search->source->raster;
    const size_t count = (size_t)cli_box_cells(box, raster->rank);
    uint8_t *holes = memset((char *)cells + count * clplace_type_size(raster->type), 0, count);
    if (search->is_found)
        return CLPLACE_OK;
    CLP_TRY(search->source->format->read(search->source, search->band, box, raster->type, cells));
    cli_nodata_mark(&search->nodata, cells, count, holes);
    search->is_found = memchr(holes, 1, count) != NULL;
    return CLPLACE_OK;
}

/* Version 1 let derivatives and negative weights grow holes, whatever --nan said. */
static clplace_status find_grown_holes(const cli_record_subject *subject, cli_source *output,
                                       bool *is_found)
{
    const cli_raster *raster = &output->raster;
    const cli_filter_request *request = subject->request;
    if (request->nan_policy == CLPLACE_NAN_PROPAGATE ||
        !has_signed_weights(&request->chain, subject->number))
        return CLPLACE_OK;
    const cli_number given = cli_chain_output(&request->chain, subject->number)->output.nodata_out;
    for (int band = 0; band < raster->band_count && !*is_found; band++) {
        hole_search search = {output, .band = band, .nodata = cli_raster_nodata(raster, band)};
        if (!search.nodata.value.is_set)
            search.nodata.value = given;
        CLP_TRY(cli_walk(raster, raster->block, sizeof(double) + 1, search_for_any_hole, &search));
        *is_found = search.is_found;
    }
    return CLPLACE_OK;
}

/*
 * Version 1 lists no sidecars. They mostly hold georeferencing, so its loss shows that one is
 * missing.
 */
static bool keeps_georeferencing(cli_source *output, cli_source *input)
{
    cli_georeference ours = {0};
    cli_georeference theirs = {0};
    const bool is_kept = !output->format->georeference ||
                         (cli_georeference_read(output, &ours) == CLPLACE_OK &&
                          cli_georeference_read(input, &theirs) == CLPLACE_OK &&
                          (ours.grid.is_set || !theirs.grid.is_set) && (ours.crs || !theirs.crs));
    cli_georeference_clear(&ours);
    cli_georeference_clear(&theirs);
    return is_kept;
}

static clplace_status judge_cells(const cli_record_subject *subject, cli_source *output,
                                  const char **reason)
{
    const cli_chain *chain = &subject->request->chain;
    const cli_filter_input *input = subject->input;
    cli_sink_plan plan;
    bool has_new_holes = false;
    bool has_grown_holes = false;
    CLP_TRY(cli_sink_plan_make(subject->request, subject->number, input, output->format,
                               subject->request->driver, subject->path, &plan));
    CLP_TRY(find_new_holes_of_input(subject, &has_new_holes));
    CLP_TRY(
        find_new_holes(output, cli_raster_whole(&output->raster), (cli_number){0}, &has_new_holes));
    CLP_TRY(find_grown_holes(subject, output, &has_grown_holes));
    if (!keeps_georeferencing(output, input->source))
        *reason = "a sidecar with its georeferencing is missing";
    else if (has_even_derivative(chain, subject->number))
        *reason = "an earlier release made it, whose even derivatives grew with the height";
    else if (!cli_chain_output(chain, subject->number)->output.dtype && !plan.is_difference &&
             plan.type != input->source->raster.type)
        *reason = "an earlier release made it, which clipped sums to the input's type";
    else if (has_new_holes)
        *reason = "an earlier release made it, which took other cells for missing";
    else if (has_grown_holes)
        *reason = "an earlier release made it, whose derivatives and negative weights grew holes";
    return CLPLACE_OK;
}

static bool is_unchanged(cli_identity *identity, const json_t *recorded, const char *output)
{
    struct stat facts;
    return cli_identity_matches(identity, recorded) && stat(output, &facts) == 0 &&
           !cli_identity_has_newer_container(identity, facts.st_mtim);
}

static clplace_status judge_files(const json_t *record, const cli_record_subject *subject,
                                  cli_identity *context, const char **reason)
{
    const cli_filter_input *input = subject->input;
    const char *output = subject->path;
    cli_identity identity;
    clplace_status status = cli_identity_open(&identity, input->path, 1);
    if (status == CLPLACE_OK && input->mosaic && !context->members)
        status = cli_identity_open(context, input->mosaic->files.path, 1);
    const json_t *recorded = json_object_get(record, "context");
    if (status == CLPLACE_OK && !is_unchanged(&identity, json_object_get(record, "input"), output))
        *reason = CLI_INPUT_HAS_CHANGED;
    else if (status == CLPLACE_OK &&
             (input->mosaic ? !is_unchanged(context, recorded, output) : !json_is_null(recorded)))
        *reason = CLI_CONTEXT_HAS_CHANGED;
    else if (input->neighbours && subject->has_context)
        *reason = "it was filtered alone, and now has neighbours";
    cli_identity_clear(&identity);
    return status;
}

clplace_status cli_record_v1_judge(const json_t *record, const cli_record_subject *subject,
                                   cli_identity *context, const char **reason)
{
    const char *output = subject->path;
    *reason = NULL;
    CLP_TRY(judge_files(record, subject, context, reason));
    if (*reason)
        return CLPLACE_OK;
    /* An unchanged input may fail to open: version 1 checked text grids and VRTs less strictly. */
    const clplace_status opening = cli_filter_input_open(subject->input, subject->request);
    if (opening != CLPLACE_OK)
        return cli_npy_format.writes(cli_path_extension(output)) ? CLPLACE_OK : opening;
    cli_source *written;
    if (cli_source_open(output, &written) != CLPLACE_OK) {
        *reason = "it cannot be read, so a sidecar may be missing";
        return CLPLACE_OK;
    }
    const clplace_status status = judge_cells(subject, written, reason);
    cli_source_close(written);
    return status;
}
