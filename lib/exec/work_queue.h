/* Where the runners of a job take their portions, and leave news for the calling thread. */
#ifndef CLP_EXEC_WORK_QUEUE_H
#define CLP_EXEC_WORK_QUEUE_H

#include "device/machine.h"
#include "plan/plan.h"

/* Bit i stands for the device whose index is i. */
typedef uint64_t clp_device_set;

static inline clp_device_set clp_only(const clp_device *device)
{
    return (clp_device_set)1 << device->index;
}

typedef struct clp_message clp_message;

typedef struct clp_work_queue {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    clp_portion *portions;
    int portion_count;
    clp_device_set failed;
    bool is_closed;
    int working_runners;
    int64_t finished_tiles, finished_cells;
    clp_message *messages;
} clp_work_queue;

/* Takes over `portions`, which come from malloc. */
void clp_work_queue_init(clp_work_queue *queue, clp_portion *portions, int count);
void clp_work_queue_clear(clp_work_queue *queue);

/* While no runner is working: expects so many, each of which may give back `most_returned` tiles.
 */
clplace_status clp_work_queue_expect(clp_work_queue *queue, int runners, int most_returned);

/* For a runner through `devices`. False once there is nothing more for it to do. */
bool clp_work_queue_take(clp_work_queue *queue, clp_device_set devices, clp_region *portion);
bool clp_work_queue_goes_on(clp_work_queue *queue, clp_device_set devices);

void clp_work_queue_finish(clp_work_queue *queue, int64_t cells);

/* Lets the other runners have a device's portions. False if its failure was known. */
bool clp_work_queue_drop(clp_work_queue *queue, const clp_device *device);

/* Stops every runner after its present tile. */
void clp_work_queue_close(clp_work_queue *queue);

/* A runner's last act: it gives back the tiles that it has not done. */
void clp_work_queue_leave(clp_work_queue *queue, const clp_region *tiles, int count);

/* A clplace_log_fn, whose user is the queue. */
void clp_work_queue_log(void *queue, clplace_log_level level, const char *message);

/*
 * Waits until more than *finished_cells are done, and updates that. Passes messages on meanwhile.
 * False when there is no more to tell, and every runner has left.
 */
bool clp_work_queue_await(clp_work_queue *queue, const clp_logger *logger, int64_t *finished_cells);

#endif
