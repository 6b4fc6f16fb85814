#include "raster/unpacked.h"

#include "base/region.h"
#include "formats/scratch.h"
#include "formats/stored_array.h"
#include "message.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    FEW_BANDS = 4,
    CHUNK_BYTES = 4 << 20
};

/* A chunk is a column of blocks in one plane. The spill holds its bands one after the other. */
typedef struct unpacked {
    cli_source base;
    cli_source *packed;
    const char *folder;
    int file; /* It is negative until the first read. */
    int64_t file_bytes;
    int64_t cell_size, block_rows;
    int64_t chunk[CLPLACE_MAX_RANK], counts[CLPLACE_MAX_RANK];
    /* Each chunk's end in the spill, or 0 until it is there. It is NULL if reads are passed on. */
    int64_t *ends;
} unpacked;

static clplace_status about_spill(clplace_status status)
{
    if (status != CLPLACE_OK)
        clp_error_prefix("its bands cannot be unpacked beside the output");
    return status;
}

static clplace_status open_spill(unpacked *copy)
{
    char path[PATH_MAX];
    CLP_TRY(cli_path_join(path, copy->folder, CLI_SCRATCH_PREFIX ".XXXXXX"));
    copy->file = mkostemp(path, O_CLOEXEC);
    return copy->file >= 0 && unlink(path) == 0 ? CLPLACE_OK : cli_fail_errno();
}

/* A decoder keeps only its last block, so all bands of one block are read before the next. */
static clplace_status decode(const unpacked *copy, const cli_box *chunk, char *cells)
{
    cli_source *packed = copy->packed;
    const cli_raster *raster = &packed->raster;
    const int y = raster->rank - 2;
    const int64_t row_bytes = chunk->extent[y + 1] * copy->cell_size;
    cli_box block = *chunk;
    for (int64_t row = 0; row < chunk->extent[y]; row += copy->block_rows) {
        block.start[y] = chunk->start[y] + row;
        block.extent[y] = clp_min(copy->block_rows, chunk->extent[y] - row);
        for (int band = 0; band < raster->band_count; band++)
            CLP_TRY(packed->format->read(packed, band, &block, raster->type,
                                         cells + (band * chunk->extent[y] + row) * row_bytes));
    }
    return CLPLACE_OK;
}

static clplace_status spill_chunk(unpacked *copy, const cli_box *chunk, int64_t bytes, int64_t *end)
{
    if (copy->file < 0)
        CLP_TRY(about_spill(open_spill(copy)));
    char *cells = malloc((size_t)bytes);
    clplace_status status = cells ? decode(copy, chunk, cells) : clp_fail_host_memory();
    if (status == CLPLACE_OK)
        status =
            about_spill(cli_transfer_bytes(copy->file, CLI_WRITE, cells, bytes, copy->file_bytes));
    free(cells);
    if (status == CLPLACE_OK)
        *end = copy->file_bytes += bytes;
    return status;
}

/* Copies the rows that a box shares with one band of a chunk, which starts at `offset`. */
static clplace_status copy_rows(const unpacked *copy, const cli_box *chunk, int64_t offset,
                                const cli_box *box, char *cells)
{
    const int y = copy->base.raster.rank - 2;
    const int x = y + 1;
    const int64_t top = clp_max(chunk->start[y], box->start[y]);
    const int64_t left = clp_max(chunk->start[x], box->start[x]);
    const int64_t rows =
        clp_min(chunk->start[y] + chunk->extent[y], box->start[y] + box->extent[y]) - top;
    const int64_t columns =
        clp_min(chunk->start[x] + chunk->extent[x], box->start[x] + box->extent[x]) - left;
    int64_t first_row = 0;
    for (int axis = 0; axis <= y; axis++)
        first_row = first_row * box->extent[axis] + (axis < y ? chunk->start[axis] : top) -
                    box->start[axis];
    const int64_t size = copy->cell_size;
    const int64_t row_bytes = chunk->extent[x] * size;
    char *read = malloc((size_t)(rows * row_bytes) + 1);
    if (!read)
        return clp_fail_host_memory();
    const clplace_status status = cli_transfer_bytes(copy->file, CLI_READ, read, rows * row_bytes,
                                                     offset + (top - chunk->start[y]) * row_bytes);
    for (int64_t row = 0; row < rows && status == CLPLACE_OK; row++)
        memcpy(cells + ((first_row + row) * box->extent[x] + left - box->start[x]) * size,
               read + row * row_bytes + (left - chunk->start[x]) * size, (size_t)(columns * size));
    free(read);
    return about_spill(status);
}

/* `index` counts chunks along each axis, from the first that the box touches. */
static clplace_status read_chunk(unpacked *copy, const int64_t *index, int band, const cli_box *box,
                                 char *cells)
{
    const cli_raster *raster = &copy->base.raster;
    cli_box chunk = {{0}, {0}};
    int64_t number = 0;
    for (int axis = 0; axis < raster->rank; axis++) {
        const int64_t place = box->start[axis] / copy->chunk[axis] + index[axis];
        number = number * copy->counts[axis] + place;
        chunk.start[axis] = place * copy->chunk[axis];
        chunk.extent[axis] = clp_min(copy->chunk[axis], raster->shape[axis] - chunk.start[axis]);
    }
    const int64_t band_bytes = cli_box_cells(&chunk, raster->rank) * copy->cell_size;
    int64_t *end = &copy->ends[number];
    if (*end == 0)
        CLP_TRY(spill_chunk(copy, &chunk, band_bytes * raster->band_count, end));
    return copy_rows(copy, &chunk, *end - (raster->band_count - band) * band_bytes, box, cells);
}

static clplace_status read_cells(cli_source *source, int band, const cli_box *box,
                                 clplace_type type, void *cells)
{
    unpacked *copy = (unpacked *)source;
    const int rank = source->raster.rank;
    if (!copy->ends || type != source->raster.type || cli_box_cells(box, rank) == 0)
        return copy->packed->format->read(copy->packed, band, box, type, cells);
    int64_t touched[CLPLACE_MAX_RANK] = {0};
    int64_t index[CLPLACE_MAX_RANK] = {0};
    for (int axis = 0; axis < rank; axis++)
        touched[axis] = clp_divide_up(box->start[axis] + box->extent[axis], copy->chunk[axis]) -
                        box->start[axis] / copy->chunk[axis];
    do
        CLP_TRY(read_chunk(copy, index, band, box, cells));
    while (clp_index_next(index, touched, rank));
    return CLPLACE_OK;
}

static clplace_status read_mask(cli_source *source, int band, const cli_box *box, uint8_t *mask)
{
    cli_source *packed = ((unpacked *)source)->packed;
    return packed->format->read_mask(packed, band, box, mask);
}

static void close_source(cli_source *source)
{
    unpacked *copy = (unpacked *)source;
    if (copy->file >= 0)
        (void)close(copy->file);
    free(copy->ends);
    free(copy);
}

/* Returns the number of chunks, which saturates. */
static int64_t lay_out_chunks(unpacked *copy)
{
    const cli_raster *raster = &copy->packed->raster;
    const int y = raster->rank - 2;
    const int64_t columns = clp_max(raster->block[y + 1], 1);
    const int64_t rows = CHUNK_BYTES / (columns * copy->cell_size * raster->band_count);
    copy->block_rows = clp_max(raster->block[y], 1);
    cli_box all = {{0}, {0}};
    for (int axis = 0; axis < raster->rank; axis++) {
        copy->chunk[axis] = axis < y   ? 1
                            : axis > y ? columns
                                       : clp_max(rows / copy->block_rows, 1) * copy->block_rows;
        all.extent[axis] = copy->counts[axis] =
            clp_divide_up(raster->shape[axis], copy->chunk[axis]);
    }
    return cli_box_cells(&all, raster->rank);
}

clplace_status cli_unpack(cli_source *packed, const char *folder, cli_source **source)
{
    static const cli_format format = {
        .read = read_cells, .read_mask = read_mask, .close_source = close_source};
    const cli_raster *raster = &packed->raster;
    unpacked *copy = malloc(sizeof *copy);
    *source = (cli_source *)copy;
    if (!copy)
        return clp_fail_host_memory();
    *copy = (unpacked){{&format, packed->path, *raster},
                       packed,
                       folder,
                       .file = -1,
                       .cell_size = (int64_t)clplace_type_size(raster->type)};
    if (!raster->is_interleaved || raster->band_count <= FEW_BANDS)
        return CLPLACE_OK;
    memset(copy->base.raster.block, 0, sizeof raster->block);
    copy->ends = calloc((size_t)lay_out_chunks(copy), sizeof *copy->ends);
    return copy->ends ? CLPLACE_OK : clp_fail_host_memory();
}
