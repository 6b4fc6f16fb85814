/*
 * What a folder run and its worker processes tell each other. Both are the same executable, so the
 * structs travel as they are, one to a packet.
 */
#ifndef CLI_FOLDER_CHANNEL_H
#define CLI_FOLDER_CHANNEL_H

#include "base/error.h"
#include "folder/plan.h"
#include "folder/survey.h"

#include <clplace/report.h>

#define CLI_WORKER_COMMAND "filter-worker"

enum {
    CLI_WORKER_CHANNEL = 3, /* the worker's descriptor */
    CLI_SELECTOR_SIZE = 32
};

typedef struct cli_order {
    int worker; /* for the runtime's options; the same in all orders to one process */
    char device[CLI_SELECTOR_SIZE]; /* likewise; empty: the command line's */
    bool on_cpu;                    /* this file only */
    bool has_bar;                   /* messages have to clear the terminal's line */
    size_t input;                   /* its index among the command line's */
    char output[PATH_MAX];
    cli_survey_place place;
    size_t neighbour_count; /* each follows as a cli_neighbour */
} cli_order;

typedef struct cli_reply {
    cli_outcome outcome; /* CLI_PENDING in all news of an order but the last */
    double fraction;
    clplace_status status;
    char error[CLP_MESSAGE_SIZE];
    clplace_report report;
} cli_reply;

/* Both are false once the other side is gone. */
bool cli_channel_send(int channel, const void *packet, size_t size);
bool cli_channel_receive(int channel, void *packet, size_t size);

#endif
