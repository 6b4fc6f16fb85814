#include "base/sized.h"
#include "base/text.h"
#include "device/describe.h"
#include "device/spelling.h"
#include "exec/runtime.h"

#include <clplace/device.h>

#include <stdio.h>
#include <string.h>

#define COPY_TEXT(field, text) (void)snprintf(field, sizeof(field), "%s", text)

static const clplace_device_info no_info = {.struct_size = sizeof no_info, .numa_node = -1};

const char *clplace_device_state_name(clplace_device_state state)
{
    static const char *const names[] = {"untested", "ok", "degraded", "failed", "excluded"};
    return (size_t)state < CLP_COUNT(names) ? names[state] : "unknown";
}

void clplace_device_info_init(clplace_device_info *info, size_t size)
{
    clp_sized_write(info, size, &no_info);
}

clplace_status clplace_device_count(clplace_runtime *runtime, int *count)
{
    if (!count)
        return clp_fail_argument("the place for the count is NULL");
    *count = 0;
    CLP_TRY(clp_runtime_discover(runtime));
    *count = runtime->machine->list.count;
    return CLPLACE_OK;
}

/*
 * Queued work may have killed a device, so the calls that report device states probe doubtful
 * devices first.
 */
static clplace_status discover_and_settle(clplace_runtime *runtime)
{
    CLP_TRY(clp_runtime_discover(runtime));
    clp_engines_settle_doubts(runtime->engines);
    return CLPLACE_OK;
}

static void copy_description(const clp_device *device, clplace_device_info *info)
{
    COPY_TEXT(info->selector, device->selector);
    COPY_TEXT(info->name, device->name);
    COPY_TEXT(info->vendor, device->vendor_name);
    COPY_TEXT(info->platform, device->platform.name);
    COPY_TEXT(info->driver, device->driver);
    clp_pci_format(device->pci, info->pci_address, sizeof info->pci_address);
    info->memory_bytes = device->limits.global_bytes;
    info->max_buffer_bytes = device->limits.max_buffer_bytes;
    info->type = device->kind == CLP_CPU ? CLPLACE_DEVICE_CPU : CLPLACE_DEVICE_ACCELERATOR;
    if (clp_device_is_gpu(device))
        info->type = CLPLACE_DEVICE_GPU;
    info->platform_index = device->platform.index;
    info->device_index = device->index_in_platform;
    info->compute_units = device->limits.compute_units;
    info->integrated = device->kind == CLP_INTEGRATED_GPU;
    info->has_doubles = device->limits.has_doubles;
}

static void copy_location_and_health(clp_machine *machine, const clp_device *device,
                                     clplace_device_info *info)
{
    const clp_place place = clp_topology_place(clp_machine_topology(machine), device);
    info->numa_node = place.numa_node;
    COPY_TEXT(info->nearby_cpus, place.cpus);
    clp_diagnosis diagnosis;
    clp_machine_diagnose(machine, device, &diagnosis);
    info->state = diagnosis.state;
    COPY_TEXT(info->reason, diagnosis.reason);
    COPY_TEXT(info->log_path, diagnosis.log_path);
}

clplace_status clplace_device_describe(clplace_runtime *runtime, int index,
                                       clplace_device_info *info)
{
    if (!info)
        return clp_fail_argument("the device info is NULL");
    CLP_TRY(clp_sized_check(info, CLP_SIZE_THROUGH(clplace_device_info, has_doubles),
                            "clplace_device_info"));
    CLP_TRY(discover_and_settle(runtime));
    const clp_inventory *list = &runtime->machine->list;
    if (index < 0 || index >= list->count)
        return clp_fail_argument("device index %d is not among the %d that exist", index,
                                 list->count);
    clplace_device_info found = no_info;
    copy_description(&list->devices[index], &found);
    copy_location_and_health(runtime->machine, &list->devices[index], &found);
    clp_sized_write(info, info->struct_size, &found);
    return CLPLACE_OK;
}

void clplace_missing_info_init(clplace_missing_info *info, size_t size)
{
    clp_sized_write(info, size, &(clplace_missing_info){.struct_size = sizeof *info});
}

static clplace_status find_missing(clplace_runtime *runtime, const clp_missing_list **missing)
{
    CLP_TRY(clp_runtime_discover(runtime));
    *missing = clp_machine_missing(runtime->machine);
    return *missing ? CLPLACE_OK : clp_fail_host_memory();
}

clplace_status clplace_missing_count(clplace_runtime *runtime, int *count)
{
    if (!count)
        return clp_fail_argument("the place for the count is NULL");
    *count = 0;
    const clp_missing_list *missing = NULL;
    CLP_TRY(find_missing(runtime, &missing));
    *count = missing->count;
    return CLPLACE_OK;
}

clplace_status clplace_missing_describe(clplace_runtime *runtime, int index,
                                        clplace_missing_info *info)
{
    if (!info)
        return clp_fail_argument("the missing info is NULL");
    CLP_TRY(clp_sized_check(info, CLP_SIZE_THROUGH(clplace_missing_info, reason),
                            "clplace_missing_info"));
    const clp_missing_list *missing = NULL;
    CLP_TRY(find_missing(runtime, &missing));
    if (index < 0 || index >= missing->count)
        return clp_fail_argument("index %d is not among the %d that are missing", index,
                                 missing->count);
    clplace_missing_info found = {.struct_size = sizeof found};
    COPY_TEXT(found.name, missing->entries[index].name);
    COPY_TEXT(found.reason, missing->entries[index].reason);
    clp_pci_format(missing->entries[index].pci, found.pci_address, sizeof found.pci_address);
    clp_sized_write(info, info->struct_size, &found);
    return CLPLACE_OK;
}

static clplace_status begin_text(const clplace_runtime *runtime, char *text, size_t size)
{
    if (!text || size == 0)
        return clp_fail_argument("there is no room for the text");
    text[0] = '\0';
    return runtime ? CLPLACE_OK : clp_fail_argument("the runtime is NULL");
}

clplace_status clplace_device_resolve(clplace_runtime *runtime, const char *selector,
                                      clplace_spelling spelling, char *text, size_t size)
{
    CLP_TRY(begin_text(runtime, text, size));
    if ((unsigned)spelling > CLPLACE_SPELLING_PYOPENCL)
        return clp_fail_argument("spelling %d is unknown", (int)spelling);
    clp_selection selection;
    char spelled[1024];
    CLP_TRY(clp_select(runtime->machine, selector, &selection));
    CLP_TRY(clp_selection_spell(runtime->machine, &selection, spelling, spelled, sizeof spelled));
    if (strlen(spelled) >= size)
        return clp_fail_argument("'%s' does not fit %zu bytes", spelled, size);
    if (selection.shortfall[0])
        clp_log(&runtime->settings.logger, CLPLACE_LOG_WARNING, "%s; using %s", selection.shortfall,
                selection.order.devices[0]->selector);
    clp_text_append(text, size, "%s", spelled);
    return CLPLACE_OK;
}

clplace_status clplace_gpu_is_active(clplace_runtime *runtime, int *active)
{
    if (!active)
        return clp_fail_argument("the place for the answer is NULL");
    *active = 0;
    CLP_TRY(discover_and_settle(runtime));
    clp_selection selection;
    *active = clp_select(runtime->machine, NULL, &selection) == CLPLACE_OK &&
              clp_device_is_gpu(selection.order.devices[0]);
    return CLPLACE_OK;
}

clplace_status clplace_gpu_disable(clplace_runtime *runtime, const char *selector)
{
    clp_device_list devices;
    if (selector) {
        clp_selector parsed;
        CLP_TRY(clp_selector_parse(selector, &parsed));
        CLP_TRY(clp_runtime_discover(runtime));
        CLP_TRY(clp_machine_match_all(runtime->machine, &parsed, &devices));
        if (clp_device_list_has(&devices, runtime->machine->cpu))
            return clp_fail_argument("'%s' names the CPU, which cannot be disabled", selector);
    }
    clp_disable_gpus(selector ? &devices : NULL);
    return CLPLACE_OK;
}

clplace_status clplace_status_line(clplace_runtime *runtime, char *text, size_t size)
{
    CLP_TRY(begin_text(runtime, text, size));
    CLP_TRY(discover_and_settle(runtime));
    clp_machine *machine = runtime->machine;
    clp_selection selection;
    clp_text_append(text, size, "clplace %s: ", clplace_version());
    if (clp_select(machine, NULL, &selection) == CLPLACE_OK)
        clp_text_append(text, size, "using %s (%s)", selection.order.devices[0]->selector,
                        selection.order.devices[0]->name);
    else
        clp_text_append(text, size, "%s", clplace_error_message());
    for (int i = 0; i < machine->list.count; i++) {
        clp_diagnosis diagnosis;
        clp_machine_diagnose(machine, &machine->list.devices[i], &diagnosis);
        if (diagnosis.reason[0])
            clp_text_append(text, size, "; %s %s: %s", machine->list.devices[i].selector,
                            clplace_device_state_name(diagnosis.state), diagnosis.reason);
    }
    for (int i = 0; i < machine->list.skipped_count; i++) {
        if (!strstr(text, machine->list.skipped[i].reason))
            clp_text_append(text, size, "; %s", machine->list.skipped[i].reason);
    }
    return CLPLACE_OK;
}
