#include "formats/checkpoint_overwrite.h"

#include "base/json_text.h"
#include "base/text.h"
#include "formats/staging.h"
#include "message.h"

#include <dirent.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct overwrite_check {
    const cli_overwrite *request;
    const char *index_name;
    char *folder;  /* empty, or with its last slash */
    json_t *kept;  /* by file key: what the file is, for one that must stay as it is */
    json_t *taken; /* by file key: the files that are replaced or removed already */
    json_t *stale;
} overwrite_check;

typedef struct file_key {
    char text[48]; /* empty if there is no such file */
} file_key;

/* A key is the same for all of a file's names. `examine` is stat or lstat. */
static file_key key_of(const char *path, int (*examine)(const char *, struct stat *))
{
    file_key key = {""};
    struct stat facts;
    if (examine(path, &facts) == 0)
        clp_text_append(key.text, sizeof key.text, "%ju:%ju", (uintmax_t)facts.st_dev,
                        (uintmax_t)facts.st_ino);
    return key;
}

static clplace_status note(json_t *files, file_key key, const char *words)
{
    if (!*key.text || json_object_get(files, key.text))
        return CLPLACE_OK;
    return json_object_set_new(files, key.text, json_string_nocheck(words)) == 0
               ? CLPLACE_OK
               : clp_fail_host_memory();
}

static clplace_status keep(const overwrite_check *work, const char *path, const char *role)
{
    return note(work->kept, key_of(path, stat), role);
}

/* Says what the file is if it must stay, and returns NULL otherwise. */
static const char *role_of(const overwrite_check *work, const char *path)
{
    return json_string_value(json_object_get(work->kept, key_of(path, stat).text));
}

static clplace_status keep_inputs(const overwrite_check *work)
{
    const cli_overwrite *request = work->request;
    const cli_checkpoint *input = request->input;
    if (request->adapter_path)
        CLP_TRY(keep(work, request->adapter_path, "the adapter"));
    if (input->index_path ? cli_is_same_file(input->index_path, request->index_path)
                          : cli_is_same_file(input->files->path, request->single_path))
        return CLPLACE_OK;
    if (input->index_path)
        CLP_TRY(keep(work, input->index_path, "the index of the model"));
    for (size_t i = 0; i < input->file_count; i++)
        CLP_TRY(keep(work, input->files[i].path,
                     input->index_path ? "a shard of the model" : "the model"));
    return CLPLACE_OK;
}

/* `tensor` is one of those that the index `index_name` puts in the shard at `path`. */
typedef clplace_status (*shard_fn)(const overwrite_check *work, const char *index_name,
                                   const char *path, const char *tensor);

static clplace_status visit_map(const overwrite_check *work, const char *index_name, json_t *map,
                                json_t *seen, shard_fn visit)
{
    const char *tensor;
    const json_t *shard;
    json_object_foreach (map, tensor, shard) {
        const char *name = clp_json_string(shard);
        if (!name || json_object_get(seen, name))
            continue;
        char *path = clp_text_format("%s%s", work->folder, name);
        const clplace_status status = path && json_object_set_new(seen, name, json_null()) == 0
                                          ? visit(work, index_name, path, tensor)
                                          : clp_fail_host_memory();
        free(path);
        CLP_TRY(status);
    }
    return CLPLACE_OK;
}

/* Visits each shard once. An index that is missing or damaged names none. */
static clplace_status visit_shards(const overwrite_check *work, const char *index_name,
                                   shard_fn visit)
{
    char *path = clp_text_format("%s%s", work->folder, index_name);
    json_t *seen = json_object();
    json_t *index = NULL;
    clplace_status status = path && seen ? clp_json_read(path, &index) : clp_fail_host_memory();
    if (status != CLPLACE_ERROR_HOST_MEMORY)
        status = visit_map(work, index_name, json_object_get(index, "weight_map"), seen, visit);
    json_decref(index);
    json_decref(seen);
    free(path);
    return status;
}

static clplace_status keep_shard(const overwrite_check *work, const char *index_name,
                                 const char *path, const char *tensor)
{
    (void)tensor;
    /* The user may name another model's shard as the output. */
    if (!work->request->is_sharded && cli_is_same_file(path, work->request->single_path))
        return CLPLACE_OK;
    char role[CLP_MESSAGE_SIZE] = "";
    clp_text_append(role, sizeof role, "a shard of '%s%s'", work->folder, index_name);
    return keep(work, path, role);
}

static int is_index(const struct dirent *entry)
{
    return cli_has_ending(entry->d_name, CLI_INDEX_ENDING);
}

/* If the folder cannot be listed, it is missing or shows no other model. */
static clplace_status keep_other_models(const overwrite_check *work)
{
    struct dirent **entries = NULL;
    const int count = scandir(*work->folder ? work->folder : ".", &entries, is_index, alphasort);
    clplace_status status = CLPLACE_OK;
    for (int i = 0; i < count; i++) {
        if (status == CLPLACE_OK && strcmp(entries[i]->d_name, work->index_name) != 0)
            status = visit_shards(work, entries[i]->d_name, keep_shard);
        free(entries[i]);
    }
    free((void *)entries);
    return status;
}

typedef clplace_status (*path_fn)(const overwrite_check *work, const char *path);

/* The single file and the index both count, since either would be a second model of this name. */
static clplace_status visit_outputs(const overwrite_check *work, path_fn visit)
{
    CLP_TRY(visit(work, work->request->single_path));
    CLP_TRY(visit(work, work->request->index_path));
    for (size_t i = 0; i < json_array_size(work->request->shard_paths); i++)
        CLP_TRY(visit(work, json_string_value(json_array_get(work->request->shard_paths, i))));
    return CLPLACE_OK;
}

static clplace_status refuse_if_kept(const overwrite_check *work, const char *path)
{
    const char *role = role_of(work, path);
    return role ? cli_fail("the output '%s' is %s", path, role) : CLPLACE_OK;
}

static clplace_status take_place(const overwrite_check *work, const char *path)
{
    struct stat facts;
    if (lstat(path, &facts) != 0)
        return CLPLACE_OK;
    if (!S_ISREG(facts.st_mode) && !S_ISLNK(facts.st_mode))
        return cli_fail("cannot write '%s': it is %s", path,
                        S_ISDIR(facts.st_mode) ? "a folder" : "a pipe or a device");
    if (!work->request->is_allowed)
        return cli_fail("'%s' exists; give --overwrite to replace it", path);
    return note(work->taken, key_of(path, lstat), "");
}

static clplace_status add_stale(const overwrite_check *work, const char *path)
{
    return json_array_append_new(work->stale, json_string_nocheck(path)) == 0
               ? CLPLACE_OK
               : clp_fail_host_memory();
}

/*
 * Only files in the output's folder are removed: an index may name any path, and a link may lead
 * anywhere.
 */
static bool lies_in_folder(const overwrite_check *work, const char *path)
{
    const char *slash = strrchr(path, '/');
    char *parent = clp_text_format("%.*s.", slash ? (int)(slash + 1 - path) : 0, path);
    char *inner = parent ? realpath(parent, NULL) : NULL;
    char *outer = realpath(*work->folder ? work->folder : ".", NULL);
    const size_t length = outer ? strlen(outer) : 0;
    const bool is_inside = inner && outer && strncmp(inner, outer, length) == 0 &&
                           (inner[length] == '\0' || inner[length] == '/');
    free(outer);
    free(inner);
    free(parent);
    return is_inside;
}

/*
 * Another file may have taken a shard's name, so its tensors are checked. A damaged shard is known
 * by its extension.
 */
static bool is_shard_with(const char *path, const char *tensor)
{
    struct stat facts;
    if (lstat(path, &facts) != 0 || (!S_ISREG(facts.st_mode) && !S_ISLNK(facts.st_mode)))
        return false;
    clp_safetensors file;
    const bool is_shard = clp_safetensors_open(&file, path) == CLPLACE_OK
                              ? json_object_get(file.header.root, tensor) != NULL
                              : cli_has_ending(path, CLI_SAFETENSORS_ENDING);
    clp_safetensors_close(&file);
    return is_shard;
}

static clplace_status retire_shard(const overwrite_check *work, const char *index_name,
                                   const char *path, const char *tensor)
{
    (void)index_name;
    const file_key key = key_of(path, lstat);
    if (json_object_get(work->taken, key.text) || role_of(work, path) ||
        !lies_in_folder(work, path) || !is_shard_with(path, tensor))
        return CLPLACE_OK;
    CLP_TRY(note(work->taken, key, ""));
    return add_stale(work, path);
}

static clplace_status check(const overwrite_check *work)
{
    const cli_overwrite *request = work->request;
    CLP_TRY(keep_inputs(work));
    CLP_TRY(keep_other_models(work));
    CLP_TRY(visit_outputs(work, refuse_if_kept));
    CLP_TRY(visit_outputs(work, take_place));
    const char *rival = request->is_sharded ? request->single_path : request->index_path;
    if (*key_of(rival, lstat).text)
        CLP_TRY(add_stale(work, rival));
    return visit_shards(work, work->index_name, retire_shard);
}

clplace_status cli_overwrite_check(const cli_overwrite *request, json_t *stale)
{
    const char *path = request->index_path;
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    const overwrite_check work = {
        request, name, strndup(path, (size_t)(name - path)), json_object(), json_object(), stale};
    const clplace_status status =
        work.folder && work.kept && work.taken && stale ? check(&work) : clp_fail_host_memory();
    json_decref(work.taken);
    json_decref(work.kept);
    free(work.folder);
    return status;
}
