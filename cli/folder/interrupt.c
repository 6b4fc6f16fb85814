#include "folder/interrupt.h"

#include "formats/cleanup.h"
#include "message.h"

#include <signal.h>
#include <stdatomic.h>

static atomic_int received;

static void on_signal(int number)
{
    received = number;
}

clplace_status cli_interrupt_watch(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    return cli_catch_signals(endings, CLP_COUNT(endings), on_signal);
}

bool cli_is_interrupted(void)
{
    return received != 0;
}

void cli_interrupt_deliver(void)
{
    if (!received)
        return;
    (void)signal(received, SIG_DFL);
    (void)raise(received);
}
