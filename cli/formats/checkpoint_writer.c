#include "formats/checkpoint_writer.h"

#include "base/json_text.h"
#include "base/region.h"
#include "base/text.h"
#include "formats/checkpoint_overwrite.h"
#include "formats/commit.h"
#include "json.h"
#include "message.h"

#include <stdlib.h>

enum {
    WIDEST_ELEMENT = 8,
    COPIED_BYTES = 1 << 16
};

/* The weights of one file. */
typedef struct shard {
    size_t first, end;
} shard;

static clplace_status about_output(const cli_writer *writer, clplace_status status)
{
    if (status != CLPLACE_OK)
        clp_error_prefix("cannot write '%s'", writer->staging.destination);
    return status;
}

clplace_status cli_writer_put(cli_writer *writer, const void *data, int64_t bytes)
{
    const bool is_written = fwrite(data, 1, (size_t)bytes, writer->file) == (size_t)bytes;
    return is_written ? CLPLACE_OK : about_output(writer, cli_fail_errno());
}

static clplace_status open_file(cli_writer *writer, const char *name)
{
    char *path = clp_text_format("%s/%s", writer->staging.folder, name);
    if (!path)
        return clp_fail_host_memory();
    writer->file = fopen(path, "wbxe");
    const clplace_status status = writer->file ? CLPLACE_OK : cli_fail_errno();
    free(path);
    return about_output(writer, status);
}

static clplace_status close_file(cli_writer *writer)
{
    const bool is_closed = fclose(writer->file) == 0;
    writer->file = NULL;
    return is_closed ? CLPLACE_OK : about_output(writer, cli_fail_errno());
}

/*
 * Orders the weights so that each starts at a multiple of its element's size, which readers that
 * map the file need. That size divides its bytes, so no table of dtypes is needed.
 */
static void arrange(const cli_checkpoint *model, shard part, size_t *order)
{
    for (int64_t unit = WIDEST_ELEMENT; unit > 0; unit /= 2) {
        for (size_t i = part.first; i < part.end; i++) {
            const int64_t bytes = model->weights[i].tensor->bytes | WIDEST_ELEMENT;
            if ((bytes & -bytes) == unit)
                *order++ = i;
        }
    }
}

/* Returns the header's JSON to free(), or NULL when memory is short. */
static char *header_text(const cli_checkpoint *model, const size_t *order, size_t count)
{
    json_t *header = json_object();
    bool is_whole = json_object_size(model->metadata) == 0 ||
                    json_object_set(header, CLP_METADATA_KEY, model->metadata) == 0;
    json_int_t offset = 0;
    for (size_t i = 0; is_whole && i < count; i++) {
        const cli_weight *weight = &model->weights[order[i]];
        const clp_tensor *tensor = weight->tensor;
        json_t *description =
            json_pack("{s:s, s:O, s:[I, I]}", "dtype", tensor->dtype, "shape", tensor->shape,
                      "data_offsets", offset, offset + tensor->bytes);
        is_whole = json_object_set_new(header, weight->name, description) == 0;
        offset += tensor->bytes;
    }
    char *text = is_whole ? json_dumps(header, JSON_COMPACT) : NULL;
    json_decref(header);
    return text;
}

static clplace_status put_header(cli_writer *writer, const char *text)
{
    if (!text)
        return clp_fail_host_memory();
    const int64_t length = (int64_t)strlen(text);
    const int64_t padding = -length & (WIDEST_ELEMENT - 1);
    if (length + padding > CLP_MAX_JSON_BYTES)
        return about_output(writer, cli_fail("its header would be too long; give --shard-size"));
    unsigned char start[CLP_LENGTH_BYTES];
    for (int i = 0; i < CLP_LENGTH_BYTES; i++)
        start[i] = (unsigned char)((length + padding) >> 8 * i);
    CLP_TRY(cli_writer_put(writer, start, sizeof start));
    CLP_TRY(cli_writer_put(writer, text, length));
    return cli_writer_put(writer, "       ", padding);
}

static clplace_status write_shard(cli_writer *writer, shard part, const char *name)
{
    CLP_TRY(open_file(writer, name));
    const size_t count = part.end - part.first;
    size_t *order = calloc(count + 1, sizeof *order);
    if (!order)
        return clp_fail_host_memory();
    arrange(writer->model, part, order);
    char *text = header_text(writer->model, order, count);
    clplace_status status = put_header(writer, text);
    free(text);
    for (size_t i = 0; status == CLPLACE_OK && i < count; i++)
        status = writer->supply(writer->user, order[i], writer);
    free(order);
    return status == CLPLACE_OK ? close_file(writer) : status;
}

static clplace_status note_written(cli_writer *writer, const char *path)
{
    return json_array_append_new(writer->written, cli_json_text(path)) == 0
               ? CLPLACE_OK
               : clp_fail_host_memory();
}

static shard shard_from(const cli_writer *writer, size_t first)
{
    const cli_checkpoint *model = writer->model;
    shard part = {first, first};
    for (int64_t bytes = 0; part.end < model->count; part.end++) {
        bytes += model->weights[part.end].tensor->bytes;
        if (bytes > writer->shard_bytes && part.end > first)
            break;
    }
    return part;
}

static clplace_status write_listed(cli_writer *writer, shard part, const char *path, json_t *map)
{
    const char *name = path + (writer->staging.name - writer->staging.destination);
    for (size_t i = part.first; i < part.end; i++) {
        if (json_object_set_new(map, writer->model->weights[i].name, json_string(name)) != 0)
            return about_output(writer, cli_fail("an index can name only files in UTF-8"));
    }
    CLP_TRY(note_written(writer, path));
    return write_shard(writer, part, name);
}

/* The shards are named as Transformers names them. */
static clplace_status name_shards(cli_writer *writer)
{
    size_t count = 0;
    for (size_t first = 0; first < writer->model->count; first = shard_from(writer, first).end)
        count++;
    const int stem = (int)(strlen(writer->path) - strlen(CLI_SAFETENSORS_ENDING));
    for (size_t number = 1; number <= count; number++) {
        char *path = clp_text_format("%.*s-%05zu-of-%05zu" CLI_SAFETENSORS_ENDING, stem,
                                     writer->path, number, count);
        const int code = json_array_append_new(writer->shard_paths, json_string_nocheck(path));
        free(path);
        if (code != 0)
            return clp_fail_host_memory();
    }
    return CLPLACE_OK;
}

static clplace_status write_shards(cli_writer *writer, json_t *map)
{
    shard part = {0, 0};
    for (size_t i = 0; i < json_array_size(writer->shard_paths); i++) {
        part = shard_from(writer, part.end);
        const char *path = json_string_value(json_array_get(writer->shard_paths, i));
        CLP_TRY(write_listed(writer, part, path, map));
    }
    return CLPLACE_OK;
}

static clplace_status write_index(cli_writer *writer, json_t *index)
{
    if (!index)
        return clp_fail_host_memory();
    if (json_is_object(writer->model->index_metadata) &&
        json_object_update_missing(json_object_get(index, "metadata"),
                                   writer->model->index_metadata) != 0)
        return clp_fail_host_memory();
    CLP_TRY(write_shards(writer, json_object_get(index, "weight_map")));
    CLP_TRY(open_file(writer, writer->staging.name));
    if (json_dumpf(index, writer->file, JSON_INDENT(2)) != 0)
        return about_output(writer, cli_fail_errno());
    CLP_TRY(cli_writer_put(writer, "\n", 1));
    return close_file(writer);
}

static clplace_status open_staging(cli_writer *writer, const char *destination, bool is_sharded)
{
    const cli_overwrite request = {.input = writer->model,
                                   .adapter_path = writer->adapter_path,
                                   .single_path = writer->path,
                                   .index_path = writer->index_path,
                                   .is_sharded = is_sharded,
                                   .shard_paths = writer->shard_paths,
                                   .is_allowed = writer->may_overwrite};
    cli_staging *staging = &writer->staging;
    json_t *stale = writer->stale ? json_copy(writer->stale) : json_array();
    clplace_status status = cli_overwrite_check(&request, stale);
    if (status == CLPLACE_OK)
        status =
            about_output(writer, cli_staging_open(staging, destination, writer->may_overwrite));
    for (size_t i = 0; status == CLPLACE_OK && i < json_array_size(stale); i++) {
        const char *path = json_string_value(json_array_get(stale, i));
        status = about_output(writer, cli_staging_retire(staging, path));
    }
    json_decref(stale);
    return status;
}

static clplace_status about_source(const char *source, clplace_status status)
{
    if (status != CLPLACE_OK)
        clp_error_prefix("cannot read '%s'", source);
    return status;
}

static clplace_status copy_bytes(cli_writer *writer, const char *source, clp_input *input)
{
    CLP_TRY(about_source(source, clp_input_open(input, source)));
    for (int64_t start = 0; start < input->bytes; start += COPIED_BYTES) {
        char data[COPIED_BYTES];
        const int64_t bytes = clp_min(COPIED_BYTES, input->bytes - start);
        CLP_TRY(about_source(source, clp_input_read(input, start, bytes, data)));
        CLP_TRY(cli_writer_put(writer, data, bytes));
    }
    return CLPLACE_OK;
}

/* A link is followed, because those in Hugging Face's cache lead nowhere from another folder. */
static clplace_status copy_file(cli_writer *writer, const char *name, const char *source)
{
    char path[PATH_MAX];
    CLP_TRY(cli_path_beside(path, writer->path, name));
    CLP_TRY(note_written(writer, path));
    CLP_TRY(open_file(writer, name));
    clp_input input = {0};
    const clplace_status status = copy_bytes(writer, source, &input);
    clp_input_close(&input);
    return status == CLPLACE_OK ? close_file(writer) : status;
}

static clplace_status copy_files(cli_writer *writer)
{
    const char *name;
    const json_t *source;
    json_object_foreach (writer->copies, name, source)
        CLP_TRY(copy_file(writer, name, json_string_value(source)));
    return CLPLACE_OK;
}

static clplace_status write_sharded(cli_writer *writer)
{
    json_t *index = json_pack("{s:{s:I}, s:{}}", "metadata", "total_size",
                              (json_int_t)writer->model->bytes, "weight_map");
    const clplace_status status = write_index(writer, index);
    json_decref(index);
    return status;
}

clplace_status cli_writer_run(cli_writer *writer)
{
    const bool is_sharded = writer->shard_bytes > 0 && writer->model->count > 0;
    writer->written = json_array();
    writer->shard_paths = json_array();
    writer->index_path = clp_text_format("%s" CLI_INDEX_ENDING, writer->path);
    if (!writer->index_path)
        return clp_fail_host_memory();
    const char *destination = is_sharded ? writer->index_path : writer->path;
    cli_staging *staging = &writer->staging;
    if (is_sharded)
        CLP_TRY(name_shards(writer));
    CLP_TRY(open_staging(writer, destination, is_sharded));
    CLP_TRY(note_written(writer, destination));
    CLP_TRY(copy_files(writer));
    CLP_TRY(is_sharded ? write_sharded(writer)
                       : write_shard(writer, (shard){0, writer->model->count}, staging->name));
    return about_output(writer, cli_staging_commit(staging));
}

void cli_writer_close(cli_writer *writer)
{
    if (writer->file)
        (void)fclose(writer->file);
    cli_staging_close(&writer->staging);
    json_decref(writer->written);
    json_decref(writer->shard_paths);
    free(writer->index_path);
}
