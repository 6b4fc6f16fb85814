#include "measure/watchdog.h"

#include "base/clock.h"
#include "base/text.h"
#include "device/activity.h"
#include "exec/runtime.h"

#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

struct clp_watchdog {
    const clplace_runtime *runtime;
    void (*on_hang)(const char *selector);
    pthread_t thread;
    sem_t must_stop;
};

static void *watch(void *argument)
{
    clp_watchdog *self = argument;
    const clp_machine *machine = self->runtime->machine;
    const double seconds = self->runtime->settings.driver_seconds;
    unsigned returns[CLP_MAX_DEVICES] = {0};
    clp_deadline deadlines[CLP_MAX_DEVICES];
    for (int i = 0; i < CLP_MAX_DEVICES; i++)
        deadlines[i] = clp_deadline_in(seconds);
    for (struct timespec end = clp_clock_next_tick(); sem_timedwait(&self->must_stop, &end) != 0;
         end = clp_clock_next_tick()) {
        for (int i = 0; machine->discovered && i < machine->list.count; i++) {
            if (!clp_activity_is_silent(i, &returns[i])) {
                deadlines[i] = clp_deadline_in(seconds);
            } else if (clp_deadline_has_passed(&deadlines[i])) {
                self->on_hang(machine->list.devices[i].selector);
                return NULL;
            }
        }
    }
    return NULL;
}

clplace_status clp_watchdog_start(clplace_runtime *runtime, void (*on_hang)(const char *selector),
                                  clp_watchdog **watchdog)
{
    clp_watchdog *made = calloc(1, sizeof *made);
    if (!made)
        return clp_fail_host_memory();
    made->runtime = runtime;
    made->on_hang = on_hang;
    (void)sem_init(&made->must_stop, 0, 0);
    const int error = pthread_create(&made->thread, NULL, watch, made);
    if (error) {
        free(made);
        return clp_fail(CLPLACE_ERROR_SYSTEM, CLPLACE_LAYER_HOST, error,
                        "cannot start a thread: %s", strerror(error));
    }
    clp_activity_enable();
    *watchdog = made;
    return CLPLACE_OK;
}

void clp_watchdog_stop(clp_watchdog *watchdog)
{
    if (!watchdog)
        return;
    (void)sem_post(&watchdog->must_stop);
    (void)pthread_join(watchdog->thread, NULL);
    (void)sem_destroy(&watchdog->must_stop);
    free(watchdog);
}

clplace_status clp_watchdog_bar(clplace_runtime *runtime, const char *selectors)
{
    CLP_TRY(clp_runtime_discover(runtime));
    char seconds[CLP_REAL_TEXT_SIZE];
    char reason[CLP_MESSAGE_SIZE] = "";
    clp_text_append(reason, sizeof reason, "its driver hung for %s s in a folder run",
                    clp_text_real(seconds, runtime->settings.driver_seconds));
    const clp_device_names names = clp_device_names_parse(selectors);
    const clp_inventory *list = &runtime->machine->list;
    for (const clp_device *device = list->devices; device < list->devices + list->count; device++) {
        for (int i = 0; i < names.count; i++) {
            if (strcmp(device->selector, names.selectors[i]) == 0 &&
                clp_health_is_usable(device->health))
                clp_health_fail(device->health, CLP_FOR_SOME_MINUTES, reason, NULL);
        }
    }
    return CLPLACE_OK;
}
