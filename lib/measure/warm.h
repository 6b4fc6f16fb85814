/* The warm-up as the helper program runs it. */
#ifndef CLP_MEASURE_WARM_H
#define CLP_MEASURE_WARM_H

#include <clplace/runtime.h>

/* The child's end of clp_trial_in_child(). `runtime` names no helper program. */
clplace_status clp_warm_as_child(clplace_runtime *runtime, const char *identity);

#endif
