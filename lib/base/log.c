#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local clp_logger redirection;

void clp_log_redirect(clplace_log_fn forward, void *user)
{
    redirection = (clp_logger){.callback = forward, .user = user};
}

void clp_log(const clp_logger *logger, clplace_log_level level, const char *format, ...)
{
    if (!logger->callback || level > logger->level)
        return;
    char message[2 * CLP_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    const clp_logger *receiver = redirection.callback ? &redirection : logger;
    receiver->callback(receiver->user, level, message);
}
