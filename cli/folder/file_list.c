#include "folder/file_list.h"

#include "base/files.h"
#include "base/text.h"
#include "formats/protection.h"
#include "message.h"

#include <jansson.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* An output takes its input's name, except that a VRT, which holds no cells, becomes a GeoTIFF. */
static char *output_of(const char *folder, const char *input)
{
    const char *name = cli_path_name(input);
    const char *separator = folder[strlen(folder) - 1] == '/' ? "" : "/";
    if (clp_text_matches(cli_path_extension(name), "vrt"))
        return clp_text_format("%s%s%.*s.tif", folder, separator, (int)cli_path_stem_length(name),
                               name);
    return clp_text_format("%s%s%s", folder, separator, name);
}

static clplace_status describe(cli_folder_file *file, const char *folder, const char *input)
{
    struct stat facts;
    const bool exists = stat(input, &facts) == 0;
    *file = (cli_folder_file){.input = input,
                              .output = output_of(folder, input),
                              .weight = 1 + (exists ? (double)facts.st_size : 0)};
    if (!file->output)
        return clp_fail_host_memory();
    if (strlen(file->output) >= PATH_MAX || strlen(input) >= PATH_MAX)
        return clp_fail_argument("a path is longer than %d bytes: '%.200s...'", PATH_MAX - 1,
                                 input);
    return CLPLACE_OK;
}

/* `taken` serves as a hash table from an output to its input. */
static clplace_status check_names(const cli_file_list *list, json_t *taken)
{
    for (const cli_folder_file *file = list->files; file < list->files + list->count; file++) {
        const char *other = json_string_value(json_object_get(taken, file->output));
        if (other)
            return clp_fail_argument("'%s' and '%s' have the same name, and would both be written "
                                     "to '%s'",
                                     other, file->input, file->output);
        if (json_object_set_new_nocheck(taken, file->output, json_string_nocheck(file->input)) != 0)
            return clp_fail_host_memory();
    }
    return CLPLACE_OK;
}

static clplace_status check_inputs_are_safe(const cli_file_list *list,
                                            const cli_filter_request *request, json_t *inputs)
{
    if (request->context)
        CLP_TRY(cli_file_set_add(inputs, request->context, request->context));
    for (size_t i = 0; i < request->chain.file_count; i++)
        CLP_TRY(
            cli_file_set_add(inputs, request->chain.files[i].path, request->chain.files[i].path));
    for (size_t i = 0; i < list->count; i++)
        CLP_TRY(cli_file_set_add(inputs, list->files[i].input, list->files[i].input));
    for (size_t i = 0; i < list->count; i++) {
        const char *input = cli_file_set_find(inputs, list->files[i].output);
        if (input)
            return clp_fail_argument("the output '%s' would replace the input '%s'; give another "
                                     "--output-dir",
                                     list->files[i].output, input);
    }
    return CLPLACE_OK;
}

/* A worker knows only its own input's files, and a VRT or a name like NETCDF:a.nc:z has others. */
static clplace_status check_parts_are_safe(const cli_file_list *list, json_t *parts)
{
    for (size_t i = 0; i < list->count; i++) {
        const char *input = list->files[i].input;
        if (clp_text_matches(cli_path_extension(input), "vrt") || access(input, F_OK) != 0)
            CLP_TRY(cli_file_set_add_raster(parts, input, input));
    }
    for (const cli_folder_file *file = list->files; file < list->files + list->count; file++) {
        const char *input = cli_file_set_find(parts, file->output);
        if (input && strcmp(input, file->input) != 0)
            return clp_fail_argument("the output '%s' would replace a part of the input '%s'; give "
                                     "another --output-dir",
                                     file->output, input);
    }
    return CLPLACE_OK;
}

static clplace_status make_folder(const char *folder)
{
    if (!clp_folder_make(folder, ACCESSPERMS))
        return cli_fail("cannot create the folder '%s': %s", folder, strerror(errno));
    struct stat facts;
    if (stat(folder, &facts) != 0 || !S_ISDIR(facts.st_mode))
        return cli_fail("--output-dir: '%s' is not a folder", folder);
    if (access(folder, W_OK | X_OK) != 0)
        return cli_fail("cannot write to the folder '%s': %s", folder, strerror(errno));
    return CLPLACE_OK;
}

static clplace_status check_and_create(const cli_file_list *list, const cli_filter_request *request,
                                       const char *folder, json_t *table)
{
    CLP_TRY(check_names(list, table));
    (void)json_object_clear(table);
    /* A path such as new/../in leads to the inputs only once it has been created. */
    CLP_TRY(make_folder(folder));
    CLP_TRY(check_inputs_are_safe(list, request, table));
    (void)json_object_clear(table);
    return check_parts_are_safe(list, table);
}

clplace_status cli_file_list_make(cli_file_list *list, const cli_filter_request *request,
                                  const char *folder, const char *const *inputs, size_t count)
{
    *list = (cli_file_list){.files = calloc(count, sizeof *list->files)};
    if (!list->files)
        return clp_fail_host_memory();
    list->count = count;
    for (size_t i = 0; i < count; i++)
        CLP_TRY(describe(&list->files[i], folder, inputs[i]));

    json_t *table = json_object();
    const clplace_status status =
        table ? check_and_create(list, request, folder, table) : clp_fail_host_memory();
    json_decref(table);
    return status;
}

void cli_file_list_clear(cli_file_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->files[i].output);
        free(list->files[i].error);
    }
    free(list->files);
}
