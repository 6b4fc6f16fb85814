/* Merges an adapter into a bundle. All is checked first, and no entry changes before the end. */
#include "bundle/entries.h"
#include "bundle/merge.h"
#include "exec/entry.h"

#include <clplace/memory.h>

#include <string.h>

static clplace_status check_target(const clp_update *update, const clp_entry *entry)
{
    const clplace_entry *facts = &entry->facts;
    if (facts->kind != CLPLACE_ENTRY_WHOLE)
        return clp_fail_argument(
            "adapter weight '%s' is for entry '%s', which is %s", update->label, entry->name,
            facts->kind == CLPLACE_ENTRY_VALUE ? "not an array"
                                               : "not whole; consolidate the bundle first");
    clp_form form = {.type = facts->type, .rank = facts->rank};
    memcpy(form.shape, facts->shape, sizeof form.shape);
    return clp_update_check(update, entry->name, &form, clplace_type_name(form.type));
}

static clplace_status merge_all(const clplace_bundle *bundle, const clp_adapter *adapter,
                                clplace_report *report, clplace_array **made)
{
    for (size_t i = 0; i < adapter->count; i++) {
        const clp_update *update = &adapter->updates[i];
        const clp_entry *entry = &bundle->entries[update->target];
        const clplace_array *weight = entry->parts[0];
        clp_merge merge = {bundle->runtime, adapter, update, clplace_array_device(weight),
                           .report = report};
        const clplace_status status = clp_merge_rows(&merge, weight, 0, &made[update->target]);
        clp_merge_clear(&merge);
        CLP_TRY(clp_about_entry(entry->name, status));
        if (update->has_tied_head)
            CLP_TRY(clp_array_create(made[update->target], &made[update->tied_head]));
    }
    return CLPLACE_OK;
}

static clplace_status compare_entries(const void *user, size_t first, size_t second, bool *are_same)
{
    const clplace_bundle *bundle = user;
    const clp_entry *a = &bundle->entries[first];
    const clp_entry *b = &bundle->entries[second];
    *are_same = a->facts.kind == CLPLACE_ENTRY_WHOLE && b->facts.kind == CLPLACE_ENTRY_WHOLE &&
                clp_views_coincide(&a->parts[0]->view, &b->parts[0]->view);
    return CLPLACE_OK;
}

static clplace_status attach(clplace_bundle *bundle, clp_adapter *adapter, clplace_report *report)
{
    CLP_TRY(clp_runtime_check(bundle->runtime));
    CLP_TRY(clp_adapter_match(
        adapter, &(clp_base_model){bundle->names, bundle, .compare = compare_entries}));
    for (const clp_update *next = adapter->updates; next < adapter->updates + adapter->count;
         next++)
        CLP_TRY(check_target(next, &bundle->entries[next->target]));
    clplace_array **made = clp_arrays_create(bundle->count);
    if (!made)
        return clp_fail_host_memory();
    const clplace_status status =
        clp_bundle_commit(bundle, made, merge_all(bundle, adapter, report, made));
    clp_engines_empty_pools(bundle->runtime->engines);
    return status;
}

clplace_status clplace_bundle_attach(clplace_bundle *bundle, const char *folder,
                                     clplace_report *report)
{
    clp_call call;
    clplace_report ours;
    CLP_TRY(clp_bundle_check(bundle));
    CLP_TRY(clp_call_begin(&call, bundle->runtime, &ours, report));
    clp_adapter adapter;
    clplace_status status = clp_adapter_open(&adapter, folder);
    if (status == CLPLACE_OK)
        status = attach(bundle, &adapter, &ours);
    clp_adapter_close(&adapter);
    return clp_call_end(&call, report, status);
}
