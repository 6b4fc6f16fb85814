/* An open safetensors file. Only its header is in memory. Messages name the path. */
#ifndef CLP_BUNDLE_SAFETENSORS_H
#define CLP_BUNDLE_SAFETENSORS_H

#include "base/input.h"
#include "bundle/header.h"

#include <time.h>

typedef struct clp_safetensors {
    char *path;
    clp_input input;
    struct timespec modified;
    clp_header header;
} clp_safetensors;

/* After a failure too, `file` is released with clp_safetensors_close(). */
clplace_status clp_safetensors_open(clp_safetensors *file, const char *path);

/* Accepts a struct that is all zero. */
void clp_safetensors_close(clp_safetensors *file);

/*
 * A model may have more shards than a process may have open. So a file can give up its descriptor
 * and keep its header. Resuming fails if the file has changed, and does nothing if it is open.
 */
void clp_safetensors_suspend(clp_safetensors *file);
clplace_status clp_safetensors_resume(clp_safetensors *file);

/* Reads `bytes` of a tensor's data, from `start` bytes into it. */
clplace_status clp_safetensors_read(const clp_safetensors *file, const clp_tensor *tensor,
                                    int64_t start, int64_t bytes, void *data);

/* Finds whether two tensors have the same dtype, shape and data. */
clplace_status clp_safetensors_compare(const clp_safetensors *first_file, const clp_tensor *first,
                                       const clp_safetensors *second_file, const clp_tensor *second,
                                       bool *is_same);

/* The rest of a name, after the "module." that each data-parallel wrapper puts before it. */
const char *clp_name_unwrapped(const char *name);

#endif
