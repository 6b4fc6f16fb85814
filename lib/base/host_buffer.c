#include "base/host_buffer.h"

#include "base/region.h"

#include <stdlib.h>

enum {
    ALIGNMENT = 128
};

clplace_status clp_host_buffer_grow(clp_host_buffer *buffer, int64_t bytes)
{
    if (bytes <= buffer->capacity)
        return CLPLACE_OK;
    free(buffer->cells);
    buffer->cells = aligned_alloc(ALIGNMENT, (size_t)clp_round_up(bytes, ALIGNMENT));
    buffer->capacity = buffer->cells ? bytes : 0;
    return buffer->cells ? CLPLACE_OK : clp_fail_host_memory();
}
