/*
 * The library inside an application's own OpenCL. clplace.h does not include this header. Define
 * CL_TARGET_OPENCL_VERSION (120 or later) first, and link the OpenCL loader yourself.
 */
#ifndef CLPLACE_OPENCL_H
#define CLPLACE_OPENCL_H

#include <clplace/array.h>
#include <clplace/report.h>
#include <clplace/runtime.h>

#include <CL/cl.h>

CLPLACE_BEGIN_DECLS

/*
 * Opens a runtime on the context and device of `queue`, which it retains. That device, named
 * "adopted", is its only one: there is no discovery and no fallback, and selectors are ignored.
 *
 * Work on device arrays goes to `queue`, which may be out of order. The library waits for that
 * queue or for the caller's events only when it is asked to synchronise, or to bring a result from
 * device arrays to the host. All else that it has to wait for runs on queues of its own.
 */
CLPLACE_API clplace_status clplace_opencl_adopt(cl_command_queue queue,
                                                const clplace_runtime_options *options,
                                                clplace_runtime **runtime);

/*
 * A device array in a buffer of an adopted context, which is retained and does not count toward the
 * memory limit. The element whose indices are all 0 is at byte `offset`. The rest is as in
 * clplace_array_wrap(), so a row pitch is a stride; but offset and strides must be multiples of the
 * element size. A CL_MEM_READ_ONLY buffer gives a read-only array. A CL_MEM_WRITE_ONLY one gives
 * an array that no call may read, a download included.
 *
 * On an out-of-order queue, the library orders its own work only among an array and its views, not
 * between two wrappings of one buffer.
 */
CLPLACE_API clplace_status clplace_opencl_wrap(clplace_runtime *runtime, cl_mem buffer,
                                               int64_t offset, clplace_type type, int rank,
                                               const int64_t *shape, const int64_t *strides,
                                               clplace_array **array);

/*
 * The buffer of any device array, and the offset in it; clplace_array_strides() has the rest. The
 * caller releases *buffer. The pool never reuses a buffer that has been handed out, and a call that
 * falls back copies its result into it. clplace_array_move() to another device leaves it behind.
 */
CLPLACE_API clplace_status clplace_opencl_buffer(const clplace_array *array, cl_mem *buffer,
                                                 int64_t *offset);

/*
 * Makes all later work on a device array of an adopted runtime wait for `count` events. If one of
 * them fails, the array is invalid. This counts as writing to it.
 */
CLPLACE_API clplace_status clplace_opencl_after(clplace_array *array, size_t count,
                                                const cl_event *events);

/*
 * An event, for the caller to release, that finishes after all queued work that reads or writes a
 * device array. An execution error is its status, or this call's if the work has ended already.
 */
CLPLACE_API clplace_status clplace_opencl_event(const clplace_array *array, cl_event *event);

/*
 * Builds the caller's source for one of the runtime's devices, through the binary cache and the
 * record of failed builds. *kernel is a new object that the caller releases. `options` and `report`
 * may be NULL. The source is OpenCL C 1.2. One that includes files is built anew at each call.
 */
CLPLACE_API clplace_status clplace_opencl_build(clplace_runtime *runtime, cl_device_id device,
                                                const char *source, const char *kernel_name,
                                                const char *options, cl_kernel *kernel,
                                                clplace_report *report);

/* Where a caller's function runs. All of it is borrowed. Later releases may add fields. */
typedef struct clplace_opencl_site {
    size_t struct_size;
    const char *selector;
    cl_context context;
    cl_device_id device;
    cl_command_queue queue; /* the one that carries work on device arrays */
} clplace_opencl_site;

/* May call the library. It must leave its inputs intact when it fails, since it may run again. */
typedef clplace_status (*clplace_opencl_fn)(void *user, const clplace_opencl_site *site);

/*
 * Calls `function` on the first device of a selector (NULL: the runtime's), and then waits for the
 * site's queue, unless that is adopted. After CLPLACE_ERROR_DEVICE_MEMORY it empties the pool and
 * tries once more. After that, or DEVICE, DEVICE_LOST, BUILD or UNSUPPORTED, it falls back to the
 * next device as a filter does. Any other status is returned at once. `report` may be NULL.
 */
CLPLACE_API clplace_status clplace_opencl_run(clplace_runtime *runtime, const char *device,
                                              clplace_opencl_fn function, void *user,
                                              clplace_report *report);

/* The status for an OpenCL result, with "WHAT failed: ..." as the message if it is an error. */
CLPLACE_API clplace_status clplace_opencl_check(cl_int code, const char *what);

CLPLACE_END_DECLS

#endif
