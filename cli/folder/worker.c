#include "folder/worker.h"

#include "base/child.h"
#include "base/text.h"
#include "folder/channel.h"
#include "folder/provenance.h"
#include "message.h"
#include "raster/file.h"
#include "raster/report.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>

typedef struct worker {
    const cli_common *common;
    const cli_filter_request *request;
    const char *const *inputs;
    size_t input_count;
    cli_mosaic mosaic;
    cli_provenance provenance;
    clplace_runtime *own;    /* Both runtimes are opened on first use. */
    clplace_runtime *on_cpu; /* for a file that has killed a worker */
    cli_reply reply;         /* of the current file */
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

static clplace_status write_output(worker *self, const cli_order *order, cli_filter_input *input,
                                   const cli_decision *decision)
{
    clplace_runtime **runtime = order->on_cpu ? &self->on_cpu : &self->own;
    if (!*runtime) {
        cli_common common = *self->common;
        common.worker = order->worker;
        common.device = order->on_cpu ? "cpu" : *order->device ? order->device : common.device;
        CLP_TRY(cli_runtime_open(&common, runtime));
    }
    const cli_filter_task task = {.input = input,
                                  .output = order->output,
                                  .may_overwrite = decision->may_overwrite,
                                  .record = decision->record,
                                  .progress = send_progress,
                                  .progress_user = &self->reply};
    /* A numbered worker is itself one share of the `data` split. */
    cli_filter_request request = *self->request;
    if (order->worker >= 0 && request.split == CLPLACE_SPLIT_DATA)
        request.split = CLPLACE_SPLIT_NONE;
    return cli_filter_file(*runtime, &request, &task, &self->reply.report);
}

static void run_order(worker *self, const cli_order *order, const cli_neighbours *neighbours)
{
    cli_reply *reply = &self->reply;
    *reply = (cli_reply){.report = cli_report_empty()};
    cli_messages_clear_line(order->has_bar);

    cli_filter_input input = {.path = self->inputs[order->input],
                              .mosaic = self->request->context ? &self->mosaic : NULL,
                              .neighbours = order->place.type ? neighbours : NULL};
    cli_decision decision;
    reply->status = cli_provenance_consult(&self->provenance, &input, order->output, &decision);
    if (decision.record)
        reply->status = write_output(self, order, &input, &decision);
    if (reply->status == CLPLACE_OK) {
        reply->outcome = decision.record ? CLI_WRITTEN : CLI_SKIPPED;
    } else {
        reply->outcome = CLI_FAILED;
        clp_text_append(reply->error, sizeof reply->error, "%s", clplace_error_message());
    }
    free(decision.record);
    cli_filter_input_close(&input);

    if (reply->outcome == CLI_WRITTEN && !self->common->quiet)
        cli_warnings_print_about(input.path);
    cli_warnings_drop();
}

static bool receive_neighbours(const worker *self, cli_neighbours *neighbours)
{
    for (size_t i = 0; i < neighbours->count; i++) {
        cli_neighbour sent;
        if (!cli_channel_receive(CLP_CHILD_CHANNEL, &sent, sizeof sent) ||
            sent.input >= self->input_count)
            return false;
        neighbours->tiles[i] = (cli_tile){self->inputs[sent.input], sent.area};
    }
    cli_tiles_sort(neighbours->tiles, neighbours->count);
    return true;
}

/* Returns false once the parent has gone, or has no more files. */
static bool serve_order(worker *self)
{
    cli_order order;
    if (!cli_channel_receive(CLP_CHILD_CHANNEL, &order, sizeof order) ||
        order.input >= self->input_count)
        return false;
    cli_neighbours neighbours = {order.place, order.neighbour_count,
                                 calloc(order.neighbour_count + 1, sizeof(cli_tile))};
    const bool is_complete = neighbours.tiles && receive_neighbours(self, &neighbours);
    if (is_complete)
        run_order(self, &order, &neighbours);
    free(neighbours.tiles);
    return is_complete && send_reply(&self->reply);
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

clplace_status cli_worker_serve(const cli_common *common, const cli_filter_request *request,
                                const char *const *inputs, size_t count)
{
    CLP_TRY(attach());
    worker self = {common, request, inputs, count, .mosaic.files.path = request->context};
    const clplace_status status = cli_provenance_open(&self.provenance, request);
    for (bool goes_on = status == CLPLACE_OK; goes_on;)
        goes_on = serve_order(&self);
    cli_mosaic_close(&self.mosaic);
    clplace_runtime_release(self.own);
    clplace_runtime_release(self.on_cpu);
    cli_provenance_clear(&self.provenance);
    return status;
}
