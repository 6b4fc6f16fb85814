#include "exec/work_queue.h"

#include <stdlib.h>
#include <string.h>

struct clp_message {
    clp_message *next;
    clplace_log_level level;
    char text[];
};

void clp_work_queue_init(clp_work_queue *queue, clp_portion *portions, int count)
{
    *queue = (clp_work_queue){.portions = portions, .portion_count = count};
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->changed, NULL);
}

void clp_work_queue_clear(clp_work_queue *queue)
{
    free(queue->portions);
    pthread_cond_destroy(&queue->changed);
    pthread_mutex_destroy(&queue->lock);
}

clplace_status clp_work_queue_expect(clp_work_queue *queue, int runners, int most_returned)
{
    /* The parts that are put back are as one more runner's. */
    const size_t capacity =
        (size_t)queue->portion_count + ((size_t)runners + 1) * (size_t)most_returned;
    clp_portion *portions = realloc(queue->portions, capacity * sizeof *portions);
    if (!portions)
        return clp_fail_host_memory();
    queue->portions = portions;
    queue->working_runners = runners;
    return CLPLACE_OK;
}

static bool is_open_to(const clp_work_queue *queue, const clp_device_list *devices)
{
    bool is_open = !queue->is_closed;
    for (int i = 0; i < devices->count; i++)
        is_open &= !clp_device_list_has(&queue->failed, devices->devices[i]);
    return is_open;
}

bool clp_work_queue_take(clp_work_queue *queue, const clp_device_list *devices, clp_region *portion)
{
    bool is_taken = false;
    pthread_mutex_lock(&queue->lock);
    for (int i = 0; i < queue->portion_count && !is_taken && is_open_to(queue, devices); i++) {
        clp_portion *next = &queue->portions[i];
        is_taken = !next->owner || clp_device_list_has(devices, next->owner) ||
                   clp_device_list_has(&queue->failed, next->owner);
        if (is_taken) {
            *portion = next->region;
            memmove(next, next + 1, (size_t)(--queue->portion_count - i) * sizeof *next);
        }
    }
    pthread_mutex_unlock(&queue->lock);
    return is_taken;
}

bool clp_work_queue_goes_on(clp_work_queue *queue, const clp_device_list *devices)
{
    pthread_mutex_lock(&queue->lock);
    const bool goes_on = is_open_to(queue, devices);
    pthread_mutex_unlock(&queue->lock);
    return goes_on;
}

void clp_work_queue_put_back(clp_work_queue *queue, const clp_region *part)
{
    pthread_mutex_lock(&queue->lock);
    memmove(queue->portions + 1, queue->portions,
            (size_t)queue->portion_count++ * sizeof *queue->portions);
    queue->portions[0] = (clp_portion){.region = *part};
    pthread_mutex_unlock(&queue->lock);
}

void clp_work_queue_finish(clp_work_queue *queue, int64_t cells)
{
    pthread_mutex_lock(&queue->lock);
    queue->finished_tiles++;
    queue->finished_cells += cells;
    pthread_cond_signal(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}

bool clp_work_queue_drop(clp_work_queue *queue, clp_device *device)
{
    pthread_mutex_lock(&queue->lock);
    const bool is_new = !clp_device_list_has(&queue->failed, device);
    clp_device_list_add(&queue->failed, device);
    pthread_mutex_unlock(&queue->lock);
    return is_new;
}

void clp_work_queue_close(clp_work_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->is_closed = true;
    pthread_mutex_unlock(&queue->lock);
}

void clp_work_queue_leave(clp_work_queue *queue, const clp_region *tiles, int count)
{
    pthread_mutex_lock(&queue->lock);
    for (int i = count - 1; i >= 0; i--)
        queue->portions[queue->portion_count++] = (clp_portion){.region = tiles[i]};
    queue->working_runners--;
    pthread_cond_signal(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}

/* If memory is short, the message is dropped and the job goes on. */
void clp_work_queue_log(void *queue, clplace_log_level level, const char *message)
{
    clp_work_queue *shared = queue;
    const size_t size = strlen(message) + 1;
    clp_message *added = malloc(sizeof *added + size);
    if (!added)
        return;
    *added = (clp_message){.level = level};
    memcpy(added->text, message, size);
    pthread_mutex_lock(&shared->lock);
    clp_message **end = &shared->messages;
    while (*end)
        end = &(*end)->next;
    *end = added;
    pthread_cond_signal(&shared->changed);
    pthread_mutex_unlock(&shared->lock);
}

bool clp_work_queue_await(clp_work_queue *queue, const clp_logger *logger, int64_t *finished_cells)
{
    pthread_mutex_lock(&queue->lock);
    while (queue->messages ||
           (queue->working_runners > 0 && queue->finished_cells == *finished_cells)) {
        clp_message *first = queue->messages;
        if (!first) {
            pthread_cond_wait(&queue->changed, &queue->lock);
            continue;
        }
        queue->messages = first->next;
        pthread_mutex_unlock(&queue->lock);
        clp_log(logger, first->level, "%s", first->text);
        free(first);
        pthread_mutex_lock(&queue->lock);
    }
    const bool has_progressed = queue->finished_cells > *finished_cells;
    *finished_cells = queue->finished_cells;
    pthread_mutex_unlock(&queue->lock);
    return has_progressed;
}
