/* The OpenCL 1.2 API, and its error codes as statuses. */
#ifndef CLP_DEVICE_OPENCL_H
#define CLP_DEVICE_OPENCL_H

#include "base/error.h"
#include "device/activity.h"

#include <CL/cl.h>
#include <stdbool.h>

/* Every call that can wait for a GPU is counted for the watchdog, wherever it is made. */
#define CLP_COUNTED(call) clp_activity_return_code((clp_activity_enter(), (call)))
#define CLP_COUNTED_HANDLE(call) clp_activity_return_handle((clp_activity_enter(), (call)))
#define clBuildProgram(...) CLP_COUNTED(clBuildProgram(__VA_ARGS__))
#define clEnqueueCopyBuffer(...) CLP_COUNTED(clEnqueueCopyBuffer(__VA_ARGS__))
#define clEnqueueFillBuffer(...) CLP_COUNTED(clEnqueueFillBuffer(__VA_ARGS__))
#define clEnqueueMarkerWithWaitList(...) CLP_COUNTED(clEnqueueMarkerWithWaitList(__VA_ARGS__))
#define clEnqueueNDRangeKernel(...) CLP_COUNTED(clEnqueueNDRangeKernel(__VA_ARGS__))
#define clEnqueueReadBuffer(...) CLP_COUNTED(clEnqueueReadBuffer(__VA_ARGS__))
#define clEnqueueUnmapMemObject(...) CLP_COUNTED(clEnqueueUnmapMemObject(__VA_ARGS__))
#define clEnqueueWriteBuffer(...) CLP_COUNTED(clEnqueueWriteBuffer(__VA_ARGS__))
#define clFinish(...) CLP_COUNTED(clFinish(__VA_ARGS__))
#define clFlush(...) CLP_COUNTED(clFlush(__VA_ARGS__))
#define clGetEventInfo(...) CLP_COUNTED(clGetEventInfo(__VA_ARGS__))
#define clReleaseEvent(...) CLP_COUNTED(clReleaseEvent(__VA_ARGS__))
#define clReleaseMemObject(...) CLP_COUNTED(clReleaseMemObject(__VA_ARGS__))
#define clSetKernelArg(...) CLP_COUNTED(clSetKernelArg(__VA_ARGS__))
#define clWaitForEvents(...) CLP_COUNTED(clWaitForEvents(__VA_ARGS__))
#define clCreateBuffer(...) CLP_COUNTED_HANDLE(clCreateBuffer(__VA_ARGS__))
#define clCreateCommandQueue(...) CLP_COUNTED_HANDLE(clCreateCommandQueue(__VA_ARGS__))
#define clCreateContext(...) CLP_COUNTED_HANDLE(clCreateContext(__VA_ARGS__))
#define clCreateKernel(...) CLP_COUNTED_HANDLE(clCreateKernel(__VA_ARGS__))
#define clCreateProgramWithBinary(...) CLP_COUNTED_HANDLE(clCreateProgramWithBinary(__VA_ARGS__))
#define clEnqueueMapBuffer(...) CLP_COUNTED_HANDLE(clEnqueueMapBuffer(__VA_ARGS__))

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
