/* Counts the calls into each GPU's driver, so that a watchdog can tell a hang from slow work. */
#ifndef CLP_DEVICE_ACTIVITY_H
#define CLP_DEVICE_ACTIVITY_H

#include <stdbool.h>
#include <stdint.h>

struct clp_device;

/* Nothing is counted before this call. It holds for every runtime of the process. */
void clp_activity_enable(void);

/* Between these two calls, the thread's calls count for the device, unless that is a CPU. */
void clp_activity_begin(const struct clp_device *device);
void clp_activity_end(void);
bool clp_activity_is_counted(void);

/* device/opencl.h puts these around the driver's functions. The last two return their argument. */
void clp_activity_enter(void);
int32_t clp_activity_return_code(int32_t code);
void *clp_activity_return_handle(void *handle);

/* A compiler may take any time, and may hold up the driver's other calls meanwhile. */
void clp_activity_compile_begin(void);
void clp_activity_compile_end(void);

/*
 * Whether the driver of the device at this index owes an answer, and has given none since the last
 * call that had the same `returns`, which starts as 0.
 */
bool clp_activity_is_silent(int index, unsigned *returns);

#endif
