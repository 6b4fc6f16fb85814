/* Where a bundle's entries are. */
#include "base/text.h"
#include "bundle/entries.h"
#include "device/selection.h"
#include "exec/runtime.h"

#include <clplace/memory.h>

#include <string.h>

/* A place is a device's index, or one of these. */
enum {
    HOST = CLP_MAX_DEVICES,
    PLACES,
    NOWHERE = -1
};

typedef struct place_totals {
    const char *names[PLACES]; /* NULL where there is no part */
    int64_t bytes[PLACES];
} place_totals;

static void count_parts(place_totals *counts, const clp_entry *entry)
{
    for (size_t i = 0; i < entry->facts.part_count; i++) {
        const clp_view *view = &entry->parts[i]->view;
        const clp_device *device = view->storage ? view->storage->home.device : NULL;
        const int place = device ? device->index : HOST;
        counts->names[place] = device ? device->selector : CLPLACE_HOST;
        counts->bytes[place] += clp_view_bytes(view);
    }
}

clplace_status clplace_bundle_placement(const clplace_bundle *bundle, clplace_placement_fn visit,
                                        void *user)
{
    CLP_TRY(clp_bundle_check(bundle));
    if (!visit)
        return clp_fail_argument("the callback is NULL");
    place_totals counts = {0};
    for (size_t i = 0; i < bundle->count; i++)
        count_parts(&counts, &bundle->entries[i]);
    for (int place = 0; place < PLACES; place++) {
        if (counts.names[place])
            visit(user, counts.names[place], counts.bytes[place]);
    }
    return CLPLACE_OK;
}

/*
 * Finds the device that a call would try first, unless that is only a fallback for the ones asked
 * for.
 */
static clplace_status find_device(clp_machine *machine, const char *text, int *place)
{
    clp_selection selection;
    CLP_TRY(clp_select(machine, text, &selection));
    *place = selection.order.devices[0]->index;
    if (!selection.shortfall[0])
        return CLPLACE_OK;
    clp_selector selector;
    clp_device_list asked;
    CLP_TRY(clp_selector_parse(text ? text : machine->settings->device, &selector));
    CLP_TRY(clp_machine_match_all(machine, &selector, &asked));
    if (selector.items[0].kind == CLP_ITEM_AUTO ||
        clp_device_list_has(&asked, selection.order.devices[0]))
        return CLPLACE_OK;
    *place = NOWHERE;
    return CLPLACE_OK;
}

/* Gives an empty list if all parts are at `expected`. */
static void list_places(const clp_entry *entry, int expected, char *list, size_t size)
{
    place_totals counts = {0};
    count_parts(&counts, entry);
    bool is_stray = false;
    *list = '\0';
    for (int place = 0; place < PLACES; place++) {
        if (!counts.names[place])
            continue;
        clp_device_names_append(list, size, counts.names[place]);
        is_stray |= place != expected;
    }
    if (!is_stray)
        *list = '\0';
}

clplace_status clplace_bundle_verify(const clplace_bundle *bundle, const char *device,
                                     clplace_stray_fn stray, void *user, size_t *count)
{
    CLP_TRY(clp_bundle_check(bundle));
    if (!count)
        return clp_fail_argument("the place for the count is NULL");
    int expected = HOST;
    if (!device || !clp_text_matches(device, CLPLACE_HOST))
        CLP_TRY(find_device(bundle->runtime->machine, device, &expected));
    *count = 0;
    for (size_t i = 0; i < bundle->count; i++) {
        const clp_entry *entry = &bundle->entries[i];
        for (size_t part = 0; part < entry->facts.part_count; part++)
            CLP_TRY(clp_about_entry(entry->name, clplace_array_synchronize(entry->parts[part])));
        char places[CLP_MESSAGE_SIZE];
        list_places(entry, expected, places, sizeof places);
        *count += *places != '\0';
        if (*places && stray)
            stray(user, entry->name, places);
    }
    return CLPLACE_OK;
}
