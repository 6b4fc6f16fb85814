/*
 * What a folder run and its worker processes tell each other. Both are the same executable, so the
 * structs travel as they are, one to a packet.
 */
#ifndef CLI_FOLDER_CHANNEL_H
#define CLI_FOLDER_CHANNEL_H

#include "base/device_names.h"
#include "base/error.h"
#include "folder/file_list.h"
#include "folder/survey.h"
#include "picture/histogram.h"
#include "raster/unfilled.h"

#include <clplace/report.h>

#define CLI_WORKER_COMMAND "filter-worker"

enum {
    CLI_HUNG_SIZE = CLP_MAX_DEVICES * CLP_SELECTOR_SIZE
};

typedef struct cli_order {
    int worker; /* This and `device` are the same in all orders to one process. */
    char device[CLP_SELECTOR_SIZE]; /* empty: the command line's */
    bool on_cpu;                    /* applies to this file only */
    bool has_bar;                   /* messages have to clear the terminal's line */
    char input[PATH_MAX];           /* A worker lists no folder, whose files may have changed. */
    char hung[CLI_HUNG_SIZE];       /* the devices that have hung a worker of this run */
    cli_survey_place place;
    cli_range ranges[CLI_MAX_BRANCHES];
    cli_outputs measured; /* If there are any, their results are counted, and nothing is written. */
    size_t neighbour_count; /* each follows as a cli_order_neighbour */
} cli_order;

typedef struct cli_order_neighbour {
    char path[PATH_MAX];
    cli_rectangle area;
} cli_order_neighbour;

typedef struct cli_reply {
    cli_file_outcome outcome; /* CLI_PENDING in a progress reply; the last reply has the result */
    cli_outputs skipped;
    double fraction;
    clplace_status status;
    char error[CLP_MESSAGE_SIZE];
    clplace_report report;
    cli_unfilled unfilled;
    int octave_count; /* each follows the last reply as a cli_reply_octave */
    /* Either of these may come with CLI_PENDING. */
    char warning[2 * CLP_MESSAGE_SIZE]; /* the library's, which the run prints once for all files */
    char hung[CLP_SELECTOR_SIZE];       /* the device whose driver holds the worker */
} cli_reply;

/* A part of the histogram of one output. */
typedef struct cli_reply_octave {
    int output, number;
    cli_octave octave;
} cli_reply_octave;

/* Both return false once the other process has closed the channel. */
bool cli_channel_send(int channel, const void *packet, size_t size);
bool cli_channel_receive(int channel, void *packet, size_t size);

#endif
