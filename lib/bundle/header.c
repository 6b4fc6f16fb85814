#include "bundle/header.h"

#include "base/error.h"
#include "base/json_text.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef struct dtype {
    const char *name;
    int bits;
    clplace_type type;
} dtype;

static const dtype dtypes[] = {
    {"F16", 16, CLPLACE_FLOAT16},
    {"BF16", 16, CLPLACE_BFLOAT16},
    {"F32", 32, CLPLACE_FLOAT32},
    {"F64", 64, CLPLACE_FLOAT64},
    {"I8", 8, CLPLACE_INT8},
    {"U8", 8, CLPLACE_UINT8},
    {"I16", 16, CLPLACE_INT16},
    {"U16", 16, CLPLACE_UINT16},
    {"I32", 32, CLPLACE_INT32},
    {"U32", 32, CLPLACE_UINT32},
    {"I64", 64, CLPLACE_INT64},
    {"U64", 64, CLPLACE_UINT64},
    {"BOOL", 8, CLPLACE_OPAQUE},
    {"C64", 64, CLPLACE_OPAQUE},
    {"F4", 4, CLPLACE_OPAQUE},
    {"F6_E2M3", 6, CLPLACE_OPAQUE},
    {"F6_E3M2", 6, CLPLACE_OPAQUE},
    {"F8_E4M3", 8, CLPLACE_OPAQUE},
    {"F8_E5M2", 8, CLPLACE_OPAQUE},
    {"F8_E8M0", 8, CLPLACE_OPAQUE},
    {"F8_E4M3FNUZ", 8, CLPLACE_OPAQUE},
    {"F8_E5M2FNUZ", 8, CLPLACE_OPAQUE},
};

/*
 * These are the signatures of files that are often mistaken for a model, so that the error can name
 * them.
 */
static const struct {
    const char *start;
    const char *what;
} strangers[] = {
    {"version ", "a Git LFS pointer; fetch the file with 'git lfs pull'"},
    {"PK\3\4", "a ZIP archive, such as a PyTorch checkpoint, not safetensors"},
    {"GGUF", "GGUF, not safetensors"},
};

static clplace_status refuse_length(const unsigned char *start, uint64_t length)
{
    for (size_t i = 0; i < CLP_COUNT(strangers); i++) {
        if (memcmp(start, strangers[i].start, strlen(strangers[i].start)) == 0)
            return clp_fail_argument("it is %s", strangers[i].what);
    }
    return clp_fail_argument("it is not safetensors: its header would have %" PRIu64
                             " bytes, and the most is %d",
                             length, CLP_MAX_JSON_BYTES);
}

clplace_status clp_header_length(const unsigned char start[CLP_LENGTH_BYTES], int64_t file_bytes,
                                 int64_t *length)
{
    uint64_t given = 0;
    for (int i = 0; i < CLP_LENGTH_BYTES; i++)
        given |= (uint64_t)start[i] << 8 * i;
    if (given > CLP_MAX_JSON_BYTES)
        return refuse_length(start, given);
    *length = (int64_t)given;
    if (*length > file_bytes - CLP_LENGTH_BYTES)
        return clp_fail_argument(
            "it is cut short: it ends within its header, after %" PRId64 " bytes", file_bytes);
    return CLPLACE_OK;
}

static const dtype *find_dtype(const char *name)
{
    for (size_t i = 0; i < CLP_COUNT(dtypes); i++) {
        if (strcmp(name, dtypes[i].name) == 0)
            return &dtypes[i];
    }
    return NULL;
}

/* Returns -1 unless the item is a whole number that is not negative. */
static int64_t count_at(const json_t *list, size_t index)
{
    const json_t *item = json_array_get(list, index);
    return json_is_integer(item) && json_integer_value(item) >= 0 ? json_integer_value(item) : -1;
}

static clplace_status read_place(clp_tensor *tensor, const json_t *offsets, int64_t data_bytes)
{
    const int64_t begin = count_at(offsets, 0);
    const int64_t end = count_at(offsets, 1);
    if (json_array_size(offsets) != 2 || begin < 0 || end < begin)
        return clp_fail_argument("its data_offsets are not two byte counts in rising order");
    if (end > data_bytes)
        return clp_fail_argument("its offsets %" PRId64 " to %" PRId64 " are out of range: the "
                                 "data has %" PRId64 " bytes, so the file may be cut short",
                                 begin, end, data_bytes);
    tensor->offset = begin;
    tensor->bytes = end - begin;
    return CLPLACE_OK;
}

static clplace_status count_elements(const json_t *shape, int64_t *count)
{
    if (!json_is_array(shape))
        return clp_fail_argument("its shape is not a list");
    int64_t product = 1; /* leaves out zeros, so that no part of a shape overflows either */
    bool is_empty = false;
    for (size_t axis = 0; axis < json_array_size(shape); axis++) {
        const int64_t extent = count_at(shape, axis);
        if (extent < 0)
            return clp_fail_argument("axis %zu of its shape is not a count", axis);
        if (extent > INT64_MAX / 64 / product)
            return clp_fail_argument("its shape is too large");
        is_empty |= extent == 0;
        product *= extent ? extent : 1;
    }
    *count = is_empty ? 0 : product;
    return CLPLACE_OK;
}

static clp_form form_of(const clp_tensor *tensor, const dtype *known)
{
    const size_t rank = json_array_size(tensor->shape);
    if (!known || known->type == CLPLACE_OPAQUE || rank > CLPLACE_MAX_RANK)
        return (clp_form){CLPLACE_OPAQUE, 1, {tensor->bytes}};
    clp_form form = {known->type, rank ? (int)rank : 1, {1}};
    for (size_t axis = 0; axis < rank; axis++)
        form.shape[axis] = count_at(tensor->shape, axis);
    return form;
}

static clplace_status read_tensor(clp_tensor *tensor, const json_t *description, int64_t data_bytes)
{
    tensor->dtype = clp_json_string(json_object_get(description, "dtype"));
    tensor->shape = json_object_get(description, "shape");
    if (!tensor->dtype)
        return clp_fail_argument("it has no dtype");
    int64_t count = 0;
    CLP_TRY(count_elements(tensor->shape, &count));
    CLP_TRY(read_place(tensor, json_object_get(description, "data_offsets"), data_bytes));
    const dtype *known = find_dtype(tensor->dtype);
    if (known && (count * known->bits % 8 != 0 || count * known->bits / 8 != tensor->bytes))
        return clp_fail_argument("%" PRId64 " elements of %s do not make the %" PRId64
                                 " bytes between its offsets",
                                 count, tensor->dtype, tensor->bytes);
    tensor->form = form_of(tensor, known);
    return CLPLACE_OK;
}

static clplace_status read_metadata(clp_header *header, json_t *metadata)
{
    if (json_is_null(metadata))
        return CLPLACE_OK;
    if (!json_is_object(metadata))
        return clp_fail_argument("its " CLP_METADATA_KEY " is not an object");
    const char *key;
    const json_t *value;
    json_object_foreach (metadata, key, value) {
        if (!json_is_string(value))
            return clp_fail_argument("its metadata '%s' is not a string", key);
    }
    header->metadata = metadata;
    return CLPLACE_OK;
}

static clplace_status read_member(clp_header *header, const char *name, json_t *description,
                                  int64_t data_bytes)
{
    if (strcmp(name, CLP_METADATA_KEY) == 0)
        return read_metadata(header, description);
    clp_tensor *tensor = &header->tensors[header->count++];
    tensor->name = name;
    const clplace_status status = read_tensor(tensor, description, data_bytes);
    if (status != CLPLACE_OK)
        clp_error_prefix("tensor '%s'", name);
    return status;
}

static int compare_places(const void *left, const void *right)
{
    const clp_tensor *a = left;
    const clp_tensor *b = right;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return a->bytes == b->bytes ? strcmp(a->name, b->name) : a->bytes < b->bytes ? -1 : 1;
}

/* The format forbids gaps between tensors, because they could hide other content. */
static clplace_status check_coverage(const clp_header *header, int64_t data_bytes)
{
    int64_t end = 0;
    for (size_t i = 0; i <= header->count; i++) {
        const int64_t next = i < header->count ? header->tensors[i].offset : data_bytes;
        if (next < end)
            return clp_fail_argument("the offsets of tensors '%s' and '%s' overlap",
                                     header->tensors[i - 1].name, header->tensors[i].name);
        if (next > end)
            return clp_fail_argument("no tensor's offsets cover bytes %" PRId64 " to %" PRId64
                                     " of its data",
                                     end, next);
        end += i < header->count ? header->tensors[i].bytes : 0;
    }
    return CLPLACE_OK;
}

clplace_status clp_header_parse(clp_header *header, const char *text, int64_t length,
                                int64_t file_bytes)
{
    *header = (clp_header){0};
    const clplace_status status = clp_json_parse(text, (size_t)length, &header->root);
    if (status != CLPLACE_OK) {
        clp_error_prefix("its safetensors header is damaged");
        return status;
    }
    header->tensors = calloc(json_object_size(header->root) + 1, sizeof *header->tensors);
    if (!header->tensors)
        return clp_fail_host_memory();
    const int64_t data_start = CLP_LENGTH_BYTES + length;
    const char *name;
    json_t *description;
    json_object_foreach (header->root, name, description)
        CLP_TRY(read_member(header, name, description, file_bytes - data_start));
    qsort(header->tensors, header->count, sizeof *header->tensors, compare_places);
    CLP_TRY(check_coverage(header, file_bytes - data_start));
    for (size_t i = 0; i < header->count; i++)
        header->tensors[i].offset += data_start;
    return CLPLACE_OK;
}

void clp_header_clear(clp_header *header)
{
    json_decref(header->root);
    free(header->tensors);
    *header = (clp_header){0};
}
