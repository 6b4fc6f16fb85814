/* Starts a driver in a child process, which survives what a thread cannot. */
#ifndef CLP_DEVICE_ICD_CHILD_H
#define CLP_DEVICE_ICD_CHILD_H

#include "base/error.h"

typedef enum clp_icd_outcome {
    CLP_ICD_STARTED,
    CLP_ICD_HUNG,
    CLP_ICD_CRASHED,
    CLP_ICD_UNDECIDED /* The helper does not work, or was stopped from outside. */
} clp_icd_outcome;

clp_icd_outcome clp_icd_start_in_child(const char *helper_program, const char *library,
                                       double seconds);

/* The child's side. `library` may be NULL, which is an error. */
clplace_status clp_icd_serve_start(const char *library);

#endif
