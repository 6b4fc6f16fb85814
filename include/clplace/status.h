/* What a call returns, and why it failed. All of it may be used from any thread. */
#ifndef CLPLACE_STATUS_H
#define CLPLACE_STATUS_H

#include <clplace/export.h>

CLPLACE_BEGIN_DECLS

/* Zero is success. Later releases may add errors. */
typedef enum clplace_status {
    CLPLACE_OK = 0,
    CLPLACE_ERROR_ARGUMENT = 1,      /* the request is wrong; no device would accept it */
    CLPLACE_ERROR_NO_DEVICE = 2,     /* no usable device */
    CLPLACE_ERROR_DEVICE_LOST = 3,   /* the device stopped working during the call */
    CLPLACE_ERROR_DEVICE = 4,        /* a launch or a transfer failed, or gave wrong numbers */
    CLPLACE_ERROR_BUILD = 5,         /* a program does not compile on the device */
    CLPLACE_ERROR_UNSUPPORTED = 6,   /* the device lacks something, such as doubles */
    CLPLACE_ERROR_DEVICE_MEMORY = 7, /* the work does not fit the device or the memory limit */
    CLPLACE_ERROR_HOST_MEMORY = 8,
    CLPLACE_ERROR_SYSTEM = 9,     /* a file or process operation failed */
    CLPLACE_ERROR_CANCELLED = 10, /* by a progress callback, or see clplace_cancel_when() */
    CLPLACE_ERROR_FORKED = 11     /* this process was forked after its parent used OpenCL */
} clplace_status;

/* Where a failure arose, which tells how to read clplace_error_code(). */
typedef enum clplace_layer {
    CLPLACE_LAYER_NONE = 0,     /* nothing has failed on this thread */
    CLPLACE_LAYER_ARGUMENT = 1, /* the code is a clplace_cause */
    CLPLACE_LAYER_OPENCL = 2,   /* the code is a cl_int, or 0 when the driver reported nothing */
    CLPLACE_LAYER_CLBLAST = 3,  /* the code is a CLBlastStatusCode */
    CLPLACE_LAYER_HOST = 4      /* the code is an errno value, or 0 */
} clplace_layer;

/* The wrong arguments that a caller may want to explain in its own words. There may be more later.
 */
typedef enum clplace_cause {
    CLPLACE_CAUSE_OTHER = 0,
    CLPLACE_CAUSE_PARAMETER_VALUE = 1, /* the message starts with the parameter's name */
    CLPLACE_CAUSE_UNMARKED_HOLES = 2   /* an output cannot mark its missing results */
} clplace_cause;

/* A static string such as "no usable device". */
CLPLACE_API const char *clplace_status_name(clplace_status status);

/*
 * These describe the calling thread's last call, if it failed. The message is one line that names
 * the cause and the device. It is never NULL, and lasts until the thread's next library call.
 */
CLPLACE_API const char *clplace_error_message(void);
CLPLACE_API clplace_layer clplace_error_layer(void);
CLPLACE_API int clplace_error_code(void);

/*
 * Makes the calling thread's later calls end with CLPLACE_ERROR_CANCELLED soon after *flag becomes
 * nonzero. A signal handler or another thread may set it; the library never does. Long kernels are
 * then launched in pieces, and a build that has begun runs to its end. NULL undoes this.
 */
CLPLACE_API void clplace_cancel_when(const volatile int *flag);

/* The library's version as a static string, "MAJOR.MINOR.PATCH". */
CLPLACE_API const char *clplace_version(void);

CLPLACE_END_DECLS

#endif
