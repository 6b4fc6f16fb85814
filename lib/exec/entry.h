/* What every entry point that computes does with its arguments. */
#ifndef CLP_EXEC_ENTRY_H
#define CLP_EXEC_ENTRY_H

#include "exec/executor.h"
#include "exec/runtime.h"

/* Starts a call that fills `ours`. `theirs` is the caller's report, or NULL. */
clplace_status clp_call_begin(clp_call *call, clplace_runtime *runtime, clplace_report *ours,
                              clplace_report *theirs);

/* Takes the options that every placed call has. */
clplace_status clp_call_set_options(clp_call *call, const char *selector, clplace_split split,
                                    clplace_progress_fn progress, void *progress_user);

/* Copies the report to the caller's, and returns `status`. clp_call_begin() must have succeeded. */
clplace_status clp_call_end(const clp_call *call, clplace_report *theirs, clplace_status status);

/* `role` and `model_role` name the arrays in the message. */
clplace_status clp_check_same_shape(const clplace_array *array, const char *role,
                                    const clplace_array *model, const char *model_role);
clplace_status clp_check_writable(const clplace_array *array, const char *role);

/* Refuses the types that are only for storage. Accepts NULL. */
clplace_status clp_check_computable(const clplace_array *array, const char *role);

typedef struct clp_named_array {
    const clplace_array *array; /* may be NULL */
    const char *role;
} clp_named_array;

/*
 * Checks that the device arrays among `arrays` belong to the call's runtime, and live on one
 * device. Those on a device that has taken arrays in a fallback are exempt, since the caller may
 * not have chosen it.
 */
clplace_status clp_check_one_device(const clp_call *call, const clp_named_array *arrays,
                                    size_t count);

#endif
