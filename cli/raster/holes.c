#include "raster/holes.h"

#include "base/error.h"
#include "base/type.h"
#include "formats/walk.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A pass over one alpha band. */
typedef struct alpha_pass {
    cli_holes *holes;
    int band;
    cli_cell opaque; /* This is the band's highest value. */
} alpha_pass;

static int first_band(const cli_raster *raster, bool is_alpha)
{
    int band = 0;
    while (band < raster->band_count && raster->bands[band].is_alpha != is_alpha)
        band++;
    return band;
}

clplace_status cli_holes_open(cli_holes *holes, cli_sink *sink, bool keeps_holes)
{
    const cli_sink_plan *plan = &sink->plan;
    const cli_raster *raster = &plan->source->raster;
    const bool has_alpha = !plan->band_count && first_band(raster, true) < raster->band_count;
    /* Where holes keep their place and cells can mark the rest, the mask stays as it was. */
    const bool is_carried = keeps_holes && (plan->nodata.is_set || clp_type_is_float(plan->type));
    *holes = (cli_holes){.sink = sink,
                         .is_marked =
                             plan->has_mask || (has_alpha && raster->mask != CLI_MASK_PER_BAND)};
    holes->needs_results = holes->is_marked && !is_carried;
    return holes->needs_results
               ? cli_spill_create(sink->staging, raster, CLPLACE_UINT8, 1, &holes->valid)
               : CLPLACE_OK;
}

void cli_holes_close(cli_holes *holes)
{
    if (holes->needs_results && holes->valid.file >= 0)
        (void)close(holes->valid.file);
}

static size_t count_cells(const cli_holes *holes, const cli_box *box)
{
    return (size_t)cli_box_cells(box, holes->sink->plan.source->raster.rank);
}

clplace_status cli_holes_add(cli_holes *holes, const cli_box *box, const uint8_t *mask)
{
    const size_t count = count_cells(holes, box);
    uint8_t *valid = calloc(count, 1);
    if (!valid)
        return clp_fail_host_memory();
    clplace_status status = cli_transfer_box(&holes->valid, CLI_READ, 0, box, valid);
    for (size_t i = 0; i < count; i++)
        valid[i] |= !mask[i];
    if (status == CLPLACE_OK)
        status = cli_transfer_box(&holes->valid, CLI_WRITE, 0, box, valid);
    free(valid);
    return status;
}

static clplace_status from_input(cli_holes *holes, clplace_status status)
{
    holes->blames_input = status != CLPLACE_OK;
    return status;
}

static clplace_status read_holes(cli_holes *holes, const cli_box *box, uint8_t *mask)
{
    cli_source *source = holes->sink->plan.source;
    if (!holes->needs_results)
        return from_input(holes, source->format->read_mask(
                                     source, first_band(&source->raster, false), box, mask));
    CLP_TRY(cli_transfer_box(&holes->valid, CLI_READ, 0, box, mask));
    for (size_t i = count_cells(holes, box); i > 0; i--, mask++)
        *mask = !*mask;
    return CLPLACE_OK;
}

static clplace_status write_mask(void *user, const cli_box *box, void *mask)
{
    cli_holes *holes = user;
    CLP_TRY(read_holes(holes, box, mask));
    return holes->sink->format->write_mask(holes->sink, box, mask);
}

static clplace_status read_alpha(const alpha_pass *pass, const cli_box *box, void *cells)
{
    const cli_sink_plan *plan = &pass->holes->sink->plan;
    return from_input(pass->holes,
                      plan->source->format->read(plan->source, pass->band, box, plan->type, cells));
}

static clplace_status find_opaque(void *user, const cli_box *box, void *cells)
{
    alpha_pass *pass = user;
    const clplace_type type = pass->holes->sink->plan.type;
    const size_t size = clplace_type_size(type);
    CLP_TRY(read_alpha(pass, box, cells));
    const uint8_t *alpha = cells;
    for (size_t i = count_cells(pass->holes, box); i > 0; i--, alpha += size) {
        if (clp_type_read(type, alpha) > clp_type_read(type, &pass->opaque))
            memcpy(&pass->opaque, alpha, size);
    }
    return CLPLACE_OK;
}

/* Clears alpha where a hole has grown, and makes it opaque where one was filled. */
static clplace_status mend_alpha(const alpha_pass *pass, const cli_box *box, uint8_t *alpha)
{
    const clplace_type type = pass->holes->sink->plan.type;
    const size_t size = clplace_type_size(type);
    const size_t count = count_cells(pass->holes, box);
    uint8_t *mask = alpha + count * size;
    CLP_TRY(read_holes(pass->holes, box, mask));
    for (size_t i = 0; i < count; i++, alpha += size) {
        if (mask[i])
            memset(alpha, 0, size);
        else if (clp_type_read(type, alpha) == 0)
            memcpy(alpha, &pass->opaque, size);
    }
    return CLPLACE_OK;
}

static clplace_status write_alpha(void *user, const cli_box *box, void *cells)
{
    const alpha_pass *pass = user;
    cli_sink *sink = pass->holes->sink;
    CLP_TRY(read_alpha(pass, box, cells));
    if (pass->holes->is_marked)
        CLP_TRY(mend_alpha(pass, box, cells));
    return sink->format->write(sink, pass->band, box, cells);
}

static clplace_status carry_alpha(cli_holes *holes, int band)
{
    const cli_sink *sink = holes->sink;
    const cli_raster *raster = &sink->plan.source->raster;
    const size_t size = clplace_type_size(sink->plan.type);
    alpha_pass pass = {holes, band, {.u64 = 0}};
    if (holes->is_marked)
        CLP_TRY(cli_walk(raster, raster->block, size, find_opaque, &pass));
    return cli_walk(raster, sink->block, size + 1, write_alpha, &pass);
}

clplace_status cli_holes_write(cli_holes *holes)
{
    const cli_sink *sink = holes->sink;
    const cli_raster *raster = &sink->plan.source->raster;
    for (int band = 0; band < raster->band_count && !sink->plan.band_count; band++) {
        if (raster->bands[band].is_alpha)
            CLP_TRY(carry_alpha(holes, band));
    }
    return sink->plan.has_mask ? cli_walk(raster, sink->block, 1, write_mask, holes) : CLPLACE_OK;
}
