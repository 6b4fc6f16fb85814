/* Moves a bundle as one: its old arrays are released only when all the new ones are complete. */
#include "base/clock.h"
#include "base/names.h"
#include "base/text.h"
#include "bundle/gather.h"
#include "exec/entry.h"

#include <inttypes.h>

typedef struct move {
    clp_task task;
    clplace_bundle *bundle;
    clp_gathering gathering;
    json_t *first_users; /* of the whole arrays so far, by their address */
    const clplace_report *report;
    double seconds;
} move;

/* Entries that are one array, such as tied weights, stay one. */
static clplace_status gather_once(move *work, size_t index, clplace_array **made)
{
    const clp_entry *entries = work->bundle->entries;
    if (entries[index].facts.kind != CLPLACE_ENTRY_WHOLE)
        return clp_gather(&work->gathering, &entries[index], &made[index]);
    const clp_view *view = &entries[index].parts[0]->view;
    char address[96] = "";
    clp_text_append(address, sizeof address, "%p %p %" PRId64 " %d", (void *)view->data,
                    (void *)view->storage, view->offset, (int)view->type);
    size_t first;
    if (clp_names_find(work->first_users, address, &first) &&
        clp_views_coincide(view, &entries[first].parts[0]->view))
        return clp_array_create(made[first], &made[index]);
    CLP_TRY(clp_names_set(work->first_users, address, index));
    return clp_gather(&work->gathering, &entries[index], &made[index]);
}

static clplace_status move_to(move *work, const clp_home *home)
{
    clplace_bundle *bundle = work->bundle;
    work->gathering = (clp_gathering){bundle->runtime, .home = home};
    work->first_users = json_object();
    clplace_array **made = clp_arrays_create(bundle->count);
    clplace_status status = made && work->first_users ? CLPLACE_OK : clp_fail_host_memory();
    for (size_t i = 0; status == CLPLACE_OK && i < bundle->count; i++) {
        if (bundle->entries[i].facts.kind != CLPLACE_ENTRY_VALUE)
            status = gather_once(work, i, made);
    }
    json_decref(work->first_users);
    status = clp_bundle_commit(bundle, made, status);
    clp_engines_empty_pools(bundle->runtime->engines);
    return status;
}

static clplace_status attempt(clp_task *task, clp_engine *engine)
{
    move *work = (move *)task;
    const clp_home home = clp_engine_home(engine);
    if (work->report->fell_back)
        clp_pool_note_fallback(home.pool);
    const double start = clp_clock_seconds();
    const clplace_status status = move_to(work, &home);
    work->seconds += clp_clock_seconds() - start;
    task->source_failed = work->gathering.source_failed;
    return status;
}

clplace_status clplace_bundle_consolidate(clplace_bundle *bundle, const char *device,
                                          clplace_report *report)
{
    clp_call call;
    clplace_report ours;
    CLP_TRY(clp_bundle_check(bundle));
    CLP_TRY(clp_call_begin(&call, bundle->runtime, &ours, report));
    call.selector = device;
    move work = {.task.attempt = attempt, .bundle = bundle, .report = &ours};
    const clplace_status status = clp_place_task(&work.task, &call);
    call.report->seconds = work.seconds;
    return clp_call_end(&call, report, status);
}

clplace_status clplace_bundle_to_host(clplace_bundle *bundle)
{
    CLP_TRY(clp_bundle_check(bundle));
    CLP_TRY(clp_runtime_check(bundle->runtime));
    return move_to(&(move){.bundle = bundle}, NULL);
}
