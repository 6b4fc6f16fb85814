/* A display driver resets a GPU whose launch runs too long, so heavy work takes several. */
#include "rig.h"

#include "check/reference/reference.h"

#include <stdlib.h>

enum {
    SIDE = 1200,
    CELLS = SIDE * SIDE,
    SAMPLES = 500
};

static float input[CELLS];
static float output[CELLS];

/* Returns how many more launches than tiles a minimum over a disk took, after checking it. */
static int64_t extra_launches(clplace_runtime *runtime, int64_t radius)
{
    ref_job job = {.rank = 2,
                   .shape = {SIDE, SIDE},
                   .input_type = CLPLACE_FLOAT32,
                   .output_type = CLPLACE_FLOAT32,
                   .input = input,
                   .step_count = 1,
                   .steps = {clplace_step_default(CLPLACE_OP_MINIMUM)}};
    job.steps[0].disk = radius;
    clplace_array *from = NULL;
    clplace_array *to = NULL;
    assert_ok(clplace_array_wrap(input, CLPLACE_FLOAT32, job.rank, job.shape, NULL, &from));
    assert_ok(clplace_array_wrap(output, CLPLACE_FLOAT32, job.rank, job.shape, NULL, &to));

    const int earlier = rig_calls("launch 0");
    clplace_report report = clplace_report_default();
    assert_ok(clplace_filter(runtime, job.steps, 1, from, to, NULL, &report));
    ck_assert_str_eq(report.devices, "gpu:0");
    ref_verdict verdict;
    ck_assert_msg(ref_compare(&job, output, NULL, SAMPLES, &verdict), "%s", verdict.message);
    clplace_array_release(from);
    clplace_array_release(to);
    return rig_calls("launch 0") - earlier - report.tiles;
}

START_TEST(only_a_heavy_filter_is_cut_into_launches)
{
    /* The bound grows with the compute units, so their number must not be the machine's. */
    setenv("POCL_MAX_PTHREAD_COUNT", "1", 1);
    rig_devices("type=gpu");
    for (int64_t i = 0; i < CELLS; i++)
        input[i] = (float)(i * 2654435761 % 1000003);
    clplace_runtime *runtime = rig_open(NULL);
    extra_launches(runtime, 2); /* with the known-answer run */
    ck_assert_int_eq(extra_launches(runtime, 3), 0);
    ck_assert_int_gt(extra_launches(runtime, 40), 0);
    clplace_runtime_release(runtime);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, only_a_heavy_filter_is_cut_into_launches);
}
