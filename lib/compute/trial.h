/*
 * A device's warm-up in a child process, where a crash or a hang harms nothing else. Both ends of
 * the exchange are here: the child says that it has found the device, and then how that fared.
 */
#ifndef CLP_COMPUTE_TRIAL_H
#define CLP_COMPUTE_TRIAL_H

#include "program/program.h"

enum {
    CLP_TRIAL_SECONDS = 60
};

/*
 * The outcome, good or bad, goes into the device's health. A failure means that there was none,
 * through no fault of the device: the helper program is missing, of another release, or was killed.
 */
clplace_status clp_trial_in_child(clp_device *device, const clp_settings *settings, double seconds,
                                  clp_build_costs *costs);

/* The child's two replies. */
clplace_status clp_trial_reply_started(void);
clplace_status clp_trial_reply_finished(const clp_device *device, const clp_build_costs *costs);

#endif
