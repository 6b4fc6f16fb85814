#include "folder/file_list.h"

#include "base/files.h"
#include "base/text.h"
#include "formats/protection.h"
#include "message.h"

#include <jansson.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* A branch has a subfolder if there are several, or if it was given a name. */
static char *path_in_folder(const cli_filter_request *request, int output, const char *name,
                            size_t length, const char *ending)
{
    const char *folder = request->output_dir;
    const cli_step *step = cli_chain_output(&request->chain, output);
    const bool has_subfolder = request->chain.output_count > 1 || step->given_name;
    return clp_text_format("%s%s%s%s%.*s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/",
                           has_subfolder ? cli_step_name(step) : "", has_subfolder ? "/" : "",
                           (int)length, name, ending);
}

/*
 * An output takes its input's name without any .gz, or that of a variable's file, with the
 * extension of --format. Without that option a VRT, which holds no cells, becomes a GeoTIFF.
 */
char *cli_output_path(const cli_filter_request *request, const char *input, int output)
{
    char file[PATH_MAX] = "";
    if (strncasecmp(input, "NETCDF:", strlen("NETCDF:")) == 0)
        cli_path_find_local_file(file, "", input);
    if (!*file)
        cli_path_unpacked(file, input);
    const char *name = cli_path_name(file);
    if (request->driver) {
        char ending[sizeof(cli_extension) + 1] = ".";
        clp_text_append(ending, sizeof ending, "%s",
                        cli_driver_extension(request->driver, cli_path_extension(name)).text);
        return path_in_folder(request, output, name, cli_path_stem_length(name), ending);
    }
    if (clp_text_matches(cli_path_extension(name), "vrt"))
        return path_in_folder(request, output, name, cli_path_stem_length(name), ".tif");
    return path_in_folder(request, output, name, strlen(name), "");
}

static clplace_status describe(cli_folder_file *file, const cli_filter_request *request,
                               const char *input)
{
    struct stat facts;
    const bool exists = stat(input, &facts) == 0;
    *file = (cli_folder_file){.input = input, .weight = 1 + (exists ? (double)facts.st_size : 0)};
    for (int i = 0; i < request->chain.output_count; i++) {
        file->outputs[i] = cli_output_path(request, input, i);
        if (!file->outputs[i])
            return clp_fail_host_memory();
        if (strlen(file->outputs[i]) >= PATH_MAX || strlen(input) >= PATH_MAX)
            return clp_fail_argument("a path is longer than %d bytes: '%.200s...'", PATH_MAX - 1,
                                     input);
    }
    return CLPLACE_OK;
}

/* `taken` serves as a hash table from an output to its input. */
static clplace_status check_names(const cli_file_list *list, json_t *taken)
{
    for (const cli_folder_file *file = list->files; file < list->files + list->count; file++) {
        const char *other = json_string_value(json_object_get(taken, file->outputs[0]));
        if (other)
            return clp_fail_argument("'%s' and '%s' have the same name, and would both be written "
                                     "to '%s'",
                                     other, file->input, file->outputs[0]);
        if (json_object_set_new_nocheck(taken, file->outputs[0],
                                        json_string_nocheck(file->input)) != 0)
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
    for (const cli_folder_file *file = list->files; file < list->files + list->count; file++) {
        for (int i = 0; i < list->output_count; i++) {
            const char *input = cli_file_set_find(inputs, file->outputs[i]);
            if (input)
                return clp_fail_argument("the output '%s' would replace the input '%s'; give "
                                         "another --output-dir",
                                         file->outputs[i], input);
        }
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
        for (int i = 0; i < list->output_count; i++) {
            const char *input = cli_file_set_find(parts, file->outputs[i]);
            if (input && strcmp(input, file->input) != 0)
                return clp_fail_argument("the output '%s' would replace a part of the input '%s'; "
                                         "give another --output-dir",
                                         file->outputs[i], input);
        }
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

static clplace_status make_folders(const cli_file_list *list, const char *output_dir)
{
    CLP_TRY(make_folder(output_dir));
    char *const *outputs = list->files[0].outputs;
    for (int i = 0; i < list->output_count; i++) {
        char folder[PATH_MAX];
        CLP_TRY(cli_path_beside(folder, outputs[i], ""));
        CLP_TRY(make_folder(folder));
        for (int k = 0; k < i; k++) {
            if (cli_is_in_same_folder(outputs[k], outputs[i]))
                return clp_fail_argument("'%s' and '%s' are one file; give a branch another --name",
                                         outputs[k], outputs[i]);
        }
    }
    return CLPLACE_OK;
}

static clplace_status check_and_create(const cli_file_list *list, const cli_filter_request *request,
                                       json_t *table)
{
    CLP_TRY(check_names(list, table));
    (void)json_object_clear(table);
    /* A path such as new/../in leads to the inputs only once it has been created. */
    CLP_TRY(make_folders(list, request->output_dir));
    CLP_TRY(check_inputs_are_safe(list, request, table));
    (void)json_object_clear(table);
    return check_parts_are_safe(list, table);
}

clplace_status cli_file_list_make(cli_file_list *list, const cli_filter_request *request,
                                  const char *const *inputs, size_t count)
{
    *list = (cli_file_list){.files = calloc(count, sizeof *list->files)};
    if (!list->files)
        return clp_fail_host_memory();
    list->count = count;
    list->output_count = request->chain.output_count;
    for (size_t i = 0; i < count; i++)
        CLP_TRY(describe(&list->files[i], request, inputs[i]));

    json_t *table = json_object();
    const clplace_status status =
        table ? check_and_create(list, request, table) : clp_fail_host_memory();
    json_decref(table);
    return status;
}

void cli_file_list_clear(cli_file_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        for (int k = 0; k < list->output_count; k++)
            free(list->files[i].outputs[k]);
        free(list->files[i].error);
    }
    free(list->files);
}
