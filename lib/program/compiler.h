/* The driver's part in making a program: from source, from a binary, and back to a binary. */
#ifndef CLP_PROGRAM_COMPILER_H
#define CLP_PROGRAM_COMPILER_H

#include "base/digest.h"
#include "program/program.h"

typedef struct clp_compiled {
    cl_program program;
    cl_kernel kernel;
    size_t max_group_size;
} clp_compiled;

/* The key covers all that a binary depends on. Identical cards share their keys. */
clp_digest clp_compiler_key(const clp_device *device, const clp_program_spec *spec);

/* After a failure only *log needs releasing: it is the compiler's log, to free(), or NULL. */
clplace_status clp_compile_source(const clp_device *device, const clp_program_spec *spec,
                                  clp_compiled *compiled, char **log);

clplace_status clp_compile_binary(const clp_device *device, const clp_program_spec *spec,
                                  const unsigned char *binary, size_t size, clp_compiled *compiled);

/* Returns a binary to free(), or NULL if the driver gives none. */
unsigned char *clp_compiled_binary(const clp_compiled *compiled, size_t *size);

void clp_compiled_release(clp_compiled *compiled);

#endif
