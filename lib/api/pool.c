#include "base/sized.h"
#include "device/selection.h"
#include "exec/runtime.h"

#include <clplace/memory.h>

void clplace_pool_statistics_init(clplace_pool_statistics *statistics, size_t size)
{
    clp_sized_write(statistics, size,
                    &(clplace_pool_statistics){.struct_size = sizeof *statistics});
}

static clplace_status find_pool(clplace_runtime *runtime, const char *selector, clp_pool **pool)
{
    clp_selection selection;
    clp_engine *engine = NULL;
    CLP_TRY(clp_runtime_check(runtime));
    CLP_TRY(clp_select(runtime->machine, selector, &selection));
    CLP_TRY(clp_engines_get(runtime->engines, selection.order.devices[0], &(clp_build_costs){0},
                            &engine));
    *pool = engine->pool;
    return CLPLACE_OK;
}

clplace_status clplace_pool_get_statistics(clplace_runtime *runtime, const char *device,
                                           clplace_pool_statistics *statistics)
{
    if (!statistics)
        return clp_fail_argument("the place for the statistics is NULL");
    CLP_TRY(clp_sized_check(statistics, CLP_SIZE_THROUGH(clplace_pool_statistics, is_enabled),
                            "clplace_pool_statistics"));
    clp_pool *pool = NULL;
    CLP_TRY(find_pool(runtime, device, &pool));
    const clplace_pool_statistics counts = clp_pool_statistics(pool);
    clp_sized_write(statistics, statistics->struct_size, &counts);
    return CLPLACE_OK;
}

clplace_status clplace_pool_set_enabled(clplace_runtime *runtime, const char *device,
                                        int is_enabled)
{
    clp_pool *pool = NULL;
    CLP_TRY(find_pool(runtime, device, &pool));
    clp_pool_set_enabled(pool, is_enabled != 0);
    return CLPLACE_OK;
}

clplace_status clplace_pool_empty(clplace_runtime *runtime, const char *device)
{
    CLP_TRY(clp_runtime_check(runtime));
    if (!device) {
        clp_engines_empty_pools(runtime->engines);
        return CLPLACE_OK;
    }
    clp_pool *pool = NULL;
    CLP_TRY(find_pool(runtime, device, &pool));
    clp_pool_empty(pool);
    return CLPLACE_OK;
}

clplace_status clplace_runtime_synchronize(clplace_runtime *runtime)
{
    CLP_TRY(clp_runtime_check(runtime));
    return clp_engines_drain(runtime->engines);
}
