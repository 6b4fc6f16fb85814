/* Sets a parameter from the text, the scalar or the array of a caller's argument. */
#include "graph/parameter.h"

#include "base/text.h"
#include "base/type.h"
#include "memory/array.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One entry of a list. */
typedef struct item {
    clp_number number;
    bool is_integer;
    bool is_in_metres;
} item;

static const clp_choice truth_values[] = {{"true", 1}, {"false", 0}, {NULL, 0}};

static bool is_length(clp_parameter_kind kind)
{
    return kind == CLP_PARAMETER_LENGTH || kind == CLP_PARAMETER_LENGTHS ||
           kind == CLP_PARAMETER_WHOLE_LENGTHS;
}

static bool is_list(clp_parameter_kind kind)
{
    return kind == CLP_PARAMETER_INTEGERS || kind == CLP_PARAMETER_CHOICES ||
           kind == CLP_PARAMETER_LENGTHS || kind == CLP_PARAMETER_WHOLE_LENGTHS;
}

static bool is_whole(clp_parameter_kind kind)
{
    return kind == CLP_PARAMETER_INTEGER || kind == CLP_PARAMETER_INTEGERS ||
           kind == CLP_PARAMETER_WHOLE_LENGTHS;
}

static const clp_choice *choices_of(const clp_parameter *parameter)
{
    return parameter->kind == CLP_PARAMETER_FLAG ? truth_values : parameter->choices;
}

static clplace_status refuse_choice(const clp_parameter *parameter, const char *text)
{
    const clp_choice *choices = choices_of(parameter);
    int count = 1;
    while (choices[count].name && choices[count].value != choices[0].value)
        count++;
    char names[CLP_MESSAGE_SIZE] = "";
    for (int i = 0; i < count; i++)
        clp_text_append(names, sizeof names, "%s%s",
                        i == 0          ? ""
                        : i + 1 < count ? ", "
                                        : " or ",
                        choices[i].name);
    return clp_fail_argument("unknown %s '%s'; expected %s", parameter->name, text, names);
}

static clplace_status check_item(const clp_parameter *parameter, const char *text, const item *read)
{
    if (is_whole(parameter->kind) && !read->is_in_metres) {
        if (!read->is_integer)
            return clp_fail_argument("'%s' is not a whole number", text);
        if (!clp_number_fits(read->number, CLPLACE_INT64))
            return clp_fail_argument("'%s' is out of range", text);
    }
    if (parameter->lowest == parameter->highest ||
        (read->number >= parameter->lowest && read->number <= parameter->highest))
        return CLPLACE_OK;
    if (parameter->lowest == 0 && read->number < 0)
        return clp_fail_argument("'%s' is negative", text);
    char limits[2][CLP_REAL_TEXT_SIZE];
    return clp_fail_argument("'%s' is not from %s to %s", text,
                             clp_text_real(limits[0], parameter->lowest),
                             clp_text_real(limits[1], parameter->highest));
}

static clplace_status read_item(const clp_parameter *parameter, const char *text, item *read)
{
    *read = (item){0};
    for (const clp_choice *choice = choices_of(parameter); choice; choice++) {
        if (!choice->name)
            return refuse_choice(parameter, text);
        read->number = choice->value;
        if (clp_text_matches(text, choice->name))
            return CLPLACE_OK;
    }
    const char *end;
    CLP_TRY(clp_number_scan(text, &end, &read->number, &read->is_integer));
    read->is_in_metres = is_length(parameter->kind) && clp_text_matches(end, "m");
    read->is_integer |= fabsl(read->number) < 0x1p53L && read->number == floorl(read->number);
    const bool is_in_pixels = is_length(parameter->kind) && clp_text_matches(end, "px");
    if (end == text || !(read->is_in_metres || is_in_pixels || clp_text_matches(end, "")))
        return clp_fail_argument(
            "'%s' is not a %snumber%s", text, is_whole(parameter->kind) ? "whole " : "",
            is_length(parameter->kind) ? " of cells, or metres such as 10m" : "");
    return check_item(parameter, text, read);
}

static void store(const clp_parameter *parameter, const item *read, int index, void *field)
{
    if (is_length(parameter->kind)) {
        clp_lengths *lengths = field;
        lengths->count = index + 1;
        lengths->values[index] = (double)read->number;
        lengths->in_metres = (index ? lengths->in_metres : 0) | (unsigned)read->is_in_metres
                                                                    << index;
    } else if (is_list(parameter->kind)) {
        clplace_integers *list = field;
        list->count = index + 1;
        list->values[index] = (int64_t)read->number;
    } else if (parameter->kind == CLP_PARAMETER_FLAG) {
        *(bool *)field = read->number != 0;
    } else if (parameter->kind == CLP_PARAMETER_REAL) {
        *(double *)field = (double)read->number;
    } else if (parameter->kind == CLP_PARAMETER_NUMBER) {
        *(clp_number *)field = read->number;
    } else {
        *(int64_t *)field = (int64_t)read->number;
    }
}

static clplace_status read_text(const clp_parameter *parameter, const char *text, void *field)
{
    char *copy = strdup(text);
    if (!copy)
        return clp_fail_host_memory();
    clplace_status status = CLPLACE_OK;
    char *rest = copy;
    for (int index = 0; rest && status == CLPLACE_OK; index++) {
        item read = {0};
        status =
            index < CLPLACE_MAX_RANK
                ? read_item(parameter, strsep(&rest, is_list(parameter->kind) ? "," : ""), &read)
                : clp_fail_argument("'%s' has more than %d values", text, CLPLACE_MAX_RANK);
        if (status == CLPLACE_OK)
            store(parameter, &read, index, field);
    }
    free(copy);
    return status;
}

static clplace_status read_scalar(const clp_parameter *parameter, clplace_value scalar, void *field)
{
    const clp_number number = clp_number_of_value(scalar);
    const item read = {number, .is_integer = number == floorl(number)};
    char text[CLP_REAL_TEXT_SIZE];
    CLP_TRY(check_item(parameter, clp_text_real(text, (double)number), &read));
    store(parameter, &read, 0, field);
    return CLPLACE_OK;
}

static clplace_status read_array(const clplace_array *array, void *field)
{
    if (!array || array->view.storage || array->view.stream)
        return clp_fail_argument("it must be a host array");
    if (clp_type_is_for_storage(array->view.type))
        return clp_fail_argument("it is %s, a type that is only for storage",
                                 clplace_type_name(array->view.type));
    *(const clplace_array **)field = array;
    return CLPLACE_OK;
}

clplace_status clp_parameter_read(const clp_parameter *parameter, const clplace_argument *argument,
                                  void *parameters)
{
    void *field = (char *)parameters + parameter->offset;
    if (parameter->kind == CLP_PARAMETER_ARRAY)
        return read_array(argument->value.array, field);
    if (argument->text && parameter->kind == CLP_PARAMETER_TEXT) {
        *(const char **)field = argument->text;
        return CLPLACE_OK;
    }
    if (argument->text)
        return read_text(parameter, argument->text, field);
    if (parameter->kind == CLP_PARAMETER_TEXT || parameter->choices)
        return clp_fail_argument("it must be a text");
    if (!clp_value_is_scalar(argument->value))
        return clp_fail_argument("it must be a text or a scalar");
    return read_scalar(parameter, argument->value, field);
}
