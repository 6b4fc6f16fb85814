#include "folder/kept.h"

#include "folder/file_list.h"
#include "folder/parameters.h"
#include "formats/identity.h"
#include "formats/record.h"

#include <stdlib.h>

/* Returns NULL unless the output has a record with the request's parameters. */
static json_t *load_record(const cli_filter_request *request, const char *input, int output)
{
    char *path = request->overwrite ? NULL : cli_output_path(request, input, output);
    if (!path)
        return NULL;
    const char *flaw;
    cli_staging_recover(path);
    json_t *record = cli_record_load(path, &flaw);
    free(path);
    json_t *parameters = record ? cli_parameters_json(request, output) : NULL;
    const bool is_same = json_equal(json_object_get(record, "parameters"), parameters);
    json_decref(parameters);
    if (is_same)
        return record;
    json_decref(record);
    return NULL;
}

static bool has_same_input(const json_t *record, const char *input)
{
    cli_identity identity;
    const bool is_same = cli_identity_open(&identity, input, CLI_RECORD_VERSION) == CLPLACE_OK &&
                         cli_identity_matches(&identity, json_object_get(record, "input"));
    cli_identity_clear(&identity);
    return is_same;
}

cli_range cli_kept_range(const cli_filter_request *request, const char *input, int output)
{
    json_t *record = load_record(request, input, output);
    cli_range range = cli_recorded_range(record);
    if (range.origin &&
        (json_object_get(record, "provisional_range") || !has_same_input(record, input)))
        range = (cli_range){0};
    json_decref(record);
    return range;
}

cli_number cli_kept_centre(const cli_filter_request *request, const char *input,
                           const cli_ground *ground)
{
    for (int i = 0; i < request->chain.output_count && cli_ground_varies(ground); i++) {
        json_t *record = load_record(request, input, i);
        const cli_number centre = cli_recorded_centre(record);
        json_decref(record);
        if (centre.is_set && cli_ground_spans(ground, (double)centre.exact))
            return centre;
    }
    return (cli_number){0};
}
