#include "program/cache.h"

#include "base/sized.h"
#include "base/text.h"
#include "device/pocl_cache.h"
#include "exec/runtime.h"

#include <clplace/cache.h>

static const clplace_cache_info no_info = {.struct_size = sizeof no_info};

void clplace_cache_info_init(clplace_cache_info *info, size_t size)
{
    clp_sized_write(info, size, &no_info);
}

clplace_status clplace_cache_describe(clplace_runtime *runtime, clplace_cache_info *info)
{
    if (!runtime || !info)
        return clp_fail_argument("the runtime or the cache info is NULL");
    CLP_TRY(clp_sized_check(info, CLP_SIZE_THROUGH(clplace_cache_info, limit_bytes),
                            "clplace_cache_info"));
    const char *folder = runtime->settings.cache_dir;
    clplace_cache_info found = no_info;
    clp_text_append(found.folder, sizeof found.folder, "%s", folder ? folder : "");
    found.limit_bytes = CLP_CACHE_LIMIT;
    CLP_TRY(clp_cache_measure(folder, &found.programs, &found.bytes));
    clp_sized_write(info, info->struct_size, &found);
    return CLPLACE_OK;
}

clplace_status clplace_cache_clear(clplace_runtime *runtime)
{
    if (!runtime)
        return clp_fail_argument("the runtime is NULL");
    CLP_TRY(clp_cache_clear(runtime->settings.cache_dir));
    return clp_pocl_cache_clear(&runtime->settings);
}
