#include "folder/worker.h"

#include "base/child.h"
#include "base/text.h"
#include "folder/channel.h"
#include "folder/provenance.h"
#include "measure/watchdog.h"
#include "message.h"
#include "raster/file.h"
#include "raster/report.h"

#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    /* These are the highest values to which glibc would raise its thresholds by itself. */
    LEAST_MAPPED_BYTES = 32 << 20,
    MOST_KEPT_BYTES = 64 << 20
};

typedef struct worker {
    const cli_common *common;
    const cli_filter_request *request;
    cli_mosaic mosaic;
    bool was_measuring; /* in the last order */
    cli_provenance provenance;
    clplace_runtime *own;                       /* Both runtimes are opened on first use. */
    clplace_runtime *on_cpu;                    /* for a file that has killed a worker */
    clp_watchdog *watchdog;                     /* of `own` */
    cli_reply reply;                            /* of the current file */
    cli_histogram histograms[CLI_MAX_BRANCHES]; /* of that file too, if its order measures any */
} worker;

static bool send_reply(const cli_reply *reply)
{
    return cli_channel_send(CLP_CHILD_CHANNEL, reply, sizeof *reply);
}

static int send_progress(void *user, double fraction)
{
    cli_reply *reply = user;
    reply->fraction = fraction;
    return !send_reply(reply);
}

static void send_log(void *user, clplace_log_level level, const char *message)
{
    const cli_reply *current = user;
    cli_reply reply = {.outcome = CLI_PENDING, .fraction = current->fraction};
    clp_text_append(reply.warning, sizeof reply.warning, "%s", message);
    if (level != CLPLACE_LOG_WARNING || !send_reply(&reply))
        cli_message("%s", message);
}

/* The run answers this by ending the worker. */
static void send_hang(const char *selector)
{
    cli_reply reply = {.outcome = CLI_PENDING};
    clp_text_append(reply.hung, sizeof reply.hung, "%s", selector);
    (void)send_reply(&reply);
}

static clplace_status open_runtime(worker *self, const cli_order *order, clplace_runtime **runtime)
{
    cli_common common = *self->common;
    common.worker = order->worker;
    common.device = order->on_cpu ? "cpu" : *order->device ? order->device : common.device;
    clplace_runtime_options options = cli_runtime_options(&common);
    options.log = send_log;
    options.log_user = &self->reply;
    CLP_TRY(clplace_runtime_open(&options, runtime));
    return order->on_cpu ? CLPLACE_OK : clp_watchdog_start(*runtime, send_hang, &self->watchdog);
}

static clplace_status run_task(worker *self, const cli_order *order, const cli_filter_task *task)
{
    clplace_runtime **runtime = order->on_cpu ? &self->on_cpu : &self->own;
    if (!*runtime)
        CLP_TRY(open_runtime(self, order, runtime));
    if (*order->hung)
        CLP_TRY(clp_watchdog_bar(*runtime, order->hung));
    /* A numbered worker is itself one share of the `data` split. */
    cli_filter_request request = *self->request;
    if (order->worker >= 0 && request.split == CLPLACE_SPLIT_DATA)
        request.split = CLPLACE_SPLIT_NONE;
    return cli_filter_file(*runtime, &request, task, &self->reply.report);
}

static bool has_skipped_all(const worker *self)
{
    return __builtin_popcount(self->reply.skipped) == self->request->chain.output_count;
}

static clplace_status measure_outputs(worker *self, const cli_order *order, cli_filter_task *task)
{
    task->skipped = ~order->measured;
    task->histograms = self->histograms;
    CLP_TRY(run_task(self, order, task));
    for (int i = 0; i < CLI_MAX_BRANCHES; i++) {
        for (int k = 0; k < CLI_OCTAVES; k++)
            self->reply.octave_count += self->histograms[i].octaves[k] != NULL;
    }
    return CLPLACE_OK;
}

/* Those of a file that has failed are dropped. */
static bool send_histograms(worker *self)
{
    bool is_sent = true;
    for (int i = 0; i < CLI_MAX_BRANCHES; i++) {
        cli_histogram *histogram = &self->histograms[i];
        for (int k = 0; k < CLI_OCTAVES && self->reply.octave_count > 0 && is_sent; k++) {
            if (!histogram->octaves[k])
                continue;
            const cli_reply_octave part = {i, k, *histogram->octaves[k]};
            is_sent = cli_channel_send(CLP_CHILD_CHANNEL, &part, sizeof part);
        }
        cli_histogram_clear(histogram);
    }
    return is_sent;
}

static clplace_status write_outputs(worker *self, const cli_order *order, cli_filter_input *input,
                                    char **paths, cli_decision *decisions)
{
    const int count = self->request->chain.output_count;
    cli_findings findings = {0};
    cli_filter_task task = {input, .progress = send_progress, .progress_user = &self->reply,
                            .findings = &findings};
    for (int i = 0; i < count; i++) {
        task.destinations[i].path = paths[i] = cli_output_path(self->request, input->path, i);
        if (!paths[i])
            return clp_fail_host_memory();
    }
    if (order->measured)
        return measure_outputs(self, order, &task);
    CLP_TRY(cli_provenance_consult(&self->provenance, input, paths, order->ranges, decisions));
    for (int i = 0; i < count; i++) {
        task.destinations[i] = (cli_destination){paths[i], decisions[i].may_overwrite,
                                                 decisions[i].record, order->ranges[i]};
        task.skipped |= decisions[i].record ? 0 : cli_only(i);
    }
    self->reply.skipped = task.skipped;
    if (!has_skipped_all(self))
        CLP_TRY(run_task(self, order, &task));
    self->reply.unfilled = findings.unfilled;
    return CLPLACE_OK;
}

static void run_order(worker *self, const cli_order *order, const cli_neighbours *neighbours)
{
    cli_reply *reply = &self->reply;
    *reply = (cli_reply){.report = cli_report_empty()};
    cli_messages_clear_line(order->has_bar);
    /* Measuring prints no warnings, so the context is opened again to repeat its own. */
    if (self->was_measuring && !order->measured)
        cli_mosaic_close(&self->mosaic);
    self->was_measuring = order->measured != 0;

    cli_filter_input input = {.path = order->input,
                              .mosaic = self->request->context ? &self->mosaic : NULL,
                              .neighbours = order->place.type ? neighbours : NULL};
    char *paths[CLI_MAX_BRANCHES] = {NULL};
    cli_decision decisions[CLI_MAX_BRANCHES] = {{.record = NULL}};
    reply->status = write_outputs(self, order, &input, paths, decisions);
    if (cli_needs_restart(reply->status))
        _exit(EXIT_FAILURE); /* The run starts a new worker for the file. */
    if (reply->status == CLPLACE_OK) {
        reply->outcome = has_skipped_all(self) ? CLI_SKIPPED : CLI_WRITTEN;
    } else {
        reply->outcome = CLI_FAILED;
        clp_text_append(reply->error, sizeof reply->error, "%s", clplace_error_message());
    }
    for (int i = 0; i < CLI_MAX_BRANCHES; i++) {
        free(paths[i]);
        free(decisions[i].record);
    }
    cli_filter_input_close(&input);

    if (reply->outcome == CLI_WRITTEN && !order->measured && !self->common->quiet)
        cli_warnings_print_about(input.path);
    cli_warnings_drop();
}

/* `sent` keeps the tiles' paths. */
static bool receive_neighbours(cli_order_neighbour *sent, cli_neighbours *neighbours)
{
    for (size_t i = 0; i < neighbours->count; i++) {
        if (!cli_channel_receive(CLP_CHILD_CHANNEL, &sent[i], sizeof *sent))
            return false;
        neighbours->tiles[i] = (cli_tile){sent[i].path, sent[i].area};
    }
    cli_tiles_sort(neighbours->tiles, neighbours->count);
    return true;
}

/* Returns false once the parent has gone, or has no more files. */
static bool serve_order(worker *self)
{
    cli_order order;
    if (!cli_channel_receive(CLP_CHILD_CHANNEL, &order, sizeof order))
        return false;
    cli_neighbours neighbours = {order.place, order.neighbour_count,
                                 calloc(order.neighbour_count + 1, sizeof(cli_tile))};
    cli_order_neighbour *sent = calloc(order.neighbour_count + 1, sizeof *sent);
    const bool is_complete = neighbours.tiles && sent && receive_neighbours(sent, &neighbours);
    if (is_complete)
        run_order(self, &order, &neighbours);
    free(sent);
    free(neighbours.tiles);
    return is_complete && send_reply(&self->reply) && send_histograms(self);
}

static clplace_status attach(void)
{
    int type = 0;
    socklen_t size = sizeof type;
    if (getsockopt(CLP_CHILD_CHANNEL, SOL_SOCKET, SO_TYPE, &type, &size) != 0 ||
        type != SOCK_SEQPACKET)
        return clp_fail_argument("only 'clplace filter --output-dir' runs this command");
    /* The run learns of our death when the channel closes, so no child of ours may hold it. */
    if (fcntl(CLP_CHILD_CHANNEL, F_SETFD, FD_CLOEXEC) != 0 ||
        prctl(PR_SET_PDEATHSIG, SIGTERM) != 0 || prctl(PR_SET_NAME, "clplace") != 0)
        return cli_fail_errno();
    return CLPLACE_OK;
}

/* The next file then reuses this one's pages. If the call fails, the run is only slower. */
static void keep_freed_memory(void)
{
    (void)mallopt(M_MMAP_THRESHOLD, LEAST_MAPPED_BYTES);
    (void)mallopt(M_TRIM_THRESHOLD, MOST_KEPT_BYTES);
}

clplace_status cli_worker_serve(const cli_common *common, const cli_filter_request *request)
{
    CLP_TRY(attach());
    keep_freed_memory();
    worker self = {common, request, .mosaic.files.path = request->context};
    const clplace_status status = cli_provenance_open(&self.provenance, request);
    for (bool goes_on = status == CLPLACE_OK; goes_on;)
        goes_on = serve_order(&self);
    cli_mosaic_close(&self.mosaic);
    clp_watchdog_stop(self.watchdog);
    clplace_runtime_release(self.own);
    clplace_runtime_release(self.on_cpu);
    cli_provenance_clear(&self.provenance);
    return status;
}
