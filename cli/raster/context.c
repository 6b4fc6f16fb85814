#include "raster/context.h"

#include "base/region.h"
#include "base/type.h"
#include "formats/identity.h"
#include "message.h"
#include "raster/unpacked.h"

#include <stdlib.h>

enum {
    DIGEST_CELLS = 1 << 20 /* A digest holds so many at once. */
};

/* --nodata replaces the mosaic's nodata too, if that is the one that the input declares. */
static cli_nodata mosaic_nodata(const cli_context *context, int band, int data_band)
{
    const cli_raster *mosaic = &context->mosaic->raster;
    const cli_raster *input = &context->input->raster;
    cli_nodata nodata = cli_raster_nodata(mosaic, cli_raster_band_of(mosaic, data_band));
    const cli_number declared = cli_number_rounded(input->bands[band].declared, input->type);
    if ((context->nodata.is_set || context->nodata.is_none) &&
        cli_number_equals(declared, nodata.value))
        nodata.value = input->bands[band].nodata;
    return nodata;
}

/* Reads an area that lies wholly inside the input, or wholly outside it. */
static clplace_status read_with_holes(cli_context *context, int band, cli_rectangle area,
                                      void *cells, uint8_t *holes)
{
    const int data_band = cli_raster_data_bands(&context->input->raster, band);
    if (cli_rectangles_meet(area, context->place)) {
        const cli_box box = cli_box_within(area, context->place);
        return cli_source_read_with_holes(context->input_feed, data_band, &box, NULL, cells, holes);
    }
    if (!context->mosaic)
        return cli_neighbours_read(&context->neighbours, data_band, area, cells, holes);
    const cli_box box = cli_box_within(area, (cli_rectangle){0});
    const cli_nodata nodata = mosaic_nodata(context, band, data_band);
    const clplace_status status =
        cli_source_read_with_holes(context->mosaic_feed, data_band, &box, &nodata, cells, holes);
    if (status != CLPLACE_OK)
        clp_error_prefix("its context '%s'", context->mosaic->path);
    return status;
}

/* A box of cells or of a mask, which is filled part by part. */
typedef struct request {
    cli_context *context;
    int band;
    cli_rectangle area;
    bool is_mask;
    size_t cell_size;
    char *cells;
} request;

/* Copies a part, last row first, so that `cells` may be the start of the request's own memory. */
static void set_in(const request *asked, cli_rectangle part, const char *cells)
{
    const cli_rectangle area = asked->area;
    const size_t row_size = (size_t)(part.right - part.left) * asked->cell_size;
    for (int64_t row = part.bottom - 1; row >= part.top; row--) {
        const int64_t first = (row - area.top) * (area.right - area.left) + part.left - area.left;
        memmove(asked->cells + (size_t)first * asked->cell_size,
                cells + (size_t)(row - part.top) * row_size, row_size);
    }
}

static clplace_status read_part(const request *asked, cli_rectangle part)
{
    const cli_nodata nodata = cli_raster_nodata(&asked->context->base.raster, asked->band);
    const size_t count = cli_rectangle_cells(part);
    const size_t cell_size = clplace_type_size(nodata.type);
    char *cells = calloc(count, cell_size + 1);
    if (!cells)
        return clp_fail_host_memory();
    uint8_t *holes = (uint8_t *)cells + count * cell_size;
    const clplace_status status = read_with_holes(asked->context, asked->band, part, cells, holes);
    if (status == CLPLACE_OK) {
        cli_nodata_fill(&nodata, cells, count, holes);
        set_in(asked, part, asked->is_mask ? (const char *)holes : cells);
    }
    free(cells);
    return status;
}

/* With one nodata the input's cells need no translation, and go straight to their place. */
static clplace_status read_core(const request *asked, cli_rectangle core)
{
    cli_source *input = asked->context->input_feed;
    const cli_box box = cli_box_within(core, asked->context->place);
    if (!asked->context->has_one_nodata)
        return read_part(asked, core);
    CLP_TRY(asked->is_mask
                ? input->format->read_mask(input, asked->band, &box, (uint8_t *)asked->cells)
                : input->format->read(input, asked->band, &box, input->raster.type, asked->cells));
    set_in(asked, core, asked->cells);
    return CLPLACE_OK;
}

static clplace_status compose(const request *asked)
{
    const cli_rectangle core = cli_rectangle_overlap(asked->area, asked->context->place);
    if (!cli_rectangle_is_empty(core))
        CLP_TRY(read_core(asked, core));
    const cli_halo_parts around = cli_parts_around(asked->context->place, asked->area);
    for (int i = 0; i < around.count; i++)
        CLP_TRY(read_part(asked, around.parts[i]));
    return CLPLACE_OK;
}

static clplace_status read_cells(cli_source *source, int band, const cli_box *box,
                                 clplace_type type, void *cells)
{
    return compose(&(request){(cli_context *)source, band, cli_box_rectangle(box), false,
                              clplace_type_size(type), cells});
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is written through the request. */
static clplace_status read_mask(cli_source *source, int band, const cli_box *box, uint8_t *mask)
{
    return compose(
        &(request){(cli_context *)source, band, cli_box_rectangle(box), true, 1, (char *)mask});
}

/* Holes are written as the nodata, or as NaN. Integers without a nodata need a mask for them. */
static clplace_status describe(cli_context *context, const int64_t shape[2], bool may_add_holes)
{
    static const cli_format format = {.read = read_cells, .read_mask = read_mask};
    const cli_raster *input = &context->input->raster;
    cli_raster *raster = &context->base.raster;
    context->base = (cli_source){&format, context->input->path, *input};
    memcpy(raster->shape, shape, 2 * sizeof *shape);
    raster->bands = calloc((size_t)input->band_count, sizeof *raster->bands);
    if (!raster->bands)
        return clp_fail_host_memory();
    for (int band = 0; band < input->band_count; band++) {
        raster->bands[band] = input->bands[band];
        if (!context->has_one_nodata)
            raster->bands[band].nodata = (cli_number){0};
        if (may_add_holes && !raster->bands[band].nodata.is_set && !clp_type_is_float(input->type))
            raster->mask = CLI_MASK_PER_BAND;
    }
    return CLPLACE_OK;
}

static bool may_have_holes(const cli_raster *raster)
{
    bool has_nodata = false;
    for (int band = 0; band < raster->band_count; band++)
        has_nodata |= raster->bands[band].nodata.is_set;
    return has_nodata || raster->has_gaps || cli_raster_has_masks(raster);
}

clplace_status cli_context_of_mosaic(cli_context *context, cli_source *input, cli_number nodata,
                                     const cli_mosaic *mosaic)
{
    *context = (cli_context){
        .input = input, .mosaic = mosaic->source, .nodata = nodata, .has_one_nodata = true};
    CLP_TRY(cli_mosaic_locate(mosaic, input, &context->place));
    const cli_raster *theirs = &mosaic->source->raster;
    for (int band = 0; band < input->raster.band_count; band++) {
        cli_band *own = &input->raster.bands[band];
        if (own->is_alpha || own->nodata.is_set || nodata.is_none)
            continue;
        const int data_band = cli_raster_data_bands(&input->raster, band);
        const cli_band *other = &theirs->bands[cli_raster_band_of(theirs, data_band)];
        own->nodata = other->declared.is_set ? other->nodata : own->nodata;
    }
    input->raster.bits = theirs->bits == input->raster.bits ? theirs->bits : 0;
    CLP_TRY(describe(context, theirs->shape, may_have_holes(theirs)));
    memcpy(context->base.raster.block, theirs->block, sizeof theirs->block);
    return CLPLACE_OK;
}

static bool has_same_nodata(const cli_raster *a, const cli_raster *b)
{
    bool is_same = a->is_float16 == b->is_float16;
    for (int band = 0; band < cli_raster_data_bands(a, a->band_count); band++)
        is_same &= cli_number_equals(a->bands[cli_raster_band_of(a, band)].nodata,
                                     b->bands[cli_raster_band_of(b, band)].nodata);
    return is_same;
}

static bool has_gaps(const cli_neighbours *neighbours, const cli_halo *halo)
{
    const cli_survey_place *place = &neighbours->place;
    const cli_halo_parts around = cli_halo_around(halo, place->area, place->shape);
    bool is_covered = true;
    for (int i = 0; i < around.count; i++)
        is_covered &= cli_tiles_cover(neighbours->tiles, neighbours->count, around.parts[i]);
    return !is_covered;
}

clplace_status cli_context_of_survey(cli_context *context, cli_source *input, cli_number nodata,
                                     const cli_neighbours *neighbours, const cli_halo *halo)
{
    const cli_raster *own = &input->raster;
    *context = (cli_context){.input = input, .place = neighbours->place.area, .nodata = nodata};
    if (!cli_raster_fits(own, context->place, neighbours->place.type))
        return cli_fail("it has changed since the run began");
    CLP_TRY(cli_neighbours_open(&context->neighbours, neighbours, nodata));
    bool may_add_holes = has_gaps(neighbours, halo);
    context->has_one_nodata = true;
    for (size_t i = 0; i < neighbours->count; i++) {
        cli_source *neighbour;
        CLP_TRY(cli_neighbours_source(&context->neighbours, i, &neighbour));
        const cli_raster *theirs = &neighbour->raster;
        if (cli_raster_data_bands(theirs, theirs->band_count) !=
            cli_raster_data_bands(own, own->band_count))
            return cli_fail("its neighbour '%s' has changed since the run began", neighbour->path);
        may_add_holes |= may_have_holes(theirs);
        input->raster.bits = theirs->bits == own->bits ? own->bits : 0;
        context->has_one_nodata &= has_same_nodata(own, theirs);
    }
    return describe(context, neighbours->place.shape, may_add_holes || !context->has_one_nodata);
}

clplace_status cli_context_feed(cli_context *context, cli_source *input_feed,
                                const char *spill_folder)
{
    context->input_feed = input_feed;
    context->neighbours.spill_folder = spill_folder;
    return context->mosaic ? cli_unpack(context->mosaic, spill_folder, &context->mosaic_feed)
                           : CLPLACE_OK;
}

void cli_context_close(cli_context *context)
{
    cli_source_close(context->mosaic_feed);
    cli_neighbours_close(&context->neighbours);
    free(context->base.raster.bands);
    *context = (cli_context){0};
}

static clplace_status digest_rows(cli_context *context, int band, cli_rectangle rows,
                                  clp_digest *digest)
{
    const cli_nodata none = {.type = context->base.raster.type};
    const size_t count = cli_rectangle_cells(rows);
    const size_t cell_size = clplace_type_size(none.type);
    char *cells = calloc(count, cell_size + 1);
    if (!cells)
        return clp_fail_host_memory();
    uint8_t *holes = (uint8_t *)cells + count * cell_size;
    const clplace_status status = read_with_holes(context, band, rows, cells, holes);
    cli_nodata_fill(&none, cells, count, holes);
    cli_digest_extend(digest, clp_digest_of_bytes(cells, count * (cell_size + 1)).hex);
    free(cells);
    return status;
}

static clplace_status digest_part(cli_context *context, int band, cli_rectangle part,
                                  clp_digest *digest)
{
    cli_digest_extend_area(digest, part, context->place);
    const int64_t step = clp_max(DIGEST_CELLS / (part.right - part.left), 1);
    for (cli_rectangle rows = part; rows.top < part.bottom; rows.top += step) {
        rows.bottom = clp_min(rows.top + step, part.bottom);
        CLP_TRY(digest_rows(context, band, rows, digest));
    }
    return CLPLACE_OK;
}

clplace_status cli_context_digest(cli_context *context, const cli_halo *halo, clp_digest *digest)
{
    const cli_raster *input = &context->input->raster;
    const cli_halo_parts around = cli_halo_around(halo, context->place, context->base.raster.shape);
    *digest = (clp_digest){""};
    cli_digest_extend(digest, clplace_type_name(input->type));
    for (int band = 0; band < input->band_count; band++) {
        if (input->bands[band].is_alpha)
            continue;
        const cli_number nodata = input->bands[band].nodata;
        cli_digest_extend(digest, nodata.is_set ? cli_number_format(nodata).text : "none");
        for (int i = 0; i < around.count; i++)
            CLP_TRY(digest_part(context, band, around.parts[i], digest));
    }
    return CLPLACE_OK;
}
