/*
 * A wrong request is refused by name and before any work. No OpenCL driver is visible here, so a
 * request that gets as far as a device fails with "no usable device" instead.
 */
#include "support/filtering.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define REACH (1 << 20)

static clplace_runtime *runtime;
static clplace_array *wrapped[8];
static size_t wrapped_count;

static void set_up(void)
{
    setenv("OCL_ICD_VENDORS", test_folder(), 1);
    unsetenv("OCL_ICD_FILENAMES");
    assert_ok(clplace_runtime_open(NULL, &runtime));
}

static void tear_down(void)
{
    while (wrapped_count)
        clplace_array_release(wrapped[--wrapped_count]);
    clplace_runtime_release(runtime);
}

static clplace_array *wrap(void *data, clplace_type type, int rank, const int64_t *shape,
                           const int64_t *strides)
{
    assert_ok(clplace_array_wrap(data, type, rank, shape, strides, &wrapped[wrapped_count]));
    return wrapped[wrapped_count++];
}

static clplace_array *zeros(clplace_type type, int64_t rows, int64_t columns)
{
    return wrap(test_alloc((size_t)(rows * columns) * clplace_type_size(type)), type, 2,
                (int64_t[]){rows, columns}, NULL);
}

static clplace_array *ones(int64_t rows, int64_t columns)
{
    static uint8_t one = 1;
    return wrap(&one, CLPLACE_UINT8, 2, (int64_t[]){rows, columns}, (int64_t[]){0, 0});
}

static clplace_status run_step(clplace_step step)
{
    return clplace_filter(runtime, &step, 1, zeros(CLPLACE_UINT8, 4, 5), zeros(CLPLACE_UINT8, 4, 5),
                          NULL, NULL);
}

static void assert_refused(clplace_status status, const char *name)
{
    ck_assert_msg(status == CLPLACE_ERROR_ARGUMENT, "a wrong %s gave: %s", name,
                  clplace_status_name(status));
    ck_assert_int_eq(clplace_error_layer(), CLPLACE_LAYER_ARGUMENT);
    assert_contains(clplace_error_message(), name);
}

static const struct {
    const char *name;
    clplace_step step;
} wrong_steps[] = {
    {"sigma", STEP(GAUSSIAN, .sigma = EACH(-1))},
    {"sigma", STEP(GAUSSIAN, .sigma = EACH(NAN))},
    {"sigma has values", STEP(UNIFORM, .size = EACH(3), .sigma = {0, {2}})},
    {"radius has values", STEP(GAUSSIAN, .sigma = EACH(1), .radius = {0, {2}})},
    {"order has values", STEP(GAUSSIAN, .sigma = EACH(1), .order = {0, {0, 1}})},
    {"size has values", STEP(MINIMUM, .disk = 1, .size = {0, {3}})},
    {"origin has values", STEP(MINIMUM, .disk = 1, .origin = {0, {-1}})},
    {"mode has values", STEP(MINIMUM, .disk = 1, .mode = {0, {CLPLACE_MODE_WRAP}})},
    {"axes has values", STEP(MINIMUM, .disk = 1, .axes = {0, {[CLPLACE_MAX_RANK - 1] = 1}})},
    {"sigma", STEP(GAUSSIAN, .sigma = PAIR(1, INFINITY))},
    {"sigma", STEP(GAUSSIAN, .sigma = {0})},
    {"sigma", STEP(GAUSSIAN, .sigma = {3, {1, 1, 1}})},
    {"sigma", STEP(GAUSSIAN, .sigma = {-1, {1}})},
    {"sigma", STEP(GAUSSIAN, .sigma = {INT64_C(1) << 32 | 1, {1}})},
    {"sigma", STEP(UNIFORM, .size = EACH(3), .sigma = EACH(1))},
    {"truncate", STEP(GAUSSIAN, .sigma = EACH(1), .truncate = -1)},
    {"truncate", STEP(GAUSSIAN, .sigma = EACH(1), .truncate = NAN)},
    {"radius", STEP(GAUSSIAN, .sigma = EACH(1), .radius = EACH(-1))},
    {"size", STEP(GAUSSIAN, .sigma = EACH(1), .size = EACH(3))},
    {"size", STEP(UNIFORM, .size = EACH(0))},
    {"size", STEP(MINIMUM, .size = PAIR(3, -3))},
    {"size", STEP(MINIMUM, .size = {0})},
    {"size", STEP(MAXIMUM, .size = EACH(3), .disk = 1)},
    {"diamond", STEP(MAXIMUM, .disk = 1, .diamond = 1)},
    {"disk", STEP(MAXIMUM, .disk = -2)},
    {"origin", STEP(UNIFORM, .size = EACH(3), .origin = EACH(2))},
    {"origin", STEP(UNIFORM, .size = EACH(3), .origin = EACH(-2))},
    {"origin", STEP(UNIFORM, .size = EACH(4), .origin = PAIR(0, 2))},
    {"origin", STEP(UNIFORM, .size = EACH(3), .origin = EACH(INT64_MIN))},
    {"origin", STEP(MINIMUM, .disk = 2, .origin = EACH(3))},
    {"origin", STEP(GAUSSIAN, .sigma = EACH(1), .origin = EACH(5))},
    {"mode", STEP(UNIFORM, .size = EACH(3), .mode = EACH(5))},
    {"mode", STEP(UNIFORM, .size = EACH(3), .mode = EACH(-1))},
    {"cval", STEP(MINIMUM, .size = EACH(3), .mode = EACH(CLPLACE_MODE_CONSTANT), .cval = -1)},
    {"cval", STEP(MAXIMUM, .size = EACH(3), .mode = EACH(CLPLACE_MODE_CONSTANT), .cval = 256)},
    {"cval", STEP(MAXIMUM, .disk = 1, .mode = EACH(CLPLACE_MODE_CONSTANT), .cval = 0.5)},
    {"ax", STEP(UNIFORM, .size = EACH(3), .axes = EACH(2))},
    {"ax", STEP(UNIFORM, .size = EACH(3), .axes = EACH(-3))},
    {"ax", STEP(UNIFORM, .size = EACH(3), .axes = PAIR(1, -1))},
    {"ax", STEP(UNIFORM, .size = EACH(3), .axes = {9, {0}})},
    {"reach", STEP(GAUSSIAN, .sigma = EACH(1e300))},
    {"reach", STEP(GAUSSIAN, .sigma = EACH(1), .radius = EACH(REACH + 1))},
    {"reach", STEP(UNIFORM, .size = EACH(2 * REACH + 3))},
    {"reach", STEP(UNIFORM, .size = EACH(REACH + 2), .origin = EACH(-REACH / 2 - 1))},
    {"reach", STEP(UNIFORM, .size = EACH(INT64_MAX))},
    {"cells", STEP(MINIMUM, .disk = 3000)},
    {"cells", STEP(MINIMUM, .diamond = INT64_MAX)},
    {"cells", STEP(MEDIAN, .size = PAIR(4097, 4096))},
    {"cells", STEP(PERCENTILE, .percentile = 0, .size = EACH(4097))},
    {"cells", STEP(RANK, .rank = 0, .size = EACH(4097))},
    {"cells", STEP(STD, .size = EACH(4097))},
    {"order", STEP(GAUSSIAN, .sigma = EACH(1), .order = EACH(-1))},
    {"order", STEP(GAUSSIAN, .sigma = EACH(1), .order = PAIR(0, 33))},
    {"order", STEP(GAUSSIAN, .sigma = EACH(1), .order = {3, {0}})},
    {"order", STEP(UNIFORM, .size = EACH(3), .order = EACH(1))},
    {"percentile", STEP(PERCENTILE, .size = EACH(3))},
    {"percentile", STEP(PERCENTILE, .size = EACH(3), .percentile = 100.5)},
    {"percentile", STEP(PERCENTILE, .size = EACH(3), .percentile = -INFINITY)},
    {"percentile", STEP(MEDIAN, .size = EACH(3), .percentile = 0)},
    {"rank", STEP(RANK, .size = EACH(3))},
    {"rank", STEP(RANK, .size = EACH(3), .rank = -2)},
    {"rank", STEP(RANK, .size = EACH(3), .rank = 9)},
    {"rank", STEP(RANK, .disk = 1, .rank = 5)},
    {"rank", STEP(RANK, .size = EACH(3), .rank = INT64_MAX)},
    {"rank", STEP(MEDIAN, .size = EACH(3), .rank = 0)},
    {"weights", STEP(CORRELATE, .cval = 0)},
    {"size", STEP(STD, .size = {0})},
    {"origin", STEP(MEDIAN, .size = EACH(4), .origin = EACH(2))},
    {"origin", STEP(CLOSING, .size = EACH(4), .origin = EACH(2))},
    {"cval", STEP(MEDIAN, .size = EACH(3), .mode = EACH(CLPLACE_MODE_CONSTANT), .cval = NAN)},
    {"cval", STEP(OPENING, .size = EACH(3), .mode = EACH(CLPLACE_MODE_CONSTANT), .cval = -1)},
    {"operation", STEP(UNIFORM, .op = 0, .size = EACH(3))},
    {"operation", STEP(UNIFORM, .op = 1000, .size = EACH(3))},
    {"reserved", STEP(UNIFORM, .size = EACH(3), .reserved = 1)},
};

/* Each lies just inside a limit. */
static const clplace_step right_steps[] = {
    STEP(UNIFORM, .size = EACH(4), .origin = PAIR(-2, 1)),
    STEP(UNIFORM, .size = PAIR(1, 2 * REACH + 1)),
    STEP(UNIFORM, .size = EACH(3), .mode = EACH(CLPLACE_MODE_CONSTANT), .cval = -0.5),
    STEP(MAXIMUM, .size = EACH(3), .mode = EACH(CLPLACE_MODE_CONSTANT), .cval = 255),
    STEP(MAXIMUM, .size = EACH(3), .axes = PAIR(-1, -2)),
    STEP(MINIMUM, .disk = 2047),
    STEP(GAUSSIAN, .sigma = EACH(1), .order = EACH(32)),
    STEP(PERCENTILE, .size = EACH(3), .percentile = -100),
    STEP(RANK, .disk = 1, .rank = 4),
    STEP(STD, .size = EACH(4096), .mode = EACH(CLPLACE_MODE_CONSTANT), .cval = -0.5),
    STEP(OPENING, .size = EACH(4097)),
};

START_TEST(refuses_a_wrong_step)
{
    assert_refused(run_step(wrong_steps[_i].step), wrong_steps[_i].name);
}
END_TEST

START_TEST(accepts_a_step_at_a_limit)
{
    ck_assert_msg(run_step(right_steps[_i]) == CLPLACE_ERROR_NO_DEVICE, "%s",
                  clplace_error_message());
}
END_TEST

START_TEST(refuses_options_that_it_would_ignore)
{
    const clplace_step step = clplace_step_gaussian(1);
    clplace_array *array = zeros(CLPLACE_UINT8, 4, 5);
    clplace_filter_options options = clplace_filter_options_default();
    options.output_start.values[1] = 1;
    assert_refused(clplace_filter(runtime, &step, 1, array, array, &options, NULL),
                   "output_start has values");
    options = clplace_filter_options_default();
    options.reserved_2 = 1;
    assert_refused(clplace_filter(runtime, &step, 1, array, array, &options, NULL), "reserved");
}
END_TEST

START_TEST(refuses_an_empty_footprint)
{
    clplace_step step = STEP(MAXIMUM, .footprint = zeros(CLPLACE_UINT8, 3, 3));
    assert_refused(run_step(step), "footprint");
    step.footprint = zeros(CLPLACE_UINT8, 0, 3);
    assert_refused(run_step(step), "footprint");
}
END_TEST

START_TEST(refuses_a_huge_footprint)
{
    clplace_step step = STEP(MAXIMUM, .footprint = ones(4097, 4096));
    assert_refused(run_step(step), "footprint");
    step.footprint = ones(1 << 20, 1 << 20);
    assert_refused(run_step(step), "footprint");
}
END_TEST

START_TEST(refuses_a_footprint_that_does_not_fit_the_step)
{
    const clplace_array *box = ones(3, 3);
    assert_refused(run_step((clplace_step)STEP(MAXIMUM, .footprint = box, .size = EACH(3))),
                   "footprint");
    assert_refused(run_step((clplace_step)STEP(MAXIMUM, .footprint = box, .axes = EACH(0))),
                   "footprint");
}
END_TEST

START_TEST(refuses_wrong_weights)
{
    double values[][4] = {{1, 1, NAN, 1}, {1, -INFINITY, 1, 1}, {DBL_MAX, -DBL_MAX, 1, 1}};
    clplace_step step = clplace_step_default(CLPLACE_OP_CONVOLVE);
    step.weights = wrap(values[_i], CLPLACE_FLOAT64, 2, (int64_t[]){2, 2}, NULL);
    assert_refused(run_step(step), "weights");
    step.weights = wrap(values[_i], CLPLACE_FLOAT64, 2, (int64_t[]){1, 4}, NULL);
    assert_refused(run_step(step), "weights");
}
END_TEST

START_TEST(refuses_weights_that_do_not_fit_the_step)
{
    const clplace_array *box = ones(3, 3);
    const clplace_step steps[] = {
        STEP(CORRELATE, .weights = box, .axes = EACH(0)),
        STEP(CORRELATE, .weights = ones(0, 3)),
        STEP(CORRELATE, .weights = ones(1 << 20, 1 << 20)),
        STEP(UNIFORM, .weights = box, .size = EACH(3)),
    };
    assert_refused(run_step(steps[_i]), "weights");
}
END_TEST

START_TEST(refuses_a_wrong_output)
{
    const clplace_step step = clplace_step_gaussian(1);
    clplace_array *input = zeros(CLPLACE_UINT8, 4, 5);
    assert_refused(clplace_filter(runtime, &step, 1, input, zeros(CLPLACE_UINT8, 5, 4), NULL, NULL),
                   "shape");
    assert_refused(clplace_filter(runtime, &step, 1, input, ones(4, 5), NULL, NULL), "output");

    static const uint8_t cells[20];
    clplace_array *constant = NULL;
    assert_ok(
        clplace_array_wrap_const(cells, CLPLACE_UINT8, 2, (int64_t[]){4, 5}, NULL, &constant));
    assert_refused(clplace_filter(runtime, &step, 1, input, constant, NULL, NULL), "output");
    clplace_array_release(constant);

    static uint8_t shared[20];
    const int64_t crowded[][2] = {{0, 1}, {1, 1}, {-4, 1}};
    for (size_t i = 0; i < CLP_COUNT(crowded); i++) {
        uint8_t *first = shared + (crowded[i][0] < 0 ? 12 : 0);
        clplace_array *output = wrap(first, CLPLACE_UINT8, 2, (int64_t[]){4, 5}, crowded[i]);
        assert_refused(clplace_filter(runtime, &step, 1, input, output, NULL, NULL), "overlap");
    }
}
END_TEST

START_TEST(refuses_wrong_options)
{
    const clplace_step step = clplace_step_gaussian(1);
    clplace_array *array = zeros(CLPLACE_FLOAT32, 4, 5);
    clplace_filter_options options[4];
    for (size_t i = 0; i < CLP_COUNT(options); i++)
        options[i] = clplace_filter_options_default();
    options[0].input_mask = zeros(CLPLACE_UINT8, 4, 6);
    options[1].input_mask = zeros(CLPLACE_FLOAT32, 4, 5);
    options[2].output_mask = zeros(CLPLACE_UINT8, 5, 5);
    options[3].nan_policy = (clplace_nan_policy)3;
    const char *const names[] = {"mask", "mask", "mask", "policy"};
    for (size_t i = 0; i < CLP_COUNT(options); i++)
        assert_refused(clplace_filter(runtime, &step, 1, array, array, &options[i], NULL),
                       names[i]);
}
END_TEST

START_TEST(refuses_absent_arguments)
{
    const clplace_step step = clplace_step_gaussian(1);
    clplace_array *array = zeros(CLPLACE_FLOAT32, 4, 5);
    assert_refused(clplace_filter(NULL, &step, 1, array, array, NULL, NULL), "runtime");
    assert_refused(clplace_filter(runtime, NULL, 1, array, array, NULL, NULL), "step");
    assert_refused(clplace_filter(runtime, &step, 0, array, array, NULL, NULL), "step");
    assert_refused(clplace_filter(runtime, &step, 1, NULL, array, NULL, NULL), "input");
    assert_refused(clplace_filter(runtime, &step, 1, array, NULL, NULL, NULL), "output");
}
END_TEST

START_TEST(refuses_a_wrong_step_late_in_a_chain_or_on_an_empty_array)
{
    const clplace_step steps[] = {clplace_step_gaussian(1), clplace_step_gaussian(-1)};
    clplace_array *array = zeros(CLPLACE_FLOAT32, 4, 5);
    assert_refused(clplace_filter(runtime, steps, 2, array, array, NULL, NULL), "sigma");
    array = zeros(CLPLACE_FLOAT32, 0, 5);
    assert_refused(clplace_filter(runtime, steps, 2, array, array, NULL, NULL), "sigma");
}
END_TEST

static const struct {
    const char *name;
    clplace_type type;
    int rank;
    int64_t shape[CLPLACE_MAX_RANK + 1];
    const int64_t *strides;
} wrong_arrays[] = {
    {"type", 0, 1, {1}, NULL},
    {"type", 99, 1, {1}, NULL},
    {"rank", CLPLACE_UINT8, 0, {1}, NULL},
    {"rank", CLPLACE_UINT8, 9, {1, 1, 1, 1, 1, 1, 1, 1, 1}, NULL},
    {"negative", CLPLACE_UINT8, 2, {2, -1}, NULL},
    {"large", CLPLACE_FLOAT64, 2, {INT64_C(1) << 31, INT64_C(1) << 31}, NULL},
    {"large", CLPLACE_UINT8, 1, {3}, (const int64_t[]){INT64_MAX}},
    {"large", CLPLACE_UINT8, 1, {3}, (const int64_t[]){INT64_MIN}},
};

START_TEST(refuses_a_wrong_array)
{
    double cell = 0;
    clplace_array *array = NULL;
    assert_refused(clplace_array_wrap(&cell, wrong_arrays[_i].type, wrong_arrays[_i].rank,
                                      wrong_arrays[_i].shape, wrong_arrays[_i].strides, &array),
                   wrong_arrays[_i].name);
    ck_assert_ptr_null(array);
}
END_TEST

START_TEST(refuses_cells_without_memory)
{
    clplace_array *array = NULL;
    assert_refused(clplace_array_wrap(NULL, CLPLACE_UINT8, 1, (int64_t[]){1}, NULL, &array),
                   "NULL");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    add_table_test(tests, refuses_a_wrong_step, wrong_steps);
    add_table_test(tests, accepts_a_step_at_a_limit, right_steps);
    tcase_add_test(tests, refuses_options_that_it_would_ignore);
    tcase_add_test(tests, refuses_an_empty_footprint);
    tcase_add_test(tests, refuses_a_huge_footprint);
    tcase_add_test(tests, refuses_a_footprint_that_does_not_fit_the_step);
    tcase_add_loop_test(tests, refuses_wrong_weights, 0, 3);
    tcase_add_loop_test(tests, refuses_weights_that_do_not_fit_the_step, 0, 4);
    tcase_add_test(tests, refuses_a_wrong_output);
    tcase_add_test(tests, refuses_wrong_options);
    tcase_add_test(tests, refuses_absent_arguments);
    tcase_add_test(tests, refuses_a_wrong_step_late_in_a_chain_or_on_an_empty_array);
    add_table_test(tests, refuses_a_wrong_array, wrong_arrays);
    tcase_add_test(tests, refuses_cells_without_memory);
}
