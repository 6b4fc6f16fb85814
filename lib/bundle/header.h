/*
 * The start of a safetensors file: a length in 8 bytes, then that much JSON, which gives each
 * tensor's dtype, shape and place in the data that follows. Any bytes are safe to parse.
 */
#ifndef CLP_BUNDLE_HEADER_H
#define CLP_BUNDLE_HEADER_H

#include <clplace/array.h>

#include <jansson.h>

#define CLP_METADATA_KEY "__metadata__"

enum {
    CLP_LENGTH_BYTES = 8
};

/* The type and shape of an array. */
typedef struct clp_form {
    clplace_type type;
    int rank;
    int64_t shape[CLPLACE_MAX_RANK];
} clp_form;

/* Its pointers lead into the header's JSON. */
typedef struct clp_tensor {
    const char *name;
    const char *dtype; /* the format's word, such as "BF16"; it may be one that is new to us */
    json_t *shape;
    clp_form form; /* a scalar has the shape (1); what no array can hold is a row of opaque bytes */
    int64_t offset; /* in the file */
    int64_t bytes;
} clp_tensor;

typedef struct clp_header {
    json_t *root;
    json_t *metadata;    /* an object of strings, or NULL */
    clp_tensor *tensors; /* in the order of their data, which they fill without gap or overlap */
    size_t count;
} clp_header;

/* The length of the JSON. `start` holds the file's first bytes, with zeros if it has too few. */
clplace_status clp_header_length(const unsigned char start[CLP_LENGTH_BYTES], int64_t file_bytes,
                                 int64_t *length);

/* After a failure too, `header` is released with clp_header_clear(). */
clplace_status clp_header_parse(clp_header *header, const char *text, int64_t length,
                                int64_t file_bytes);
void clp_header_clear(clp_header *header);

#endif
