#include "folder/pool.h"

#include "base/clock.h"
#include "base/digest.h"
#include "base/region.h"
#include "base/text.h"
#include "folder/channel.h"
#include "folder/interrupt.h"
#include "formats/scratch.h"
#include "message.h"
#include "progress.h"
#include "raster/report.h"

#include <jansson.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>

enum {
    TICK_MILLISECONDS = 200,
    /* A worker whose device is broken fails fast, and would take most files from the sound ones. */
    DEVICE_FAILURES_TO_RETIRE = 3
};

/* A slot runs one worker process at a time, and keeps its state when that process is replaced. */
typedef struct slot {
    int worker;
    cli_process *process;
    cli_reply reply;       /* the latest */
    cli_folder_file *file; /* NULL while idle */
    char
        death[CLI_DEATH_TEXT_SIZE]; /* how the first process on this file died; empty if none has */
    int device_failures;            /* in a row */
} slot;

typedef struct pool {
    const cli_pool_settings *settings;
    cli_file_list *list;
    clplace_report *total;
    slot *slots;
    int slot_count;
    cli_folder_file *next;
    size_t handed_out, finished; /* Both count the files that had failed before this pass. */
    cli_progress bar;
    double weight_written;
    double weight_left; /* of the files that are not finished */
    char hung[CLI_HUNG_SIZE];
    json_t *warnings; /* Its keys are the digests of those that have been printed. */
} pool;

static bool is_on_cpu(const pool *self, const slot *at)
{
    return *at->death && !self->settings->common->no_fallback;
}

/* Send errors are ignored, because the next poll finds a dead worker. */
static void send_with_neighbours(const pool *self, const slot *at, cli_order *order)
{
    const cli_survey *survey = self->settings->survey;
    const size_t input = (size_t)(at->file - self->list->files);
    cli_neighbour neighbour;
    order->place = cli_survey_place_of(survey, input);
    for (size_t cursor = 0; cli_survey_next_neighbour(survey, input, &cursor, &neighbour);)
        order->neighbour_count++;
    (void)cli_channel_send(at->process->channel, order, sizeof *order);
    for (size_t cursor = 0; cli_survey_next_neighbour(survey, input, &cursor, &neighbour);) {
        cli_order_neighbour sent = {.area = neighbour.area};
        clp_text_append(sent.path, sizeof sent.path, "%s",
                        self->list->files[neighbour.input].input);
        (void)cli_channel_send(at->process->channel, &sent, sizeof sent);
    }
}

static clplace_status send_order(const pool *self, slot *at)
{
    CLP_TRY(cli_processes_start(self->settings->processes, (int)(at - self->slots)));
    cli_order order = {.worker = at->worker,
                       .on_cpu = is_on_cpu(self, at),
                       .has_bar = self->bar.is_wanted,
                       .measured = self->settings->measured};
    memcpy(order.ranges, self->settings->ranges, sizeof order.ranges);
    clp_text_append(order.input, sizeof order.input, "%s", at->file->input);
    if (self->settings->assignment->gpus.count > 0)
        clp_text_append(order.device, sizeof order.device, "%s",
                        self->settings->assignment->gpus.selectors[at - self->slots]);
    memcpy(order.hung, self->hung, sizeof order.hung);
    at->reply.fraction = 0;
    send_with_neighbours(self, at, &order);
    return CLPLACE_OK;
}

static clplace_status hand_out(pool *self)
{
    for (slot *at = self->slots; at < self->slots + self->slot_count; at++) {
        if (at->file || at->device_failures >= DEVICE_FAILURES_TO_RETIRE ||
            self->handed_out == self->list->count)
            continue;
        while (self->next->outcome != CLI_PENDING)
            self->next++;
        at->file = self->next++;
        self->handed_out++;
        CLP_TRY(send_order(self, at));
    }
    return CLPLACE_OK;
}

static void finish_file(pool *self, slot *at, cli_file_outcome outcome, const char *error)
{
    at->file->outcome = outcome;
    if (outcome == CLI_FAILED) {
        cli_message("%s", error);
        at->file->error = strdup(error);
    } else if (!self->settings->measured) {
        cli_unfilled_add(self->settings->unfilled, &at->reply.unfilled);
        at->file->skipped = at->reply.skipped;
        for (int i = 0; self->settings->common->verbose && i < self->list->output_count; i++)
            cli_message("%s '%s'",
                        at->file->skipped & cli_only(i) ? "skipped the finished" : "wrote",
                        at->file->outputs[i]);
    }
    self->finished++;
    self->weight_left -= at->file->weight;
    self->weight_written += outcome == CLI_WRITTEN ? at->file->weight : 0;
    at->file = NULL;
    *at->death = '\0';
}

static bool is_device_failure(clplace_status status)
{
    return status == CLPLACE_ERROR_NO_DEVICE || status == CLPLACE_ERROR_DEVICE_LOST ||
           status == CLPLACE_ERROR_DEVICE || status == CLPLACE_ERROR_BUILD;
}

static void take_result(pool *self, slot *at)
{
    cli_reply *reply = &at->reply;
    if (is_on_cpu(self, at) && reply->outcome == CLI_WRITTEN && !reply->report.fell_back) {
        reply->report.fell_back = true;
        clp_text_append(reply->report.fallback_reason, sizeof reply->report.fallback_reason,
                        "a worker %s", at->death);
    }
    clp_report_add(self->total, &reply->report);
    if (is_device_failure(reply->status))
        at->device_failures++;
    else if (reply->outcome == CLI_WRITTEN)
        at->device_failures = 0;
    finish_file(self, at, reply->outcome, reply->error);
}

static void reap(slot *at, double seconds, char death[CLI_DEATH_TEXT_SIZE])
{
    cli_process_reap(at->process, seconds, death);
    /* A worker that was killed in the middle of a file has left its scratch folders. */
    for (int i = 0; at->file && i < CLI_MAX_BRANCHES && at->file->outputs[i]; i++)
        cli_scratch_reclaim(at->file->outputs[i]);
}

/*
 * A file whose worker died gets one more try. That is on the CPU, since the GPU's driver is the
 * likely cause.
 */
static clplace_status retry_file(pool *self, slot *at, const char death[CLI_DEATH_TEXT_SIZE])
{
    if (cli_is_interrupted())
        return CLPLACE_OK;
    if (*at->death) {
        char error[CLP_MESSAGE_SIZE] = "";
        clp_text_append(error, sizeof error, "cannot filter '%s': a second worker %s",
                        at->file->input, death);
        at->device_failures += is_on_cpu(self, at) ? 0 : 1;
        finish_file(self, at, CLI_FAILED, error);
        return CLPLACE_OK;
    }
    memcpy(at->death, death, sizeof at->death);
    if (!self->settings->common->quiet)
        cli_message("warning: the worker on '%s' %s; trying again%s", at->file->input, at->death,
                    is_on_cpu(self, at) ? " on the CPU" : "");
    return send_order(self, at);
}

static clplace_status on_worker_exit(pool *self, slot *at)
{
    char death[CLI_DEATH_TEXT_SIZE];
    reap(at, CLI_SECONDS_TO_END, death);
    return retry_file(self, at, death);
}

static clplace_status on_last_reply(pool *self, slot *at)
{
    for (int i = 0; i < at->reply.octave_count; i++) {
        cli_reply_octave part;
        if (!cli_channel_receive(at->process->channel, &part, sizeof part))
            return on_worker_exit(self, at);
        CLP_TRY(cli_histogram_merge(&self->settings->histograms[part.output], part.number,
                                    &part.octave));
    }
    take_result(self, at);
    return CLPLACE_OK;
}

/* SIGTERM comes first, because SIGKILL in a program's first launch would count as a crash. */
static clplace_status on_worker_hang(pool *self, slot *at)
{
    clp_device_names known = clp_device_names_parse(self->hung);
    if (clp_device_names_add(&known, at->reply.hung))
        clp_device_names_append(self->hung, sizeof self->hung, at->reply.hung);
    char death[CLI_DEATH_TEXT_SIZE];
    (void)kill(at->process->id, SIGTERM);
    reap(at, CLI_SECONDS_TO_END, death);
    *death = '\0';
    clp_text_append(death, sizeof death, "was ended because the driver of %s hung", at->reply.hung);
    return retry_file(self, at, death);
}

/* What is wrong with a device is the same for every file and worker. */
static void warn_once(const pool *self, const char *warning)
{
    const clp_digest digest = clp_digest_of(&warning, 1);
    if (json_object_get(self->warnings, digest.hex))
        return;
    (void)json_object_set_new(self->warnings, digest.hex, json_null()); /* or it is repeated */
    cli_message("warning: %s", warning);
}

/* Waits at most one tick, so that the progress bar moves and an interrupt is noticed. */
static clplace_status poll_workers(pool *self)
{
    struct pollfd channels[CLI_MAX_JOBS];
    for (int i = 0; i < self->slot_count; i++) {
        const slot *at = &self->slots[i];
        channels[i] = (struct pollfd){.fd = at->file ? at->process->channel : -1, .events = POLLIN};
    }
    if (poll(channels, (nfds_t)self->slot_count, TICK_MILLISECONDS) < 0)
        return errno == EINTR ? CLPLACE_OK : cli_fail_errno();
    for (int i = 0; i < self->slot_count; i++) {
        slot *at = &self->slots[i];
        if (!at->file || !channels[i].revents)
            continue;
        if (!cli_channel_receive(at->process->channel, &at->reply, sizeof at->reply))
            CLP_TRY(on_worker_exit(self, at));
        else if (*at->reply.hung)
            CLP_TRY(on_worker_hang(self, at));
        else if (*at->reply.warning)
            warn_once(self, at->reply.warning);
        else if (at->reply.outcome != CLI_PENDING)
            CLP_TRY(on_last_reply(self, at));
    }
    return CLPLACE_OK;
}

/* Skipped and failed files take almost no time, so the progress bar leaves them out. */
static void show_progress(pool *self)
{
    double done = self->weight_written;
    for (const slot *at = self->slots; at < self->slots + self->slot_count; at++)
        done += at->file ? at->file->weight * at->reply.fraction : 0;
    const double whole = self->weight_written + self->weight_left;
    char label[64] = "";
    clp_text_append(label, sizeof label, "%zu/%zu files%s", self->finished, self->list->count,
                    self->settings->measured ? " measured" : "");
    cli_progress_show(&self->bar, whole > 0 ? done / whole : 1, label);
}

static clplace_status work(pool *self)
{
    while (self->finished < self->list->count && !cli_is_interrupted()) {
        CLP_TRY(hand_out(self));
        if (self->finished == self->handed_out)
            return cli_fail("the device of every worker has failed %d files in a row",
                            DEVICE_FAILURES_TO_RETIRE);
        CLP_TRY(poll_workers(self));
        show_progress(self);
    }
    return CLPLACE_OK;
}

static void end_busy_workers(pool *self)
{
    for (const slot *at = self->slots; at < self->slots + self->slot_count; at++) {
        if (!at->file || !at->process->id)
            continue;
        (void)shutdown(at->process->channel, SHUT_WR);
        (void)kill(at->process->id, SIGTERM);
    }
    const double deadline = clp_clock_seconds() + CLI_SECONDS_TO_END;
    char death[CLI_DEATH_TEXT_SIZE];
    for (slot *at = self->slots; at < self->slots + self->slot_count; at++) {
        if (at->file && at->process->id)
            reap(at, deadline - clp_clock_seconds(), death);
    }
}

/*
 * Workers are numbered from --worker on. Without --jobs or --worker, a process has no number and
 * may use any device.
 */
static int worker_number(const cli_pool_settings *settings, int slot_index)
{
    const int first = settings->common->worker;
    return settings->jobs ? (int)((clp_max(first, 0) + slot_index) % INT_MAX) : first;
}

clplace_status cli_pool_run(const cli_pool_settings *settings, cli_file_list *list,
                            clplace_report *total)
{
    const int64_t processes = clp_max(settings->jobs, settings->assignment->cpu_processes);
    pool self = {.settings = settings,
                 .list = list,
                 .total = total,
                 .next = list->files,
                 .slot_count = (int)clp_min(clp_max(processes, 1), (int64_t)list->count)};
    self.slots = calloc((size_t)self.slot_count, sizeof *self.slots);
    if (!self.slots)
        return clp_fail_host_memory();
    for (int i = 0; i < self.slot_count; i++)
        self.slots[i] =
            (slot){.worker = worker_number(settings, i), .process = &settings->processes->all[i]};
    for (size_t i = 0; i < list->count; i++) {
        const bool is_pending = list->files[i].outcome == CLI_PENDING;
        self.weight_left += is_pending ? list->files[i].weight : 0;
        self.finished += !is_pending;
    }
    self.handed_out = self.finished;

    self.warnings = json_object();
    self.bar = cli_progress_start(settings->common->quiet);
    const clplace_status status = work(&self);
    end_busy_workers(&self);
    cli_progress_end(&self.bar);
    json_decref(self.warnings);
    free(self.slots);
    return status;
}
