/* Executes a job's sweeps one after another, as one call with one progress and one report. */
#ifndef CLP_EXEC_SWEEPING_H
#define CLP_EXEC_SWEEPING_H

#include "graph/sweeps.h"
#include "plan/call.h"

/* Executes `whole` instead if there are no sweeps, or if a scratch file cannot be made. */
clplace_status clp_execute_sweeps(const clp_sweeps *sweeps, clp_operation *whole,
                                  const clp_call *call);

#endif
