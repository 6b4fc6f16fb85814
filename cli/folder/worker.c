#include "folder/worker.h"

#include "base/text.h"
#include "commands/filter_file.h"
#include "commands/filter_report.h"
#include "folder/channel.h"
#include "folder/ledger.h"
#include "message.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>

typedef struct worker {
    const cli_common *common;
    const cli_filter_request *request;
    cli_ledger ledger;
    clplace_runtime *own;    /* NULL until it is needed, like the next */
    clplace_runtime *on_cpu; /* for a file that has killed a worker */
    cli_news news;           /* of the current file */
} worker;

static bool send_news(const cli_news *news)
{
    return cli_channel_send(CLI_WORKER_CHANNEL, news, sizeof *news);
}

static int tell_progress(void *user, double fraction)
{
    cli_news *news = user;
    news->fraction = fraction;
    return !send_news(news);
}

static clplace_status write_output(worker *self, const cli_order *order, const char *record)
{
    clplace_runtime **runtime = order->on_cpu ? &self->on_cpu : &self->own;
    if (!*runtime) {
        cli_common common = *self->common;
        common.worker = order->worker;
        common.device = order->on_cpu ? "cpu" : *order->device ? order->device : common.device;
        CLP_TRY(cli_runtime_open(&common, runtime));
    }
    const cli_filter_task task = {.input = order->input,
                                  .output = order->output,
                                  .record = record,
                                  .progress = tell_progress,
                                  .progress_user = &self->news};
    /* A numbered worker is itself one share of the `data` split. */
    cli_filter_request request = *self->request;
    if (order->worker >= 0 && request.split == CLPLACE_SPLIT_DATA)
        request.split = CLPLACE_SPLIT_NONE;
    return cli_filter_file(*runtime, &request, &task, &self->news.report);
}

static void obey(worker *self, const cli_order *order)
{
    cli_news *news = &self->news;
    *news = (cli_news){.report = cli_report_empty()};
    cli_messages_clear_line(order->has_bar);

    char *record;
    news->status = cli_ledger_consult(&self->ledger, order->input, order->output, &record);
    if (record)
        news->status = write_output(self, order, record);
    if (news->status == CLPLACE_OK) {
        news->outcome = record ? CLI_WRITTEN : CLI_SKIPPED;
    } else {
        news->outcome = CLI_FAILED;
        clp_text_append(news->error, sizeof news->error, "%s", clplace_error_message());
    }
    free(record);

    if (news->outcome == CLI_WRITTEN && !self->common->quiet)
        cli_warnings_print_about(order->input);
    cli_warnings_drop();
}

static clplace_status attach(void)
{
    int type = 0;
    socklen_t size = sizeof type;
    if (getsockopt(CLI_WORKER_CHANNEL, SOL_SOCKET, SO_TYPE, &type, &size) != 0 ||
        type != SOCK_SEQPACKET)
        return clp_fail_argument("only 'clplace filter --output-dir' runs this command");
    /* The run learns of our death when the channel closes, so no child of ours may hold it. */
    if (fcntl(CLI_WORKER_CHANNEL, F_SETFD, FD_CLOEXEC) != 0 ||
        prctl(PR_SET_PDEATHSIG, SIGTERM) != 0 || prctl(PR_SET_NAME, "clplace") != 0)
        return cli_fail_errno();
    return CLPLACE_OK;
}

clplace_status cli_worker_serve(const cli_common *common, const cli_filter_request *request)
{
    CLP_TRY(attach());
    worker self = {.common = common, .request = request};
    const clplace_status status = cli_ledger_open(&self.ledger, request);
    cli_order order;
    while (status == CLPLACE_OK && cli_channel_receive(CLI_WORKER_CHANNEL, &order, sizeof order)) {
        obey(&self, &order);
        if (!send_news(&self.news))
            break;
    }
    clplace_runtime_release(self.own);
    clplace_runtime_release(self.on_cpu);
    cli_ledger_clear(&self.ledger);
    return status;
}
