/*
 * The GPU schedule under Oclgrind, which sees what PoCL cannot: races between work-items, accesses
 * out of bounds and uninitialised values. It reports them on stderr, and still exits with 0.
 */
#include "check/operations/operation.h"
#include "support/support.h"

#include <stdlib.h>

/* Without this, clang's count of warnings reaches stderr in spite of -w. */
#define QUIET "-fno-caret-diagnostics"

/*
 * Oclgrind 21.10 cannot follow uninitialised values through optimised code, which holds `freeze`,
 * nor run unoptimised code in which structs were returned by inlined functions. It also takes what
 * clEnqueueFillBuffer() writes for uninitialised, such as the frame around a border of NaN.
 */
#define UNOPTIMISED QUIET " -cl-opt-disable -Dalways_inline=unused"

static const struct {
    const char *family;
    const char *local_memory; /* a small one sends scratch to global memory */
    int count;
    int tracked_count; /* following uninitialised values is several times slower */
} rounds[] = {
    {"tiny", "32768", 40, 24},    {"tiny-strips", "32768", 28, 12}, {"tiny-bands", "32768", 30, 16},
    {"tiny-long", "4096", 24, 8}, {"tiny-median", "32768", 8, 3},
};

/* The library cannot see Oclgrind's own options, so each set of them has a cache of its own. */
static void build_with(const char *options, const char *name)
{
    setenv("OCLGRIND_BUILD_OPTIONS", options, 1);
    setenv("CLPLACE_CACHE_DIR",
           test_format("%s-oclgrind-%s", test_variable("CLPLACE_TEST_CACHE_DIR"), name), 1);
}

static test_process simulate(int round, int first_seed, int count)
{
    setenv("CLPLACE_SCHEDULE", "gpu", 1);
    return TEST_RUN(test_variable("CLPLACE_TEST_OCLGRIND"), "--data-races", "--uniform-writes",
                    "--check-api", "--max-errors", "3", "--local-mem-size",
                    rounds[round].local_memory, test_variable("CLPLACE_TEST_RUN_TRIALS"),
                    rounds[round].family, test_format("%d", first_seed), test_format("%d", count));
}

static void expect_silence(int round, int first_seed, int count)
{
    const test_process run = simulate(round, first_seed, count);
    ck_assert_msg(!*run.err, "%s %d %d: %.3000s", rounds[round].family, first_seed, count, run.err);
    ck_assert_msg(run.status == 0, "%.3000s", run.out);
}

START_TEST(finds_no_race_or_stray_access)
{
    build_with(QUIET, "optimised");
    expect_silence(_i, 100, rounds[_i].count);
}
END_TEST

/* A process for each trial: a buffer that is used again would bring its old state along. */
START_TEST(finds_no_uninitialised_value)
{
    build_with(UNOPTIMISED, "unoptimised");
    setenv("OCLGRIND_UNINITIALIZED", "1", 1);
    for (int seed = 0; seed < rounds[_i].tracked_count; seed++)
        expect_silence(_i, seed, 1);
}
END_TEST

START_TEST(finds_nothing_wrong_in_long_gaussians)
{
    build_with(UNOPTIMISED, "unoptimised");
    const test_process run =
        TEST_RUN(test_variable("CLPLACE_TEST_OCLGRIND"), "--data-races", "--uniform-writes",
                 "--uninitialized", "--check-api", "--max-errors", "3",
                 test_variable("CLPLACE_TEST_LONG_GAUSSIANS"));
    ck_assert_msg(run.status == 0, "%.3000s", run.err);
    ck_assert_str_eq(run.err, "Running suite(s): test_long_gaussians\n"
                              "100%: Checks: 3, Failures: 0, Errors: 0\n");
}
END_TEST

/* The CPU schedule's vectors have unused lanes, so uninitialised values are not followed here. */
static void expect_silent_tests(const char *variable, const char *name, int count)
{
    const test_process run =
        TEST_RUN(test_variable("CLPLACE_TEST_OCLGRIND"), "--data-races", "--uniform-writes",
                 "--check-api", "--max-errors", "3", test_variable(variable));
    ck_assert_msg(run.status == 0, "%.3000s", run.err);
    const char *wanted = test_format(
        "Running suite(s): %s\n100%%: Checks: %d, Failures: 0, Errors: 0\n", name, count);
    ck_assert_str_eq(run.err, wanted);
}

START_TEST(finds_nothing_wrong_in_the_variants)
{
    build_with(QUIET, "optimised");
    expect_silent_tests("CLPLACE_TEST_VARIANTS", "test_variants", 4);
}
END_TEST

START_TEST(finds_nothing_wrong_in_sorted_ranks)
{
    build_with(UNOPTIMISED, "unoptimised");
    expect_silent_tests("CLPLACE_TEST_SORTED_RANKS", "test_sorted_ranks", 7);
}
END_TEST

START_TEST(finds_nothing_wrong_in_weights_and_rings)
{
    build_with(QUIET, "optimised");
    const test_process run =
        TEST_RUN(test_variable("CLPLACE_TEST_OCLGRIND"), "--data-races", "--uniform-writes",
                 "--check-api", "--max-errors", "3", test_variable("CLPLACE_TEST_FOOTPRINTS"));
    ck_assert_msg(run.status == 0, "%.3000s", run.err);
    assert_contains(run.err, "test_footprints\n100%: Checks: 2, Failures: 0");
}
END_TEST

START_TEST(finds_nothing_wrong_in_elementwise_kernels)
{
    build_with(UNOPTIMISED, "unoptimised");
    setenv("CLPLACE_SCHEDULE", "gpu", 1);
    const test_process run =
        TEST_RUN(test_variable("CLPLACE_TEST_OCLGRIND"), "--uninitialized", "--max-errors", "3",
                 test_variable("CLPLACE_TEST_PROGRAM"), "check", "--quick", "--only", "arithmetic",
                 "--only", "views", "--only", "random", "--only", "reduce");
    ck_assert_msg(run.status == 0 && !*run.err, "%.1500s%.1500s", run.out, run.err);
}
END_TEST

START_TEST(finds_nothing_wrong_in_the_other_operations)
{
    build_with(UNOPTIMISED, "unoptimised");
    setenv("CLPLACE_SCHEDULE", "gpu", 1);
    for (int i = 0; i < clplace_operation_count(); i++) {
        if (!check_operations[i]->trial)
            continue;
        const char *name = check_operation_name(check_operations[i]);
        const test_process run =
            TEST_RUN(test_variable("CLPLACE_TEST_OCLGRIND"), "--data-races", "--uniform-writes",
                     "--uninitialized", "--check-api", "--max-errors", "3",
                     test_variable("CLPLACE_TEST_RUN_TRIALS"), name, "0", "4");
        ck_assert_msg(run.status == 0 && !*run.err, "%s: %.1500s%.1500s", name, run.out, run.err);
    }
}
END_TEST

/* Proves that the trials run on the simulator, and that it would speak up. */
START_TEST(finds_a_race_once_barriers_are_gone)
{
    setenv("OCLGRIND_BUILD_OPTIONS", QUIET " -Dbarrier=(void)", 1);
    assert_contains(simulate(1, 100, 3).err, "data race");
}
END_TEST

static void set_up(void)
{
    if (!getenv("CLPLACE_TEST_OCLGRIND"))
        test_skip("oclgrind is not installed");
    /* A test that spoils the kernels must not leave them in a cache that lasts. */
    setenv("CLPLACE_CACHE_DIR", test_folder(), 1);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, finds_a_race_once_barriers_are_gone);
    tcase_add_test(tests, finds_nothing_wrong_in_long_gaussians);
    tcase_add_test(tests, finds_nothing_wrong_in_the_variants);
    tcase_add_test(tests, finds_nothing_wrong_in_sorted_ranks);
    tcase_add_test(tests, finds_nothing_wrong_in_elementwise_kernels);
    tcase_add_test(tests, finds_nothing_wrong_in_weights_and_rings);
    tcase_add_test(tests, finds_nothing_wrong_in_the_other_operations);
    add_table_test(tests, finds_no_race_or_stray_access, rounds);
    add_table_test(tests, finds_no_uninitialised_value, rounds);
}
