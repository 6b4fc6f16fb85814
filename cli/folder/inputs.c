#include "folder/inputs.h"

#include "base/text.h"
#include "folder/file_list.h"
#include "folder/listings.h"
#include "formats/protection.h"
#include "message.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Such a file is a tile even if it is damaged, since it must fail rather than leave a silent gap.
 */
static const char *const tile_extensions[] = {"tif", "tiff", "asc", "npy", "vrt"};

/* GDAL opens some of these as rasters, and would take long to decline the others. */
static const char *const other_extensions[] = {"aux", "clr", "dbf", "hdr", "jgw", "las", "laz",
                                               "msk", "ovr", "pdf", "pgw", "prj", "rrd", "shp",
                                               "shx", "sta", "stx", "tfw", "wld", "xml"};

static bool is_among(const char *path, const char *const *extensions, size_t count)
{
    return clp_text_find(cli_path_extension(path), extensions, count) >= 0;
}

static bool is_table(const char *path)
{
    static const char *const extensions[] = {"csv", "tsv"};
    return is_among(path, extensions, CLP_COUNT(extensions));
}

static bool is_folder(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

/* A table must pass every check, because GDAL alone finds a grid in many a list of numbers. */
static bool opens(const char *path)
{
    const size_t mark = cli_warnings_mark();
    cli_source *source;
    const bool is_open = (is_table(path) ? cli_source_open(path, &source)
                                         : cli_source_open_header(path, &source)) == CLPLACE_OK;
    cli_source_close(source);
    cli_warnings_take_back(mark); /* The workers repeat those that are about an input. */
    return is_open;
}

bool cli_is_plain_folder(const char *path)
{
    return is_folder(path) && !opens(path);
}

/* Editors and copies leave names that end in a tilde. */
static int is_visible(const struct dirent *entry)
{
    return *entry->d_name != '.' && entry->d_name[strlen(entry->d_name) - 1] != '~';
}

/* `entries` gets the path of each entry as a key, in the order of their names. */
static clplace_status list_entries(const char *folder, json_t *entries)
{
    struct dirent **names;
    const int count = scandir(folder, &names, is_visible, alphasort);
    if (count < 0)
        return cli_fail("cannot read the folder '%s': %s", folder, strerror(errno));
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    bool is_ok = true;
    for (int i = 0; i < count; i++) {
        char *path = clp_text_format("%s%s%s", folder, slash, names[i]->d_name);
        is_ok &= json_object_set_new_nocheck(entries, path, json_false()) == 0;
        free(path);
        free(names[i]);
    }
    free((void *)names);
    return is_ok ? CLPLACE_OK : clp_fail_host_memory();
}

static bool is_raster(const char *path, const char *output_dir)
{
    if (is_folder(path))
        return !cli_is_same_file(path, output_dir) && opens(path);
    return is_among(path, tile_extensions, CLP_COUNT(tile_extensions)) ||
           (!is_among(path, other_extensions, CLP_COUNT(other_extensions)) &&
            (opens(path) || cli_needs_missing_plugin(cli_path_extension(path))));
}

typedef struct file_kind {
    char text[256];
} file_kind;

/* Tables of one kind have the same first line too, apart from its numbers. */
static file_kind kind_of(const char *path)
{
    file_kind kind = {""};
    clp_text_append(kind.text, sizeof kind.text, "%s", cli_path_extension(path));
    FILE *file = is_table(path) && cli_is_regular_file(path) ? fopen(path, "rbe") : NULL;
    if (!file)
        return kind;
    size_t length = strlen(kind.text);
    for (int c;
         length + 1 < sizeof kind.text && (c = getc(file)) != EOF && c != '\n' && c != '\r';) {
        if (!strchr("0123456789+-.", c))
            kind.text[length++] = (char)c;
    }
    (void)fclose(file);
    return kind;
}

/* A file that does not open is a damaged tile if others of its kind do, unless it may be a note. */
static clplace_status mark_rasters(json_t *entries, const char *output_dir, json_t *kinds)
{
    const char *path;
    json_t *is_tile;
    bool is_ok = true;
    json_object_foreach (entries, path, is_tile) {
        const char *extension = cli_path_extension(path);
        if (!is_raster(path, output_dir))
            continue;
        is_ok &= json_object_set_new_nocheck(entries, path, json_true()) == 0;
        if (*extension && !clp_text_matches(extension, "txt"))
            is_ok &= json_object_set_new_nocheck(kinds, kind_of(path).text, json_null()) == 0 &&
                     json_object_set_new_nocheck(kinds, extension, json_null()) == 0;
    }
    json_object_foreach (entries, path, is_tile) {
        if (json_is_false(is_tile) && json_object_get(kinds, kind_of(path).text) &&
            !is_folder(path))
            is_ok &= json_object_set_new_nocheck(entries, path, json_true()) == 0;
    }
    return is_ok ? CLPLACE_OK : clp_fail_host_memory();
}

/* Names the first table that is no tile, and why. The text stays empty if there is none. */
static void describe_skipped_tables(json_t *entries, char text[CLP_MESSAGE_SIZE])
{
    const char *path;
    const json_t *is_tile;
    size_t count = 0;
    json_object_foreach (entries, path, is_tile) {
        if (json_is_false(is_tile) && is_table(path) && !is_folder(path) && count++ == 0 &&
            !opens(path))
            clp_text_append(text, CLP_MESSAGE_SIZE, "'%s' is skipped, since it is no grid (%s)",
                            path, clplace_error_message());
    }
    if (count > 1)
        clp_text_append(text, CLP_MESSAGE_SIZE, ", as are other tables, %zu in all", count);
}

/* A VRT of other rasters in its folder would have their cells filtered a second time. */
static clplace_status repeats_tiles(const char *vrt, const json_t *tiles, bool *repeats)
{
    json_t *members = json_object();
    const clplace_status status =
        members ? cli_file_set_add_raster(members, vrt, vrt) : clp_fail_host_memory();
    for (void *at = json_object_iter(members); at; at = json_object_iter_next(members, at)) {
        const char *tile = json_string_value(json_object_get(tiles, json_object_iter_key(at)));
        *repeats |= tile && !cli_is_same_file(tile, vrt);
    }
    json_decref(members);
    return status;
}

static clplace_status add_path(cli_inputs *inputs, const char *path)
{
    return json_array_append_new(inputs->texts, json_string_nocheck(path)) == 0
               ? CLPLACE_OK
               : clp_fail_host_memory();
}

/* `tiles` serves as a set of files. */
static clplace_status add_tiles(cli_inputs *inputs, json_t *entries, json_t *tiles)
{
    const char *path;
    json_t *is_tile;
    json_object_foreach (entries, path, is_tile) {
        if (json_is_true(is_tile))
            CLP_TRY(cli_file_set_add(tiles, path, path));
    }
    json_object_foreach (entries, path, is_tile) {
        bool repeats = false;
        if (json_is_true(is_tile) && clp_text_matches(cli_path_extension(path), "vrt"))
            CLP_TRY(repeats_tiles(path, tiles, &repeats));
        if (json_is_true(is_tile) && !repeats)
            CLP_TRY(add_path(inputs, path));
    }
    return CLPLACE_OK;
}

/* The next run would take such outputs for tiles. */
static clplace_status check_outputs_go_elsewhere(const cli_filter_request *request,
                                                 const char *folder)
{
    for (int i = 0; i < request->chain.output_count; i++) {
        char *output = cli_output_path(request, "a", i);
        if (!output)
            return clp_fail_host_memory();
        output[cli_path_name(output) - output] = '\0';
        const bool is_same = cli_is_same_file(output, folder);
        free(output);
        if (is_same)
            return clp_fail_argument("the folder '%s' is an input, and would get outputs too; give "
                                     "another --output-dir",
                                     folder);
    }
    return CLPLACE_OK;
}

static clplace_status add_folder(cli_inputs *inputs, const cli_filter_request *request,
                                 const char *folder)
{
    char inside[PATH_MAX];
    CLP_TRY(check_outputs_go_elsewhere(request, folder));
    CLP_TRY(cli_path_join(inside, folder, "a"));
    cli_staging_recover(inside);
    const size_t earlier = json_array_size(inputs->texts);
    json_t *entries = json_object();
    json_t *kinds = json_object();
    json_t *tiles = json_object();
    clplace_status status = list_entries(folder, entries);
    if (status == CLPLACE_OK)
        status = mark_rasters(entries, request->output_dir, kinds);
    if (status == CLPLACE_OK)
        status = add_tiles(inputs, entries, tiles);
    char skipped[CLP_MESSAGE_SIZE] = "";
    if (status == CLPLACE_OK)
        describe_skipped_tables(entries, skipped);
    json_decref(tiles);
    json_decref(kinds);
    json_decref(entries);
    if (status == CLPLACE_OK && json_array_size(inputs->texts) == earlier)
        return cli_fail("the folder '%s' holds no raster; %s", folder,
                        *skipped ? skipped : "its subfolders and archives are not searched");
    if (*skipped)
        cli_warn("%s", skipped);
    return status;
}

clplace_status cli_inputs_find(cli_inputs *inputs, const cli_filter_request *request,
                               const char *const *names, size_t count)
{
    *inputs = (cli_inputs){.texts = json_array()};
    CLP_TRY(cli_listings_avoid(request, names, count));
    for (size_t i = 0; i < count; i++)
        CLP_TRY(cli_is_plain_folder(names[i]) ? add_folder(inputs, request, names[i])
                                              : add_path(inputs, names[i]));
    inputs->count = json_array_size(inputs->texts);
    inputs->paths = (const char **)calloc(inputs->count + 1, sizeof *inputs->paths);
    if (!inputs->paths)
        return clp_fail_host_memory();
    for (size_t i = 0; i < inputs->count; i++)
        inputs->paths[i] = json_string_value(json_array_get(inputs->texts, i));
    return CLPLACE_OK;
}

void cli_inputs_clear(cli_inputs *inputs)
{
    free((void *)inputs->paths);
    json_decref(inputs->texts);
}
