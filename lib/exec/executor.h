/*
 * The executor runs any operation: it takes the cheapest plan, has runners do its tiles, and hands
 * what is left to the next device when one fails.
 */
#ifndef CLP_EXEC_EXECUTOR_H
#define CLP_EXEC_EXECUTOR_H

#include "compute/operation.h"
#include "exec/fallback.h"

/*
 * The work is queued if all that it writes is on a device, and otherwise complete on return. After
 * a failure, host memory that is also read is intact, and a device array is intact or invalid.
 */
clplace_status clp_execute(clp_operation *operation, const clp_call *call);

/* Copies between views of one shape and type, as a part of a call. Adds nothing to its report. */
clplace_status clp_execute_copy(const clp_view *input, const clp_view *output,
                                const clp_call *call);

#endif
