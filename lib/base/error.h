/* The per-thread record of the last failure. The clp_fail functions set it and return a status. */
#ifndef CLP_BASE_ERROR_H
#define CLP_BASE_ERROR_H

#include <clplace/status.h>

#define CLP_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define CLP_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Returns from the caller when a call fails. Only for use while nothing needs releasing. */
#define CLP_TRY(call)                        \
    do {                                     \
        const clplace_status tried = (call); \
        if (tried != CLPLACE_OK)             \
            return tried;                    \
    } while (0)

enum {
    CLP_MESSAGE_SIZE = 1024
};

/* The arguments may include clplace_error_message(). */
void clp_error_set(clplace_layer layer, int code, const char *format, ...) CLP_PRINTF(3);

/* Puts "CONTEXT: " before the current message. */
void clp_error_prefix(const char *format, ...) CLP_PRINTF(1);

/* These are macros, so that static analysis sees which status comes back. */
#define clp_fail(status, layer, code, ...) (clp_error_set(layer, code, __VA_ARGS__), (status))
#define clp_fail_argument(...) \
    clp_fail(CLPLACE_ERROR_ARGUMENT, CLPLACE_LAYER_ARGUMENT, 0, __VA_ARGS__)
#define clp_fail_host_memory() \
    clp_fail(CLPLACE_ERROR_HOST_MEMORY, CLPLACE_LAYER_HOST, 0, "out of host memory")

#endif
