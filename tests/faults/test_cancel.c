/* A flag cancels a call between its launches, and costs the device nothing. */
#include "rig.h"

#include "base/clock.h"
#include "ops/matmul/clblast.h"

#include <pthread.h>

enum {
    SIDE = 2560,
    CELLS = SIDE * SIDE,
    CLBLAST_SIDE = 800 /* it is slow on a CPU, so its pieces are smaller */
};

enum {
    MEDIAN,
    NATIVE_PRODUCT,
    CLBLAST_PRODUCT
};

static int flag;

static void *cancel_at_next_launch(void *earlier)
{
    while (rig_calls("launch 0") == *(const int *)earlier)
        clp_clock_sleep(0.002);
    __atomic_store_n(&flag, 1, __ATOMIC_RELAXED);
    return NULL;
}

/* Small whole numbers, whose sums are exact in any order. */
static float *make_cells(void)
{
    float *cells = test_alloc(CELLS * sizeof *cells);
    for (int i = 0; i < CELLS; i++)
        cells[i] = (float)((i * 7 + i / SIDE) % 11);
    return cells;
}

static clplace_status run_long(clplace_runtime *runtime, int job, float *from, float *to)
{
    const int64_t side = job == CLBLAST_PRODUCT ? CLBLAST_SIDE : SIDE;
    const int64_t shape[] = {side, side};
    clplace_matmul_options options = clplace_matmul_options_default();
    options.backend = job == CLBLAST_PRODUCT ? CLPLACE_BACKEND_CLBLAST : CLPLACE_BACKEND_NATIVE;
    clplace_array *input = NULL;
    clplace_array *output = NULL;
    assert_ok(clplace_array_wrap(from, CLPLACE_FLOAT32, 2, shape, NULL, &input));
    assert_ok(clplace_array_wrap(to, CLPLACE_FLOAT32, 2, shape, NULL, &output));
    clplace_step step = clplace_step_default(CLPLACE_OP_MEDIAN);
    step.diamond = 20;
    const clplace_status status =
        job == MEDIAN ? clplace_filter(runtime, &step, 1, input, output, NULL, NULL)
                      : clplace_matmul(runtime, 1, input, input, 0, output, &options, NULL);
    clplace_array_release(input);
    clplace_array_release(output);
    return status;
}

START_TEST(a_long_call_runs_in_pieces_that_can_be_cancelled)
{
    rig_devices("type=cpu units=1 delay=100000");
    clplace_runtime *runtime = rig_open(NULL);
    float *input = make_cells();
    float *whole = make_cells();
    float *pieces = make_cells();
    assert_ok(run_long(runtime, _i, input, whole));

    clplace_cancel_when(&flag);
    int earlier = rig_calls("launch 0");
    assert_ok(run_long(runtime, _i, input, pieces));
    assert_same_bytes(whole, pieces, CELLS * sizeof *whole);
    const int piece_count = rig_calls("launch 0") - earlier;

    earlier += piece_count;
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, cancel_at_next_launch, &earlier), 0);
    ck_assert_int_eq(run_long(runtime, _i, input, pieces), CLPLACE_ERROR_CANCELLED);
    ck_assert_int_eq(pthread_join(thread, NULL), 0);
    ck_assert_int_lt(rig_calls("launch 0") - earlier, piece_count);

    flag = 0;
    assert_ran(rig_run(runtime, &(rig_job){0}), "cpu", false);
    clplace_runtime_release(runtime);
}
END_TEST

static clplace_array *wrap_floats(float *cells, int64_t height, int64_t width)
{
    clplace_array *array = NULL;
    const int64_t shape[] = {height, width};
    assert_ok(clplace_array_wrap(cells, CLPLACE_FLOAT32, 2, shape, NULL, &array));
    return array;
}

/* Returns the number of launches. The array is one band, since it is lower than the window. */
static int correlate_widely(clplace_runtime *runtime, float *from, float *to)
{
    clplace_array *input = wrap_floats(from, 208, 208);
    clplace_array *output = wrap_floats(to, 208, 208);
    clplace_array *weights = wrap_floats(from, 401, 401);
    clplace_step step = clplace_step_default(CLPLACE_OP_CORRELATE);
    step.weights = weights;
    const int earlier = rig_calls("launch 0");
    assert_ok(clplace_filter(runtime, &step, 1, input, output, NULL, NULL));
    clplace_array_release(input);
    clplace_array_release(output);
    clplace_array_release(weights);
    return rig_calls("launch 0") - earlier;
}

START_TEST(a_large_window_is_cut_into_narrow_strips_with_the_same_result)
{
    rig_devices("type=cpu units=1");
    clplace_runtime *runtime = rig_open(NULL);
    float *input = make_cells();
    for (int i = 0; i < CELLS; i++)
        input[i] = 1 / (input[i] + 3); /* so that the order of a sum shows */
    float *whole = make_cells();
    float *pieces = make_cells();
    (void)correlate_widely(runtime, input, whole); /* the first call also tests the device */
    ck_assert_int_eq(correlate_widely(runtime, input, whole), 1);

    clplace_cancel_when(&flag);
    ck_assert_int_ge(correlate_widely(runtime, input, pieces), 4);
    assert_same_bytes(whole, pieces, CELLS * sizeof *whole);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(a_cancelled_warm_up_changes_no_record)
{
    rig_devices("type=gpu delay=100000");
    clplace_runtime *runtime = rig_open(NULL);
    clplace_cancel_when(&flag);
    int earlier = 0;
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, cancel_at_next_launch, &earlier), 0);
    ck_assert_int_eq(clplace_warm(runtime, NULL), CLPLACE_ERROR_CANCELLED);
    ck_assert_int_eq(pthread_join(thread, NULL), 0);
    ck_assert_int_eq(rig_describe(runtime, "gpu:0").state, CLPLACE_STATE_UNTESTED);
    ck_assert_int_eq(rig_run(runtime, &(rig_job){0}).status, CLPLACE_ERROR_CANCELLED);
    clplace_cancel_when(NULL);
    assert_ran(rig_run(runtime, &(rig_job){0}), "gpu:0", false);
    clplace_runtime_release(runtime);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_long_call_runs_in_pieces_that_can_be_cancelled, MEDIAN,
                        CLBLAST_PRODUCT + clp_has_clblast);
    tcase_add_test(tests, a_large_window_is_cut_into_narrow_strips_with_the_same_result);
    tcase_add_test(tests, a_cancelled_warm_up_changes_no_record);
}
