#include "folder/parameters.h"

#include "json.h"

#include <math.h>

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

json_t *cli_parameters_json(const cli_filter_request *request)
{
    json_t *steps = json_array();
    for (size_t i = 0; i < request->chain.step_count; i++)
        steps = appended(steps, json_incref(request->chain.steps[i].parameters));
    json_t *object = with(json_object(), "steps", steps);

    if (request->residual)
        object = with(object, "residual", json_true());
    if (request->dtype)
        object = with(object, "dtype", json_string(clplace_type_name(request->dtype)));
    if (request->nan_policy != CLPLACE_NAN_OMIT)
        object = with(object, "nan", json_string(cli_nan_policy_names[request->nan_policy]));
    if (request->nodata.is_set)
        object = with(object, "nodata", number_json(request->nodata));
    if (request->nodata_out.is_set)
        object = with(object, "nodata-out", number_json(request->nodata_out));
    if (!request->creation_options[0])
        return object;
    json_t *options = json_array();
    for (const char *const *option = request->creation_options; *option; option++)
        options = appended(options, cli_json_text(*option));
    return with(object, "co", options);
}
