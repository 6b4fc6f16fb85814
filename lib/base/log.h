/* Messages for the application's callback. */
#ifndef CLP_BASE_LOG_H
#define CLP_BASE_LOG_H

#include "base/error.h"

#include <clplace/runtime.h>

typedef struct clp_logger {
    clplace_log_fn callback; /* may be NULL */
    void *user;
    clplace_log_level level; /* the most verbose level that is passed on */
} clp_logger;

void clp_log(const clp_logger *logger, clplace_log_level level, const char *format, ...)
    CLP_PRINTF(3);

/*
 * The application's callback runs only on the thread that made the call, so a thread that the
 * library starts redirects its messages to `forward`. NULL ends the redirection.
 */
void clp_log_redirect(clplace_log_fn forward, void *user);

#endif
