/* Every operation from the command line, alone and in chains. */
#include "cli/operations.h"
#include "raster/operations.h"

#include <math.h>

/* The files that an example names are small arrays of ones. */
START_TEST(every_example_runs)
{
    npy_write("in.npy", ARRAY_2D(CLPLACE_FLOAT32, 13, 17));
    for (cli_operation next = {0}; cli_operation_next(&next);) {
        const char *last_word = strrchr(next.info.example, ' ');
        if (last_word && strstr(last_word, ".npy"))
            npy_write(last_word + 1, (array){CLPLACE_UINT8, 2, {1, 2}, (uint8_t[]){1, 1}});
        run_silently(test_format("filter %s %s --quiet in.npy %s.npy", next.info.name,
                                 next.info.example, next.info.name));
    }
}
END_TEST

START_TEST(integers_become_floats_only_as_differences)
{
    array values = ARRAY_2D(CLPLACE_INT16, 13, 17);
    npy_write("in.npy", values);
    operation_prepare(&operations[_i]);
    run_silently(test_format("filter %s in.npy out.npy", operations[_i].line));
    const ref_job job = operation_job(&operations[_i], values);
    values.type = job.output_type;
    assert_matches_reference(npy_read("out.npy", values), &job);
}
END_TEST

/* Each operation comes first, in the middle and last. */
START_TEST(a_chain_equals_its_steps_one_by_one)
{
    const array values = ARRAY_2D(CLPLACE_FLOAT32, 23, 31);
    array_set(values, 40, NAN);
    npy_write("in.npy", values);
    npy_write("steps.npy", values);
    const char *chain = "";
    for (int i = 0; i < 3; i++) {
        const operation *step = &operations[(_i + 4 * i) % OPERATION_COUNT];
        operation_prepare(step);
        run_silently(test_format("filter %s --overwrite steps.npy steps.npy", step->line));
        chain = test_format("%s%s%s", chain, i ? " ! " : "", step->line);
    }
    run_silently(test_format("filter %s in.npy chain.npy", chain));
    const array expected = npy_read("steps.npy", values);
    const array actual = npy_read("chain.npy", values);
    for (int64_t i = 0; i < array_count(values); i++) {
        const long double cell = array_get(actual, i);
        ck_assert(isnan(cell) ? isnan(array_get(expected, i)) : cell == array_get(expected, i));
    }
}
END_TEST

/* Rounded after each step, the two would give 0 throughout. */
START_TEST(a_chain_rounds_integers_only_at_its_end)
{
    const array values = {CLPLACE_UINT8, 1, {4}, (uint8_t[]){1, 2, 3, 4}};
    npy_write("in.npy", values);
    npy_write("down.npy", (array){CLPLACE_FLOAT64, 1, {1}, (double[]){0.01}});
    npy_write("up.npy", (array){CLPLACE_INT16, 1, {1}, (int16_t[]){100}});
    run_silently("filter correlate --weights down.npy ! convolve --weights up.npy in.npy out.npy");
    assert_same_array(npy_read("out.npy", values), values);
}
END_TEST

static const struct {
    const char *line;
    int status;
    const char *message;
} refusals[] = {
    {"percentile --size 3", 2, "percentile"},
    {"percentile --size 3 --percentile 101", 2, "percentile"},
    {"rank --size 3 --rank -1", 2, "--rank"},
    {"rank --size 3 --rank 9", 2, "rank 9"},
    {"median --size 3 --rank 1", 2, "median takes no --rank"},
    {"gaussian --sigma 1 --order 33", 2, "order"},
    {"correlate", 2, "weights"},
    {"correlate --weights absent.npy", 1, "absent.npy"},
    {"correlate --weights nan.npy", 2, "not finite"},
    {"correlate --weights nan.npy --axes 0", 2, "weights"},
};

START_TEST(wrong_parameters_are_refused)
{
    npy_write("in.npy", ARRAY_2D(CLPLACE_FLOAT32, 4, 5));
    npy_write("nan.npy", (array){CLPLACE_FLOAT32, 2, {1, 2}, (float[]){1, NAN}});
    assert_refused(test_format("filter %s in.npy out.npy", refusals[_i].line), refusals[_i].status,
                   refusals[_i].message);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_test_folder, NULL);
    tcase_add_test(tests, every_example_runs);
    add_table_test(tests, integers_become_floats_only_as_differences, operations);
    add_table_test(tests, a_chain_equals_its_steps_one_by_one, operations);
    tcase_add_test(tests, a_chain_rounds_integers_only_at_its_end);
    add_table_test(tests, wrong_parameters_are_refused, refusals);
}
