#include "check/trials/workload.h"

#include "base/text.h"

#include <inttypes.h>

bool workload_begin_outcome(trial_outcome *outcome, clplace_status status)
{
    *outcome = (trial_outcome){.status = status};
    if (status != CLPLACE_OK)
        clp_text_append(outcome->problem, TRIAL_TEXT_SIZE, "%s: %s", clplace_status_name(status),
                        clplace_error_message());
    return status == CLPLACE_OK;
}

bool workload_mismatch(trial_outcome *outcome, int64_t index, long double got, long double wanted)
{
    clp_text_append(outcome->problem, TRIAL_TEXT_SIZE,
                    "element %" PRId64 " is %.21Lg, expected %.21Lg", index, got, wanted);
    return false;
}
