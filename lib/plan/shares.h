/* Dividing a job among devices so that they finish together. */
#ifndef CLP_PLAN_SHARES_H
#define CLP_PLAN_SHARES_H

#include "plan/forecast.h"

/* Sets the shares of a plan that has its split and its axis. See clp_propose_split(). */
clplace_status clp_divide_work(const clp_plan_input *input, bool takes_all, clp_plan *plan);

#endif
