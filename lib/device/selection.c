#include "device/selection.h"

#include "base/text.h"

#include <string.h>

/* What a selector asks for, before health is considered. */
typedef struct request {
    clp_device_list listed; /* visible, in order of preference */
    clp_device_list chosen;
    clp_item_kind first_kind;
    char lacking[CLP_MESSAGE_SIZE]; /* why an item has no device, if that is worth a warning */
} request;

/* A remembered GPU counts as failed instead, since its driver may answer another time. */
static bool is_never_fit(const clp_device *device)
{
    return clp_device_is_unfit(device) && !device->is_remembered;
}

static bool is_excluded(const clp_device *device)
{
    return clp_is_disabled(device) || is_never_fit(device);
}

static bool is_usable(const clp_device *device)
{
    return !is_excluded(device) && !device->is_remembered && clp_health_is_usable(device->health);
}

static clplace_status refuse_hidden(const clp_machine *machine, const clp_selector_item *item,
                                    const clp_device *device)
{
    if (device->hidden_by)
        return clp_fail(CLPLACE_ERROR_NO_DEVICE, CLPLACE_LAYER_ARGUMENT, 0, "%s is hidden by %s",
                        item->text, device->hidden_by);
    return clp_fail(CLPLACE_ERROR_NO_DEVICE, CLPLACE_LAYER_ARGUMENT, 0,
                    "%s is not among the visible devices, which are %s", item->text,
                    machine->settings->visible_devices);
}

/* Only a job that has asked for a GPU and has none pays for the search among the PCI devices. */
static void explain_lack(clp_machine *machine, const clp_selector_item *item,
                         const clp_device_list *covered, request *asked)
{
    char *text = asked->lacking;
    const size_t size = sizeof asked->lacking;
    clp_text_append(text, size, "there is no %sGPU for '%s'", covered->count ? "visible " : "",
                    item->text);
    if (covered->count > 0 || machine->list.skipped_count > 0)
        return;
    const clp_missing_list *missing = clp_machine_missing(machine);
    for (int i = 0; missing && i < missing->count; i++) {
        const clp_missing *card = &missing->entries[i];
        if (item->kind != CLP_ITEM_VENDOR || item->vendor == card->vendor) {
            clp_text_append(text, size, " (%s: %s)", card->name, card->reason);
            return;
        }
    }
}

static clplace_status add_item(clp_machine *machine, const clp_selector_item *item,
                               const clp_device_list *wanted, request *asked)
{
    clp_device_list covered;
    CLP_TRY(clp_machine_match(machine, item, &covered));
    bool has_visible = false;
    bool has_offer = false;
    bool has_choice = false;
    for (int i = 0; i < covered.count; i++) {
        clp_device *device = covered.devices[i];
        const bool is_visible = clp_device_list_has(&machine->visible, device);
        has_visible |= is_visible;
        if (!is_visible || !clp_device_list_has(wanted, device))
            continue;
        has_offer = true;
        clp_device_list_add(&asked->listed, device);
        if ((item->kind == CLP_ITEM_ALL || !has_choice) && is_usable(device)) {
            clp_device_list_add(&asked->chosen, device);
            has_choice = true;
        }
    }
    if (clp_item_names_one(item) && covered.count > 0 && !has_visible)
        return refuse_hidden(machine, item, covered.devices[0]);
    const bool wants_any = item->kind == CLP_ITEM_ANY_GPU || item->kind == CLP_ITEM_VENDOR;
    const bool is_absent = clp_item_names_one(item) && covered.count == 0;
    if (((wants_any && !has_offer) || is_absent) && !asked->lacking[0])
        explain_lack(machine, item, &covered, asked);
    return CLPLACE_OK;
}

/* Unfit GPUs have no turn. Failed ones keep theirs, so that a failure moves no other worker. */
static void keep_workers_gpu(int worker, request *asked)
{
    bool has_healthy_discrete = false;
    bool has_integrated = false;
    for (int i = 0; i < asked->listed.count; i++) {
        const clp_device *device = asked->listed.devices[i];
        has_healthy_discrete |= device->kind == CLP_DISCRETE_GPU && is_usable(device);
        has_integrated |= device->kind == CLP_INTEGRATED_GPU && !is_never_fit(device);
    }
    const clp_device_kind kind =
        has_integrated && !has_healthy_discrete ? CLP_INTEGRATED_GPU : CLP_DISCRETE_GPU;
    clp_device_list pool = {0};
    clp_device_list kept = {0}; /* Failed discrete GPUs stay in front, to report their loss. */
    for (int i = 0; i < asked->listed.count; i++) {
        clp_device *device = asked->listed.devices[i];
        if (!is_never_fit(device) && (device->kind == kind || device->kind == CLP_DISCRETE_GPU))
            clp_device_list_add(device->kind == kind ? &pool : &kept, device);
    }
    if (pool.count == 0)
        return;
    clp_device *own = pool.devices[worker % pool.count];
    clp_device_list_add(&kept, own);
    asked->listed = kept;
    asked->chosen = clp_device_list_of(own);
}

static clplace_status read_request(clp_machine *machine, const char *text, request *asked)
{
    clp_selector selector;
    CLP_TRY(clp_selector_parse(text ? text : machine->settings->device, &selector));
    CLP_TRY(clp_machine_discover(machine));
    clp_device_list wanted;
    CLP_TRY(clp_machine_match_all(machine, &selector, &wanted));
    *asked = (request){.first_kind = selector.items[0].kind};
    for (int i = 0; i < selector.count; i++) {
        if (!selector.items[i].removes)
            CLP_TRY(add_item(machine, &selector.items[i], &wanted, asked));
    }
    if (machine->settings->worker >= 0)
        keep_workers_gpu(machine->settings->worker, asked);
    return CLPLACE_OK;
}

static bool leaves_choice(const request *asked)
{
    return asked->first_kind == CLP_ITEM_AUTO || asked->first_kind == CLP_ITEM_ALL;
}

static void explain_skip(const clp_machine *machine, const request *asked, const clp_device *device,
                         clp_selection *selection)
{
    /* The choice was left to us, and this device was never on offer: nothing went wrong. */
    if (is_excluded(device) && leaves_choice(asked))
        return;
    clp_diagnosis diagnosis;
    clp_machine_diagnose(machine, device, &diagnosis);
    clp_text_append(selection->shortfall, sizeof selection->shortfall, "%s%s (%s): %s",
                    selection->shortfall[0] ? "; " : "", device->selector, device->name,
                    diagnosis.reason);
}

static void keep_usable(const clp_machine *machine, const request *asked, clp_selection *selection)
{
    selection->order.count = 0;
    selection->chosen.count = 0;
    selection->on_disk = asked->first_kind == CLP_ITEM_DISK;
    selection->shortfall[0] = '\0';
    if (asked->lacking[0])
        clp_text_append(selection->shortfall, sizeof selection->shortfall, "%s", asked->lacking);
    for (int i = 0; i < asked->listed.count; i++) {
        clp_device *device = asked->listed.devices[i];
        if (is_usable(device)) {
            clp_device_list_add(&selection->order, device);
            if (clp_device_list_has(&asked->chosen, device))
                clp_device_list_add(&selection->chosen, device);
        } else if (selection->order.count == 0) {
            explain_skip(machine, asked, device, selection);
        }
    }
    if (machine->cpu)
        clp_device_list_add(&selection->order, machine->cpu);
}

/*
 * Tells of skipped drivers in one warning. If their GPUs are not known, and the CPU takes work that
 * was not meant for it, that is a fallback.
 */
static void tell_of_skips(const clp_machine *machine, bool may_lack_gpu, char *shortfall,
                          size_t size)
{
    static atomic_bool has_told; /* Every runtime of the process skips the same drivers. */
    const clp_inventory *list = &machine->list;
    const clp_logger *logger = &machine->settings->logger;
    char skips[CLP_MESSAGE_SIZE] = "";
    clp_inventory_explain_skips(list, skips, sizeof skips);
    bool remembers_gpus = false;
    for (int i = 0; i < list->count; i++)
        remembers_gpus |= list->devices[i].is_remembered;
    const bool is_fallback = shortfall[0] || (may_lack_gpu && !remembers_gpus);
    if (is_fallback && !strstr(shortfall, list->skipped[0].reason))
        clp_text_append(shortfall, size, "%s%s", shortfall[0] ? "; " : "", skips);
    const bool may_renumber = !remembers_gpus && clp_device_is_gpu(&list->devices[0]);
    const bool is_heard = logger->callback && logger->level >= CLPLACE_LOG_WARNING;
    if (is_heard && !atomic_exchange(&has_told, true) && !is_fallback)
        clp_log(logger, CLPLACE_LOG_WARNING, "%s%s", skips,
                may_renumber ? "; the other GPUs are numbered without its devices" : "");
}

/* Integrated GPUs come after discrete ones, so they count only when none of those is healthy. */
static clp_device_list eligible_devices(const clp_machine *machine, const request *asked,
                                        const clp_selection *selection)
{
    clp_device_list eligible = selection->chosen;
    if (asked->first_kind != CLP_ITEM_AUTO || machine->settings->worker >= 0)
        return eligible;
    for (int i = 0; i < selection->order.count; i++) {
        clp_device *device = selection->order.devices[i];
        if (device->kind == selection->order.devices[0]->kind || device == machine->cpu)
            clp_device_list_add(&eligible, device);
    }
    return eligible;
}

static void bind_worker(clp_machine *machine, const clp_device *device)
{
    const clp_settings *settings = machine->settings;
    if (!settings->bind_worker || settings->worker < 0 || !clp_device_is_gpu(device) ||
        atomic_exchange(&machine->worker_is_bound, true))
        return;
    const bool bound = clp_topology_bind(clp_machine_topology(machine), device);
    clp_log(&settings->logger, CLPLACE_LOG_INFO, "worker %d is %s the CPUs near %s",
            settings->worker, bound ? "bound to" : "unable to move to", device->selector);
}

clplace_status clp_select(clp_machine *machine, const char *selector, clp_selection *selection)
{
    if (machine->adopted) {
        *selection = clp_selection_of(machine->adopted);
        return clp_machine_discover(machine);
    }
    request asked;
    CLP_TRY(read_request(machine, selector, &asked));
    keep_usable(machine, &asked, selection);
    if (selection->order.count == 0) {
        const clplace_status status = clp_machine_fail_without_cpu(machine);
        if (selection->shortfall[0])
            clp_error_prefix("%s, and no CPU to fall back to", selection->shortfall);
        return status;
    }
    if (machine->list.skipped_count > 0)
        tell_of_skips(machine, leaves_choice(&asked) && selection->order.devices[0] == machine->cpu,
                      selection->shortfall, sizeof selection->shortfall);
    clp_device_list_add(&selection->chosen, selection->order.devices[0]);
    selection->eligible = eligible_devices(machine, &asked, selection);
    if (machine->settings->no_fallback) {
        if (selection->shortfall[0])
            return clp_fail(CLPLACE_ERROR_NO_DEVICE, CLPLACE_LAYER_OPENCL, 0,
                            "%s; fallback is turned off", selection->shortfall);
        selection->order.count = 1;
    }
    bind_worker(machine, selection->order.devices[0]);
    return CLPLACE_OK;
}

void clp_selection_prefer(clp_selection *selection, clp_device *device)
{
    int place = 0;
    while (place < selection->order.count - 1 && selection->order.devices[place] != device)
        place++;
    for (; place > 0; place--)
        selection->order.devices[place] = selection->order.devices[place - 1];
    selection->order.devices[0] = device;
}

static clplace_status warn_of_lack(const clp_machine *machine, request *asked)
{
    for (int i = 0; i < asked->listed.count && !asked->lacking[0]; i++) {
        const clp_device *device = asked->listed.devices[i];
        if (device->is_remembered)
            clp_text_append(asked->lacking, sizeof asked->lacking, "%s (%s): %s", device->selector,
                            device->name, device->unfit_reason);
    }
    if (machine->list.skipped_count > 0)
        tell_of_skips(machine, leaves_choice(asked), asked->lacking, sizeof asked->lacking);
    if (asked->lacking[0] && machine->settings->no_fallback)
        return clp_fail(CLPLACE_ERROR_NO_DEVICE, CLPLACE_LAYER_OPENCL, 0,
                        "%s; fallback is turned off", asked->lacking);
    if (asked->lacking[0])
        clp_log(&machine->settings->logger, CLPLACE_LOG_WARNING, "%s", asked->lacking);
    return CLPLACE_OK;
}

clplace_status clp_select_ignoring_health(clp_machine *machine, const char *selector,
                                          clp_device_list *devices)
{
    if (machine->adopted) {
        *devices = machine->visible;
        return clp_machine_discover(machine);
    }
    request asked;
    CLP_TRY(read_request(machine, selector, &asked));
    CLP_TRY(warn_of_lack(machine, &asked));
    clp_device_list covered = {0};
    for (int i = 0; i < asked.listed.count; i++) {
        if (!is_excluded(asked.listed.devices[i]) && !asked.listed.devices[i]->is_remembered)
            clp_device_list_add(&covered, asked.listed.devices[i]);
    }
    if (machine->cpu && (asked.first_kind == CLP_ITEM_AUTO || covered.count == 0))
        clp_device_list_add(&covered, machine->cpu);
    devices->count = 0;
    for (int i = 0; i < machine->list.count; i++) {
        if (clp_device_list_has(&covered, &machine->list.devices[i]))
            clp_device_list_add(devices, &machine->list.devices[i]);
    }
    return devices->count ? CLPLACE_OK : clp_machine_fail_without_cpu(machine);
}
