/*
 * Arrays that stay on a device between calls, and the pool that their memory comes from.
 *
 * Every call that computes takes host arrays, device arrays or a mix:
 * - Its device arrays must be on one device of its runtime. It runs there, unless it only reads
 *   them and a calibration shows that another device is faster, the fetch included.
 * - Arrays on a device that has taken an array in a fallback may meet any others. The call runs
 *   where its output is, on temporary copies of the inputs that are elsewhere. No input moves.
 * - If all that it writes is on the device, it is queued. It has finished with its host inputs on
 *   return, and its report times only the queueing. Otherwise it is complete on return.
 * - If the device fails before the work is launched, the call falls back, and its output, with
 *   every view of the same memory, then lives on the device that ran it. A buffer that
 *   clplace_opencl_buffer() has handed out stays where it is, and receives a copy of the result.
 * - If queued work fails later, its output and all that is computed from it are invalid.
 *   Synchronising or downloading them fails, until a call overwrites the whole array.
 *
 * Arrays, views and their runtime may be released in any order, also while work is queued.
 * A `device` argument is a selector, with NULL for the runtime's own.
 */
#ifndef CLPLACE_MEMORY_H
#define CLPLACE_MEMORY_H

#include <clplace/array.h>
#include <clplace/runtime.h>

CLPLACE_BEGIN_DECLS

/*
 * A new device array in C order, with undefined elements. Like any work, it goes to the next device
 * if the one asked for has failed or is full. On failure *array is NULL, here and below.
 */
CLPLACE_API clplace_status clplace_array_empty(clplace_runtime *runtime, const char *device,
                                               clplace_type type, int rank, const int64_t *shape,
                                               clplace_array **array);

CLPLACE_API clplace_status clplace_array_zeros(clplace_runtime *runtime, const char *device,
                                               clplace_type type, int rank, const int64_t *shape,
                                               clplace_array **array);

/*
 * A new device array with the elements of `source`, which may live anywhere. They are converted to
 * `type` as by clplace_convert().
 */
CLPLACE_API clplace_status clplace_array_upload(clplace_runtime *runtime, const char *device,
                                                clplace_type type, const clplace_array *source,
                                                clplace_array **array);

/* A copy of a device array, in C order on the same device. */
CLPLACE_API clplace_status clplace_array_clone(const clplace_array *source, clplace_array **array);

/* Waits for a device array, and copies it to a host array of its shape, in any type and strides. */
CLPLACE_API clplace_status clplace_array_download(const clplace_array *source,
                                                  clplace_array *target);

/*
 * Moves a device array to another device of its runtime, with every view of the same memory. This
 * counts as writing to it. After a failure it is where it was.
 */
CLPLACE_API clplace_status clplace_array_move(clplace_array *array, const char *device);

/*
 * For an application that repeats failed work on "cpu" by itself. From then on, arrays on that
 * device may meet any others of the runtime, as after one of the library's own fallbacks.
 */
CLPLACE_API clplace_status clplace_runtime_note_fallback(clplace_runtime *runtime);

/*
 * The selector of the device where an array lives now, such as "gpu:0", or NULL for a host array.
 * The string lasts as long as the array.
 */
CLPLACE_API const char *clplace_array_device(const clplace_array *array);

/* Waits for the work that writes an array, and fails if it is invalid. Accepts host arrays. */
CLPLACE_API clplace_status clplace_array_synchronize(const clplace_array *array);

/* Waits for all queued work, and fails if some has failed since the last call of this function. */
CLPLACE_API clplace_status clplace_runtime_synchronize(clplace_runtime *runtime);

/* All that a runtime holds on one device. Held bytes are those of arrays, scratch and idle. */
typedef struct clplace_pool_statistics {
    size_t struct_size;
    int64_t limit_bytes;   /* the most that may be held: see memory_limit in runtime.h */
    int64_t array_bytes;   /* in device arrays; sizes are rounded up by at most an eighth */
    int64_t scratch_bytes; /* in use by calls that have not returned */
    int64_t idle_bytes;    /* kept for reuse */
    int64_t peak_bytes;    /* the most that has been held */
    int64_t buffers_created;
    int64_t buffers_reused;
    int64_t is_enabled;
} clplace_pool_statistics;

/* Fills `size` bytes with defaults. For bindings; C and C++ call the function below. */
CLPLACE_API void clplace_pool_statistics_init(clplace_pool_statistics *statistics, size_t size);

static inline clplace_pool_statistics clplace_pool_statistics_default(void)
{
    clplace_pool_statistics statistics;
    clplace_pool_statistics_init(&statistics, sizeof statistics);
    return statistics;
}

/* The pool functions act on the device that a call with this selector would try first. */
CLPLACE_API clplace_status clplace_pool_get_statistics(clplace_runtime *runtime, const char *device,
                                                       clplace_pool_statistics *statistics);

/* A pool starts enabled. A disabled one frees each buffer when its work is done, and is slower. */
CLPLACE_API clplace_status clplace_pool_set_enabled(clplace_runtime *runtime, const char *device,
                                                    int is_enabled);

/* Frees the idle buffers. Here a NULL `device` means every device that the runtime has used. */
CLPLACE_API clplace_status clplace_pool_empty(clplace_runtime *runtime, const char *device);

CLPLACE_END_DECLS

#endif
