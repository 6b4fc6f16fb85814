/* What the helper program does for the library. */
#ifndef CLP_MEASURE_HELPER_H
#define CLP_MEASURE_HELPER_H

#include <clplace/status.h>

/* `arguments` are those after CLP_HELPER_COMMAND, and end with NULL. */
clplace_status clp_helper_serve(char *const *arguments);

#endif
