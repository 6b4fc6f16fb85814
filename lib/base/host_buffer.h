/* Host memory that grows to the largest size asked of it, so that its pages are faulted in once. */
#ifndef CLP_BASE_HOST_BUFFER_H
#define CLP_BASE_HOST_BUFFER_H

#include "base/error.h"

#include <stdint.h>

/* Initialise the struct with zeros, and release `cells` with free(). */
typedef struct clp_host_buffer {
    void *cells;
    int64_t capacity;
} clp_host_buffer;

/* Makes room for `bytes`. The old contents are not kept. */
clplace_status clp_host_buffer_grow(clp_host_buffer *buffer, int64_t bytes);

#endif
