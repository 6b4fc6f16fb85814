/* Reads untrusted JSON, such as that in a model's files, within limits. Messages give the reason,
 * not the path. */
#ifndef CLP_BASE_JSON_TEXT_H
#define CLP_BASE_JSON_TEXT_H

#include <clplace/status.h>

#include <jansson.h>

enum {
    CLP_MAX_JSON_BYTES = 100000000, /* as for a header in the safetensors package */
    CLP_MAX_JSON_VALUES = 4000000   /* room for some 400,000 tensors in a file */
};

/* Parses a JSON object, to json_decref(). A repeated key is an error. */
clplace_status clp_json_parse(const char *text, size_t length, json_t **object);

/* Parses a file in the same way. It may start with a byte order mark. */
clplace_status clp_json_read(const char *path, json_t **object);

/* Returns NULL unless the value is a string without a zero byte. */
const char *clp_json_string(const json_t *value);

#endif
