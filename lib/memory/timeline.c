#include "memory/timeline.h"

#include <stdlib.h>

/* This many keep a device busy. More would only hold events and delay the report of a failure. */
enum {
    MOST_PENDING = 64
};

struct clp_timeline {
    clp_device *device;
    pthread_mutex_t lock;  /* also guards every history and queued submission */
    clp_submission *first; /* the unsettled ones, each after its sources */
    clp_submission **end;
    int pending_count;
    clp_submission_result unreported;
    clp_submission half_written; /* the writer of arrays that a failed call spoiled */
};

clplace_status clp_timeline_create(clp_device *device, clp_timeline **timeline)
{
    clp_timeline *made = *timeline = calloc(1, sizeof *made);
    if (!made)
        return clp_fail_host_memory();
    made->device = device;
    made->end = &made->first;
    made->half_written = (clp_submission){
        .references = 1,
        .is_settled = true,
        .result = {.status = CLPLACE_ERROR_DEVICE, .what = "what was to write it failed"}};
    pthread_mutex_init(&made->lock, NULL);
    return CLPLACE_OK;
}

static clp_submission *unsettled_source(const clp_submission *submission)
{
    for (int i = 0; i < CLP_MAX_SOURCES; i++) {
        if (submission->sources[i] && !submission->sources[i]->is_settled)
            return submission->sources[i];
    }
    return NULL;
}

/* A source's failure comes first, since it may be why this work failed too. */
static void settle(clp_timeline *timeline, clp_submission *submission, cl_int waited)
{
    clp_submission_result result = clp_submission_result_of(submission, waited);
    /* PoCL gives this status to whatever waited for an event that the application cancelled. */
    if (timeline->device->is_adopted && result.code == CL_DEVICE_NOT_FOUND)
        result.code = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    if (!clp_submission_result_is_failure(timeline->unreported))
        timeline->unreported = result;
    for (int i = 0; i < CLP_MAX_SOURCES; i++) {
        if (submission->sources[i] &&
            clp_submission_result_is_failure(submission->sources[i]->result))
            result = submission->sources[i]->result;
    }
    clp_submission_settle(submission, result);
}

/* Settles finished work: all of it, or only up to the first that is still pending. */
static void sweep(clp_timeline *timeline, bool is_thorough)
{
    clp_submission **link = &timeline->first;
    while (*link) {
        clp_submission *submission = *link;
        if (!submission->is_settled && !unsettled_source(submission) &&
            !clp_cl_is_pending(clp_submission_last_event(submission)))
            settle(timeline, submission, CL_SUCCESS);
        if (submission->is_settled) {
            *link = submission->next;
            timeline->pending_count--;
            clp_submission_release(submission);
        } else if (is_thorough) {
            link = &submission->next;
        } else {
            return;
        }
    }
    timeline->end = link;
}

/* The lock is released during the wait. */
static void wait_for_commands(clp_timeline *timeline, clp_submission *submission)
{
    cl_event event = NULL;
    clp_cl_replace_event(&event, clp_submission_last_event(clp_submission_retain(submission)));
    pthread_mutex_unlock(&timeline->lock);
    const cl_int waited = clWaitForEvents(1, &event);
    clp_cl_release_event(event);
    pthread_mutex_lock(&timeline->lock);
    sweep(timeline, true);
    if (!submission->is_settled && (waited != CL_SUCCESS || !unsettled_source(submission)))
        settle(timeline, submission, waited);
    clp_submission_release(submission);
}

static clp_submission_result await(clp_timeline *timeline, clp_submission *submission)
{
    clp_submission_retain(submission);
    while (!submission->is_settled) {
        clp_submission *next = submission;
        while (!clp_cl_is_pending(clp_submission_last_event(next)) && unsettled_source(next))
            next = unsettled_source(next);
        wait_for_commands(timeline, next);
    }
    const clp_submission_result result = submission->result;
    clp_submission_release(submission);
    sweep(timeline, false);
    return result;
}

static clplace_status report(const clp_timeline *timeline, clp_submission_result result,
                             const char *subject)
{
    clp_device *device = timeline->device;
    const clplace_status status = clp_submission_result_report(result);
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
    const clp_submission_result result = timeline->unreported;
    timeline->unreported = (clp_submission_result){0};
    pthread_mutex_unlock(&timeline->lock);
    return report(timeline, result, "queued work failed");
}

void clp_timeline_destroy(clp_timeline *timeline)
{
    if (!timeline)
        return;
    pthread_mutex_lock(&timeline->lock);
    if (!timeline->device->is_adopted)
        await_all(timeline);
    pthread_mutex_unlock(&timeline->lock);
    for (clp_submission *submission = timeline->first; submission; submission = submission->next) {
        for (int i = 0; i < CLP_MAX_SOURCES; i++) {
            clp_submission_release(submission->sources[i]);
            submission->sources[i] = NULL;
        }
    }
    while (timeline->first) {
        clp_submission *submission = timeline->first;
        timeline->first = submission->next;
        clp_submission_abandon(submission);
    }
    pthread_mutex_destroy(&timeline->lock);
    free(timeline);
}

cl_event clp_timeline_dependency(clp_timeline *timeline, const clp_history *history,
                                 clp_access access)
{
    cl_event dependency = NULL;
    pthread_mutex_lock(&timeline->lock);
    cl_event event =
        access == CLP_READS ? clp_submission_last_event(history->writer) : history->last_use;
    if (clp_cl_is_pending(event))
        clp_cl_replace_event(&dependency, event);
    pthread_mutex_unlock(&timeline->lock);
    return dependency;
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

static void set_writer(clp_history *history, clp_submission *writer)
{
    clp_submission *earlier = history->writer;
    history->writer = clp_submission_retain(writer);
    clp_submission_release(earlier);
}

void clp_timeline_submit(clp_timeline *timeline, clp_submission *submission, const clp_use *uses,
                         int use_count)
{
    pthread_mutex_lock(&timeline->lock);
    for (int i = 0; i < use_count; i++) {
        if (uses[i].access != CLP_REPLACES)
            submission->sources[i] = clp_submission_retain(uses[i].history->writer);
    }
    for (int i = 0; i < use_count; i++) {
        note_use(timeline->device, uses[i].history, clp_submission_last_event(submission));
        if (uses[i].access != CLP_READS)
            set_writer(uses[i].history, submission);
    }
    *timeline->end = submission;
    timeline->end = &submission->next;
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
    clp_submission_result result = {0};
    pthread_mutex_lock(&timeline->lock);
    sweep(timeline, false);
    if (history->writer)
        result = waits ? await(timeline, history->writer) : history->writer->result;
    pthread_mutex_unlock(&timeline->lock);
    return report(timeline, result, "the array is invalid");
}

void clp_timeline_set_valid(clp_timeline *timeline, clp_history *history, bool is_valid)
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
