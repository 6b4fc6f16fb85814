#include "device/opencl.h"

#include <stddef.h>

typedef struct known_code {
    const char *name;
    cl_int code;
    clplace_status status;
} known_code;

#define KNOWN(code, status)                 \
    {                                       \
#code, code, CLPLACE_ERROR_##status \
    }

/*
 * Drivers say CL_OUT_OF_RESOURCES both for lack of memory and for a fault. It counts as lack of
 * memory, because trying again with less is safe either way.
 */
static const known_code known_codes[] = {
    KNOWN(CL_MEM_OBJECT_ALLOCATION_FAILURE, DEVICE_MEMORY),
    KNOWN(CL_OUT_OF_RESOURCES, DEVICE_MEMORY),
    KNOWN(CL_OUT_OF_HOST_MEMORY, DEVICE_MEMORY),
    KNOWN(CL_INVALID_BUFFER_SIZE, DEVICE_MEMORY),
    KNOWN(CL_DEVICE_NOT_FOUND, DEVICE_LOST),
    KNOWN(CL_DEVICE_NOT_AVAILABLE, DEVICE_LOST),
    KNOWN(CL_INVALID_DEVICE, DEVICE_LOST),
    KNOWN(CL_INVALID_CONTEXT, DEVICE_LOST),
    KNOWN(CL_INVALID_COMMAND_QUEUE, DEVICE_LOST),
    KNOWN(CL_COMPILER_NOT_AVAILABLE, BUILD),
    KNOWN(CL_BUILD_PROGRAM_FAILURE, BUILD),
    KNOWN(CL_INVALID_BINARY, BUILD),
    KNOWN(CL_INVALID_BUILD_OPTIONS, BUILD),
    KNOWN(CL_INVALID_PROGRAM_EXECUTABLE, BUILD),
    KNOWN(CL_INVALID_KERNEL_NAME, BUILD),
    KNOWN(CL_INVALID_WORK_GROUP_SIZE, UNSUPPORTED),
    KNOWN(CL_INVALID_WORK_ITEM_SIZE, UNSUPPORTED),
    KNOWN(CL_INVALID_GLOBAL_WORK_SIZE, UNSUPPORTED),
    KNOWN(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, DEVICE),
    KNOWN(CL_MAP_FAILURE, DEVICE),
    KNOWN(CL_INVALID_VALUE, DEVICE),
    KNOWN(CL_INVALID_MEM_OBJECT, DEVICE),
    KNOWN(CL_INVALID_ARG_INDEX, DEVICE),
    KNOWN(CL_INVALID_ARG_VALUE, DEVICE),
    KNOWN(CL_INVALID_ARG_SIZE, DEVICE),
    KNOWN(CL_INVALID_KERNEL_ARGS, DEVICE),
    KNOWN(CL_INVALID_EVENT, DEVICE),
    KNOWN(CL_INVALID_OPERATION, DEVICE),
};

clplace_status clp_cl_check(cl_int code, const char *what)
{
    if (code == CL_SUCCESS)
        return CLPLACE_OK;
    known_code found = {"an error of the driver's own", code, CLPLACE_ERROR_DEVICE};
    for (size_t i = 0; i < CLP_COUNT(known_codes); i++) {
        if (known_codes[i].code == code)
            found = known_codes[i];
    }
    return clp_fail(found.status, CLPLACE_LAYER_OPENCL, code, "%s failed: %s (OpenCL %d)", what,
                    found.name, code);
}

bool clp_cl_may_be_fatal(clplace_status status)
{
    const int code = clplace_error_code();
    return (status == CLPLACE_ERROR_DEVICE || status == CLPLACE_ERROR_DEVICE_MEMORY) && code < 0 &&
           code != CL_MEM_OBJECT_ALLOCATION_FAILURE && code != CL_INVALID_BUFFER_SIZE;
}

clplace_status clp_cl_wait(cl_event event, const char *what)
{
    const cl_int waited = clWaitForEvents(1, &event);
    cl_int outcome = CL_COMPLETE;
    const cl_int asked =
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof outcome, &outcome, NULL);
    if (asked == CL_SUCCESS && outcome < 0)
        return clp_cl_check(outcome, what);
    return clp_cl_check(waited != CL_SUCCESS ? waited : asked, what);
}

cl_int clp_cl_state(cl_event event)
{
    cl_int state = CL_COMPLETE;
    const cl_int asked =
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return asked == CL_SUCCESS ? state : asked;
}

void clp_cl_wait_unchecked(cl_event event)
{
    if (clp_cl_is_pending(event))
        (void)clWaitForEvents(1, &event);
}

void clp_cl_replace_event(cl_event *held, cl_event event)
{
    if (event)
        (void)clRetainEvent(event);
    if (*held)
        clp_cl_release_event(*held);
    *held = event;
}
