#include "formats/npy.h"

#include "base/text.h"
#include "formats/npy_header.h"
#include "formats/stored_array.h"
#include "message.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CHEAP_RUN = 512 /* A read of this many cells is worth its system call. */
};

typedef struct npy_source {
    cli_source base;
    cli_band band;
    cli_npy_header header;
    cli_stored_array array; /* for Fortran order, the transpose */
} npy_source;

typedef struct npy_sink {
    cli_sink base;
    cli_stored_array array; /* the first band */
} npy_sink;

/* An NPZ file is a zip archive of NPY files, so its first member's name tells it from others. */
static bool is_npz(const unsigned char head[CLI_PROBE_SIZE])
{
    enum {
        NAME_LENGTH_AT = 26,
        NAME_AT = 30
    };
    const int end = NAME_AT + head[NAME_LENGTH_AT] + 256 * head[NAME_LENGTH_AT + 1];
    return memcmp(head, "PK\3\4", 4) == 0 && end <= CLI_PROBE_SIZE &&
           memcmp(head + end - 4, ".npy", 4) == 0;
}

static bool npy_reads(const unsigned char head[CLI_PROBE_SIZE])
{
    return memcmp(head, CLI_NPY_MAGIC, CLI_NPY_MAGIC_SIZE) == 0 || is_npz(head);
}

static clplace_status read_header(npy_source *npy)
{
    struct stat facts;
    if (npy->array.file < 0 || fstat(npy->array.file, &facts) != 0)
        return cli_fail_errno();
    unsigned char bytes[CLI_NPY_MAX_HEADER] = {0};
    const int64_t size = facts.st_size < CLI_NPY_MAX_HEADER ? facts.st_size : CLI_NPY_MAX_HEADER;
    CLP_TRY(cli_transfer_bytes(npy->array.file, CLI_READ, bytes, size, 0));
    if (is_npz(bytes))
        return cli_fail("it is an NPZ archive of arrays; unzip it, or save one array with "
                        "numpy.save");
    return cli_npy_header_parse(bytes, (size_t)size, facts.st_size, &npy->header);
}

static clplace_status npy_open(const char *path, cli_source **source)
{
    npy_source *npy = calloc(1, sizeof *npy);
    if (!npy)
        return clp_fail_host_memory();
    *source = &npy->base;
    npy->base = (cli_source){.format = &cli_npy_format, .path = path};
    npy->array.file = open(path, O_RDONLY | O_CLOEXEC);
    CLP_TRY(read_header(npy));

    const cli_npy_header *header = &npy->header;
    npy->base.raster = (cli_raster){
        .type = header->type, .rank = header->rank, .band_count = 1, .bands = &npy->band};
    npy->array.rank = header->rank;
    npy->array.cell_size = (int64_t)clplace_type_size(header->type);
    npy->array.offset = header->data_offset;
    for (int axis = 0; axis < header->rank; axis++) {
        const int stored_axis = header->is_fortran_order ? header->rank - 1 - axis : axis;
        npy->base.raster.shape[axis] = npy->array.shape[stored_axis] = header->shape[axis];
    }
    /*
     * Whole runs of cells are read, because a short run costs a system call just as a long one
     * does.
     */
    npy->base.raster.block[header->is_fortran_order ? 0 : header->rank - 1] = CHEAP_RUN;
    return CLPLACE_OK;
}

/* Copies the cells of `box` from Fortran order into C order. */
static void transpose(const char *from, char *to, const cli_box *box, int rank, int64_t cell_size)
{
    int64_t strides[CLPLACE_MAX_RANK] = {cell_size};
    for (int axis = 1; axis < rank; axis++)
        strides[axis] = strides[axis - 1] * box->extent[axis - 1];
    int64_t index[CLPLACE_MAX_RANK] = {0};
    int64_t offset = 0;
    for (int64_t left = cli_box_cells(box, rank); left > 0; left--) {
        to = mempcpy(to, from + offset, (size_t)cell_size);
        for (int axis = rank - 1; axis >= 0; axis--) {
            offset += strides[axis];
            if (++index[axis] < box->extent[axis])
                break;
            offset -= strides[axis] * index[axis];
            index[axis] = 0;
        }
    }
}

static clplace_status read_transposed(const cli_stored_array *array, const cli_box *box,
                                      char *cells)
{
    cli_box stored = {{0}, {0}};
    for (int axis = 0; axis < array->rank; axis++) {
        stored.start[array->rank - 1 - axis] = box->start[axis];
        stored.extent[array->rank - 1 - axis] = box->extent[axis];
    }
    char *buffer = calloc((size_t)cli_box_cells(box, array->rank) + 1, (size_t)array->cell_size);
    if (!buffer)
        return clp_fail_host_memory();
    const clplace_status status = cli_transfer_box(array, CLI_READ, 0, &stored, buffer);
    if (status == CLPLACE_OK)
        transpose(buffer, cells, box, array->rank, array->cell_size);
    free(buffer);
    return status;
}

static void swap_bytes(unsigned char *cells, int64_t count, int64_t size)
{
    for (; count > 0; count--, cells += size) {
        for (int64_t i = 0; i < size / 2; i++) {
            const unsigned char byte = cells[i];
            cells[i] = cells[size - 1 - i];
            cells[size - 1 - i] = byte;
        }
    }
}

static clplace_status npy_read(cli_source *source, int band, const cli_box *box, clplace_type type,
                               void *cells)
{
    (void)band;
    (void)type;
    const npy_source *npy = (const npy_source *)source;
    CLP_TRY(npy->header.is_fortran_order ? read_transposed(&npy->array, box, cells)
                                         : cli_transfer_box(&npy->array, CLI_READ, 0, box, cells));
    const int64_t count = cli_box_cells(box, npy->array.rank);
    unsigned char *bytes = cells;
    if (npy->header.is_swapped)
        swap_bytes(bytes, count, npy->array.cell_size);
    for (int64_t i = 0; npy->header.is_bool && i < count; i++)
        bytes[i] = bytes[i] != 0;
    return CLPLACE_OK;
}

static void npy_close_source(cli_source *source)
{
    npy_source *npy = (npy_source *)source;
    if (npy->array.file >= 0)
        (void)close(npy->array.file);
    free(npy);
}

static bool npy_writes(const char *extension)
{
    return clp_text_matches(extension, "npy");
}

static clplace_status write_header(npy_sink *npy)
{
    const cli_raster *raster = &npy->base.plan.source->raster;
    int64_t shape[CLPLACE_MAX_RANK + 1] = {cli_sink_band_count(&npy->base.plan)};
    const int band_axes = shape[0] > 1 ? 1 : 0;
    memcpy(shape + band_axes, raster->shape, sizeof raster->shape);
    char text[CLI_NPY_WRITTEN_HEADER];
    npy->array.offset =
        (int64_t)cli_npy_header_format(npy->base.plan.type, raster->rank + band_axes, shape, text);
    return cli_transfer_bytes(npy->array.file, CLI_WRITE, text, npy->array.offset, 0);
}

static clplace_status npy_check_plan(const cli_sink_plan *plan, const char *path)
{
    (void)path;
    if (plan->options[0])
        return clp_fail_argument("an NPY file takes no creation option such as '%s'",
                                 plan->options[0]);
    if (plan->palette)
        return clp_fail_argument("an NPY file has no palette for --colormap; write .png or .tif");
    return CLPLACE_OK;
}

static clplace_status npy_create(const cli_sink_plan *plan, cli_staging *staging, cli_sink **sink)
{
    CLP_TRY(npy_check_plan(plan, staging->name));
    npy_sink *npy = calloc(1, sizeof *npy);
    if (!npy)
        return clp_fail_host_memory();
    *sink = &npy->base;
    npy->base = (cli_sink){.format = &cli_npy_format,
                           .plan = *plan,
                           .staging = staging,
                           .flips_rows = plan->source->raster.axes.is_flipped};
    npy->array = (cli_stored_array){.rank = plan->source->raster.rank,
                                    .cell_size = (int64_t)clplace_type_size(plan->type)};
    memcpy(npy->array.shape, plan->source->raster.shape, sizeof npy->array.shape);
    npy->array.file = open(staging->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    if (npy->array.file < 0)
        return cli_fail_errno();
    CLP_TRY(cli_check_room(&npy->array, cli_sink_band_count(plan)));
    return write_header(npy);
}

static clplace_status npy_write(cli_sink *sink, int band, const cli_box *box, const void *cells)
{
    return cli_transfer_box(&((const npy_sink *)sink)->array, CLI_WRITE, band, box, (void *)cells);
}

static clplace_status npy_finish(cli_sink *sink)
{
    npy_sink *npy = (npy_sink *)sink;
    const int file = npy->array.file;
    npy->array.file = -1;
    return close(file) == 0 ? CLPLACE_OK : cli_fail_errno();
}

static void npy_close_sink(cli_sink *sink)
{
    npy_sink *npy = (npy_sink *)sink;
    if (npy->array.file >= 0)
        (void)close(npy->array.file);
    free(npy);
}

const cli_format cli_npy_format = {
    .reads = npy_reads,
    .open = npy_open,
    .read = npy_read,
    .close_source = npy_close_source,
    .writes = npy_writes,
    .check_plan = npy_check_plan,
    .create = npy_create,
    .write = npy_write,
    .finish = npy_finish,
    .close_sink = npy_close_sink,
};
