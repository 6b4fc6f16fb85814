#include "memory/file_array.h"

#include "base/scratch_file.h"
#include "memory/stream.h"

#include <string.h>

enum {
    PANEL_COLUMNS = 128
};

/* Counts the rows of the array's box that lie before a row of the part at `start`. */
static int64_t rows_before(const clp_region *box, const int64_t *start, const int64_t *index)
{
    int64_t rows = 0;
    for (int axis = 0; axis < box->rank - 1; axis++)
        rows = rows * box->count[axis] + start[axis] + index[axis] - box->start[axis];
    return rows;
}

/* Adds the columns of a part that lie in one panel, and in the box. */
static void add_panel(const clp_file_array *array, clp_file_transfer *transfer, int64_t panel,
                      const int64_t *start, const int64_t *count, char *cells)
{
    const clp_region *box = &array->box;
    const int last = box->rank - 1;
    const int64_t size = (int64_t)clplace_type_size(array->view.type);
    const int64_t left = clp_max(panel * PANEL_COLUMNS, box->start[last]);
    const int64_t right = clp_min((panel + 1) * PANEL_COLUMNS, box->start[last] + box->count[last]);
    const int64_t first = clp_max(left, start[last]);
    const int64_t columns = clp_min(right, start[last] + count[last]) - first;
    const int64_t origin = (left - box->start[last]) * clp_product(box->count, last) + first - left;
    int64_t index[CLPLACE_MAX_RANK] = {0};
    cells += (first - start[last]) * size;
    do {
        const int64_t place = origin + rows_before(box, start, index) * (right - left);
        clp_file_transfer_add(transfer, place * size, cells, (size_t)(columns * size));
        cells += count[last] * size;
    } while (clp_index_next(index, count, last));
}

static int move_part(clp_file_array *array, bool writes, const int64_t *start, const int64_t *count,
                     void *cells)
{
    const int last = array->box.rank - 1;
    clp_file_transfer transfer = {array->file, .writes = writes};
    for (int64_t panel = start[last] / PANEL_COLUMNS;
         panel * PANEL_COLUMNS < start[last] + count[last]; panel++)
        add_panel(array, &transfer, panel, start, count, cells);
    const int error = clp_file_transfer_flush(&transfer);
    if (error)
        array->error = error;
    return error;
}

static int read_part(void *user, const int64_t *start, const int64_t *count, void *cells)
{
    return move_part(user, false, start, count, cells);
}

static int write_part(void *user, const int64_t *start, const int64_t *count, const void *cells)
{
    return move_part(user, true, start, count, (void *)cells);
}

clplace_status clp_file_array_init(clp_file_array *array, clplace_type type,
                                   const clp_region *whole, const clp_region *box)
{
    *array =
        (clp_file_array){clp_view_dense(NULL, type, whole->rank, whole->count), *box, .file = -1};
    clplace_stream callbacks = {.read = read_part, .write = write_part, .user = array};
    callbacks.block[whole->rank - 1] = PANEL_COLUMNS;
    return clp_stream_create(&callbacks, &array->view, &array->view.stream);
}

void clp_file_array_clear(clp_file_array *array)
{
    clp_file_array_close(array);
    clp_stream_release(array->view.stream);
}

clplace_status clp_file_array_open(clp_file_array *array)
{
    const int64_t size = (int64_t)clplace_type_size(array->view.type);
    return clp_scratch_file_open(clp_region_cells(&array->box) * size, &array->file);
}

void clp_file_array_close(clp_file_array *array)
{
    clp_scratch_file_close(array->file);
    array->file = -1;
}

clplace_status clp_file_array_check(const clp_file_array *array)
{
    const int error = array->error;
    return error ? clp_fail(CLPLACE_ERROR_SYSTEM, CLPLACE_LAYER_HOST, error,
                            "a scratch file cannot be read or written: %s", strerror(error))
                 : CLPLACE_OK;
}
