#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local struct {
    clplace_layer layer;
    int code;
    char message[CLP_MESSAGE_SIZE];
} last;

void clp_error_set(clplace_layer layer, int code, const char *format, ...)
{
    char message[CLP_MESSAGE_SIZE] = "";
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    /* Drivers and users supply parts of the message, which the API promises to be one line. */
    for (char *c = message; *c; c++) {
        if ((unsigned char)*c < ' ')
            *c = ' ';
    }
    memcpy(last.message, message, sizeof message);
    last.layer = layer;
    last.code = code;
}

void clp_error_prefix(const char *format, ...)
{
    char context[CLP_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    clp_error_set(last.layer, last.code, "%s: %s", context, last.message);
}

const char *clplace_error_message(void)
{
    return last.message;
}

clplace_layer clplace_error_layer(void)
{
    return last.layer;
}

int clplace_error_code(void)
{
    return last.code;
}

const char *clplace_status_name(clplace_status status)
{
    static const char *const names[] = {
        [CLPLACE_OK] = "success",
        [CLPLACE_ERROR_ARGUMENT] = "wrong argument",
        [CLPLACE_ERROR_NO_DEVICE] = "no usable device",
        [CLPLACE_ERROR_DEVICE_LOST] = "device lost",
        [CLPLACE_ERROR_DEVICE] = "device failure",
        [CLPLACE_ERROR_BUILD] = "build failure",
        [CLPLACE_ERROR_UNSUPPORTED] = "not supported by the device",
        [CLPLACE_ERROR_DEVICE_MEMORY] = "out of device memory",
        [CLPLACE_ERROR_HOST_MEMORY] = "out of host memory",
        [CLPLACE_ERROR_SYSTEM] = "system error",
        [CLPLACE_ERROR_CANCELLED] = "cancelled",
        [CLPLACE_ERROR_FORKED] = "forked after first use",
    };
    return (size_t)status < CLP_COUNT(names) ? names[status] : "unknown status";
}

const char *clplace_version(void)
{
    return CLP_VERSION;
}
