/* clplace bundle inspect: what the headers say. No data is read, and no device is used. */
#include "base/error.h"
#include "commands/bundle.h"
#include "json.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    WIDEST_COLUMN = 72,
    LONGEST_VALUE = 200
};

static clplace_status print_json(const cli_checkpoint *model)
{
    json_t *files = json_array();
    json_t *tensors = json_array();
    int failures = 0;
    for (size_t i = 0; i < model->file_count; i++)
        failures += json_array_append_new(files, cli_json_text(model->files[i].path)) != 0;
    for (const cli_weight *next = model->weights; next < model->weights + model->count; next++) {
        const clp_tensor *tensor = next->tensor;
        json_t *object =
            json_pack("{s:s, s:s, s:s, s:O, s:I, s:o}", "name", next->name, "stored_name",
                      tensor->name, "dtype", tensor->dtype, "shape", tensor->shape, "bytes",
                      (json_int_t)tensor->bytes, "file", cli_json_text(next->file->path));
        failures += json_array_append_new(tensors, object) != 0;
    }
    json_t *object =
        json_pack("{s:o, s:I, s:O, s:o}", "files", files, "bytes", (json_int_t)model->bytes,
                  "metadata", model->metadata, "tensors", tensors);
    if (failures == 0)
        return cli_json_print(object);
    json_decref(object);
    return clp_fail_host_memory();
}

/* A file's text must not steer the terminal, so its control characters become spaces. */
static void print_text(const char *text, size_t width, size_t most)
{
    size_t length = 0;
    /* Long text is cut only at the end of a UTF-8 character. */
    for (; (length < most || (text[length] & 0xC0) == 0x80) && text[length]; length++)
        putchar((unsigned char)text[length] < ' ' ? ' ' : text[length]);
    printf("%s%*s", text[length] ? "..." : "", length < width ? (int)(width - length) : 0, "");
}

static void print_weight(const cli_weight *weight, size_t name_width)
{
    const clp_tensor *tensor = weight->tensor;
    print_text(weight->name, name_width, SIZE_MAX);
    printf("  ");
    print_text(tensor->dtype, strlen("F8_E4M3"), SIZE_MAX);
    printf(" %12" PRId64 "  (", tensor->bytes);
    for (size_t axis = 0; axis < json_array_size(tensor->shape); axis++)
        printf("%s%" JSON_INTEGER_FORMAT, axis ? ", " : "",
               json_integer_value(json_array_get(tensor->shape, axis)));
    printf(")\n");
}

static void print_table(const cli_checkpoint *model)
{
    size_t width = strlen("NAME");
    for (size_t i = 0; i < model->count; i++) {
        const size_t length = strnlen(model->weights[i].name, WIDEST_COLUMN);
        width = length > width ? length : width;
    }
    printf("%-*s  %-7s %12s  SHAPE\n", (int)width, "NAME", "DTYPE", "BYTES");
    for (size_t i = 0; i < model->count; i++)
        print_weight(&model->weights[i], width);
    printf("\n%zu tensor%s in %zu file%s, %" PRId64 " bytes\n", model->count,
           model->count == 1 ? "" : "s", model->file_count, model->file_count == 1 ? "" : "s",
           model->bytes);
    const char *key;
    const json_t *value;
    json_object_foreach (model->metadata, key, value) {
        print_text(key, 0, LONGEST_VALUE);
        printf(": ");
        print_text(json_string_value(value), 0, LONGEST_VALUE);
        printf("\n");
    }
}

clplace_status cli_bundle_inspect(const cli_checkpoint *model, bool as_json)
{
    if (as_json)
        return print_json(model);
    print_table(model);
    return CLPLACE_OK;
}
