/* Runs a program's tests under Check, and reports them to Meson as TAP, which can say "skipped". */
#include "support/preloaded.h"
#include "support/scope.h"
#include "support/support.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A cold PoCL takes about a second for each program, and longer on a busy machine. */
enum {
    TIMEOUT_SECONDS = 600
};

/* Check knows no skipped tests, so a skip travels as a failure with this prefix. */
static const char skip_prefix[] = "SKIP ";

static char run_folder[PATH_MAX];

const char *test_run_folder(void)
{
    return run_folder;
}

void test_skip(const char *reason)
{
    ck_abort_msg("%s%s", skip_prefix, reason);
    abort();
}

static bool make_run_folder(void)
{
    const char *parent = getenv("TMPDIR");
    (void)snprintf(run_folder, sizeof run_folder, "%s/clplace-test-XXXXXX",
                   parent && *parent ? parent : "/tmp");
    return mkdtemp(run_folder) != NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    (void)remove(path);
    return 0;
}

/* The caller's settings would change what the tests see. CLPLACE_TEST_ ones are meant for them. */
static void drop_user_settings(void)
{
    static const char *const names[] = {
        "CLPLACE_DEVICE",   "CLPLACE_VISIBLE_DEVICES", "CLPLACE_MEMORY_LIMIT",   "CLPLACE_LOG",
        "CLPLACE_SCHEDULE", "CLPLACE_CACHE_DIR",       "CLPLACE_DRIVER_TIMEOUT",
    };
    for (size_t i = 0; i < CLP_COUNT(names); i++)
        unsetenv(names[i]);
    static const char *const schedulers[] = {
        "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES",   "ROCR_VISIBLE_DEVICES", "RUSTICL_ENABLE",
        "GPU_DEVICE_ORDINAL",  "NVIDIA_VISIBLE_DEVICES", "ZE_AFFINITY_MASK",
    };
    for (size_t i = 0; i < CLP_COUNT(schedulers); i++)
        unsetenv(schedulers[i]);
    const char *cache = getenv("CLPLACE_TEST_CACHE_DIR");
    setenv("CLPLACE_CACHE_DIR", cache ? cache : run_folder, 1);
}

/* Returns whether it passed or was skipped. Check's own lines name each test and its failure. */
static bool report(int number, TestResult *result)
{
    const bool passed = tr_rtype(result) == CK_PASS;
    const char *message = tr_msg(result);
    if (!passed && strncmp(message, skip_prefix, strlen(skip_prefix)) == 0) {
        printf("ok %d # %s\n", number, message);
        return true;
    }
    printf("%s %d\n", passed ? "ok" : "not ok", number);
    return passed;
}

static bool report_all(SRunner *runner)
{
    TestResult **results = srunner_results(runner);
    const int count = srunner_ntests_run(runner);
    bool passed = count > 0;
    printf("1..%d\n", count);
    for (int i = 0; i < count; i++)
        passed &= report(i + 1, results[i]);
    free((void *)results);
    return passed;
}

int main(void)
{
    if (!make_run_folder()) {
        perror("cannot make a temporary folder");
        return EXIT_FAILURE;
    }
    drop_user_settings();
    if (!test_preloaded_start()) {
        perror("cannot start the preloaded copy of clplace");
        return EXIT_FAILURE;
    }
    preload_driver();

    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    tcase_add_checked_fixture(tests, NULL, test_free_all);
    add_tests(tests);
    Suite *suite = suite_create(program_invocation_short_name);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);

    /* TAP owns stdout. Check's report, and whatever a test prints, go to stderr. */
    const int tap = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    srunner_run_all(runner, CK_ENV);
    (void)fflush(stdout);
    dup2(tap, STDOUT_FILENO);
    close(tap);

    const bool passed = report_all(runner);
    srunner_free(runner);
    test_preloaded_stop();
    nftw(run_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
