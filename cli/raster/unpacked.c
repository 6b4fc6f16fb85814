#include "raster/unpacked.h"

#include "base/error.h"
#include "formats/stored_array.h"
#include "formats/walk.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FEW_BANDS = 4
};

typedef struct unpacked {
    cli_source base;
    cli_source *packed;
    cli_stored_array spill;
} unpacked;

bool cli_is_worth_unpacking(const cli_raster *raster)
{
    return raster->is_interleaved && raster->band_count > FEW_BANDS;
}

static clplace_status read_cells(cli_source *source, int band, const cli_box *box,
                                 clplace_type type, void *cells)
{
    const unpacked *copy = (const unpacked *)source;
    if (type != source->raster.type)
        return copy->packed->format->read(copy->packed, band, box, type, cells);
    return cli_transfer_box(&copy->spill, CLI_READ, band, box, cells);
}

static clplace_status read_mask(cli_source *source, int band, const cli_box *box, uint8_t *mask)
{
    cli_source *packed = ((unpacked *)source)->packed;
    return packed->format->read_mask(packed, band, box, mask);
}

static void close_source(cli_source *source)
{
    unpacked *copy = (unpacked *)source;
    if (copy->spill.file >= 0)
        (void)close(copy->spill.file);
    free(copy);
}

/* A box is small enough for its decoded blocks to stay cached from one band to the next. */
static clplace_status unpack_box(void *user, const cli_box *box, void *cells)
{
    const unpacked *copy = user;
    cli_source *packed = copy->packed;
    for (int band = 0; band < packed->raster.band_count; band++) {
        CLP_TRY(packed->format->read(packed, band, box, packed->raster.type, cells));
        if (cli_transfer_box(&copy->spill, CLI_WRITE, band, box, cells) != CLPLACE_OK) {
            clp_error_prefix("its bands cannot be unpacked beside the output");
            return CLPLACE_ERROR_SYSTEM;
        }
    }
    return CLPLACE_OK;
}

clplace_status cli_unpack(cli_source *packed, const cli_staging *staging, cli_source **source)
{
    static const cli_format format = {
        .read = read_cells, .read_mask = read_mask, .close_source = close_source};
    const cli_raster *raster = &packed->raster;
    unpacked *copy = malloc(sizeof *copy);
    if (!copy)
        return clp_fail_host_memory();
    *copy = (unpacked){.base = {&format, packed->path, *raster}, .packed = packed};
    memset(copy->base.raster.block, 0, sizeof raster->block);
    *source = &copy->base;
    CLP_TRY(cli_spill_create(staging, raster, raster->type, raster->band_count, &copy->spill));
    return cli_walk(raster, raster->block, raster->band_count * clplace_type_size(raster->type),
                    unpack_box, copy);
}
