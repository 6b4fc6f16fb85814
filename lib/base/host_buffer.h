/* Host memory that grows to the largest size asked of it, so that its pages are faulted in once. */
#ifndef CLP_BASE_HOST_BUFFER_H
#define CLP_BASE_HOST_BUFFER_H

#include "base/error.h"

#include <stdint.h>

/* Starts as zeros. `cells` is released with free(). */
typedef struct clp_host_buffer {
    void *cells;
    int64_t capacity;
} clp_host_buffer;

/* Does not keep the contents. */
clplace_status clp_host_buffer_grow(clp_host_buffer *buffer, int64_t bytes);

#endif
