/* The flag of clplace_cancel_when(), which a thread passes on to the threads that it starts. */
#ifndef CLP_BASE_CANCEL_H
#define CLP_BASE_CANCEL_H

#include "base/error.h"

#include <stdbool.h>

/* Returns the calling thread's flag, or NULL. */
const volatile int *clp_cancel_flag(void);

bool clp_cancel_is_requested(void);

/* Fails with CLPLACE_ERROR_CANCELLED once the flag is set. */
clplace_status clp_cancel_check(void);

#endif
