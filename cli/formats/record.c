#include "formats/record.h"

#include "base/text.h"
#include "formats/format.h"
#include "formats/identity.h"
#include "message.h"

#ifdef CLI_HAS_GDAL
#include "formats/gdal/tiff_record.h"
#endif

#include <stdlib.h>
#include <sys/stat.h>

#ifdef CLI_HAS_GDAL
static bool is_tiff(const char *path)
{
    const char *extension = cli_path_extension(path);
    return clp_text_matches(extension, "tif") || clp_text_matches(extension, "tiff");
}
#endif

/* The record's file is hidden, so that a shell's wildcard gives only the outputs to another run. */
static clplace_status sidecar_of(const char *path, char sidecar[PATH_MAX])
{
    char name[PATH_MAX] = "";
    clp_text_append(name, sizeof name, ".%s.clplace", cli_path_name(path));
    return cli_path_beside(sidecar, path, name);
}

char *cli_record_text(const json_t *record)
{
    return record ? json_dumps(record, JSON_COMPACT | JSON_ENSURE_ASCII) : NULL;
}

/*
 * A sidecar is listed by its suffix alone, because the output's stem may not be UTF-8, which JSON
 * requires.
 */
static clplace_status list_sidecars(const cli_staging *staging, json_t *suffixes)
{
    const size_t stem = cli_path_stem_length(staging->name);
    json_t *names;
    clplace_status status = cli_staging_sidecars(staging, &names);
    for (void *at = json_object_iter(names); at && status == CLPLACE_OK;
         at = json_object_iter_next(names, at)) {
        const char *name = json_object_iter_key(at);
        if (strncmp(name, staging->name, stem) == 0 &&
            json_array_append_new(suffixes, json_string(name + stem)) != 0)
            status = clp_fail_host_memory();
    }
    json_decref(names);
    return status;
}

static clplace_status write_sidecar(cli_staging *staging, json_t *record)
{
    clp_digest output;
    char sidecar[PATH_MAX];
    if (!cli_is_regular_file(staging->path))
        return cli_fail("its format makes a folder, and --output-dir keeps records only of files; "
                        "give another --format, or name the output");
    CLP_TRY(cli_digest_file(staging->path, &output));
    CLP_TRY(sidecar_of(staging->path, sidecar));
    if (json_object_set_new(record, "output", json_string(output.hex)) != 0)
        return clp_fail_host_memory();
    if (json_dump_file(record, sidecar, JSON_INDENT(2)) != 0)
        return cli_fail("its record: %s", strerror(errno));
    return CLPLACE_OK;
}

/* An earlier record may have outlived its output, or be that of a COG which a GeoTIFF replaces. */
static clplace_status retire_sidecar(cli_staging *staging)
{
    char sidecar[PATH_MAX];
    CLP_TRY(sidecar_of(staging->destination, sidecar));
    return cli_is_regular_file(sidecar) ? cli_staging_retire(staging, sidecar) : CLPLACE_OK;
}

static clplace_status store(cli_staging *staging, json_t *record, json_t *suffixes, bool is_inside)
{
    CLP_TRY(list_sidecars(staging, suffixes));
    CLP_TRY(retire_sidecar(staging));
    const bool has_sidecars = json_array_size(suffixes) > 0;
    if (has_sidecars && json_object_set(record, "sidecars", suffixes) != 0)
        return clp_fail_host_memory();
#ifdef CLI_HAS_GDAL
    /* A TIFF got its record when it was created, before any sidecar was known. */
    if (is_inside)
        return has_sidecars ? cli_tiff_record_replace(staging->path, record) : CLPLACE_OK;
#endif
    (void)is_inside;
    return write_sidecar(staging, record);
}

clplace_status cli_record_stage(cli_staging *staging, const char *text, bool is_inside)
{
    if (!text)
        return CLPLACE_OK;
    json_t *record = json_loads(text, 0, NULL);
    json_t *suffixes = json_array();
    const clplace_status status =
        record && suffixes ? store(staging, record, suffixes, is_inside) : clp_fail_host_memory();
    json_decref(record);
    json_decref(suffixes);
    return status;
}

static json_t *load_sidecar(const char *output)
{
    char sidecar[PATH_MAX];
    if (sidecar_of(output, sidecar) != CLPLACE_OK || !cli_is_regular_file(sidecar))
        return NULL;
    json_t *record = json_load_file(sidecar, 0, NULL);
    clp_digest actual;
    if (record && cli_digest_file(output, &actual) == CLPLACE_OK &&
        cli_json_has_digest(record, "output", &actual))
        return record;
    json_decref(record);
    return NULL;
}

static json_t *load(const char *output, const char **flaw)
{
    *flaw = NULL;
    if (!cli_is_regular_file(output))
        return NULL;
#ifdef CLI_HAS_GDAL
    if (is_tiff(output)) {
        bool is_cut_off;
        json_t *record = cli_tiff_record_load(output, &is_cut_off);
        *flaw = is_cut_off ? "it is cut off" : NULL;
        if (record)
            return record;
    }
#endif
    return load_sidecar(output);
}

static bool has_its_sidecars(const char *output, const json_t *suffixes)
{
    for (size_t i = 0; i < json_array_size(suffixes); i++) {
        const char *suffix = json_string_value(json_array_get(suffixes, i));
        char path[PATH_MAX] = "";
        clp_text_append(path, sizeof path, "%.*s%s", (int)cli_path_stem_length(output), output,
                        suffix ? suffix : "");
        struct stat facts;
        if (stat(path, &facts) != 0 || facts.st_size == 0)
            return false;
    }
    return true;
}

json_t *cli_record_load(const char *output, const char **flaw)
{
    json_t *record = load(output, flaw);
    if (!record)
        *flaw = "it has no record of how it was made, or has been changed since";
    else if (!has_its_sidecars(output, json_object_get(record, "sidecars")))
        *flaw = "one of its sidecars is missing or empty";
    return record;
}
