/* What main.c and the helpers share. */
#ifndef SUPPORT_SCOPE_H
#define SUPPORT_SCOPE_H

#include <stdbool.h>

/* The folder of this run of the program, which holds each test's own. */
const char *test_run_folder(void);

/* Frees what test_alloc() gave out. */
void test_free_all(void);

/* Starts the copy of preloaded.h, if the environment names one. Returns false with errno set. */
bool test_preloaded_start(void);
void test_preloaded_stop(void);

/* Returns false, and runs nothing, if there is no copy. */
bool test_preloaded_run(const char *const *arguments, const char *out, const char *err,
                        int *status);

#endif
