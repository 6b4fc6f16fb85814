#include "device/machine.h"

#include "base/fork.h"
#include "base/text.h"
#include "device/describe.h"

#include <stdlib.h>

static atomic_bool disabled[CLP_MAX_DEVICES]; /* by the device's index */

static clplace_status parse_visible(const clp_settings *settings, clp_selector *selector)
{
    const clplace_status status = clp_selector_parse(settings->visible_devices, selector);
    if (status != CLPLACE_OK)
        clp_error_prefix("visible devices");
    return status;
}

clplace_status clp_machine_create(const clp_settings *settings, clp_machine **machine)
{
    clp_selector selector;
    CLP_TRY(clp_selector_parse(settings->device, &selector));
    CLP_TRY(parse_visible(settings, &selector));
    *machine = calloc(1, sizeof **machine);
    if (!*machine)
        return clp_fail_host_memory();
    (*machine)->settings = settings;
    pthread_mutex_init(&(*machine)->lock, NULL);
    return CLPLACE_OK;
}

static void release_devices(clp_machine *machine)
{
    for (int i = 0; i < machine->list.count; i++) {
        clp_device *device = &machine->list.devices[i];
        clp_device_close(device);
        clp_health_destroy(device->health);
        pthread_mutex_destroy(&device->opening);
    }
    machine->list.count = 0;
    machine->cpu = NULL;
}

void clp_machine_destroy(clp_machine *machine)
{
    if (!machine)
        return;
    release_devices(machine);
    clp_topology_destroy(machine->topology);
    free(machine->missing);
    pthread_mutex_destroy(&machine->lock);
    free(machine);
}

/* The CPU stays visible, because it is where failed work goes. */
static clplace_status find_visible(clp_machine *machine)
{
    clp_selector selector;
    clp_device_list named = {0};
    CLP_TRY(parse_visible(machine->settings, &selector));
    const bool names_all = selector.items[0].kind == CLP_ITEM_AUTO;
    const clplace_status status =
        names_all ? CLPLACE_OK : clp_machine_match_all(machine, &selector, &named);
    if (status != CLPLACE_OK)
        clp_error_prefix("visible devices");
    machine->visible.count = 0;
    for (int i = 0; i < machine->list.count; i++) {
        clp_device *device = &machine->list.devices[i];
        if (!device->hidden_by &&
            (names_all || device == machine->cpu || clp_device_list_has(&named, device)))
            clp_device_list_add(&machine->visible, device);
    }
    return status;
}

static clplace_status discover(clp_machine *machine, double retry_seconds)
{
    release_devices(machine); /* those of an attempt that failed */
    CLP_TRY(clp_discover(machine->settings, retry_seconds, &machine->list));
    for (int i = 0; i < machine->list.count; i++)
        pthread_mutex_init(&machine->list.devices[i].opening, NULL);
    for (int i = 0; i < machine->list.count; i++) {
        clp_device *device = &machine->list.devices[i];
        CLP_TRY(clp_health_create(device, machine->settings, &device->health));
        if (device->kind == CLP_CPU && !machine->cpu && !clp_device_is_unfit(device))
            machine->cpu = device;
    }
    CLP_TRY(find_visible(machine));
    machine->discovered = true;
    return CLPLACE_OK;
}

clplace_status clp_machine_discover_afresh(clp_machine *machine, double seconds)
{
    CLP_TRY(clp_refuse_if_forked());
    if (machine->discovered)
        return CLPLACE_OK;
    CLP_TRY(clp_fork_watch());
    pthread_mutex_lock(&machine->lock);
    const clplace_status status = machine->discovered ? CLPLACE_OK : discover(machine, seconds);
    pthread_mutex_unlock(&machine->lock);
    return status;
}

clplace_status clp_machine_discover(clp_machine *machine)
{
    return clp_machine_discover_afresh(machine, 0);
}

static clplace_status describe_owner(cl_command_queue queue, clp_device *device)
{
    cl_device_id id = NULL;
    cl_platform_id platform_id = NULL;
    if (clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), (void *)&id, NULL) !=
        CL_SUCCESS)
        return clp_fail_argument("the queue is not a valid command queue");
    CLP_TRY(clp_cl_check(
        clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), (void *)&platform_id, NULL),
        "describing the device"));
    clp_platform platform;
    CLP_TRY(clp_describe_platform(platform_id, 0, &platform));
    return clp_describe_device(&platform, id, 0, device);
}

clplace_status clp_machine_adopt(clp_machine *machine, cl_command_queue queue)
{
    clp_device *device = &machine->list.devices[0];
    CLP_TRY(clp_refuse_if_forked());
    CLP_TRY(clp_fork_watch());
    CLP_TRY(describe_owner(queue, device));
    if (clp_device_is_unfit(device))
        return clp_fail(CLPLACE_ERROR_UNSUPPORTED, CLPLACE_LAYER_OPENCL, 0, "%s: %s", device->name,
                        device->unfit_reason);
    clp_text_copy_printable(device->selector, sizeof device->selector, "adopted");
    device->same_card_as = -1;
    pthread_mutex_init(&device->opening, NULL);
    machine->list.count = 1;
    CLP_TRY(clp_health_create(device, machine->settings, &device->health));
    CLP_TRY(clp_device_adopt(device, queue));
    machine->adopted = device;
    machine->visible = clp_device_list_of(device);
    machine->discovered = true;
    return CLPLACE_OK;
}

clplace_status clp_machine_fail_without_cpu(const clp_machine *machine)
{
    const clp_inventory *list = &machine->list;
    if (list->has_pocl && list->pocl_problem)
        return clp_fail(CLPLACE_ERROR_NO_DEVICE, CLPLACE_LAYER_OPENCL, CL_DEVICE_NOT_FOUND, "%s",
                        list->pocl_problem);
    for (const clp_device *cpu = list->devices; cpu < list->devices + list->count; cpu++) {
        if (cpu->kind == CLP_CPU && clp_device_is_unfit(cpu))
            return clp_fail(CLPLACE_ERROR_NO_DEVICE, CLPLACE_LAYER_OPENCL, CL_DEVICE_NOT_FOUND,
                            "%s: %s: install a current PoCL", cpu->name, cpu->unfit_reason);
    }
    char skips[CLP_MESSAGE_SIZE] = "";
    clp_inventory_explain_skips(list, skips, sizeof skips);
    if (skips[0] && !list->has_pocl)
        return clp_fail(CLPLACE_ERROR_NO_DEVICE, CLPLACE_LAYER_OPENCL, CL_DEVICE_NOT_FOUND,
                        "%s, and no other driver has a CPU device", skips);
    if (list->has_pocl)
        return clp_fail(CLPLACE_ERROR_NO_DEVICE, CLPLACE_LAYER_OPENCL, CL_DEVICE_NOT_FOUND,
                        "PoCL lists no CPU device, as happens when it cannot create its cache "
                        "folder: set POCL_CACHE_DIR to a writable one");
    return clp_fail(CLPLACE_ERROR_NO_DEVICE, CLPLACE_LAYER_OPENCL, CL_DEVICE_NOT_FOUND,
                    "there is no OpenCL driver%s: install PoCL (pocl-opencl-icd on Debian and "
                    "Ubuntu, pocl elsewhere)",
                    machine->list.count ? " for the CPU" : " with a device");
}

static clplace_status fail_without(const clp_machine *machine, const clp_selector_item *item)
{
    if (item->kind == CLP_ITEM_CPU || item->kind == CLP_ITEM_DISK || machine->list.count == 0)
        return clp_machine_fail_without_cpu(machine);
    char existing[CLP_MESSAGE_SIZE] = "";
    for (int i = 0; i < machine->list.count; i++)
        clp_text_append(existing, sizeof existing, "%s%s (%s)", i ? ", " : "",
                        machine->list.devices[i].selector, machine->list.devices[i].name);
    return clp_fail(CLPLACE_ERROR_NO_DEVICE, CLPLACE_LAYER_ARGUMENT, 0,
                    "there is no device %s; this machine has %s", item->text, existing);
}

clplace_status clp_machine_match(clp_machine *machine, const clp_selector_item *item,
                                 clp_device_list *matched)
{
    matched->count = 0;
    for (int i = 0; i < machine->list.count; i++) {
        if (clp_item_covers(item, &machine->list.devices[i]))
            clp_device_list_add(matched, &machine->list.devices[i]);
    }
    const bool may_be_skipped = machine->list.skipped_count > 0 && item->kind != CLP_ITEM_CPU &&
                                item->kind != CLP_ITEM_DISK;
    if (matched->count || !clp_item_names_one(item) || may_be_skipped)
        return CLPLACE_OK;
    return fail_without(machine, item);
}

static bool has_gpu(const clp_machine *machine)
{
    return machine->list.count > 0 && clp_device_is_gpu(&machine->list.devices[0]);
}

clplace_status clp_machine_match_all(clp_machine *machine, const clp_selector *selector,
                                     clp_device_list *matched)
{
    clp_device_list added = {0};
    clp_device_list removed = {0};
    for (int i = 0; i < selector->count; i++) {
        clp_device_list covered;
        const clp_selector_item *item = &selector->items[i];
        const clplace_status status = clp_machine_match(machine, item, &covered);
        if (status != CLPLACE_OK && has_gpu(machine))
            return status;
        for (int j = 0; j < covered.count; j++)
            clp_device_list_add(item->removes ? &removed : &added, covered.devices[j]);
    }
    matched->count = 0;
    for (int i = 0; i < added.count; i++) {
        if (!clp_device_list_has(&removed, added.devices[i]))
            clp_device_list_add(matched, added.devices[i]);
    }
    return CLPLACE_OK;
}

void clp_machine_diagnose(const clp_machine *machine, const clp_device *device,
                          clp_diagnosis *diagnosis)
{
    clp_health_diagnose(device->health, diagnosis);
    if (device->stalled_bytes && diagnosis->state != CLPLACE_STATE_FAILED)
        *diagnosis = (clp_diagnosis){.state = CLPLACE_STATE_DEGRADED, .reason = CLP_STALL_REASON};
    char reason[CLP_MESSAGE_SIZE] = "";
    clplace_device_state state = CLPLACE_STATE_EXCLUDED;
    if (device->hidden_by) {
        clp_text_append(reason, sizeof reason, "hidden by %s", device->hidden_by);
    } else if (clp_device_is_unfit(device) && !device->is_remembered) {
        clp_text_append(reason, sizeof reason, "%s", device->unfit_reason);
    } else if (!clp_device_list_has(&machine->visible, device)) {
        clp_text_append(reason, sizeof reason, "not among the visible devices");
    } else if (clp_is_disabled(device)) {
        clp_text_append(reason, sizeof reason, "disabled for this process");
    } else if (device->is_remembered) {
        state = CLPLACE_STATE_FAILED;
        clp_text_append(reason, sizeof reason, "%s", device->unfit_reason);
    } else if (device->same_card_as >= 0 && diagnosis->state == CLPLACE_STATE_UNTESTED) {
        clp_text_append(reason, sizeof reason, "the same card as %s, so used only when named",
                        machine->list.devices[device->same_card_as].selector);
    }
    if (!reason[0])
        return;
    *diagnosis = (clp_diagnosis){.state = state};
    clp_text_append(diagnosis->reason, sizeof diagnosis->reason, "%s", reason);
}

const clp_topology *clp_machine_topology(clp_machine *machine)
{
    pthread_mutex_lock(&machine->lock);
    if (!machine->topology)
        machine->topology = clp_topology_load(&machine->list);
    const clp_topology *topology = machine->topology;
    pthread_mutex_unlock(&machine->lock);
    return topology;
}

const clp_missing_list *clp_machine_missing(clp_machine *machine)
{
    pthread_mutex_lock(&machine->lock);
    if (!machine->missing) {
        machine->missing = calloc(1, sizeof *machine->missing);
        if (machine->missing && !machine->adopted)
            clp_missing_find(&machine->list, machine->missing);
    }
    const clp_missing_list *missing = machine->missing;
    pthread_mutex_unlock(&machine->lock);
    return missing;
}

void clp_disable_gpus(const clp_device_list *devices)
{
    for (int i = 0; i < (devices ? devices->count : CLP_MAX_DEVICES); i++)
        disabled[devices ? devices->devices[i]->index : i] = true;
}

bool clp_is_disabled(const clp_device *device)
{
    return clp_device_is_gpu(device) && disabled[device->index];
}
