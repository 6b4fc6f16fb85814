/*
 * A device's warm-up in a child process, where a crash or a hang harms nothing else. Both ends of
 * the exchange are here: the child replies once when it has found the device, and again with the
 * outcome.
 */
#ifndef CLP_COMPUTE_WARM_CHILD_H
#define CLP_COMPUTE_WARM_CHILD_H

#include "program/program.h"

enum {
    CLP_WARM_UP_SECONDS = 60
};

/*
 * Warms the device up in a child, and records the outcome, good or bad, in the device's health.
 * Fails only if there is no outcome and the device is not at fault: the helper program is missing,
 * of another release, or was killed.
 */
clplace_status clp_warm_up_in_child(clp_device *device, const clp_settings *settings,
                                    double seconds, clp_build_costs *costs);

/* The child sends its two replies with these. */
clplace_status clp_warm_child_reply_started(void);
clplace_status clp_warm_child_reply_finished(const clp_device *device,
                                             const clp_build_costs *costs);

#endif
