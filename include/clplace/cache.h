/*
 * The compiled programs that processes share through a runtime's cache folder. These calls make no
 * OpenCL call, and are safe while other threads and processes use the folder.
 */
#ifndef CLPLACE_CACHE_H
#define CLPLACE_CACHE_H

#include <clplace/runtime.h>

#include <stddef.h>
#include <stdint.h>

CLPLACE_BEGIN_DECLS

/* Belongs to the caller and holds no pointers. */
typedef struct clplace_cache_info {
    size_t struct_size;
    char folder[4096]; /* empty if there is none, as without HOME */
    int64_t programs;
    int64_t bytes;
    int64_t limit_bytes; /* beyond this, the programs unused for longest are removed */
} clplace_cache_info;

/* Fills `size` bytes with defaults. For bindings; C and C++ call the function below. */
CLPLACE_API void clplace_cache_info_init(clplace_cache_info *info, size_t size);

static inline clplace_cache_info clplace_cache_info_default(void)
{
    clplace_cache_info info;
    clplace_cache_info_init(&info, sizeof info);
    return info;
}

CLPLACE_API clplace_status clplace_cache_describe(clplace_runtime *runtime,
                                                  clplace_cache_info *info);

/*
 * Removes the compiled programs, and all programs in PoCL's own cache, which mends any damage
 * there. While a process uses that cache through this library, it loses only the files that are
 * empty or cut short. The devices' health records and all other files stay.
 */
CLPLACE_API clplace_status clplace_cache_clear(clplace_runtime *runtime);

CLPLACE_END_DECLS

#endif
