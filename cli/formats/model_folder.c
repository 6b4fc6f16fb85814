#include "formats/model_folder.h"

#include "base/files.h"
#include "base/names.h"
#include "formats/cleanup.h"
#include "formats/staging.h"
#include "message.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define CONFIG "config.json"
#define ADAPTER_CONFIG "adapter_config.json"
#define TOKENIZER_CONFIG "tokenizer_config.json"
#define VOCABULARIES                                                                            \
    "tokenizer.json", "tekken.json", "vocab.*", "*.model", "*.model.v*", "*.spm", "*.tiktoken", \
        "*.tokenizer"
#define TOKENIZER_FILES                                                                           \
    VOCABULARIES, TOKENIZER_CONFIG, "special_tokens_map.json", "added_tokens.json", "merges.txt", \
        "bpe.codes", "chat_template.jinja"

static const char *const vocabularies[] = {VOCABULARIES, NULL};
static const char *const tokenizer_files[] = {TOKENIZER_FILES, NULL};
static const char *const from_adapter[] = {TOKENIZER_FILES, "tokenization_*.py",
                                           "*processor_config.json", "chat_template.json", NULL};

/* Only known kinds are copied, because any other file may hold the unmerged weights again. */
static const char *const from_model[] = {TOKENIZER_FILES, "*.json",      "*.txt",
                                         "*.jinja",       "*.py",        "LICEN[CS]E*",
                                         "NOTICE*",       "USE_POLICY*", NULL};
static const char *const never_copied[] = {"*.index.json", "*.index.*.json",     "*_index.json",
                                           ADAPTER_CONFIG, "trainer_state.json", NULL};
static const char *const needed_subfolders[] = {"additional_chat_templates", "*tokenizer",
                                                "[0-9]_*", NULL};

static const char *const model_files[] = {"*.safetensor*", "*.bin",  "*.pt",   "*.pth",
                                          "*.ckpt",        "*.gguf", "*.onnx", "*.h5",
                                          "*.np?",         "*.json", NULL};

static bool is_folder(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

/* A folder's name may have dots, as in Llama-3.1-8B, so only the endings of models mean a file. */
bool cli_names_model_folder(const char *path)
{
    return *path && !cli_has_ending(path, CLI_SAFETENSORS_ENDING) &&
           (is_folder(path) || !clp_name_is_among(cli_path_name(path), model_files));
}

static clplace_status add_file(json_t *files, const char *folder, const char *name,
                               const char *const *wanted)
{
    char path[PATH_MAX];
    CLP_TRY(cli_path_join(path, folder, name));
    if (wanted == from_model && clp_name_is_among(name, needed_subfolders) && is_folder(path))
        cli_warn("the subfolder '%s' is not copied; copy it if the model needs it", path);
    if (!clp_name_is_among(name, wanted) || clp_name_is_among(name, never_copied) ||
        is_folder(path))
        return CLPLACE_OK;
    return json_object_set_new_nocheck(files, name, json_string_nocheck(path)) == 0
               ? CLPLACE_OK
               : clp_fail_host_memory();
}

/* Maps the wanted names in a folder to their paths. */
static clplace_status list_files(json_t *files, const char *folder, const char *const *wanted)
{
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0)
        return cli_fail("cannot list the folder '%s': %s", folder, strerror(errno));
    clplace_status status = CLPLACE_OK;
    for (int i = 0; i < count; i++) {
        if (status == CLPLACE_OK)
            status = add_file(files, folder, entries[i]->d_name, wanted);
        free(entries[i]);
    }
    free((void *)entries);
    return status;
}

static bool holds(json_t *files, const char *const *patterns)
{
    const char *name;
    const json_t *unused;
    json_object_foreach (files, name, unused) {
        if (clp_name_is_among(name, patterns))
            return true;
    }
    return false;
}

static void drop_tokenizer(json_t *files)
{
    const char *name;
    const json_t *unused;
    void *next;
    json_object_foreach_safe(files, next, name, unused)
    {
        if (clp_name_is_among(name, tokenizer_files))
            (void)json_object_del(files, name);
    }
}

/* A whole tokenizer is not mixed with the model's, whose chat template would override its own. */
static clplace_status add_adapters_files(json_t *copies, const char *adapter)
{
    json_t *own = json_object();
    clplace_status status = list_files(own, adapter, from_adapter);
    if (json_object_get(own, TOKENIZER_CONFIG) && holds(own, vocabularies))
        drop_tokenizer(copies);
    if (status == CLPLACE_OK && json_object_update(copies, own) != 0)
        status = clp_fail_host_memory();
    json_decref(own);
    return status;
}

static clplace_status choose_copies(json_t *copies, const cli_checkpoint *model,
                                    const char *adapter)
{
    const char *main_file = cli_checkpoint_path(model);
    char source[PATH_MAX];
    CLP_TRY(cli_path_beside(source, main_file, "."));
    if (cli_path_name(main_file) > main_file + 1)
        source[strlen(source) - strlen("/.")] = '\0';
    /* A folder without a config may be any, such as that of downloads. */
    CLP_TRY(
        list_files(copies, source, clp_file_exists(source, CONFIG) ? from_model : tokenizer_files));
    (void)json_object_del(copies, cli_path_name(main_file));
    if (!json_object_get(copies, CONFIG))
        cli_warn("there is no " CONFIG " beside '%s' to copy, and Transformers needs one",
                 main_file);
    return adapter ? add_adapters_files(copies, adapter) : CLPLACE_OK;
}

/* The parts of an older tokenizer or config would be read together with the new one. */
static bool is_stale(const cli_model_folder *folder, const char *name)
{
    if (clp_name_is_among(name, tokenizer_files))
        return holds(folder->copies, vocabularies);
    return strcmp(name, "generation_config.json") == 0 && json_object_get(folder->copies, CONFIG);
}

static clplace_status judge_old_files(const cli_model_folder *folder, json_t *old,
                                      bool may_overwrite)
{
    const char *name;
    json_t *path;
    json_object_foreach (old, name, path) {
        const bool is_replaced = json_object_get(folder->copies, name) != NULL;
        if (!is_replaced && !is_stale(folder, name))
            continue;
        if (!may_overwrite)
            return cli_fail("'%s' exists; give --overwrite to replace it", json_string_value(path));
        if (!is_replaced && json_array_append(folder->stale, path) != 0)
            return clp_fail_host_memory();
    }
    return CLPLACE_OK;
}

static clplace_status check_existing(const cli_model_folder *folder, bool may_overwrite)
{
    static const char *const any[] = {"*", NULL};
    if (!is_folder(folder->path))
        return cli_fail("cannot write '%s': it is not a folder", folder->path);
    cli_staging_recover(folder->weights_path);
    if (clp_file_exists(folder->path, ADAPTER_CONFIG))
        return cli_fail("cannot write '%s': it holds an " ADAPTER_CONFIG ", so Transformers would "
                        "add that adapter to the merged weights; write to another folder",
                        folder->path);
    json_t *old = json_object();
    clplace_status status = list_files(old, folder->path, any);
    if (status == CLPLACE_OK)
        status = judge_old_files(folder, old, may_overwrite);
    json_decref(old);
    return status;
}

static clplace_status create(cli_model_folder *folder)
{
    CLP_TRY(cli_cleanup_watch());
    if (!clp_folder_make(folder->path, ACCESSPERMS))
        return cli_fail("cannot create the folder '%s': %s", folder->path, strerror(errno));
    folder->is_created = true;
    cli_cleanup_register(folder->path);
    return CLPLACE_OK;
}

clplace_status cli_model_folder_open(cli_model_folder *folder, const char *path,
                                     const cli_checkpoint *model, const char *adapter,
                                     bool may_overwrite)
{
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    *folder =
        (cli_model_folder){strndup(path, length), .copies = json_object(), .stale = json_array()};
    if (!folder->path || !folder->copies || !folder->stale)
        return clp_fail_host_memory();
    CLP_TRY(cli_path_join(folder->weights_path, folder->path, "model" CLI_SAFETENSORS_ENDING));
    CLP_TRY(choose_copies(folder->copies, model, adapter));
    struct stat facts;
    return lstat(folder->path, &facts) == 0 ? check_existing(folder, may_overwrite)
                                            : create(folder);
}

void cli_model_folder_close(cli_model_folder *folder)
{
    if (folder->is_created) {
        cli_cleanup_unregister(folder->path);
        (void)rmdir(folder->path); /* This fails once the model is in it. */
    }
    free(folder->path);
    json_decref(folder->copies);
    json_decref(folder->stale);
}
