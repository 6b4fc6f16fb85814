#include "folder/pool.h"

#include "base/clock.h"
#include "base/region.h"
#include "base/text.h"
#include "folder/interrupt.h"
#include "folder/process.h"
#include "formats/scratch.h"
#include "message.h"
#include "progress.h"
#include "raster/report.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/wait.h>

enum {
    TICK_MILLISECONDS = 200,
    SECONDS_TO_END = 5,
    /* A worker whose device is broken fails fast, and would take most files from the sound ones. */
    DEVICE_FAILURES_TO_RETIRE = 3
};

/* The place of one worker, which outlasts its processes. */
typedef struct seat {
    int worker;
    cli_process process;
    cli_folder_file *file; /* NULL while idle */
    char death[96];        /* of the first process that had this file; empty if none has died */
    int device_failures;   /* in a row */
} seat;

typedef struct crew {
    const cli_pool_settings *settings;
    cli_folder_plan *plan;
    clplace_report *total;
    seat *seats;
    int seat_count;
    size_t handed_out;
    size_t settled;
    cli_progress bar;
    double weight_written;
    double weight_left; /* of the files that are not settled */
} crew;

static bool is_on_cpu(const crew *self, const seat *at)
{
    return *at->death && !self->settings->common->no_fallback;
}

/* If the worker is dead, listening to it will tell. */
static void send_with_neighbours(const cli_survey *survey, cli_order *order, int channel)
{
    cli_neighbour neighbour;
    order->place = cli_survey_place_of(survey, order->input);
    for (size_t cursor = 0; cli_survey_next_neighbour(survey, order->input, &cursor, &neighbour);)
        order->neighbour_count++;
    (void)cli_channel_send(channel, order, sizeof *order);
    for (size_t cursor = 0; cli_survey_next_neighbour(survey, order->input, &cursor, &neighbour);)
        (void)cli_channel_send(channel, &neighbour, sizeof neighbour);
}

static clplace_status send_order(const crew *self, seat *at)
{
    if (!at->process.id)
        CLP_TRY(cli_process_start(&at->process, self->settings->arguments));
    cli_order order = {.worker = at->worker,
                       .on_cpu = is_on_cpu(self, at),
                       .has_bar = self->bar.is_wanted,
                       .input = (size_t)(at->file - self->plan->files)};
    if (self->settings->spread->count > 0)
        clp_text_append(order.device, sizeof order.device, "%s",
                        self->settings->spread->devices[at - self->seats]);
    clp_text_append(order.output, sizeof order.output, "%s", at->file->output);
    at->process.news.fraction = 0;
    send_with_neighbours(self->settings->survey, &order, at->process.channel);
    return CLPLACE_OK;
}

static clplace_status hand_out(crew *self)
{
    for (seat *at = self->seats; at < self->seats + self->seat_count; at++) {
        if (at->file || at->device_failures >= DEVICE_FAILURES_TO_RETIRE ||
            self->handed_out == self->plan->count)
            continue;
        at->file = &self->plan->files[self->handed_out++];
        CLP_TRY(send_order(self, at));
    }
    return CLPLACE_OK;
}

static void settle(crew *self, seat *at, cli_outcome outcome, const char *error)
{
    at->file->outcome = outcome;
    if (outcome == CLI_FAILED) {
        cli_message("%s", error);
        at->file->error = strdup(error);
    } else if (self->settings->common->verbose) {
        cli_message("%s '%s'", outcome == CLI_WRITTEN ? "wrote" : "skipped the finished",
                    at->file->output);
    }
    self->settled++;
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

static void take_result(crew *self, seat *at)
{
    cli_reply *news = &at->process.news;
    if (is_on_cpu(self, at) && news->outcome == CLI_WRITTEN && !news->report.fell_back) {
        news->report.fell_back = true;
        clp_text_append(news->report.fallback_reason, sizeof news->report.fallback_reason,
                        "a worker %s", at->death);
    }
    clp_report_add(self->total, &news->report);
    if (is_device_failure(news->status))
        at->device_failures++;
    else if (news->outcome == CLI_WRITTEN)
        at->device_failures = 0;
    settle(self, at, news->outcome, news->error);
}

static void describe_death(int status, char *text, size_t size)
{
    if (WIFSIGNALED(status))
        clp_text_append(text, size, "was ended by signal %d (%s)", WTERMSIG(status),
                        strsignal(WTERMSIG(status)));
    else
        clp_text_append(text, size, "exited with status %d", WEXITSTATUS(status));
}

/* A worker that was killed in the middle of a file has left its scratch folder. */
static int reap(seat *at, double deadline)
{
    const int status = cli_process_reap(&at->process, deadline);
    if (at->file)
        cli_scratch_reclaim(at->file->output);
    return status;
}

/* The file gets one more try: on the CPU, since the likely killer is the GPU's driver. */
static clplace_status mourn(crew *self, seat *at)
{
    const int status = reap(at, clp_clock_seconds() + SECONDS_TO_END);
    if (cli_is_interrupted())
        return CLPLACE_OK;
    if (*at->death) {
        char error[CLP_MESSAGE_SIZE] = "";
        clp_text_append(error, sizeof error, "cannot filter '%s': a second worker ",
                        at->file->input);
        describe_death(status, error, sizeof error);
        at->device_failures += is_on_cpu(self, at) ? 0 : 1;
        settle(self, at, CLI_FAILED, error);
        return CLPLACE_OK;
    }
    describe_death(status, at->death, sizeof at->death);
    if (!self->settings->common->quiet)
        cli_message("warning: the worker on '%s' %s; trying again%s", at->file->input, at->death,
                    is_on_cpu(self, at) ? " on the CPU" : "");
    return send_order(self, at);
}

/* Returns after some news, or a tick. */
static clplace_status hear_workers(crew *self)
{
    struct pollfd channels[CLI_MAX_JOBS];
    for (int i = 0; i < self->seat_count; i++) {
        const seat *at = &self->seats[i];
        channels[i] = (struct pollfd){.fd = at->file ? at->process.channel : -1, .events = POLLIN};
    }
    if (poll(channels, (nfds_t)self->seat_count, TICK_MILLISECONDS) < 0)
        return errno == EINTR ? CLPLACE_OK : cli_fail_errno();
    for (int i = 0; i < self->seat_count; i++) {
        seat *at = &self->seats[i];
        if (!at->file || !channels[i].revents)
            continue;
        if (!cli_process_listen(&at->process))
            CLP_TRY(mourn(self, at));
        else if (at->process.news.outcome != CLI_PENDING)
            take_result(self, at);
    }
    return CLPLACE_OK;
}

/* Skipped and failed files take next to no time, so they count for neither side. */
static void show_progress(crew *self)
{
    double done = self->weight_written;
    for (const seat *at = self->seats; at < self->seats + self->seat_count; at++)
        done += at->file ? at->file->weight * at->process.news.fraction : 0;
    const double whole = self->weight_written + self->weight_left;
    char label[64] = "";
    clp_text_append(label, sizeof label, "%zu/%zu files", self->settled, self->plan->count);
    cli_progress_show(&self->bar, whole > 0 ? done / whole : 1, label);
}

static clplace_status work(crew *self)
{
    while (self->settled < self->plan->count && !cli_is_interrupted()) {
        CLP_TRY(hand_out(self));
        if (self->settled == self->handed_out)
            return cli_fail("the device of every worker has failed %d files in a row",
                            DEVICE_FAILURES_TO_RETIRE);
        CLP_TRY(hear_workers(self));
        show_progress(self);
    }
    return CLPLACE_OK;
}

static void end_workers(crew *self)
{
    for (const seat *at = self->seats; at < self->seats + self->seat_count; at++) {
        if (at->process.id)
            cli_process_dismiss(&at->process, at->file != NULL);
    }
    const double deadline = clp_clock_seconds() + SECONDS_TO_END;
    for (seat *at = self->seats; at < self->seats + self->seat_count; at++) {
        if (at->process.id)
            (void)reap(at, deadline);
    }
}

/* --jobs counts on from --worker. With neither, the one process is an ordinary user of devices. */
static int worker_number(const cli_pool_settings *settings, int seat_index)
{
    const int first = settings->common->worker;
    return settings->jobs ? (int)((clp_max(first, 0) + seat_index) % INT_MAX) : first;
}

clplace_status cli_pool_run(const cli_pool_settings *settings, cli_folder_plan *plan,
                            clplace_report *total)
{
    crew self = {.settings = settings,
                 .plan = plan,
                 .total = total,
                 .seat_count = (int)clp_min(clp_max(settings->jobs, 1), (int64_t)plan->count)};
    self.seats = calloc((size_t)self.seat_count, sizeof *self.seats);
    if (!self.seats)
        return clp_fail_host_memory();
    for (int i = 0; i < self.seat_count; i++)
        self.seats[i].worker = worker_number(settings, i);
    for (size_t i = 0; i < plan->count; i++)
        self.weight_left += plan->files[i].weight;

    self.bar = cli_progress_start(settings->common->quiet);
    const clplace_status status = work(&self);
    end_workers(&self);
    cli_progress_end(&self.bar);
    free(self.seats);
    return status;
}
