/* Keeps a hung driver's destructors from holding a process that is exiting. */
#ifndef CLP_BASE_EXIT_LIMIT_H
#define CLP_BASE_EXIT_LIMIT_H

/*
 * Gives a later exit() five seconds, after which the process ends with the same status. Exit
 * handlers run in reverse order, so this covers only the drivers that are loaded already.
 */
void clp_exit_limit(void);

#endif
