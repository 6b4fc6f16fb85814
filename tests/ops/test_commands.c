/* clplace check and clplace bench, which carry the trials to the user's machine. */
#include "check/operations/operation.h"
#include "support/support.h"

#include <jansson.h>
#include <stdlib.h>

static json_t *printed;

static void release_printed(void)
{
    json_decref(printed);
}

static void expect_json(test_process run, int status)
{
    ck_assert_msg(run.status == status, "status %d: %.1500s%.1500s", run.status, run.out, run.err);
    printed = json_loads(run.out, 0, NULL);
    ck_assert_msg(json_is_object(printed), "%.3000s", run.out);
}

static json_int_t number(const char *key)
{
    ck_assert(json_is_integer(json_object_get(printed, key)));
    return json_integer_value(json_object_get(printed, key));
}

START_TEST(check_passes_on_the_cpu)
{
    expect_json(TEST_RUN_CLPLACE("check", "--device", "cpu", "--quick", "--json"), 0);
    ck_assert_int_gt(number("passed"), 100);
    ck_assert_int_eq(number("failed") + number("unsupported"), 0);
    const json_t *device = json_object_get(printed, "device");
    ck_assert_str_eq(json_string_value(json_object_get(device, "selector")), "cpu");
}
END_TEST

START_TEST(check_reports_each_failure_with_its_parameters)
{
    const test_process run =
        TEST_RUN_CLPLACE("check", "--device", "cpu", "--only", "shapes", "--memory-limit", "1");
    ck_assert_int_eq(run.status, 1);
    assert_contains(run.out, "\ndriver ");
    assert_contains(run.out, "FAILED shapes 0: out of device memory");
    assert_contains(run.out, "; shape ");
    assert_contains(run.err, "trials failed");

    expect_json(TEST_RUN_CLPLACE("check", "--device", "cpu", "--only", "shapes", "--memory-limit",
                                 "1", "--json"),
                1);
    ck_assert_int_eq(number("passed"), 0);
    ck_assert_uint_gt(json_array_size(json_object_get(printed, "failures")), 0);
}
END_TEST

/* The driver changes a bit in the last element of each result. */
START_TEST(check_sees_one_wrong_number_in_any_family)
{
    setenv("OPENCL_LAYERS", test_variable("CLPLACE_TEST_FAULT_LAYER"), 1);
    setenv("FAULTS_DEVICES", "type=cpu launch=wrong program=filters", 1);
    expect_json(TEST_RUN_CLPLACE("check", "--quick", "--json"), 1);
    const json_t *families = json_object_get(printed, "families");
    size_t own_families = 0;
    for (int i = 0; i < clplace_operation_count(); i++)
        own_families += check_operations[i]->trial != NULL;
    ck_assert_uint_eq(json_array_size(families), 10 + own_families);
    for (size_t i = 0; i < json_array_size(families); i++) {
        const json_t *family = json_array_get(families, i);
        ck_assert_msg(json_integer_value(json_object_get(family, "failed")) > 0, "%s",
                      json_string_value(json_object_get(family, "family")));
    }
}
END_TEST

START_TEST(check_never_passes_without_a_trial)
{
    const test_process unknown = TEST_RUN_CLPLACE("check", "--only", "nothing");
    ck_assert_int_eq(unknown.status, 2);
    assert_contains(unknown.err, "'nothing' is none of filters, ");
    const test_process empty =
        TEST_RUN_CLPLACE("check", "--device", "cpu", "--quick", "--only", "wide");
    ck_assert_int_eq(empty.status, 1);
    assert_contains(empty.err, "nothing was checked");
}
END_TEST

static const char *const commands[] = {"check", "bench"};

START_TEST(the_cpu_never_stands_in_for_a_gpu)
{
    setenv("CLPLACE_VISIBLE_DEVICES", "cpu", 1);
    const test_process run = TEST_RUN_CLPLACE(commands[_i], "--device", "gpu");
    ck_assert_int_eq(run.status, 1);
    ck_assert_str_eq(run.out, "");
    assert_contains(run.err, "GPU");
}
END_TEST

START_TEST(bench_times_the_core_rows)
{
    expect_json(TEST_RUN_CLPLACE("bench", "--device", "cpu", "--size", "130", "--json"), 0);
    ck_assert_int_eq(number("size"), 130);
    const json_t *rows = json_object_get(printed, "rows");
    size_t listed = 0;
    clp_sample_cursor cursor = {.use = CLP_SAMPLES_TO_BENCH};
    for (clp_sample_call call; clp_sample_next(&cursor, &call);)
        listed++;
    ck_assert(json_array_size(rows) == listed && listed >= 13);
    for (size_t i = 0; i < json_array_size(rows); i++)
        ck_assert_double_gt(json_real_value(json_object_get(json_array_get(rows, i), "seconds")),
                            0);
    assert_contains(TEST_RUN_CLPLACE("bench", "--device", "cpu", "--size", "1").out,
                    "minimum --disk 25 ");
}
END_TEST

static const char *const wrong_sizes[] = {"0", "-4", "65537", "many"};

START_TEST(bench_refuses_a_wrong_size)
{
    const test_process run = TEST_RUN_CLPLACE("bench", "--size", wrong_sizes[_i]);
    ck_assert_int_eq(run.status, 2);
    assert_contains(run.err, "--size");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, release_printed);
    tcase_add_test(tests, check_passes_on_the_cpu);
    tcase_add_test(tests, check_reports_each_failure_with_its_parameters);
    tcase_add_test(tests, check_sees_one_wrong_number_in_any_family);
    tcase_add_test(tests, check_never_passes_without_a_trial);
    add_table_test(tests, the_cpu_never_stands_in_for_a_gpu, commands);
    tcase_add_test(tests, bench_times_the_core_rows);
    add_table_test(tests, bench_refuses_a_wrong_size, wrong_sizes);
}
