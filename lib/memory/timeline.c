#include "memory/timeline.h"

#include <stdlib.h>

/* Enough to keep a device busy. More would only hold events and delay the news of a failure. */
enum {
    MOST_PENDING = 64
};

struct clp_timeline {
    clp_device *device;
    pthread_mutex_t lock; /* also for every submitted ticket and every history */
    clp_ticket *first;    /* the unsettled ones, each after its sources */
    clp_ticket **end;
    int pending_count;
    clp_verdict unreported;
    clp_ticket half_written; /* the writer of what a failed call left behind */
};

clplace_status clp_timeline_create(clp_device *device, clp_timeline **timeline)
{
    clp_timeline *made = *timeline = calloc(1, sizeof *made);
    if (!made)
        return clp_fail_host_memory();
    made->device = device;
    made->end = &made->first;
    made->half_written = (clp_ticket){
        .references = 1,
        .is_settled = true,
        .verdict = {.status = CLPLACE_ERROR_DEVICE, .what = "what was to write it failed"}};
    pthread_mutex_init(&made->lock, NULL);
    return CLPLACE_OK;
}

static clp_ticket *unsettled_source(const clp_ticket *ticket)
{
    for (int i = 0; i < CLP_MAX_SOURCES; i++) {
        if (ticket->sources[i] && !ticket->sources[i]->is_settled)
            return ticket->sources[i];
    }
    return NULL;
}

/* A source's failure comes first, since it may be why this work failed too. */
static void settle(clp_timeline *timeline, clp_ticket *ticket, cl_int waited)
{
    clp_verdict verdict = clp_ticket_judge(ticket, waited);
    /* PoCL gives this status to whatever waited for an event that the application cancelled. */
    if (timeline->device->is_adopted && verdict.code == CL_DEVICE_NOT_FOUND)
        verdict.code = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    if (!clp_verdict_is_failure(timeline->unreported))
        timeline->unreported = verdict;
    for (int i = 0; i < CLP_MAX_SOURCES; i++) {
        if (ticket->sources[i] && clp_verdict_is_failure(ticket->sources[i]->verdict))
            verdict = ticket->sources[i]->verdict;
    }
    clp_ticket_settle(ticket, verdict);
}

/* Settles finished work: all of it, or only up to the first that is still pending. */
static void sweep(clp_timeline *timeline, bool is_thorough)
{
    clp_ticket **link = &timeline->first;
    while (*link) {
        clp_ticket *ticket = *link;
        if (!ticket->is_settled && !unsettled_source(ticket) &&
            !clp_cl_is_pending(clp_ticket_last_event(ticket)))
            settle(timeline, ticket, CL_SUCCESS);
        if (ticket->is_settled) {
            *link = ticket->next;
            timeline->pending_count--;
            clp_ticket_release(ticket);
        } else if (is_thorough) {
            link = &ticket->next;
        } else {
            return;
        }
    }
    timeline->end = link;
}

/* Lets go of the lock meanwhile. */
static void wait_for_commands(clp_timeline *timeline, clp_ticket *ticket)
{
    cl_event event = NULL;
    clp_cl_replace_event(&event, clp_ticket_last_event(clp_ticket_retain(ticket)));
    pthread_mutex_unlock(&timeline->lock);
    const cl_int waited = clWaitForEvents(1, &event);
    clp_cl_release_event(event);
    pthread_mutex_lock(&timeline->lock);
    sweep(timeline, true);
    if (!ticket->is_settled && (waited != CL_SUCCESS || !unsettled_source(ticket)))
        settle(timeline, ticket, waited);
    clp_ticket_release(ticket);
}

static clp_verdict await(clp_timeline *timeline, clp_ticket *ticket)
{
    clp_ticket_retain(ticket);
    while (!ticket->is_settled) {
        clp_ticket *next = ticket;
        while (!clp_cl_is_pending(clp_ticket_last_event(next)) && unsettled_source(next))
            next = unsettled_source(next);
        wait_for_commands(timeline, next);
    }
    const clp_verdict verdict = ticket->verdict;
    clp_ticket_release(ticket);
    sweep(timeline, false);
    return verdict;
}

static clplace_status report(const clp_timeline *timeline, clp_verdict verdict, const char *subject)
{
    clp_device *device = timeline->device;
    const clplace_status status = clp_verdict_report(verdict);
    clp_device_note_failure(device, status);
    if (status != CLPLACE_OK)
        clp_error_prefix("%s (%s): %s", device->selector, device->name, subject);
    return status;
}

/* Work that other threads submit meanwhile is not waited for. */
static void await_all(clp_timeline *timeline)
{
    for (int left = timeline->pending_count; left > 0 && timeline->first; left--)
        await(timeline, timeline->first);
}

clplace_status clp_timeline_drain(clp_timeline *timeline)
{
    pthread_mutex_lock(&timeline->lock);
    await_all(timeline);
    const clp_verdict verdict = timeline->unreported;
    timeline->unreported = (clp_verdict){0};
    pthread_mutex_unlock(&timeline->lock);
    return report(timeline, verdict, "queued work failed");
}

void clp_timeline_destroy(clp_timeline *timeline)
{
    if (!timeline)
        return;
    pthread_mutex_lock(&timeline->lock);
    if (!timeline->device->is_adopted)
        await_all(timeline);
    pthread_mutex_unlock(&timeline->lock);
    for (clp_ticket *ticket = timeline->first; ticket; ticket = ticket->next) {
        for (int i = 0; i < CLP_MAX_SOURCES; i++) {
            clp_ticket_release(ticket->sources[i]);
            ticket->sources[i] = NULL;
        }
    }
    while (timeline->first) {
        clp_ticket *ticket = timeline->first;
        timeline->first = ticket->next;
        clp_ticket_abandon(ticket);
    }
    pthread_mutex_destroy(&timeline->lock);
    free(timeline);
}

cl_event clp_timeline_obstacle(clp_timeline *timeline, const clp_history *history,
                               clp_access access)
{
    cl_event obstacle = NULL;
    pthread_mutex_lock(&timeline->lock);
    cl_event event =
        access == CLP_READS ? clp_ticket_last_event(history->writer) : history->last_use;
    if (clp_cl_is_pending(event))
        clp_cl_replace_event(&obstacle, event);
    pthread_mutex_unlock(&timeline->lock);
    return obstacle;
}

/* Threads submit in any order, so a use that is still pending may be later than this one. */
static void note_use(const clp_device *device, clp_history *history, cl_event event)
{
    const cl_event both[] = {history->last_use, event};
    const cl_uint count = device->is_out_of_order ? CLP_COUNT(both) : 0;
    cl_event joined = NULL;
    const bool joins = history->last_use != event && clp_cl_is_pending(history->last_use) &&
                       clEnqueueMarkerWithWaitList(device->array_queue, count, count ? both : NULL,
                                                   &joined) == CL_SUCCESS;
    clp_cl_replace_event(&history->last_use, joins ? joined : event);
    if (joins)
        clp_cl_release_event(joined);
}

static void set_writer(clp_history *history, clp_ticket *writer)
{
    clp_ticket *earlier = history->writer;
    history->writer = clp_ticket_retain(writer);
    clp_ticket_release(earlier);
}

void clp_timeline_submit(clp_timeline *timeline, clp_ticket *ticket, const clp_use *uses,
                         int use_count)
{
    pthread_mutex_lock(&timeline->lock);
    for (int i = 0; i < use_count; i++) {
        if (uses[i].access != CLP_REPLACES)
            ticket->sources[i] = clp_ticket_retain(uses[i].history->writer);
    }
    for (int i = 0; i < use_count; i++) {
        note_use(timeline->device, uses[i].history, clp_ticket_last_event(ticket));
        if (uses[i].access != CLP_READS)
            set_writer(uses[i].history, ticket);
    }
    *timeline->end = ticket;
    timeline->end = &ticket->next;
    timeline->pending_count++;
    /* A queue that cannot be flushed fails again when its work is waited for. */
    (void)clFlush(timeline->device->array_queue);
    sweep(timeline, false);
    if (timeline->pending_count > MOST_PENDING && !timeline->device->is_adopted)
        await(timeline, timeline->first);
    pthread_mutex_unlock(&timeline->lock);
}

clplace_status clp_timeline_check(clp_timeline *timeline, const clp_history *history, bool waits)
{
    clp_verdict verdict = {0};
    pthread_mutex_lock(&timeline->lock);
    sweep(timeline, false);
    if (history->writer)
        verdict = waits ? await(timeline, history->writer) : history->writer->verdict;
    pthread_mutex_unlock(&timeline->lock);
    return report(timeline, verdict, "the array is invalid");
}

void clp_timeline_declare(clp_timeline *timeline, clp_history *history, bool is_valid)
{
    pthread_mutex_lock(&timeline->lock);
    set_writer(history, is_valid ? NULL : &timeline->half_written);
    pthread_mutex_unlock(&timeline->lock);
}

cl_event clp_timeline_forget(clp_timeline *timeline, clp_history *history)
{
    pthread_mutex_lock(&timeline->lock);
    set_writer(history, NULL);
    cl_event last_use = history->last_use;
    history->last_use = NULL;
    pthread_mutex_unlock(&timeline->lock);
    return last_use;
}
