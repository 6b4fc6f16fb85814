#include "folder/parameters.h"

#include "base/error.h"
#include "base/text.h"
#include "formats/identity.h"
#include "json.h"

#include <math.h>

#define GEOMETRY_TOLERANCE 1e-9

/* Takes over both arguments, and passes a NULL on, so that one check at the end will do. */
static json_t *with(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

/* Whole numbers are text, because a JSON reader would round those of 64 bits. */
static json_t *number_json(cli_number number)
{
    if (isfinite(number.exact) && !cli_number_is_whole(number))
        return json_real((double)number.exact);
    return json_string(isnan(number.exact) ? "nan" : cli_number_format(number).text);
}

/* A stage is its one step, or else an object of the branches that a formula calls by name. */
static bool append_stage(json_t *steps, const cli_step *first, int count, cli_outputs output)
{
    json_t *branches = json_object();
    bool is_ok = true;
    for (const cli_step *step = first; step < first + count; step++) {
        if (step->named_by & output)
            is_ok &= json_object_set(branches, step->variable, step->parameters) == 0;
        else if (step->needed_by & output)
            is_ok &= json_array_append(steps, step->parameters) == 0;
    }
    if (json_object_size(branches) > 0)
        is_ok &= json_array_append_new(steps, json_pack("{s:O}", "branches", branches)) == 0;
    json_decref(branches);
    return is_ok;
}

static json_t *steps_json(const cli_chain *chain, cli_outputs output)
{
    json_t *steps = json_array();
    bool is_ok = true;
    const cli_step *end = chain->steps + chain->step_count;
    for (const cli_step *step = chain->steps; step < end; step++) {
        if (step + 1 == end || step[1].branch == 0)
            is_ok &= append_stage(steps, step - step->branch, step->branch + 1, output);
    }
    if (is_ok)
        return steps;
    json_decref(steps);
    return NULL;
}

static json_t *texts_json(const char *const *texts)
{
    json_t *list = json_array();
    for (; *texts; texts++) {
        if (json_array_append_new(list, cli_json_text(*texts)) != 0) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

json_t *cli_range_json(cli_range range)
{
    return json_pack("[f, f]", range.low, range.high);
}

cli_range cli_recorded_range(const json_t *record)
{
    const json_t *ends = json_object_get(record, "range");
    const cli_range range = {CLI_RANGE_KEPT, json_number_value(json_array_get(ends, 0)),
                             json_number_value(json_array_get(ends, 1))};
    return range.low != range.high ? range : (cli_range){0};
}

static void digest_stop(clp_digest *digest, cli_colour_stop stop)
{
    const uint8_t *c = stop.colour.channels;
    char text[64] = "";
    clp_text_append(text, sizeof text, "%a %d %d %d %d %d", stop.value, stop.is_percent, c[0], c[1],
                    c[2], c[3]);
    cli_digest_extend(digest, text);
}

/* A file is known by its colours, so that a comment or another name changes nothing. */
static json_t *colormap_json(const cli_colormap *map)
{
    if (map->name)
        return json_string(map->name);
    clp_digest digest = {""};
    digest_stop(&digest, (cli_colour_stop){.colour = map->missing});
    for (size_t i = 0; i < map->count; i++)
        digest_stop(&digest, map->stops[i]);
    return json_pack("{s:s}", "colours", digest.hex);
}

json_t *cli_parameters_json(const cli_filter_request *request, int output)
{
    const cli_output_options *own = &cli_chain_output(&request->chain, output)->output;
    const cli_traits traits = cli_chain_traits(&request->chain, cli_only(output));
    json_t *object = with(json_object(), "steps", steps_json(&request->chain, cli_only(output)));
    if (own->residual)
        object = with(object, "residual", json_true());
    if (own->dtype)
        object = with(object, "dtype", json_string(clplace_type_name(own->dtype)));
    if (own->stretch.origin)
        object = with(object, "stretch", cli_range_json(own->stretch));
    if (own->colormap)
        object = with(object, "colormap",
                      colormap_json(&cli_chain_output(&request->chain, output)->colormap));
    if (request->nan_policy != CLPLACE_NAN_OMIT && traits.takes_nan_policy)
        object = with(object, "nan", json_string(cli_nan_policy_name(request->nan_policy)));
    if (request->nodata.is_set)
        object = with(object, "nodata", number_json(request->nodata));
    if (request->nodata.is_none)
        object = with(object, "nodata", json_string("none"));
    if (request->alpha == CLI_ALPHA_DATA)
        object = with(object, "alpha", json_string("data"));
    if (own->nodata_out.is_set)
        object = with(object, "nodata-out", number_json(own->nodata_out));
    if (request->z_factor != 0 && traits.uses_z_factor)
        object = with(object, "z-factor", json_real(request->z_factor));
    if (request->driver)
        object = with(object, "format", json_string(request->driver));
    if (request->creation_options[0])
        object = with(object, "co", texts_json(request->creation_options));
    return object;
}

json_t *cli_geometry_json(const cli_geometry *geometry, cli_traits traits)
{
    json_t *object = json_pack("{s:f, s:f, s:b}", "north", geometry->north_step, "east",
                               geometry->east_step, "transposed", geometry->is_transposed);
    if (geometry->centre.is_set)
        object = with(object, "centre", json_real((double)geometry->centre.exact));
    return traits.uses_z_factor ? with(object, "height", json_real(geometry->height_unit)) : object;
}

cli_number cli_recorded_centre(const json_t *record)
{
    const json_t *centre = json_object_get(json_object_get(record, "geometry"), "centre");
    return json_is_number(centre) ? cli_number_of(json_number_value(centre)) : (cli_number){0};
}

bool cli_geometry_json_matches(const json_t *recorded, const json_t *actual)
{
    static const char *const lengths[] = {"north", "east", "height"};
    bool is_same =
        json_equal(json_object_get(recorded, "transposed"), json_object_get(actual, "transposed"));
    for (size_t i = 0; i < CLP_COUNT(lengths); i++) {
        const double then = json_number_value(json_object_get(recorded, lengths[i]));
        const double now = json_number_value(json_object_get(actual, lengths[i]));
        is_same &= fabs(then - now) <= GEOMETRY_TOLERANCE * fabs(now);
    }
    return is_same;
}
