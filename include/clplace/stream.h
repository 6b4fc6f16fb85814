/*
 * Arrays whose elements come from and go to the caller's functions, a box at a time, so that they
 * may be larger than memory. Any call that computes takes them. docs/internals/streaming.md has the
 * details.
 *
 * Callbacks run only during such a call, on the calling thread or on a thread that the call starts.
 * The call's reads come one after another, and so do its writes, but a read and a write may run at
 * once. A cell may be read several times. It is written once, and never read back.
 */
#ifndef CLPLACE_STREAM_H
#define CLPLACE_STREAM_H

#include <clplace/array.h>

CLPLACE_BEGIN_DECLS

/*
 * A box has count[i] indices of axis i from start[i] on. It is never empty and lies inside the
 * array. `cells` holds it in C order without gaps, and is valid only until the callback returns.
 *
 * A nonzero result fails the call with CLPLACE_ERROR_SYSTEM, and becomes its clplace_error_code().
 */
typedef int (*clplace_read_fn)(void *user, const int64_t *start, const int64_t *count, void *cells);
typedef int (*clplace_write_fn)(void *user, const int64_t *start, const int64_t *count,
                                const void *cells);

typedef struct clplace_stream {
    size_t struct_size;
    clplace_read_fn read;   /* NULL: the array is refused as an input */
    clplace_write_fn write; /* NULL: the array is refused as an output */
    void *user;
    /*
     * The extents of the blocks in which the array is stored, such as a TIFF's tiles, or whole rows
     * for text. 0 on an axis means that any cut is as good as another. Tiles are chosen to read few
     * blocks, and to write each block whole unless the memory limit leaves no room for that.
     */
    int64_t block[CLPLACE_MAX_RANK];
} clplace_stream;

/* Fills `size` bytes with defaults. For bindings; C and C++ call the function below. */
CLPLACE_API void clplace_stream_init(clplace_stream *stream, size_t size);

static inline clplace_stream clplace_stream_default(void)
{
    clplace_stream stream;
    clplace_stream_init(&stream, sizeof stream);
    return stream;
}

/*
 * `stream` and `shape` are copied. The array may be transposed, and sliced in steps of 1. No call
 * may both read and write it, or take it as a footprint or weights. On failure *array is NULL.
 */
CLPLACE_API clplace_status clplace_array_stream(const clplace_stream *stream, clplace_type type,
                                                int rank, const int64_t *shape,
                                                clplace_array **array);

CLPLACE_END_DECLS

#endif
