/* For tests that call clplace_filter(). */
#ifndef SUPPORT_FILTERING_H
#define SUPPORT_FILTERING_H

#include "check/trials/trial.h"
#include "compute/engine.h"
#include "support/support.h"

#include <math.h>

/* A step as an initialiser, for tables: STEP(UNIFORM, .size = EACH(3), .origin = PAIR(0, 1)). */
#define STEP(name, ...)                                                                          \
    {                                                                                            \
        .struct_size = sizeof(clplace_step), .op = CLPLACE_OP_##name, .truncate = 4, .disk = -1, \
        .diamond = -1, .percentile = NAN, .rank = -1, __VA_ARGS__                                \
    }
#pragma GCC diagnostic ignored "-Woverride-init"

/* clang-format off */
#define EACH(value) {1, {value}}
#define PAIR(first, second) {2, {first, second}}
/* clang-format on */

/* A runtime on the CPU device that never falls back. `memory_limit` may be NULL. */
clplace_runtime *test_runtime(clplace_schedule schedule, const char *memory_limit);

/* The same, with `log` for messages of every level. */
clplace_runtime *test_logging_runtime(clplace_schedule schedule, const char *memory_limit,
                                      clplace_log_fn log);

/* The engine of the device that a call would try first. */
clp_engine *test_engine(clplace_runtime *runtime);

/* The schedule for the index of a loop test that runs once under each. */
clplace_schedule test_schedule(int index);
#define add_schedule_test(tests, test) tcase_add_loop_test(tests, test, 0, 2)

/* A one-step trial on a row of cells. The arguments are borrowed. */
trial test_row_trial(clplace_step step, clplace_type type, const void *cells, int64_t count);

/* Fails the test unless the trial passes. Returns the output, which lasts until the test ends. */
const void *test_trial(const trial *attempt, clplace_runtime *runtime);

/* A one-step trial on float32 heights. */
trial test_heights_trial(clplace_step step, int64_t rows, int64_t columns);

/* The least memory limit that will do, as a refusal by `starved`, whose limit is 1, names it. */
int64_t test_least_memory(const trial *attempt, clplace_runtime *starved);

/* Windows well below the array's size, since a tile that needs the whole array is not cut. */
extern const trial_family test_tiled_family;

#endif
