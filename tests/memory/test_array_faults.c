#include "faults/rig.h"
#include "memory/arrays.h"

#include <clplace/opencl.h>

#include <math.h>
#include <string.h>

static const int64_t shape[] = {20, 30};

static clplace_status erode(clplace_runtime *runtime, const clplace_array *input,
                            clplace_array *output, clplace_report *report)
{
    const clplace_step step = clplace_step_box(CLPLACE_OP_MINIMUM, 3);
    return clplace_filter(runtime, &step, 1, input, output, NULL, report);
}

static clplace_runtime *open_small_gpu(void)
{
    rig_devices("type=gpu");
    clplace_runtime_options options = clplace_runtime_options_default();
    options.memory_limit = "60K";
    return rig_open(&options);
}

START_TEST(arrays_move_between_devices_and_must_meet_on_one)
{
    rig_devices("type=gpu; type=gpu");
    clplace_runtime *runtime = rig_open(NULL);
    const clplace_array *host = test_terrain(CLPLACE_FLOAT32, shape);
    clplace_array *first = test_upload(runtime, host);
    const clplace_array *view = test_slice(first, 1, 29, 10, -3);
    clplace_array *second = NULL;
    assert_ok(clplace_array_upload(runtime, "gpu:1", CLPLACE_FLOAT32, first, &second));
    assert_same_elements(test_keep(second), host);
    assert_refused(erode(runtime, first, second, NULL), CLPLACE_ERROR_ARGUMENT,
                   "the output is on gpu:1, but the input is on gpu:0");
    assert_ok(clplace_array_move(first, "gpu:1"));
    ck_assert_str_eq(clplace_array_device(view), "gpu:1");
    assert_same_elements(view, test_slice(host, 1, 29, 10, -3));

    clplace_elementwise_options options = clplace_elementwise_options_default();
    options.device = "cpu";
    assert_refused(clplace_convert(runtime, first, second, &options, NULL), CLPLACE_ERROR_ARGUMENT,
                   "the arrays are on gpu:1, but the call asks for 'cpu'");
    test_release_arrays(runtime);
}
END_TEST

/* To another array, to a part of one, and in place. */
START_TEST(the_output_follows_a_fallback)
{
    rig_devices("type=gpu build=fail program=filters");
    clplace_runtime *runtime = rig_open(NULL);
    clplace_array *hosts[] = {test_terrain(CLPLACE_FLOAT32, shape),
                              test_terrain(CLPLACE_FLOAT32, SHAPE(_i == 1 ? 25 : 20, 30))};
    clplace_array *devices[] = {test_upload(runtime, hosts[0]), test_upload(runtime, hosts[1])};
    const int input = _i == 2;
    clplace_report report = clplace_report_default();
    assert_ok(erode(runtime, devices[input], test_slice(devices[1], 0, 0, 20, 1), &report));
    ck_assert(report.fell_back);
    ck_assert_str_eq(clplace_array_device(devices[0]), "gpu:0");
    ck_assert_str_eq(clplace_array_device(devices[1]), "cpu");
    assert_ok(erode(runtime, hosts[input], test_slice(hosts[1], 0, 0, 20, 1), NULL));
    assert_same_elements(devices[1], hosts[1]);
    test_release_arrays(runtime);
}
END_TEST

static clplace_status subtract(clplace_runtime *runtime, const clplace_array *left,
                               const clplace_array *right, clplace_array *output)
{
    return clplace_binary(runtime, CLPLACE_SUBTRACT, clplace_value_array(left),
                          clplace_value_array(right), output, NULL, NULL);
}

/* Call `number` of those that take two inputs, or one, and an output. All are square. */
static clplace_status combine(clplace_runtime *runtime, int number, clplace_array *const *arrays)
{
    if (number == 0)
        return subtract(runtime, arrays[0], arrays[1], arrays[2]);
    if (number == 1)
        return clplace_convert(runtime, arrays[1], test_transpose(arrays[2]), NULL, NULL);
    if (number == 2)
        return erode(runtime, arrays[1], arrays[2], NULL);
    clplace_matmul_options options = clplace_matmul_options_default();
    options.backend = CLPLACE_BACKEND_NATIVE;
    return clplace_matmul(runtime, 1, arrays[0], arrays[1], 1, arrays[2], &options, NULL);
}

/* Each of the three arrays takes its turn as the one that found the GPU full. */
START_TEST(operands_that_a_fallback_has_separated_meet_and_stay)
{
    clplace_runtime *runtime = open_small_gpu();
    clplace_array *hosts[3];
    clplace_array *arrays[3];
    const int stray = _i % 3;
    for (int i = 0; i < 3; i++) {
        clplace_array *filler = NULL;
        if (i == stray)
            assert_ok(clplace_array_empty(runtime, NULL, CLPLACE_UINT8, 2,
                                          SHAPE(1, 60000 - 6400 * i), &filler));
        hosts[i] = test_terrain(CLPLACE_FLOAT32, SHAPE(40, 40));
        assert_ok(clplace_binary(runtime, CLPLACE_ADD, clplace_value_array(hosts[i]),
                                 clplace_value_integer(i), hosts[i], NULL, NULL));
        arrays[i] = test_upload(runtime, hosts[i]);
        clplace_array_release(filler);
    }
    assert_ok(combine(runtime, _i / 3, arrays));
    assert_ok(combine(runtime, _i / 3, hosts));
    for (int i = 0; i < 3; i++) {
        ck_assert_str_eq(clplace_array_device(arrays[i]), i == stray ? "cpu" : "gpu:0");
        assert_same_elements(arrays[i], hosts[i]);
    }
    test_release_arrays(runtime);
}
END_TEST

/* The example of docs/library.md; and with the difference in the array that stayed, or on the host.
 */
START_TEST(an_output_that_fell_back_meets_its_input)
{
    rig_devices("type=gpu build=fail program=filters spare=arithmetic; type=gpu");
    clplace_runtime_options options = clplace_runtime_options_default();
    options.device = "gpu:0";
    clplace_runtime *runtime = rig_open(&options);
    const clplace_array *host = test_terrain(CLPLACE_FLOAT32, shape);
    clplace_array *expected = test_terrain(CLPLACE_FLOAT32, shape);
    clplace_array *dem = test_upload(runtime, host);
    clplace_array *eroded = test_empty(runtime, CLPLACE_FLOAT32, shape);
    assert_ok(erode(runtime, dem, eroded, NULL));
    clplace_array *outputs[] = {eroded, dem, test_terrain(CLPLACE_FLOAT32, shape)};
    assert_ok(subtract(runtime, dem, eroded, outputs[_i]));
    ck_assert_str_eq(clplace_array_device(dem), "gpu:0");
    ck_assert_str_eq(clplace_array_device(eroded), "cpu");
    assert_ok(erode(runtime, host, expected, NULL));
    assert_ok(subtract(runtime, host, expected, expected));
    assert_same_elements(outputs[_i], expected);

    clplace_array *chosen = NULL;
    assert_ok(clplace_array_upload(runtime, "gpu:1", CLPLACE_FLOAT32, host, &chosen));
    assert_refused(subtract(runtime, eroded, dem, test_keep(chosen)), CLPLACE_ERROR_ARGUMENT,
                   "the output is on gpu:1, but the right operand is on gpu:0");
    test_release_arrays(runtime);
}
END_TEST

START_TEST(a_bundle_that_fell_back_meets_the_arrays_that_stayed)
{
    clplace_runtime *runtime = open_small_gpu();
    const clplace_array *host = test_terrain(CLPLACE_FLOAT32, SHAPE(100, 100));
    clplace_array *batch = test_upload(runtime, host);
    clplace_bundle *bundle = NULL;
    clplace_array *weight = NULL;
    assert_ok(clplace_bundle_create(runtime, &bundle));
    assert_ok(clplace_bundle_set(bundle, "weight", host));
    assert_ok(clplace_bundle_consolidate(bundle, "gpu", NULL));
    assert_ok(clplace_bundle_get(bundle, "weight", 0, &weight));
    ck_assert_str_eq(clplace_array_device(test_keep(weight)), "cpu");
    assert_ok(subtract(runtime, batch, weight, batch));
    assert_all_equal(batch, 0);
    clplace_bundle_release(bundle);
    test_release_arrays(runtime);
}
END_TEST

static cl_mem export_buffer(const clplace_array *array)
{
    cl_mem buffer = NULL;
    int64_t offset = 0;
    assert_ok(clplace_opencl_buffer(array, &buffer, &offset));
    ck_assert_int_eq(clReleaseMemObject(buffer), CL_SUCCESS);
    return buffer;
}

/* A filter to the whole array, to a part with gaps, and in place; and arithmetic in place. */
START_TEST(an_exported_buffer_receives_the_result_of_a_fallback)
{
    rig_devices("type=gpu build=fail program=filters");
    clplace_runtime *runtime = rig_open(NULL);
    const int64_t columns = _i == 1 ? 60 : 30;
    clplace_array *inputs[2] = {test_terrain(CLPLACE_FLOAT32, shape)};
    clplace_array *outputs[2] = {test_terrain(CLPLACE_FLOAT32, SHAPE(20, columns))};
    inputs[1] = test_upload(runtime, inputs[0]);
    outputs[1] = test_upload(runtime, outputs[0]);
    cl_mem buffer = export_buffer(outputs[1]);
    for (int i = 1; i >= 0; i--) {
        clplace_array *part = test_slice(outputs[i], 1, 0, 30, columns / 30);
        assert_ok(_i == 3 ? subtract(runtime, part, inputs[i], part)
                          : erode(runtime, _i == 2 ? part : inputs[i], part, NULL));
    }
    ck_assert_str_eq(clplace_array_device(outputs[1]), "gpu:0");
    ck_assert_ptr_eq(export_buffer(outputs[1]), buffer);
    assert_same_elements(outputs[1], outputs[0]);
    test_release_arrays(runtime);
}
END_TEST

/* The input is spoiled on the device that the call falls back to. */
START_TEST(an_invalid_input_does_not_reach_an_exported_buffer)
{
    rig_devices("type=gpu build=fail program=filters");
    clplace_runtime *runtime = rig_open(NULL);
    const clplace_array *host = test_terrain(CLPLACE_INT16, shape);
    clplace_array *output = test_upload(runtime, host);
    clplace_array *holes = test_empty(runtime, CLPLACE_FLOAT32, shape);
    clplace_array *invalid = test_empty(runtime, CLPLACE_INT16, shape);
    assert_ok(clplace_fill(runtime, clplace_value_real(NAN), holes, NULL, NULL));
    assert_ok(erode(runtime, holes, invalid, NULL));
    ck_assert_str_eq(clplace_array_device(invalid), "cpu");
    (void)export_buffer(output);
    assert_refused(erode(runtime, invalid, output, NULL), CLPLACE_ERROR_ARGUMENT, "invalid");
    assert_same_elements(output, host);
    test_release_arrays(runtime);
}
END_TEST

START_TEST(without_fallback_a_failed_call_leaves_its_arrays_alone)
{
    rig_devices("type=gpu build=fail program=filters");
    clplace_runtime_options options = clplace_runtime_options_default();
    options.no_fallback = 1;
    clplace_runtime *runtime = rig_open(&options);
    const clplace_array *host = test_terrain(CLPLACE_FLOAT32, shape);
    clplace_array *array = test_upload(runtime, host);
    assert_refused(erode(runtime, array, array, NULL), CLPLACE_ERROR_BUILD, "gpu:0");
    ck_assert_str_eq(clplace_array_device(array), "gpu:0");
    assert_same_elements(array, host);
    test_release_arrays(runtime);
}
END_TEST

START_TEST(a_device_without_doubles_takes_them_in_as_floats)
{
    rig_devices("type=gpu doubles=0");
    clplace_runtime *runtime = rig_open(NULL);
    const clplace_array *host = test_terrain(CLPLACE_FLOAT64, shape);
    clplace_array *narrow = NULL;
    assert_ok(clplace_array_upload(runtime, NULL, CLPLACE_FLOAT32, host, &narrow));
    ck_assert_str_eq(clplace_array_device(test_keep(narrow)), "gpu:0");
    assert_same_elements(narrow, host);

    clplace_array *wide = test_upload(runtime, host);
    assert_ok(clplace_unary(runtime, CLPLACE_ABS, wide, wide, NULL, NULL));
    ck_assert_str_eq(clplace_array_device(wide), "cpu");
    assert_same_elements(wide, host);
    test_release_arrays(runtime);
}
END_TEST

START_TEST(a_lost_device_never_gives_wrong_numbers)
{
    rig_devices("type=gpu lost-after=1");
    clplace_runtime *runtime = rig_open(NULL);
    clplace_array *host = test_terrain(CLPLACE_FLOAT32, shape);
    const clplace_array *input = test_upload(runtime, host);
    clplace_array *output = test_empty(runtime, CLPLACE_FLOAT32, shape);
    clplace_status status = CLPLACE_OK;
    for (int i = 0; i < 3 && status == CLPLACE_OK; i++)
        status = erode(runtime, input, output, NULL);
    if (status == CLPLACE_OK)
        status = clplace_array_synchronize(output);
    assert_ok(erode(runtime, host, host, NULL));
    if (status == CLPLACE_OK)
        assert_same_elements(output, host);
    else
        ck_assert_int_ne(clplace_array_download(output, host), CLPLACE_OK);
    ck_assert_int_gt(rig_calls("refusal 0"), 0);
    test_release_arrays(runtime);
}
END_TEST

/* Through a call that falls back, and through a move. */
START_TEST(a_lost_device_takes_no_other_with_it)
{
    rig_devices("type=gpu lost-after=0; type=gpu");
    clplace_runtime *runtime = rig_open(NULL);
    clplace_array *host = test_terrain(CLPLACE_FLOAT32, shape);
    clplace_array *input = test_upload(runtime, host);
    clplace_array *output = test_empty(runtime, CLPLACE_FLOAT32, shape);
    assert_ok(erode(runtime, host, host, NULL));
    ck_assert_int_eq(_i ? clplace_array_move(input, "gpu:1") : erode(runtime, input, output, NULL),
                     CLPLACE_ERROR_DEVICE_LOST);
    ck_assert_msg(strstr(clplace_error_message(), "gpu:0") == clplace_error_message(), "%s",
                  clplace_error_message());
    ck_assert_int_eq(rig_describe(runtime, "gpu:1").state, CLPLACE_STATE_OK);
    ck_assert_int_ne(rig_describe(runtime, "cpu").state, CLPLACE_STATE_FAILED);
    test_release_arrays(runtime);
}
END_TEST

START_TEST(an_array_that_fits_only_once_is_filtered_in_place)
{
    clplace_runtime *runtime = open_small_gpu();
    clplace_array *host = test_terrain(CLPLACE_FLOAT32, SHAPE(100, 100));
    clplace_array *array = test_upload(runtime, host);
    assert_ok(erode(runtime, array, array, NULL));
    assert_ok(erode(runtime, host, host, NULL));
    ck_assert_str_eq(clplace_array_device(array), "gpu:0");
    assert_same_elements(array, host);
    test_release_arrays(runtime);
}
END_TEST

static void leave_idle_buffer(clplace_runtime *runtime)
{
    clplace_array *large = NULL;
    assert_ok(clplace_array_empty(runtime, NULL, CLPLACE_UINT8, 2, SHAPE(1, 100000), &large));
    clplace_array_release(large);
}

START_TEST(lack_of_memory_empties_the_pool_first)
{
    rig_devices("type=gpu free=100000 buffer=100001");
    clplace_runtime *runtime = rig_open(NULL);
    const clplace_array *input = test_upload(runtime, test_terrain(CLPLACE_FLOAT32, shape));
    clplace_array *output = test_empty(runtime, CLPLACE_FLOAT32, shape);
    leave_idle_buffer(runtime);
    ck_assert_int_eq(test_pool(runtime).idle_bytes, 100001); /* not rounded past the largest */
    clplace_report report = clplace_report_default();
    assert_ok(erode(runtime, input, output, &report));
    ck_assert_int_eq(rig_calls("refusal 0"), 1);
    ck_assert_str_eq(report.devices, "gpu:0");
    ck_assert_int_eq(report.tiles, 1);
    test_release_arrays(runtime);
}
END_TEST

/* In an upload, and in a move. */
START_TEST(so_does_lack_of_memory_in_a_transfer)
{
    rig_devices("type=gpu upload-free=100000");
    clplace_runtime *runtime = rig_open(NULL);
    const clplace_array *host = test_terrain(CLPLACE_FLOAT32, shape);
    leave_idle_buffer(runtime);
    clplace_array *array = NULL;
    assert_ok(clplace_array_upload(runtime, _i ? "cpu" : "gpu", CLPLACE_FLOAT32, host, &array));
    if (_i)
        assert_ok(clplace_array_move(array, "gpu"));
    ck_assert_str_eq(clplace_array_device(test_keep(array)), "gpu:0");
    assert_same_elements(array, host);
    test_release_arrays(runtime);
}
END_TEST

/* On a whole array; and on a view, whose gathering fits and whose sum does not. */
START_TEST(a_refused_launch_does_not_spoil_arithmetic_in_place)
{
    rig_devices(_i ? "type=gpu free=112000" : "type=gpu free=100000");
    clplace_runtime *runtime = rig_open(NULL);
    clplace_array *array = test_empty(runtime, CLPLACE_FLOAT32, shape);
    assert_ok(clplace_fill(runtime, clplace_value_real(3), array, NULL, NULL));
    leave_idle_buffer(runtime);
    clplace_array *view = _i ? test_slice(array, 1, 29, 30, -1) : array;
    assert_ok(clplace_binary(runtime, CLPLACE_ADD, clplace_value_array(view), clplace_value_real(4),
                             view, NULL, NULL));
    ck_assert_int_eq(rig_calls("refusal 0"), 1);
    ck_assert_str_eq(clplace_array_device(array), "gpu:0");
    assert_all_equal(array, 7);
    test_release_arrays(runtime);
}
END_TEST

/* Its kernel is accepted, and fails afterwards. */
START_TEST(arithmetic_in_place_is_not_repeated_once_it_has_started)
{
    rig_devices("type=gpu launch=silent program=arithmetic trials=pass");
    /* Only a runtime's first launch of a program is waited for, so another one takes the trial. */
    clplace_runtime *runtime = rig_open(NULL);
    clplace_array *host = test_terrain(CLPLACE_FLOAT32, shape);
    assert_ok(clplace_unary(runtime, CLPLACE_SQRT, host, host, NULL, NULL));
    test_release_arrays(runtime);
    runtime = rig_open(NULL);
    clplace_array *array = test_upload(runtime, test_terrain(CLPLACE_FLOAT32, shape));
    assert_refused(clplace_unary(runtime, CLPLACE_SQRT, array, array, NULL, NULL),
                   CLPLACE_ERROR_DEVICE, "gpu:0");
    assert_refused(clplace_array_synchronize(array), CLPLACE_ERROR_DEVICE, "is invalid");
    test_release_arrays(runtime);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, arrays_move_between_devices_and_must_meet_on_one);
    tcase_add_loop_test(tests, the_output_follows_a_fallback, 0, 3);
    tcase_add_loop_test(tests, operands_that_a_fallback_has_separated_meet_and_stay, 0, 12);
    tcase_add_loop_test(tests, an_output_that_fell_back_meets_its_input, 0, 3);
    tcase_add_test(tests, a_bundle_that_fell_back_meets_the_arrays_that_stayed);
    tcase_add_loop_test(tests, an_exported_buffer_receives_the_result_of_a_fallback, 0, 4);
    tcase_add_test(tests, an_invalid_input_does_not_reach_an_exported_buffer);
    tcase_add_test(tests, without_fallback_a_failed_call_leaves_its_arrays_alone);
    tcase_add_test(tests, a_device_without_doubles_takes_them_in_as_floats);
    tcase_add_test(tests, a_lost_device_never_gives_wrong_numbers);
    tcase_add_loop_test(tests, a_lost_device_takes_no_other_with_it, 0, 2);
    tcase_add_test(tests, an_array_that_fits_only_once_is_filtered_in_place);
    tcase_add_test(tests, lack_of_memory_empties_the_pool_first);
    tcase_add_loop_test(tests, so_does_lack_of_memory_in_a_transfer, 0, 2);
    tcase_add_loop_test(tests, a_refused_launch_does_not_spoil_arithmetic_in_place, 0, 2);
    tcase_add_test(tests, arithmetic_in_place_is_not_repeated_once_it_has_started);
}
