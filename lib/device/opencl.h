/* The OpenCL 1.2 API, and its error codes as statuses. */
#ifndef CLP_DEVICE_OPENCL_H
#define CLP_DEVICE_OPENCL_H

#include "base/error.h"

#include <CL/cl.h>
#include <stdbool.h>

/*
 * Returns CLPLACE_OK for CL_SUCCESS. Otherwise it records "WHAT failed: CL_NAME (OpenCL CODE)" and
 * returns the status that tells the executor what to try next: never CLPLACE_ERROR_ARGUMENT.
 */
clplace_status clp_cl_check(cl_int code, const char *what);

/*
 * Whether the calling thread's failure may have killed its queue. Intel reports a hang as
 * CL_OUT_OF_RESOURCES, so only the codes that can mean nothing but lack of memory are harmless.
 */
bool clp_cl_may_be_fatal(clplace_status status);

/* Waits for an event and checks its own status, which may be a driver's only word of a failure. */
clplace_status clp_cl_wait(cl_event event, const char *what);

/* Releasing fails only for a handle that is not valid, and then nothing is left to do. */
static inline void clp_cl_release_buffer(cl_mem buffer)
{
    if (buffer)
        (void)clReleaseMemObject(buffer);
}

static inline void clp_cl_release_event(cl_event event)
{
    (void)clReleaseEvent(event);
}

/* Returns an event's execution status, or the error in asking for it. Both errors are negative. */
cl_int clp_cl_state(cl_event event);

/* The functions below accept NULL events. */
static inline bool clp_cl_is_pending(cl_event event)
{
    return event && clp_cl_state(event) > CL_COMPLETE;
}

/* Waits until a command has ended, and ignores any failure: the command's owner checks that. */
void clp_cl_wait_unchecked(cl_event event);

/* Retains `event` in *held, and releases what was there. */
void clp_cl_replace_event(cl_event *held, cl_event event);

#endif
