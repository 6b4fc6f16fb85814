#include "base/host_buffer.h"

#include "base/region.h"

#include <stdlib.h>
#include <sys/mman.h>

enum {
    ALIGNMENT = 128,
    HUGE_PAGE = 2 << 20
};

clplace_status clp_host_buffer_grow(clp_host_buffer *buffer, int64_t bytes)
{
    if (bytes <= buffer->capacity)
        return CLPLACE_OK;
    free(buffer->cells);
    const int64_t unit = bytes >= HUGE_PAGE ? HUGE_PAGE : ALIGNMENT;
    const int64_t size = clp_round_up(bytes, unit);
    buffer->cells = aligned_alloc((size_t)unit, (size_t)size);
    buffer->capacity = buffer->cells ? size : 0;
    /* One fault then brings 512 pages. The last part stays small, so no more memory is used. */
    if (buffer->cells && unit == HUGE_PAGE)
        (void)madvise(buffer->cells, (size_t)(bytes / unit * unit), MADV_HUGEPAGE);
    return buffer->cells ? CLPLACE_OK : clp_fail_host_memory();
}
