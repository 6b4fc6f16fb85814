/* The operations that a graph can hold, and their parameters. All strings are static. */
#ifndef CLPLACE_REGISTRY_H
#define CLPLACE_REGISTRY_H

#include <clplace/status.h>

#include <stddef.h>

CLPLACE_BEGIN_DECLS

typedef struct clplace_operation_info {
    size_t struct_size;
    const char *name;
    const char *help;    /* one line */
    const char *example; /* its options in a typical command; NULL if `clplace filter` lacks it */
    int parameter_count;
    int names_inputs; /* nonzero: it takes inputs under any names, not just the one called "x" */
    /* With more than 1, each band is a node of its own, which the parameter "band" counts from 0.
     */
    int band_count;
    int reserved;
} clplace_operation_info;

typedef struct clplace_parameter_info {
    size_t struct_size;
    const char *name;
    const char *placeholder; /* for its value in a help text; NULL for a flag */
    const char *help;        /* one line, with the default */
    int is_array;            /* nonzero: it takes a host array, and no text */
    int is_hidden; /* nonzero: the command line sets it for a whole run, and has no option for it */
} clplace_parameter_info;

/* These fill `size` bytes with defaults. For bindings; C and C++ call the functions below. */
CLPLACE_API void clplace_operation_info_init(clplace_operation_info *info, size_t size);
CLPLACE_API void clplace_parameter_info_init(clplace_parameter_info *info, size_t size);

static inline clplace_operation_info clplace_operation_info_default(void)
{
    clplace_operation_info info;
    clplace_operation_info_init(&info, sizeof info);
    return info;
}

static inline clplace_parameter_info clplace_parameter_info_default(void)
{
    clplace_parameter_info info;
    clplace_parameter_info_init(&info, sizeof info);
    return info;
}

/* Operations are numbered from 0. Their numbers may differ between releases; their names do not. */
CLPLACE_API int clplace_operation_count(void);

/* The number of the operation with this name, in any letter case; -1 if there is none. */
CLPLACE_API int clplace_operation_find(const char *name);

CLPLACE_API clplace_status clplace_operation_describe(int operation, clplace_operation_info *info);

CLPLACE_API clplace_status clplace_parameter_describe(int operation, int parameter,
                                                      clplace_parameter_info *info);

CLPLACE_END_DECLS

#endif
