/* OpenCL drivers hang in a child that was forked after they started, so such a child is refused. */
#ifndef CLP_BASE_FORK_H
#define CLP_BASE_FORK_H

#include "base/error.h"

#include <stdbool.h>

/* Call before the first use of a driver. Children forked from then on count as forked. */
clplace_status clp_fork_watch(void);

/* These two take no lock, because one that another thread held at the fork stays held for ever. */
bool clp_is_forked(void);
clplace_status clp_refuse_if_forked(void);

#endif
