/*
 * What is known of one device: that it passed the known-answer run, which programs are proven on it
 * and which are barred (blocked after a failure), and any fault of the whole device. It is shared
 * with other processes through the cache folder, and works from memory alone when that cannot be
 * written. Thread-safe.
 */
#ifndef CLP_DEVICE_HEALTH_H
#define CLP_DEVICE_HEALTH_H

#include "base/settings.h"
#include "device/crashes.h"
#include "device/device.h"

#include <clplace/device.h>

typedef enum clp_duration {
    CLP_FOR_THIS_RUNTIME,
    CLP_FOR_SOME_MINUTES,
    CLP_FOR_A_DAY,
    CLP_UNTIL_RETRIED,         /* or until the driver or the library changes */
    CLP_UNTIL_RETRIED_IN_CHILD /* the same, for a fault that kills its process */
} clp_duration;

typedef struct clp_diagnosis {
    clplace_device_state state;
    char reason[CLP_MESSAGE_SIZE];
    char log_path[4096];
} clp_diagnosis;

/* Reads the device's records. `settings` must outlive the health. */
clplace_status clp_health_create(const clp_device *device, const clp_settings *settings,
                                 clp_health **health);
void clp_health_destroy(clp_health *health);

/* Identifies this device, driver and library, in any process on this machine. */
const clp_digest *clp_health_identity(const clp_health *health);

void clp_health_diagnose(clp_health *health, clp_diagnosis *diagnosis);

/* Whether the device may be given work, which a CPU always may. Reads no file. */
bool clp_health_is_usable(clp_health *health);

bool clp_health_has_passed(clp_health *health);
void clp_health_pass(clp_health *health, int loop_limit);

/*
 * Returns the iterations after which the driver ends a work-item's loops; 0 if no limit is known.
 */
int clp_health_loop_limit(clp_health *health);

/* Records a fault of the whole device. `log` may be NULL. A CPU's fault is never stored. */
void clp_health_fail(clp_health *health, clp_duration duration, const char *reason,
                     const char *log);

/* Shows the device as degraded in this runtime, and bars nothing. */
void clp_health_degrade(clp_health *health, const char *reason);

/* Bars a program and removes its proof, unless the device is a CPU. */
void clp_health_bar(clp_health *health, const clp_digest *program, clp_duration duration,
                    const char *reason, const char *log);

/* A proof says that a program has passed its trial. Only the cache folder remembers it. */
void clp_health_add_proof(const clp_health *health, const clp_digest *program);
bool clp_health_has_proof(const clp_health *health, const clp_digest *program);

/* Whether any process has barred the program. The second then fails with the reason. */
bool clp_health_is_barred(clp_health *health, const clp_digest *program);
clplace_status clp_health_allows(clp_health *health, const clp_digest *program);

/*
 * These enclose a build or a first launch, to notice a crash and to keep the application's signal
 * handlers. `ran` tells that the program has now worked.
 */
clp_marker clp_health_enter_driver(clp_health *health, const clp_digest *program,
                                   const char *kernel);
void clp_health_leave_driver(clp_health *health, const clp_marker *marker,
                             const clp_digest *program, bool ran);

/* Whether the device or one of its programs is barred for having crashed or hung a process. */
bool clp_health_is_fatal(clp_health *health);

/*
 * A warm-up retests the device. Meanwhile this runtime treats the device as new, while other
 * processes still see the old records. They are wiped if the retest is complete, and the device has
 * passed with no new fault.
 */
void clp_health_begin_retest(clp_health *health);
void clp_health_end_retest(clp_health *health, bool is_complete);

/* Replaces what this runtime knows with what is stored, since another process may know more. */
void clp_health_reload(clp_health *health);

#endif
