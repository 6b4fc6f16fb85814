#include "graph/parameter.h"

#include "base/digest.h"
#include "memory/array.h"

#include <math.h>
#include <string.h>

static bool numbers_equal(clp_number a, clp_number b)
{
    return a == b || (isnan(a) && isnan(b));
}

static bool integers_equal(const clplace_integers *a, const clplace_integers *b)
{
    bool is_equal = a->count == b->count;
    for (int i = 0; i < a->count && is_equal; i++)
        is_equal = a->values[i] == b->values[i];
    return is_equal;
}

static bool lengths_equal(const clp_lengths *a, const clp_lengths *b)
{
    bool is_equal = a->count == b->count && a->in_metres == b->in_metres;
    for (int i = 0; i < a->count && is_equal; i++)
        is_equal = numbers_equal(a->values[i], b->values[i]);
    return is_equal;
}

static bool texts_equal(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

static bool arrays_equal(const clplace_array *one, const clplace_array *other)
{
    if (one == other || !one || !other)
        return one == other;
    const clp_view *a = &one->view;
    const clp_view *b = &other->view;
    return a->type == b->type && a->rank == b->rank &&
           memcmp(a->shape, b->shape, (size_t)a->rank * sizeof *a->shape) == 0 &&
           memcmp(a->data, b->data, (size_t)clp_view_bytes(a)) == 0;
}

bool clp_parameter_is_equal(const clp_parameter *parameter, const void *one, const void *other)
{
    const void *a = (const char *)one + parameter->offset;
    const void *b = (const char *)other + parameter->offset;
    switch (parameter->kind) {
    case CLP_PARAMETER_FLAG:
        return *(const bool *)a == *(const bool *)b;
    case CLP_PARAMETER_INTEGER:
    case CLP_PARAMETER_CHOICE:
        return *(const int64_t *)a == *(const int64_t *)b;
    case CLP_PARAMETER_INTEGERS:
    case CLP_PARAMETER_CHOICES:
        return integers_equal(a, b);
    case CLP_PARAMETER_REAL:
        return numbers_equal(*(const double *)a, *(const double *)b);
    case CLP_PARAMETER_NUMBER:
        return numbers_equal(*(const clp_number *)a, *(const clp_number *)b);
    case CLP_PARAMETER_TEXT:
        return texts_equal(*(const char *const *)a, *(const char *const *)b);
    case CLP_PARAMETER_ARRAY:
        return arrays_equal(*(const clplace_array *const *)a, *(const clplace_array *const *)b);
    default:
        return lengths_equal(a, b);
    }
}

/* Takes over both arguments, and passes a NULL on, so that one check at the end will do. */
static json_t *appended(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) == 0)
        return array;
    json_decref(array);
    return NULL;
}

/* An integer that no double holds is text, because a JSON reader would round it. */
static json_t *number_json(clp_number value)
{
    if (isinf(value))
        return json_string(value < 0 ? "-inf" : "inf");
    if (isnan(value))
        return json_string("nan");
    return (double)value == value ? json_real((double)value) : json_sprintf("%.0Lf", value);
}

static json_t *integers_json(const int64_t *values, int64_t count)
{
    json_t *array = json_array();
    for (int64_t i = 0; i < count; i++)
        array = appended(array, json_integer(values[i]));
    return array;
}

static json_t *length_json(const clp_lengths *lengths, int index, bool prefers_integer)
{
    const double value = lengths->values[index];
    if (lengths->in_metres >> index & 1)
        return json_pack("{s:o}", "metres", number_json(value));
    return prefers_integer && clp_number_fits(value, CLPLACE_INT64)
               ? json_integer((json_int_t)value)
               : number_json(value);
}

static json_t *lengths_json(const clp_lengths *lengths, bool are_whole)
{
    json_t *array = json_array();
    for (int i = 0; i < lengths->count; i++)
        array = appended(array, length_json(lengths, i, are_whole));
    return array;
}

static json_t *choice_json(const clp_choice *choice, int64_t value)
{
    while (choice->value != value)
        choice++;
    return json_string(choice->name);
}

static json_t *array_json(const clp_view *view)
{
    const clp_digest cells = clp_digest_of_bytes(view->data, (size_t)clp_view_bytes(view));
    return json_pack("{s:s, s:o, s:s}", "type", clplace_type_name(view->type), "shape",
                     integers_json(view->shape, view->rank), "cells", cells.hex);
}

json_t *clp_parameter_json(const clp_parameter *parameter, const void *parameters)
{
    const void *field = (const char *)parameters + parameter->offset;
    switch (parameter->kind) {
    case CLP_PARAMETER_FLAG:
        return json_boolean(*(const bool *)field);
    case CLP_PARAMETER_INTEGER:
        return json_integer(*(const int64_t *)field);
    case CLP_PARAMETER_CHOICE:
        return choice_json(parameter->choices, *(const int64_t *)field);
    case CLP_PARAMETER_INTEGERS:
    case CLP_PARAMETER_CHOICES: {
        const clplace_integers *list = field;
        return integers_json(list->values, list->count);
    }
    case CLP_PARAMETER_REAL:
        return number_json(*(const double *)field);
    case CLP_PARAMETER_NUMBER:
        return number_json(*(const clp_number *)field);
    case CLP_PARAMETER_TEXT:
        return json_string(*(const char *const *)field);
    case CLP_PARAMETER_ARRAY:
        return array_json(&(*(const clplace_array *const *)field)->view);
    case CLP_PARAMETER_LENGTH:
        return length_json(field, 0, true);
    default:
        return lengths_json(field, parameter->kind == CLP_PARAMETER_WHOLE_LENGTHS);
    }
}
