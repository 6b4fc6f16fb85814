/* Messages for people, which all go to standard error. */
#ifndef CLI_MESSAGE_H
#define CLI_MESSAGE_H

#include "base/error.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>

/* Prints "clplace: " and the text, on one line whatever the text holds. */
void cli_message(const char *format, ...) CLP_PRINTF(1);

/*
 * Holds a warning back until cli_warnings_print(), so that a run that goes on to fail prints its
 * one line and nothing else. Repeats are dropped. Any thread may call it.
 */
void cli_warn(const char *format, ...) CLP_PRINTF(1);
void cli_warnings_print(void);

/* The same with the name of the file that they are about, which may be NULL. */
void cli_warnings_print_about(const char *path);
void cli_warnings_drop(void);

/* An attempt that is given up takes back the warnings that its thread has given since a mark. */
size_t cli_warnings_mark(void);
void cli_warnings_take_back(size_t mark);

#define CLI_CLEAR_LINE "\r\033[K"

/* Whether each message first clears the terminal's line, where a progress bar may stand. */
void cli_messages_clear_line(bool clears);

/* Records a failure that is not wrong usage, such as a damaged file. */
#define cli_fail(...) clp_fail(CLPLACE_ERROR_SYSTEM, CLPLACE_LAYER_HOST, 0, __VA_ARGS__)

/* Records errno, in the system's words. */
#define cli_fail_errno() \
    clp_fail(CLPLACE_ERROR_SYSTEM, CLPLACE_LAYER_HOST, errno, "%s", strerror(errno))

#endif
