/*
 * What every test program shares. Each test runs in a process of its own, so it may change its
 * environment freely. The parent must never touch OpenCL: a child forked after that hangs.
 * Helpers fail the running test when they cannot do their job.
 */
#ifndef SUPPORT_SUPPORT_H
#define SUPPORT_SUPPORT_H

#include "base/error.h"

#include <check.h>

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* Each test program defines this, and adds its tests to `tests`. */
void add_tests(TCase *tests);

/* Runs `test` once per entry of `table`, with the entry's index in _i. */
#define add_table_test(tests, test, table) tcase_add_loop_test(tests, test, 0, CLP_COUNT(table))

/* Ends the running test, which is reported as skipped. */
_Noreturn void test_skip(const char *reason);

/* Memory and strings from the functions below last until the test ends. Do not free them. */
void *test_alloc(size_t size); /* zeroed */
char *test_format(const char *format, ...) CLP_PRINTF(1);

/* A variable that must be set. */
const char *test_variable(const char *name);

/* An empty folder, one per test, that is removed afterwards; and a path inside it. */
const char *test_folder(void);
const char *test_path(const char *name);

/* A file under CLPLACE_TEST_DATA. Skips the test if that variable is not set. */
const char *test_data_path(const char *name);

bool test_file_exists(const char *path);
void test_write_file(const char *path, const void *data, size_t size);

/* The contents, followed by a zero byte. `size` may be NULL. */
char *test_read_file(const char *path, size_t *size);

typedef struct test_process {
    int status; /* the exit status, or 128 plus the signal that ended it */
    const char *out;
    const char *err;
} test_process;

/* Runs a program to its end, searching PATH, with empty input. `arguments` ends with NULL. */
test_process test_run(const char *const *arguments);
#define TEST_RUN(...) test_run((const char *const[]){__VA_ARGS__, NULL})

/* The same for clplace itself, which starts faster this way; preloaded.h has the limits. */
test_process test_run_clplace(const char *const *arguments);
#define TEST_RUN_CLPLACE(...) \
    test_run_clplace(         \
        (const char *const[]){test_variable("CLPLACE_TEST_PROGRAM"), __VA_ARGS__, NULL})

/* Check aborts on a message above its limit, so long texts are cut. */
#define assert_contains(text, part) \
    ck_assert_msg(strstr(text, part), "expected \"%s\" in \"%.3000s\"", part, text)

/* Unlike ck_assert_mem_eq, this takes floats without misleading static analysis. */
bool test_same_bytes(const void *a, const void *b, size_t size);
#define assert_same_bytes(...) ck_assert_msg(test_same_bytes(__VA_ARGS__), "the bytes differ")

#define assert_ok(call) \
    ck_assert_msg((call) == CLPLACE_OK, "%s: %s", #call, clplace_error_message())

#endif
