#include "bundle/finite.h"

#include "exec/array.h"

#include <clplace/memory.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    BAND_ELEMENTS = 1 << 20
};

/* These bits are all set in an infinity and in NaN. An integer type has none. */
static uint64_t exponent_bits(clplace_type type)
{
    return type == CLPLACE_FLOAT16    ? 0x7C00
           : type == CLPLACE_BFLOAT16 ? 0x7F80
           : type == CLPLACE_FLOAT32  ? 0x7F800000
           : type == CLPLACE_FLOAT64  ? 0x7FF0000000000000
                                      : 0;
}

/* Adapters are read only on little-endian machines. The constant sizes make these plain loads. */
static uint64_t bits_at(const char *element, size_t size)
{
    uint64_t bits = 0;
    if (size == sizeof(uint16_t))
        memcpy(&bits, element, sizeof(uint16_t));
    else if (size == sizeof(uint32_t))
        memcpy(&bits, element, sizeof(uint32_t));
    else
        memcpy(&bits, element, sizeof bits);
    return bits;
}

/* `start` counts the weight's elements before these. */
static clplace_status check_band(const clp_view *band, int64_t start, int64_t row_length)
{
    const uint64_t exponent = exponent_bits(band->type);
    const size_t size = clplace_type_size(band->type);
    for (int64_t i = 0; i < band->shape[0]; i++) {
        const uint64_t bits = bits_at(band->data + (size_t)i * size, size);
        if ((bits & exponent) != exponent)
            continue;
        const int64_t row = (start + i) / row_length;
        if (bits & ~exponent & (exponent - 1))
            return clp_fail_argument("the result is not finite: row %" PRId64 " has NaN", row);
        return clp_fail_argument("the result is not finite: row %" PRId64
                                 " has an infinity, or a number too large for %s",
                                 row, clplace_type_name(band->type));
    }
    return CLPLACE_OK;
}

/* `space` has room for a band of a device array, and is NULL for a host array. */
static clplace_status check_bands(const clplace_array *rows, int64_t first_row, void *space)
{
    const clp_view *view = &rows->view;
    const int64_t row_length = clp_product(&view->shape[1], view->rank - 1);
    const int64_t count = view->shape[0] * row_length;
    for (int64_t start = 0; start < count; start += BAND_ELEMENTS) {
        const int64_t length = clp_min(BAND_ELEMENTS, count - start);
        clplace_array band = *rows;
        band.view = clp_view_dense(view->data, view->type, 1, &length);
        band.view.storage = view->storage;
        clp_view_advance(&band.view, start * band.view.strides[0]);
        clplace_array copy = {.view = clp_view_dense(space, view->type, 1, &length)};
        if (space)
            CLP_TRY(clplace_array_download(&band, &copy));
        CLP_TRY(check_band(space ? &copy.view : &band.view, first_row * row_length + start,
                           row_length));
    }
    return CLPLACE_OK;
}

clplace_status clp_check_finite(const clplace_array *rows, int64_t first_row)
{
    if (!exponent_bits(rows->view.type))
        return CLPLACE_OK;
    if (!rows->view.storage)
        return check_bands(rows, first_row, NULL);
    void *space = malloc(BAND_ELEMENTS * clplace_type_size(rows->view.type));
    const clplace_status status =
        space ? check_bands(rows, first_row, space) : clp_fail_host_memory();
    free(space);
    return status;
}
