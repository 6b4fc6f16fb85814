#include "device/icd_child.h"

#include "base/child.h"
#include "device/icd.h"

#include <string.h>

#define STARTING "starting\n"
#define STARTED "started\n"

clp_icd_outcome clp_icd_start_in_child(const char *helper_program, const char *library,
                                       double seconds)
{
    const char *const arguments[] = {
        helper_program, CLP_HELPER_COMMAND, "--", CLP_HELPER_START, library, NULL};
    clp_child_result child;
    /* A child whose end is hidden may have got a signal from outside, so it has a second try. */
    for (int start = 0; start < 2; start++) {
        if (clp_child_run(arguments, seconds, &child) != CLPLACE_OK)
            return CLP_ICD_UNDECIDED;
        if (strcmp(child.reply, STARTING STARTED) == 0)
            return CLP_ICD_STARTED;
        if (child.end != CLP_CHILD_ENDED_UNSEEN)
            break;
    }
    if (child.end == CLP_CHILD_STOPPED || strcmp(child.reply, STARTING) != 0)
        return CLP_ICD_UNDECIDED;
    return child.end == CLP_CHILD_TIMED_OUT ? CLP_ICD_HUNG : CLP_ICD_CRASHED;
}

clplace_status clp_icd_serve_start(const char *library)
{
    if (!library)
        return clp_fail_argument("the request to start a driver is incomplete");
    if (clp_child_reply(STARTING)) {
        (void)clp_icd_start(library); /* The loader passes over a library that is not there. */
        if (clp_child_reply(STARTED))
            return CLPLACE_OK;
    }
    return clp_fail(CLPLACE_ERROR_SYSTEM, CLPLACE_LAYER_HOST, 0, "cannot reply to the parent");
}
