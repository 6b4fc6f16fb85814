/* The bound on a launch's work cuts a long job on a small card, and leaves a large card full. */
#include "cli/arrays.h"
#include "placement/simulation.h"

enum {
    SIDE = 3072,
    LARGE_CARD = 132 /* compute units */
};

static const char *const jobs[][3] = {
    {"gaussian", "--sigma", "19"},
    {"sky-view", "--radius", "30"},
    {"local-relief", "--sigma", "10"},
    {"median", "--size", "31"},
};

/* The job's kernels compute nothing, so that it takes no time. */
static void run_on(int units, const char *const *job)
{
    rig_devices(test_format("type=gpu name=Idle memory=8000000000 units=%d thin=%d "
                            "launch=nothing spare=probe trials=pass",
                            units, units));
    const test_process run =
        RIG_CLI("filter", job[0], job[1], job[2], "--device", "gpu:0", "--no-fallback",
                "--overwrite", test_path("in.npy"), test_path("out.npy"));
    ck_assert_msg(run.status == 0, "%s", run.err);
}

START_TEST(launches_are_bounded_but_not_thin)
{
    npy_write(test_path("in.npy"), ARRAY_2D(CLPLACE_FLOAT32, SIDE, SIDE));
    run_on(LARGE_CARD, jobs[_i]);
    const int launches = rig_calls("launch 0");
    ck_assert_int_eq(rig_calls("thinness 0"), 1); /* the known-answer run */
    run_on(1, jobs[_i]);
    ck_assert_int_gt(rig_calls("launch 0"), launches);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, launches_are_bounded_but_not_thin, jobs);
}
