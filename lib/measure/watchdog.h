/*
 * Notices a GPU's driver that hangs in the middle of a job. No thread can be taken out of a driver,
 * so this serves a process whose parent can replace it.
 */
#ifndef CLP_MEASURE_WATCHDOG_H
#define CLP_MEASURE_WATCHDOG_H

#include <clplace/runtime.h>

typedef struct clp_watchdog clp_watchdog;

/*
 * Calls `on_hang` once, on a thread of its own, when a driver that owes an answer has been silent
 * for the runtime's deadline. The watchdog must be stopped before the runtime is released.
 */
clplace_status clp_watchdog_start(clplace_runtime *runtime, void (*on_hang)(const char *selector),
                                  clp_watchdog **watchdog);

/* Accepts NULL. */
void clp_watchdog_stop(clp_watchdog *watchdog);

/* Records that the devices in a text such as "gpu:0,gpu:2" have hung another process. */
clplace_status clp_watchdog_bar(clplace_runtime *runtime, const char *selectors);

#endif
