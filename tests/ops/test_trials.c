/* Every kernel against the reference, on seeded random trials, under one schedule. */
#include "check/operations/operation.h"
#include "exec/runtime.h"
#include "support/filtering.h"

#include <inttypes.h>
#include <stdlib.h>

static const struct {
    const char *family;
    uint64_t count;
} rounds[] = {
    {"shapes", 1500}, {"large", 50}, {"ranks", 300},  {"borders", 500},
    {"long", 80},     {"wide", 40},  {"chains", 400}, {"medians", 160},
};

typedef struct seeds {
    uint64_t first, end;
} seeds;

/* The first quarter of the seeds is quick, and the others are a slow test. */
static seeds own_share(uint64_t first, uint64_t count)
{
    return getenv("CLPLACE_TEST_LATER_SEEDS") ? (seeds){first + count / 4, first + count}
                                              : (seeds){first, first + count / 4};
}

/* Any device but a CPU tries each program first, so this tests the trial of every variant too. */
static void demand_proofs(clplace_runtime *runtime)
{
    assert_ok(clp_runtime_discover(runtime));
    runtime->machine->cpu->kind = CLP_ACCELERATOR;
}

START_TEST(agrees_with_the_reference)
{
    const char *schedule = test_variable("CLPLACE_TEST_SCHEDULE");
    const bool is_cpu = strcmp(schedule, "cpu") == 0;
    clplace_runtime *runtime = test_runtime(test_schedule(is_cpu ? 0 : 1), NULL);
    const trial_family *family = trial_family_find(rounds[_i].family);
    ck_assert_ptr_nonnull(family);
    /* Only a CPU converts within a pass, which large arrays must go on reaching. */
    if (!is_cpu || strcmp(family->name, "large") != 0)
        demand_proofs(runtime);

    /* Other seeds for the other schedule try more shapes in the same time. */
    const seeds share = own_share(is_cpu ? 0 : 100000, rounds[_i].count);
    for (uint64_t seed = share.first; seed < share.end; seed++) {
        trial_outcome outcome;
        ck_assert_msg(trial_run_seed(family, seed, runtime, &outcome),
                      "%s\nrepeat with: CLPLACE_SCHEDULE=%s %s %s %" PRIu64 " 1", outcome.problem,
                      schedule, test_variable("CLPLACE_TEST_RUN_TRIALS"), family->name, seed);
    }
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(each_other_operation_agrees_with_its_reference)
{
    const char *schedule = test_variable("CLPLACE_TEST_SCHEDULE");
    clplace_runtime *runtime =
        test_runtime(test_schedule(strcmp(schedule, "cpu") == 0 ? 0 : 1), NULL);
    demand_proofs(runtime);
    const seeds share = own_share(0, 200);
    for (int i = 0; i < clplace_operation_count(); i++) {
        const check_operation *operation = check_operations[i];
        ck_assert(operation->filter || operation->trial);
        for (uint64_t seed = share.first; operation->trial && seed < share.end; seed++) {
            trial_outcome outcome;
            ck_assert_msg(operation->trial(operation, seed, runtime, &outcome),
                          "%s\nrepeat with: CLPLACE_SCHEDULE=%s %s %s %" PRIu64 " 1",
                          outcome.problem, schedule, test_variable("CLPLACE_TEST_RUN_TRIALS"),
                          check_operation_name(operation), seed);
        }
    }
    clplace_runtime_release(runtime);
}
END_TEST

#ifdef __SANITIZE_ADDRESS__
/* The first run compiles, which leaks. The second does not, so nothing in it is excused. */
START_TEST(releases_every_opencl_object)
{
    setenv("CLPLACE_SCHEDULE", test_variable("CLPLACE_TEST_SCHEDULE"), 1);
    for (int i = 0; i < 2; i++) {
        const test_process run =
            TEST_RUN(test_variable("CLPLACE_TEST_RUN_TRIALS"), "chains", "0", "40");
        ck_assert_msg(run.status == 0, "%.1000s%.2000s", run.out, run.err);
        unsetenv("LSAN_OPTIONS");
    }
}
END_TEST
#endif

void add_tests(TCase *tests)
{
    add_table_test(tests, agrees_with_the_reference, rounds);
    tcase_add_test(tests, each_other_operation_agrees_with_its_reference);
#ifdef __SANITIZE_ADDRESS__
    tcase_add_test(tests, releases_every_opencl_object);
#endif
}
