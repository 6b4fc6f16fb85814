/* Turns a caller's clplace_step into an operation and its parameters. */
#ifndef CLP_API_STEP_H
#define CLP_API_STEP_H

#include "ops/window/step.h"

/* The step may be of any release's size. Its arrays are borrowed. */
clplace_status clp_step_convert(const void *given, const clp_descriptor **descriptor,
                                clp_step *step);

/* Refuses a list that is too long, or that has values but a count of 0, which would be ignored. */
clplace_status clp_check_integers(const clplace_integers *list, const char *name);

#endif
