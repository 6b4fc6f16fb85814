/* clplace bundle merge. Tensors pass in bands of rows, so memory does not grow with the model. */
#include "base/region.h"
#include "bundle/merge.h"
#include "commands/bundle.h"
#include "formats/checkpoint_writer.h"
#include "formats/model_folder.h"
#include "json.h"
#include "message.h"
#include "progress.h"
#include "raster/report.h"
#include "redirect.h"

#include <stdlib.h>

enum {
    BAND_BYTES = 4 << 20
};

typedef struct job {
    const cli_checkpoint *model;
    clplace_runtime *runtime;
    clp_adapter adapter;
    clp_safetensors *open_shard;
    const clp_update **updates; /* by weight; NULL where the adapter has none */
    size_t changed_count;
    clplace_report report;
    cli_progress bar;
    int64_t finished_bytes;
} job;

static clplace_status put_merged(clp_merge *merge, clp_form form, int64_t first_row,
                                 const void *data, int64_t bytes, cli_writer *writer)
{
    clplace_array *rows = NULL;
    clplace_array *result = NULL;
    CLP_TRY(clplace_array_wrap_const(data, form.type, form.rank, form.shape, NULL, &rows));
    clplace_status status = clp_merge_rows(merge, rows, first_row, &result);
    if (status == CLPLACE_OK)
        status = cli_writer_put(writer, clplace_array_data(result), bytes);
    else
        clp_error_prefix("cannot merge '%s'", merge->update->name);
    clplace_array_release(result);
    clplace_array_release(rows);
    return status;
}

static clplace_status put_bands(job *work, const cli_weight *weight, clp_merge *merge,
                                cli_writer *writer)
{
    const clp_tensor *tensor = weight->tensor;
    clp_form band = merge->update ? tensor->form : (clp_form){CLPLACE_OPAQUE, 1, {tensor->bytes}};
    const int64_t rows = band.shape[0];
    const int64_t row_bytes = tensor->bytes / rows;
    const int64_t most_rows = clp_min(clp_divide_up(BAND_BYTES, row_bytes), rows);
    void *data = malloc((size_t)(most_rows * row_bytes));
    clplace_status status = data ? CLPLACE_OK : clp_fail_host_memory();
    for (int64_t row = 0; status == CLPLACE_OK && row < rows; row += most_rows) {
        band.shape[0] = clp_min(most_rows, rows - row);
        const int64_t bytes = band.shape[0] * row_bytes;
        status = clp_safetensors_read(weight->file, tensor, row * row_bytes, bytes, data);
        if (status == CLPLACE_OK)
            status = merge->update ? put_merged(merge, band, row, data, bytes, writer)
                                   : cli_writer_put(writer, data, bytes);
        work->finished_bytes += bytes;
        cli_progress_show(&work->bar, (double)work->finished_bytes / (double)work->model->bytes,
                          "");
    }
    free(data);
    return status;
}

static clplace_status supply(void *user, size_t index, cli_writer *writer)
{
    job *work = user;
    const cli_weight *weight = &work->model->weights[index];
    if (weight->tensor->bytes == 0)
        return CLPLACE_OK;
    if (work->open_shard && work->open_shard != weight->file)
        clp_safetensors_suspend(work->open_shard);
    work->open_shard = weight->file;
    CLP_TRY(clp_safetensors_resume(weight->file));
    clp_merge merge = {work->runtime, &work->adapter, work->updates[index],
                       .report = &work->report};
    const clplace_status status = put_bands(work, weight, &merge, writer);
    clp_merge_clear(&merge);
    return status;
}

static clplace_status compare_weights(const void *user, size_t first, size_t second, bool *are_same)
{
    const cli_checkpoint *model = user;
    const cli_weight *a = &model->weights[first];
    const cli_weight *b = &model->weights[second];
    CLP_TRY(clp_safetensors_resume(a->file));
    CLP_TRY(clp_safetensors_resume(b->file));
    return clp_safetensors_compare(a->file, a->tensor, b->file, b->tensor, are_same);
}

static clplace_status read_config(const void *user, json_t **config)
{
    return cli_checkpoint_read_config(user, config);
}

static clplace_status assign(job *work, const clp_update *update, size_t index)
{
    const cli_weight *weight = &work->model->weights[index];
    work->updates[index] = update;
    work->changed_count++;
    return clp_update_check(update, weight->name, &weight->tensor->form, weight->tensor->dtype);
}

/* Everything is checked before the output is begun. */
static clplace_status fit_adapter(job *work, const char *folder)
{
    const cli_checkpoint *model = work->model;
    work->updates = (const clp_update **)calloc(model->count + 1, sizeof(const clp_update *));
    if (!work->updates)
        return clp_fail_host_memory();
    if (!folder)
        return CLPLACE_OK;
    CLP_TRY(clp_adapter_open(&work->adapter, folder));
    CLP_TRY(clp_adapter_match(
        &work->adapter, &(clp_base_model){model->names, model, compare_weights, read_config}));
    for (size_t i = 0; i < work->adapter.count; i++) {
        const clp_update *update = &work->adapter.updates[i];
        CLP_TRY(assign(work, update, update->target));
        if (update->has_tied_head)
            CLP_TRY(assign(work, update, update->tied_head));
    }
    return CLPLACE_OK;
}

static clplace_status print_json(const job *work, json_t *written)
{
    json_t *merged = json_array();
    int failures = 0;
    for (size_t i = 0; i < work->model->count; i++) {
        if (work->updates[i])
            failures += json_array_append_new(merged, json_string(work->model->weights[i].name));
    }
    json_t *object = cli_report_json(&work->report);
    failures += json_object_set_new(object, "merged", merged);
    failures += json_object_set(object, "written", written);
    failures += json_object_set_new(object, "bytes", json_integer(work->model->bytes));
    if (failures == 0)
        return cli_json_print(object);
    json_decref(object);
    return clp_fail_host_memory();
}

static clplace_status write_model(job *work, cli_writer *writer, const cli_common *common)
{
    work->bar = cli_progress_start(common->quiet);
    const cli_redirect redirect = cli_redirect_begin();
    const clplace_status status = cli_redirect_end(redirect, cli_writer_run(writer));
    cli_progress_end(&work->bar);
    CLP_TRY(status);
    if (common->verbose)
        cli_message("wrote '%s': %zu of %zu tensors changed%s%s", writer->staging.destination,
                    work->changed_count, work->model->count, *work->report.devices ? " on " : "",
                    work->report.devices);
    return common->json ? print_json(work, writer->written) : CLPLACE_OK;
}

static clplace_status aim_at_folder(cli_writer *writer, cli_model_folder *folder,
                                    const cli_merge_request *request)
{
    CLP_TRY(cli_model_folder_open(folder, request->output, writer->model, request->adapter,
                                  request->overwrite));
    writer->path = folder->weights_path;
    writer->copies = folder->copies;
    writer->stale = folder->stale;
    /* Transformers 4 refuses weights that do not name their framework. */
    json_t *metadata = writer->model->metadata;
    if (!json_object_get(metadata, "format") &&
        json_object_set_new(metadata, "format", json_string("pt")) != 0)
        return clp_fail_host_memory();
    return CLPLACE_OK;
}

clplace_status cli_bundle_merge(const cli_checkpoint *model, const cli_merge_request *request,
                                clplace_runtime *runtime, const cli_common *common)
{
    job work = {model, runtime, .report = cli_report_empty()};
    cli_writer writer = {.model = model,
                         .path = request->output,
                         .shard_bytes = request->shard_bytes,
                         .may_overwrite = request->overwrite,
                         .supply = supply,
                         .user = &work};
    clplace_status status = fit_adapter(&work, request->adapter);
    writer.adapter_path = work.adapter.file.path;
    cli_model_folder folder = {0};
    if (status == CLPLACE_OK && cli_names_model_folder(request->output))
        status = aim_at_folder(&writer, &folder, request);
    if (status == CLPLACE_OK)
        status = write_model(&work, &writer, common);
    cli_writer_close(&writer);
    cli_model_folder_close(&folder);
    free((void *)work.updates);
    clp_adapter_close(&work.adapter);
    return status;
}
