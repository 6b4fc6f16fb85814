#include "formats/checkpoint.h"

#include "base/json_text.h"
#include "base/names.h"
#include "base/text.h"
#include "formats/staging.h"
#include "message.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

bool cli_has_ending(const char *path, const char *ending)
{
    const size_t length = strlen(path);
    return length >= strlen(ending) && strcasecmp(path + length - strlen(ending), ending) == 0;
}

/* Returns the path of `name` in the folder of `path`, to free(). */
static char *beside(const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');
    return clp_text_format("%.*s%s", slash ? (int)(slash + 1 - path) : 0, path, name);
}

static clplace_status open_shard(clp_safetensors *file, const char *index_path, const char *name)
{
    if (*name == '/' || strncmp(name, "../", 3) == 0 || strstr(name, "/../"))
        return cli_fail("the index '%s' names '%s', which is outside its folder", index_path, name);
    char *path = beside(index_path, name);
    const clplace_status status = path ? clp_safetensors_open(file, path) : clp_fail_host_memory();
    clp_safetensors_suspend(file);
    free(path);
    return status;
}

/* `opened` maps the names of the shards so far to their indices. */
static clplace_status follow_entry(cli_checkpoint *model, const char *path, json_t *opened,
                                   const char *tensor, const char *shard)
{
    if (!shard)
        return cli_fail("the index '%s' gives no file name for '%s'", path, tensor);
    size_t index;
    if (!clp_names_find(opened, shard, &index)) {
        index = model->file_count++;
        CLP_TRY(open_shard(&model->files[index], path, shard));
        CLP_TRY(clp_names_set(opened, shard, index));
    }
    if (!json_object_get(model->files[index].header.root, tensor))
        return cli_fail("the index '%s' puts '%s' in '%s', which lacks it", path, tensor, shard);
    return CLPLACE_OK;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const clp_safetensors *)a)->path, ((const clp_safetensors *)b)->path);
}

static clplace_status follow_index(cli_checkpoint *model, const char *path, const json_t *index,
                                   json_t *opened)
{
    json_t *map = json_object_get(index, "weight_map");
    if (json_object_size(map) == 0)
        return cli_fail("'%s' is no index: its weight_map is missing or empty", path);
    model->index_metadata = json_incref(json_object_get(index, "metadata"));
    model->files = calloc(json_object_size(map), sizeof *model->files);
    model->index_path = strdup(path);
    if (!model->files || !model->index_path || !opened)
        return clp_fail_host_memory();
    const char *tensor;
    const json_t *shard;
    json_object_foreach (map, tensor, shard)
        CLP_TRY(follow_entry(model, path, opened, tensor, clp_json_string(shard)));
    qsort(model->files, model->file_count, sizeof *model->files, compare_paths);
    return CLPLACE_OK;
}

static clplace_status open_index(cli_checkpoint *model, const char *path)
{
    json_t *index = NULL;
    if (clp_json_read(path, &index) != CLPLACE_OK)
        return cli_fail("cannot read '%s': %s", path, clplace_error_message());
    json_t *opened = json_object();
    const clplace_status status = follow_index(model, path, index, opened);
    json_decref(opened);
    json_decref(index);
    return status;
}

static clplace_status open_files(cli_checkpoint *model, const char *path)
{
    if (cli_has_ending(path, ".json"))
        return open_index(model, path);
    model->files = calloc(1, sizeof *model->files);
    if (!model->files)
        return clp_fail_host_memory();
    model->file_count = 1;
    return clp_safetensors_open(model->files, path);
}

/* The usual names come first, in the order in which Transformers tries them. */
static const char *const candidates[] = {
    "model" CLI_SAFETENSORS_ENDING, "model" CLI_SAFETENSORS_ENDING CLI_INDEX_ENDING,
    "*" CLI_SAFETENSORS_ENDING CLI_INDEX_ENDING, "*" CLI_SAFETENSORS_ENDING};

static clplace_status open_found(cli_checkpoint *model, const char *folder, const char *name)
{
    /* A single shard is refused, because it would give a model with most of its weights missing. */
    if (fnmatch("*-[0-9]*-of-[0-9]*" CLI_SAFETENSORS_ENDING, name, 0) == 0)
        return cli_fail("the folder '%s' holds the shard '%s', but no index", folder, name);
    char *path = clp_text_format("%s/%s", folder, name);
    const clplace_status status = path ? open_files(model, path) : clp_fail_host_memory();
    free(path);
    return status;
}

static clplace_status choose_file(cli_checkpoint *model, const char *folder,
                                  struct dirent *const *entries, int count)
{
    for (size_t i = 0; i < CLP_COUNT(candidates); i++) {
        const char *found = NULL;
        for (int k = 0; k < count; k++) {
            const char *name = entries[k]->d_name;
            if (fnmatch(candidates[i], name, FNM_PERIOD) != 0)
                continue;
            if (found)
                return cli_fail("the folder '%s' holds both '%s' and '%s'; name one file, or an "
                                "index of shards",
                                folder, found, name);
            found = name;
        }
        if (found)
            return open_found(model, folder, found);
    }
    return cli_fail("the folder '%s' holds no " CLI_SAFETENSORS_ENDING " file", folder);
}

static clplace_status open_file_or_folder(cli_checkpoint *model, const char *path)
{
    char inside[PATH_MAX];
    CLP_TRY(cli_path_join(inside, path, ""));
    cli_staging_recover(path);
    cli_staging_recover(inside);
    struct dirent **entries;
    const int count = scandir(path, &entries, NULL, alphasort);
    if (count < 0)
        return open_files(model, path);
    const clplace_status status = choose_file(model, path, entries, count);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free((void *)entries);
    return status;
}

static clplace_status add_weight(cli_checkpoint *model, clp_safetensors *file,
                                 const clp_tensor *tensor)
{
    const char *name = clp_name_unwrapped(tensor->name);
    if (strcmp(name, CLP_METADATA_KEY) == 0)
        return cli_fail("'%s' in '%s' would take the metadata's name", tensor->name, file->path);
    size_t index;
    const bool is_taken = clp_names_find(model->names, name, &index);
    cli_weight *place = &model->weights[is_taken ? index : model->count];
    if (place->tensor)
        return cli_fail("'%s' in '%s' and '%s' in '%s' collide: both would be named '%s'",
                        place->tensor->name, place->file->path, tensor->name, file->path, name);
    *place = (cli_weight){name, tensor, file};
    model->bytes += tensor->bytes;
    return clp_names_set(model->names, name, model->count++);
}

static clplace_status add_file(cli_checkpoint *model, clp_safetensors *file)
{
    for (size_t i = 0; i < file->header.count; i++)
        CLP_TRY(add_weight(model, file, &file->header.tensors[i]));
    const char *key;
    json_t *value;
    json_object_foreach (file->header.metadata, key, value) {
        const json_t *earlier = json_object_get(model->metadata, key);
        if (earlier && !json_equal(earlier, value))
            cli_warn("the shards differ in the metadata '%s'; the first one's is kept", key);
        if (!earlier && json_object_set(model->metadata, key, value) != 0)
            return clp_fail_host_memory();
    }
    return CLPLACE_OK;
}

clplace_status cli_checkpoint_open(cli_checkpoint *model, const char *path)
{
    *model = (cli_checkpoint){.names = json_object(), .metadata = json_object()};
    CLP_TRY(open_file_or_folder(model, path));
    size_t count = 0;
    for (size_t i = 0; i < model->file_count; i++)
        count += model->files[i].header.count;
    model->weights = calloc(count + 1, sizeof *model->weights);
    if (!model->weights || !model->names || !model->metadata)
        return clp_fail_host_memory();
    for (size_t i = 0; i < model->file_count; i++)
        CLP_TRY(add_file(model, &model->files[i]));
    return CLPLACE_OK;
}

const char *cli_checkpoint_path(const cli_checkpoint *model)
{
    return model->index_path ? model->index_path : model->files->path;
}

clplace_status cli_checkpoint_read_config(const cli_checkpoint *model, json_t **config)
{
    *config = NULL;
    char *path = beside(cli_checkpoint_path(model), "config.json");
    if (!path)
        return clp_fail_host_memory();
    const bool is_missing = access(path, F_OK) != 0 && errno == ENOENT;
    const clplace_status status = is_missing ? CLPLACE_OK : clp_json_read(path, config);
    if (status != CLPLACE_OK)
        clp_error_prefix("cannot read '%s'", path);
    free(path);
    return status;
}

void cli_checkpoint_close(cli_checkpoint *model)
{
    for (size_t i = 0; i < model->file_count; i++)
        clp_safetensors_close(&model->files[i]);
    free(model->files);
    free(model->weights);
    free(model->index_path);
    json_decref(model->names);
    json_decref(model->metadata);
    json_decref(model->index_metadata);
    *model = (cli_checkpoint){0};
}
