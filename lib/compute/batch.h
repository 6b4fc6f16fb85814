/*
 * The commands and scratch memory of one tile on one engine. The commands run one after another.
 * A batch may be left queued, so an operation never waits for them.
 *
 * A batch can also be a dry run, which enqueues and allocates nothing and only adds up the memory
 * asked for. So an operation's need comes from the very code that runs it.
 */
#ifndef CLP_COMPUTE_BATCH_H
#define CLP_COMPUTE_BATCH_H

#include "compute/engine.h"
#include "compute/work.h"

#define CLP_ARGUMENT(variable) ((clp_argument){sizeof(variable), &(variable)})
#define CLP_BUFFER_ARGUMENT(buffer) ((clp_argument){sizeof(cl_mem), &(buffer)})

typedef struct clp_memory_need {
    int64_t total_bytes;
    int64_t largest_buffer_bytes;
} clp_memory_need;

/* Bytes that kernels leave for the host, such as a count or a reduction's partial result. */
typedef struct clp_readback {
    struct clp_readback *next;
    int id; /* The operation chooses this. */
    int64_t bytes;
    cl_mem buffer;
    max_align_t data[];
} clp_readback;

void clp_readbacks_free(clp_readback *first);

typedef struct clp_batch {
    clp_engine *engine;
    clp_build_costs *costs;     /* This is NULL in a dry run. */
    clp_work_count *work_count; /* A dry run adds its work up here, unless this is NULL. */
    /* A trial's batch launches only this program, and takes buffers from a pool of its own. */
    const clp_program_spec *on_trial;
    clp_pool *own_pool;
    bool uses_arrays; /* A batch that uses device arrays goes on the device's array queue. */
    clp_memory_need need;
    double operations; /* This sums the operations that clp_batch_note() has been given. */
    bool has_launched; /* A kernel was queued, and so may have run. */

    clp_submission *submission;
    cl_event last_event; /* clp_batch_submit() sets this. */
    clp_buffer *buffers;
    size_t buffer_count, buffer_capacity;
    bool has_flags;
    cl_mem flags; /* Kernels raise the flags of cl/common/flags.h in this buffer. */
    const char *error_message;
    clp_readback *readbacks;
} clp_batch;

static inline bool clp_batch_is_dry_run(const clp_batch *batch)
{
    return !batch->costs;
}

/* A dry run for memory alone looks at no program, and spelling build options slows a small call. */
static inline bool clp_batch_needs_options(const clp_batch *batch)
{
    return batch->costs || batch->work_count;
}

/* Counts memory that the batch uses but does not own. */
void clp_batch_count(clp_batch *batch, int64_t bytes);

/* Tells the cost model what the next launches do, on cells of `cell_bytes`. */
void clp_batch_note(clp_batch *batch, clp_family family, int64_t cell_bytes, clp_work work);

/* Gives a buffer with undefined contents, which lasts as long as the batch; NULL in a dry run. */
clplace_status clp_batch_scratch(clp_batch *batch, int64_t bytes, cl_mem *buffer);

/*
 * Gives a scratch buffer that no queued work still uses, so that a transfer may write it at once.
 */
clplace_status clp_batch_upload_buffer(clp_batch *batch, int64_t bytes, cl_mem *buffer);

/*
 * Gives a buffer that kernels only read. It holds `contents`, which come from malloc and are freed.
 */
clplace_status clp_batch_table(clp_batch *batch, void *contents, int64_t bytes, cl_mem *buffer);

/*
 * Gives the batch's flag buffer. If a kernel sets CLP_FLAG_ERROR in it, the batch fails with an
 * argument error. `message` must be a static string.
 */
clplace_status clp_batch_error_flag(clp_batch *batch, const char *message, cl_mem *flag);

/* Gives a buffer with undefined contents that is read back for the operation's `collect`. */
clplace_status clp_batch_readback(clp_batch *batch, int id, int64_t bytes, cl_mem *buffer);

/* Gives a readback buffer that starts at 0, for add_to_counter() of cl/common/kept.clh. */
clplace_status clp_batch_counter(clp_batch *batch, int id, cl_mem *counter);

static inline int64_t clp_counter_value(const clp_readback *counter)
{
    const cl_uint *words = (const cl_uint *)counter->data;
    return (int64_t)((uint64_t)words[1] << 32 | words[0]);
}

/*
 * Launches groups of the schedule's size, or of the largest power of two that the kernel takes.
 * The kernel ends with GUARD_LOOPS() of cl/common/item.clh, whose arguments are added here.
 */
clplace_status clp_batch_launch(clp_batch *batch, const clp_program_spec *spec,
                                const clp_argument *arguments, size_t argument_count,
                                int64_t group_count);

/* Work that is cut into units, of which each group does one. */
typedef struct clp_units {
    int64_t count;
    double work;    /* One unit takes this many operations. */
    int lanes;      /* A work-item does this many operations at once, in SIMD lanes. */
    int64_t *first; /* This points into a kernel argument, and tells each launch its first unit. */
} clp_units;

/* Makes as many launches as it takes to keep each one short. */
clplace_status clp_batch_launch_units(clp_batch *batch, const clp_program_spec *spec,
                                      const clp_argument *arguments, size_t argument_count,
                                      const clp_units *units);

/* Repeats a pattern of 1, 2, 4 or 8 bytes over the start of a buffer. */
clplace_status clp_batch_fill(clp_batch *batch, cl_mem buffer, const void *pattern,
                              size_t pattern_size, int64_t bytes);

clplace_status clp_batch_copy(clp_batch *batch, cl_mem target, int64_t target_offset, cl_mem source,
                              int64_t source_offset, int64_t bytes);

/* Reads the start of a buffer. `target` must last until the batch has finished. */
clplace_status clp_batch_read(clp_batch *batch, cl_mem buffer, void *target, int64_t bytes);

/*
 * Gives a library that enqueues by itself a queue on which its work will follow the batch's. Such a
 * library may block, so an application's queue is refused as unsupported. Each use of the queue is
 * followed by clp_batch_track(), which takes over the last event; `what` is a static string.
 */
clplace_status clp_batch_queue(clp_batch *batch, cl_command_queue *queue);
clplace_status clp_batch_track(clp_batch *batch, cl_event event, const char *what);

/* The rest is for the executor. */

/* Makes later commands wait for the earlier work that conflicts with this use of an array. */
clplace_status clp_batch_follow(clp_batch *batch, clp_use use);

/* Enqueues the reads of the readbacks and the flags, after the operation's last command. */
clplace_status clp_batch_seal(clp_batch *batch);

/* Waits for every command, and fails if one did. */
clplace_status clp_batch_finish(clp_batch *batch);

/*
 * Hands the commands to the timeline without waiting. `has_failed` says that the batch was cut
 * short.
 */
void clp_batch_submit(clp_batch *batch, const clp_use *uses, int use_count, bool has_failed);

/* Waits for commands that were not submitted, since they may use the caller's memory. */
void clp_batch_release(clp_batch *batch);

#endif
