#include "base/cancel.h"

#include <stddef.h>

static _Thread_local const volatile int *watched;

void clplace_cancel_when(const volatile int *flag)
{
    watched = flag;
}

const volatile int *clp_cancel_flag(void)
{
    return watched;
}

bool clp_cancel_is_requested(void)
{
    return watched && __atomic_load_n(watched, __ATOMIC_RELAXED) != 0;
}

clplace_status clp_cancel_check(void)
{
    if (!clp_cancel_is_requested())
        return CLPLACE_OK;
    return clp_fail(CLPLACE_ERROR_CANCELLED, CLPLACE_LAYER_HOST, 0, "the call was cancelled");
}
