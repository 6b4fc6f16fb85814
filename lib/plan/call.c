#include "plan/call.h"

clplace_status clp_check_selector(const clp_call *call, const clp_device *home)
{
    if (!call->selector)
        return CLPLACE_OK;
    clp_selection selection;
    CLP_TRY(clp_select(call->machine, call->selector, &selection));
    if (clp_device_list_has(&selection.order, home))
        return CLPLACE_OK;
    return clp_fail_argument("the arrays are on %s, but the call asks for '%s'", home->selector,
                             call->selector);
}

bool clp_is_device_failure(clplace_status status)
{
    return status == CLPLACE_ERROR_DEVICE_LOST || status == CLPLACE_ERROR_DEVICE ||
           status == CLPLACE_ERROR_BUILD || status == CLPLACE_ERROR_UNSUPPORTED ||
           status == CLPLACE_ERROR_DEVICE_MEMORY;
}
