/* A stack of bands of a file, as a streamed array that the library reads or writes. */
#ifndef CLI_RASTER_STREAM_H
#define CLI_RASTER_STREAM_H

#include "base/error.h"
#include "raster/output.h"

typedef struct cli_stack {
    const int *bands; /* These are their numbers in the file. */
    int count;
    const cli_volumes *volumes; /* These stand for each band. It is NULL if a band is one array. */
} cli_stack;

/* How many arrays are filtered side by side. */
static inline int64_t cli_stack_size(const cli_stack *stack)
{
    return stack->count * (stack->volumes ? stack->volumes->count : 1);
}

/* A stack of one array has no axis for it. */
static inline int cli_stack_rank(const cli_stack *stack)
{
    return cli_stack_size(stack) > 1;
}

/* The box of one of the stack's arrays. */
cli_box cli_stack_box(const cli_stack *stack, const cli_raster *raster);

/* The caller sets the first five fields, and zeros the rest. It must not move once it is open. */
typedef struct cli_stream {
    cli_stack stack;
    bool is_mask;
    cli_source *source; /* One of these two is NULL. */
    cli_output *output;
    int part; /* It picks one of the bands that the output makes out of one. */

    clplace_array *array;           /* The caller releases it. */
    char failure[CLP_MESSAGE_SIZE]; /* A callback leaves its message here, as its thread may end. */
} cli_stream;

/* `is_split` says that the user has asked for several devices to share the work. */
clplace_status cli_stream_open(cli_stream *stream, bool is_split);

#endif
