/*
 * The callbacks behind a streamed array and its views. Such a view has the strides and the offset
 * that it would have if the stream were memory in C order, and the boxes follow from those.
 */
#ifndef CLP_MEMORY_STREAM_H
#define CLP_MEMORY_STREAM_H

#include "memory/view.h"

#include <clplace/stream.h>

clplace_status clp_stream_create(const clplace_stream *callbacks, const clp_view *whole,
                                 clp_stream **stream);
void clp_stream_retain(clp_stream *stream);  /* accepts NULL */
void clp_stream_release(clp_stream *stream); /* accepts NULL */

/* Refuses a view that the callbacks cannot serve. The functions below take parts of any other. */
clplace_status clp_stream_check(const clp_view *view, bool is_written);

/* The cells of all the blocks that a part touches. */
int64_t clp_stream_block_cells(const clp_view *part);

/* The length of the blocks along a part's axis, and how much of the first lies before the part. */
int64_t clp_stream_block_along(const clp_view *part, int axis, int64_t *skipped);

/*
 * These copy between a part and host memory of its shape, and put the callback's failure into
 * words. `scratch` has room for the part, and is touched only if the layouts differ.
 */
clplace_status clp_stream_read(const clp_view *part, const clp_view *host, void *scratch);
clplace_status clp_stream_write(const clp_view *part, const clp_view *host, void *scratch);

#endif
