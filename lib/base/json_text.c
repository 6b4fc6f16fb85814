#include "base/json_text.h"

#include "base/error.h"
#include "base/input.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define UTF8_MARK "\xEF\xBB\xBF"

/*
 * Values are counted before parsing, because Jansson takes up to 300 bytes for each, however short
 * its text.
 */
static size_t count_values(const char *text, size_t length)
{
    size_t count = 0;
    bool is_quoted = false;
    for (size_t i = 0; i < length; i++) {
        is_quoted ^= text[i] == '"';
        count += !is_quoted && (text[i] == ',' || text[i] == '[' || text[i] == '{');
        i += text[i] == '\\';
    }
    return count;
}

clplace_status clp_json_parse(const char *text, size_t length, json_t **object)
{
    *object = NULL;
    if (count_values(text, length) > CLP_MAX_JSON_VALUES)
        return clp_fail_argument("the JSON has more than %d values", CLP_MAX_JSON_VALUES);
    json_error_t error;
    *object = json_loadb(text, length, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &error);
    if (!*object)
        return clp_fail_argument("bad JSON at line %d, column %d: %s", error.line, error.column,
                                 error.text);
    if (json_is_object(*object))
        return CLPLACE_OK;
    json_decref(*object);
    *object = NULL;
    return clp_fail_argument("the JSON is a list, not an object");
}

static clplace_status parse_file(const char *text, size_t length, json_t **object)
{
    /* Editors on Windows write a byte-order mark, which Jansson does not skip. */
    const size_t mark = strncmp(text, UTF8_MARK, strlen(UTF8_MARK)) == 0 ? strlen(UTF8_MARK) : 0;
    return clp_json_parse(text + mark, length - mark, object);
}

static clplace_status read_input(const clp_input *input, json_t **object)
{
    if (input->bytes > CLP_MAX_JSON_BYTES)
        return clp_fail_argument("it has more than %d bytes", CLP_MAX_JSON_BYTES);
    char *text = calloc((size_t)input->bytes + 1, 1);
    if (!text)
        return clp_fail_host_memory();
    clplace_status status = clp_input_read(input, 0, input->bytes, text);
    if (status == CLPLACE_OK)
        status = parse_file(text, (size_t)input->bytes, object);
    free(text);
    return status;
}

clplace_status clp_json_read(const char *path, json_t **object)
{
    *object = NULL;
    clp_input input;
    clplace_status status = clp_input_open(&input, path);
    if (status == CLPLACE_OK)
        status = read_input(&input, object);
    clp_input_close(&input);
    return status;
}

const char *clp_json_string(const json_t *value)
{
    const char *text = json_string_value(value);
    return text && strlen(text) == json_string_length(value) ? text : NULL;
}
