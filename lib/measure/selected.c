#include "measure/selected.h"

#include "device/selection.h"
#include "exec/runtime.h"

clplace_status clp_selected_describe(clplace_runtime *runtime, clp_selected *selected)
{
    clp_selection selection;
    CLP_TRY(clp_select(runtime->machine, NULL, &selection));
    const clp_device *first = selection.order.devices[0];
    const clp_memory_limit *limit = &runtime->settings.memory_limit;
    *selected =
        (clp_selected){.selector = first->selector,
                       .name = first->name,
                       .vendor = first->vendor_name,
                       .version = first->version,
                       .driver = first->driver,
                       .platform_version = first->platform.version,
                       .is_set = selection.chosen.count > 1,
                       .cpu_cores = first->kind == CLP_CPU ? first->limits.compute_units : 0,
                       .has_memory_limit = limit->bytes > 0 || limit->fraction > 0};
    const clp_inventory *all = &runtime->machine->list;
    for (const clp_device *device = all->devices; device < all->devices + all->count; device++) {
        if (clp_device_is_gpu(device) && clp_device_list_has(&selection.eligible, device))
            (void)clp_device_names_add(&selected->gpus, device->selector);
    }
    return CLPLACE_OK;
}
