#include "folder/parameters.h"

#include "base/error.h"
#include "json.h"

#include <math.h>

#define GEOMETRY_TOLERANCE 1e-9

/* These two take over both arguments, and pass a NULL on, so that one check at the end will do. */
static json_t *with(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

static json_t *appended(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static json_t *real_json(double value)
{
    if (isinf(value))
        return json_string(value < 0 ? "-inf" : "inf");
    return isnan(value) ? json_string("nan") : json_real(value);
}

/* Whole numbers are text, because a JSON reader would round those of 64 bits. */
static json_t *number_json(cli_number number)
{
    return number.is_whole ? json_string(cli_number_format(number).text) : real_json(number.real);
}

/* A stage is its one step, or else an object of the branches that a formula calls by name. */
static json_t *steps_json(const cli_chain *chain, cli_outputs output)
{
    json_t *steps = json_array();
    json_t *branches = NULL;
    for (const cli_step *step = chain->steps; step < chain->steps + chain->step_count; step++) {
        if (step->branch == 0 && branches) {
            steps = appended(steps, with(json_object(), "branches", branches));
            branches = NULL;
        }
        if (step->named_by & output) {
            branches = with(branches ? branches : json_object(), step->variable,
                            json_incref(step->parameters));
            if (!branches)
                return appended(steps, NULL);
        } else if (step->needed_by & output) {
            steps = appended(steps, json_incref(step->parameters));
        }
    }
    return steps;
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
    if (request->nan_policy != CLPLACE_NAN_OMIT && traits.takes_nan_policy)
        object = with(object, "nan", json_string(cli_nan_policy_name(request->nan_policy)));
    if (request->nodata.is_set)
        object = with(object, "nodata", number_json(request->nodata));
    if (own->nodata_out.is_set)
        object = with(object, "nodata-out", number_json(own->nodata_out));
    if (request->z_factor != 0 && traits.uses_z_factor)
        object = with(object, "z-factor", json_real(request->z_factor));
    if (!request->creation_options[0])
        return object;
    json_t *options = json_array();
    for (const char *const *option = request->creation_options; *option; option++)
        options = appended(options, cli_json_text(*option));
    return with(object, "co", options);
}

json_t *cli_geometry_json(const cli_geometry *geometry, cli_traits traits)
{
    json_t *object = json_pack("{s:f, s:f, s:b}", "north", geometry->north_step, "east",
                               geometry->east_step, "transposed", geometry->is_transposed);
    return traits.uses_z_factor ? with(object, "height", json_real(geometry->height_unit)) : object;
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
