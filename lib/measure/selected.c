#include "measure/selected.h"

#include "device/selection.h"
#include "exec/runtime.h"

clplace_status clp_selected_describe(clplace_runtime *runtime, clp_selected *selected)
{
    clp_selection selection;
    CLP_TRY(clp_select(runtime->machine, NULL, &selection));
    const clp_device *first = selection.order.devices[0];
    *selected = (clp_selected){.selector = first->selector,
                               .name = first->name,
                               .vendor = first->vendor_name,
                               .version = first->version,
                               .driver = first->driver,
                               .platform_version = first->platform.version,
                               .is_set = selection.chosen.count > 1};
    const clp_inventory *all = &runtime->machine->list;
    for (const clp_device *device = all->devices; device < all->devices + all->count; device++) {
        if (clp_device_is_gpu(device) && clp_device_list_has(&selection.eligible, device))
            (void)clp_device_names_add(&selected->gpus, device->selector);
    }
    return CLPLACE_OK;
}
