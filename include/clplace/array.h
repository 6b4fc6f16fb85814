/*
 * An array describes elements in the caller's memory, on a device (see memory.h) or behind
 * callbacks (see stream.h). Any number of threads may read one at once; a call that writes to it
 * must have it and its views alone.
 */
#ifndef CLPLACE_ARRAY_H
#define CLPLACE_ARRAY_H

#include <clplace/status.h>

#include <stddef.h>
#include <stdint.h>

CLPLACE_BEGIN_DECLS

#define CLPLACE_MAX_RANK 8

/* Element types, in the host's byte order. Zero is no type. Later releases may add more. */
typedef enum clplace_type {
    CLPLACE_INT8 = 1,
    CLPLACE_UINT8 = 2,
    CLPLACE_INT16 = 3,
    CLPLACE_UINT16 = 4,
    CLPLACE_INT32 = 5,
    CLPLACE_UINT32 = 6,
    CLPLACE_INT64 = 7,
    CLPLACE_UINT64 = 8,
    CLPLACE_FLOAT32 = 9,
    CLPLACE_FLOAT64 = 10,
    /*
     * These are only for storage. They can be copied, moved and viewed, and clplace_convert() turns
     * the first two into float32 and back. Filters, matmul and arithmetic refuse them.
     */
    CLPLACE_FLOAT16 = 11,
    CLPLACE_BFLOAT16 = 12,
    CLPLACE_OPAQUE = 13 /* a byte that means nothing to the library */
} clplace_type;

/* Bytes per element, or 0 for an unknown type. */
CLPLACE_API size_t clplace_type_size(clplace_type type);

/* A static string: NumPy's name ("float32"), "bfloat16" or "opaque". NULL for an unknown type. */
CLPLACE_API const char *clplace_type_name(clplace_type type);

typedef struct clplace_array clplace_array;

/*
 * Describes the caller's memory without copying it. The memory stays the caller's, needs no
 * alignment, and must be valid whenever the array is passed to a call.
 *
 * `data` points at the element whose indices are all 0, and may be NULL if an extent is 0. `shape`
 * and `strides` have `rank` entries, slowest axis first, and are copied. Strides count bytes and
 * may be negative, or 0 in an array that is only read. NULL strides mean C order without gaps.
 */
CLPLACE_API clplace_status clplace_array_wrap(void *data, clplace_type type, int rank,
                                              const int64_t *shape, const int64_t *strides,
                                              clplace_array **array);

/* The same for memory that must not be written: the array is refused as an output. */
CLPLACE_API clplace_status clplace_array_wrap_const(const void *data, clplace_type type, int rank,
                                                    const int64_t *shape, const int64_t *strides,
                                                    clplace_array **array);

/*
 * A view shares its array's elements, and is released like any array, before or after it.
 *
 * This one keeps `count` indices of `axis`: start, start + step and so on. `step` may be negative
 * but not 0, and every index must exist. A negative axis counts from the end.
 */
CLPLACE_API clplace_status clplace_array_slice(const clplace_array *array, int axis, int64_t start,
                                               int64_t count, int64_t step, clplace_array **view);

/* Axis i of the view is axis order[i] of the array. A NULL order reverses the axes. */
CLPLACE_API clplace_status clplace_array_transpose(const clplace_array *array, const int *order,
                                                   clplace_array **view);

/*
 * The same elements in C order, in another shape. Axes of extent 1 can always be added and dropped.
 * A shape that no strides can give is refused, and so is a streamed array.
 */
CLPLACE_API clplace_status clplace_array_reshape(const clplace_array *array, int rank,
                                                 const int64_t *shape, clplace_array **view);

/* Accepts NULL. Wrapped memory is left alone. Device memory is released with its last view. */
CLPLACE_API void clplace_array_release(clplace_array *array);

CLPLACE_API clplace_type clplace_array_type(const clplace_array *array);
CLPLACE_API int clplace_array_rank(const clplace_array *array);

/* One extent per axis; valid until the array is released. */
CLPLACE_API const int64_t *clplace_array_shape(const clplace_array *array);

/* The same for the strides, in bytes. */
CLPLACE_API const int64_t *clplace_array_strides(const clplace_array *array);

/* The element whose indices are all 0, if the array is in host memory; else NULL. */
CLPLACE_API const void *clplace_array_data(const clplace_array *array);

CLPLACE_END_DECLS

#endif
