/* Keeps a hung driver's destructors from holding a process that is exiting. */
#ifndef CLP_BASE_EXIT_LIMIT_H
#define CLP_BASE_EXIT_LIMIT_H

#include <stdatomic.h>

/*
 * Gives a later exit() five seconds, after which the process ends with the same status. Exit
 * handlers run in reverse order, so this covers only the drivers that are loaded already.
 * With `is_needed`, which must last as long as the process, it does so only if that is still set.
 */
void clp_exit_limit(atomic_bool *is_needed);

#endif
