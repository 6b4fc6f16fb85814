/* Where the runners of a job take their portions, and report to the calling thread. */
#ifndef CLP_EXEC_WORK_QUEUE_H
#define CLP_EXEC_WORK_QUEUE_H

#include "device/device_list.h"
#include "device/machine.h"
#include "plan/plan.h"

typedef struct clp_message clp_message;

typedef struct clp_work_queue {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    clp_portion *portions;
    int portion_count;
    clp_device_list failed;
    bool is_closed;
    int working_runners;
    int64_t finished_tiles, finished_cells;
    clp_message *messages;
} clp_work_queue;

/* Takes over `portions`, which come from malloc. */
void clp_work_queue_init(clp_work_queue *queue, clp_portion *portions, int count);
void clp_work_queue_clear(clp_work_queue *queue);

/*
 * Allocates space for the tiles that the runners may give back. Call it before any of them starts.
 */
clplace_status clp_work_queue_expect(clp_work_queue *queue, int runners, int most_returned);

/* Both give false once a runner that uses `devices` has nothing more to do. */
bool clp_work_queue_take(clp_work_queue *queue, const clp_device_list *devices,
                         clp_region *portion);
bool clp_work_queue_goes_on(clp_work_queue *queue, const clp_device_list *devices);

/* Makes a part of the portion that was taken last the next one. */
void clp_work_queue_put_back(clp_work_queue *queue, const clp_region *part);

void clp_work_queue_finish(clp_work_queue *queue, int64_t cells);

/*
 * Marks a device as failed, so that other runners take its portions. Returns false if it was marked
 * already.
 */
bool clp_work_queue_drop(clp_work_queue *queue, clp_device *device);

/* Stops every runner after its present tile. */
void clp_work_queue_close(clp_work_queue *queue);

/* A runner calls this last, and gives back the tiles that it has not done. */
void clp_work_queue_leave(clp_work_queue *queue, const clp_region *tiles, int count);

/*
 * This is a clplace_log_fn whose user pointer is the queue. It queues the message for the calling
 * thread.
 */
void clp_work_queue_log(void *queue, clplace_log_level level, const char *message);

/*
 * Waits until more than *finished_cells are done, and updates that. Passes queued messages to the
 * logger meanwhile. Returns false once every runner has left and all progress has been reported.
 */
bool clp_work_queue_await(clp_work_queue *queue, const clp_logger *logger, int64_t *finished_cells);

#endif
