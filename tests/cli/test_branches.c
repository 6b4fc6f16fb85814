/* Branches, formulas and lengths in metres, on NPY files alone. */
#include "cli/folders.h"
#include "cli/running.h"

#include <jansson.h>
#include <math.h>
#include <sys/resource.h>
#include <unistd.h>

#define TWO MAXIMUM "+ minimum --size 3 "

static array input;

static void start_test(void)
{
    enter_test_folder();
    input = ARRAY_2D(CLPLACE_FLOAT32, 70, 90);
    array_set(input, 400, NAN);
    npy_write("in.npy", input);
}

static void assert_same_file(const char *actual, const char *expected)
{
    ck_assert_msg(TEST_RUN("cmp", actual, expected).status == 0, "%s is not %s", actual, expected);
}

static const char *const branches[] = {
    "slope --units percent --cell-size 2,3",
    "median --size 5 --residual",
    "maximum --size 21 --mode wrap --dtype int16 --nodata-out -1",
    "minimum --disk 2 --dtype float64",
    "calc --expr x>50 --dtype uint8 --nodata-out 255",
};

START_TEST(a_branch_gives_what_it_gives_alone)
{
    const char *before = _i & 1 ? "minimum --size 3 ! " : "";
    const char *together = test_format("filter %s%s", before, branches[0]);
    for (size_t i = 1; i < CLP_COUNT(branches); i++)
        together = test_format("%s + %s", together, branches[i]);
    run_silently(test_format("%s in.npy 0.npy 1.npy 2.npy 3.npy 4.npy %s", together,
                             _i & 2 ? "--memory-limit 200K" : ""));
    for (size_t i = 0; i < CLP_COUNT(branches); i++) {
        run_silently(test_format("filter %s%s --overwrite in.npy alone.npy", before, branches[i]));
        assert_same_file(test_format("%zu.npy", i), "alone.npy");
    }
}
END_TEST

START_TEST(a_formula_sees_the_input_and_each_branch)
{
    run_silently(TWO "in.npy high.npy low.npy");
    run_silently(TWO "--name low-3 ! calc --expr maximum-low_3 + calc --expr input-low_3 in.npy "
                     "range.npy above.npy");
    run_silently(MAXIMUM "! calc --expr x-input in.npy below.npy");
    const array high = npy_read("high.npy", input);
    const array low = npy_read("low.npy", input);
    const struct {
        const char *path;
        array minuend, subtrahend;
    } results[] = {{"range.npy", high, low}, {"above.npy", input, low}, {"below.npy", high, input}};
    for (size_t k = 0; k < CLP_COUNT(results); k++) {
        const array actual = npy_read(results[k].path, input);
        for (int64_t i = 0; i < array_count(input); i++) {
            const float expected =
                (float)(array_get(results[k].minuend, i) - array_get(results[k].subtrahend, i));
            ck_assert(i == 400 ? isnan(array_get(actual, i)) : array_get(actual, i) == expected);
        }
    }
}
END_TEST

START_TEST(metres_need_a_cell_size)
{
    run_silently("filter maximum --size 3,7 in.npy cells.npy");
    run_silently("filter maximum --size 14m --cell-size 5,2 in.npy metres.npy");
    assert_same_file("metres.npy", "cells.npy");
    const test_process run = run_clplace("filter maximum --size 3m,7m in.npy guessed.npy");
    assert_contains(run.err, "warning: the input has no georeferencing");
    assert_same_file("guessed.npy", "cells.npy");
}
END_TEST

START_TEST(a_tilted_plane_has_one_slope_up_to_its_holes_and_borders)
{
    for (int64_t i = 0; i < array_count(input); i++) {
        const int64_t row = i / 90;
        const bool is_hole = i == 400 || (row > 30 && row < 40 && i % 90 > 20 && i % 90 < 33);
        array_set(input, i, is_hole ? NAN : 4000 + 3 * (double)row + 8 * (double)(i % 90));
    }
    npy_write("in.npy", input);
    run_silently("filter slope --units percent --cell-size 2,4 --z-factor 2 in.npy out.npy");
    const array slopes = npy_read("out.npy", input);
    for (int64_t i = 0; i < array_count(input); i++) {
        if (isnan(array_get(input, i)))
            ck_assert(isnan(array_get(slopes, i)));
        else
            ck_assert_ldouble_eq_tol(array_get(slopes, i), 500, 1e-4);
    }
}
END_TEST

START_TEST(clipping_is_told_for_each_output)
{
    npy_write("in.npy", (array){CLPLACE_INT16, 1, {4}, (int16_t[]){1, 200, 300, -5}});
    const test_process run = run_clplace("filter calc --expr x --dtype uint8 + calc --expr x + "
                                         "calc --expr -x --dtype uint16 in.npy a.npy b.npy c.npy");
    assert_contains(run.err, "a.npy: 2 cells lie beyond the range of uint8");
    assert_contains(run.err, "c.npy: 3 cells lie beyond the range of uint16");
    ck_assert_ptr_null(strstr(run.err, "b.npy"));
}
END_TEST

START_TEST(outputs_that_are_one_file_are_refused)
{
    write_text("a.npy", "old");
    ck_assert_int_eq(symlink("a.npy", "soft.npy") | link("a.npy", "hard.npy"), 0);
    ck_assert_int_eq(symlink(".", "here"), 0);
    assert_refused(TWO "--overwrite in.npy a.npy soft.npy", 2, "the same file as the output");
    assert_refused(TWO "--overwrite in.npy a.npy hard.npy", 2, "the same file as the output");
    assert_refused(TWO "in.npy new.npy here/new.npy", 2, "the same file as the output");
    make_folder("out");
    make_folder("out/maximum");
    ck_assert_int_eq(symlink("maximum", "out/minimum"), 0);
    assert_refused(TWO "--output-dir out in.npy", 2, "are one file");
}
END_TEST

START_TEST(one_output_that_cannot_be_written_keeps_back_the_others)
{
    write_text("old.npy", "old");
    npy_write("w.npy", (array){CLPLACE_UINT8, 2, {1, 1}, (uint8_t[]){1}});
    assert_refused(TWO "in.npy new.npy old.npy", 1, "cannot write 'old.npy': it exists");
    assert_refused(TWO "--overwrite in.npy old.npy absent/b.npy", 1, "folder does not exist");
    assert_refused(TWO "--dtype int16 --overwrite in.npy old.npy b.npy", 2, "give --nodata-out");
    assert_refused(MAXIMUM "+ convolve --weights w.npy --overwrite in.npy old.npy w.npy", 1,
                   "it holds the weights");
    npy_write("large.npy", ARRAY_2D(CLPLACE_UINT8, 1000, 1000));
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){3000000, 3000000}), 0);
    assert_refused(TWO "--dtype float32 --overwrite large.npy old.npy b.npy", 1, "write 'b.npy'");
    ck_assert_str_eq(test_read_file("old.npy", NULL), "old");
}
END_TEST

START_TEST(one_output_may_replace_the_input)
{
    run_silently(TWO "in.npy high.npy low.npy");
    run_silently(TWO "--overwrite in.npy in.npy other.npy");
    assert_same_file("in.npy", "high.npy");
    assert_same_file("other.npy", "low.npy");
}
END_TEST

START_TEST(a_plus_after_two_dashes_is_a_name)
{
    npy_write("+", tile(0));
    run_silently(MAXIMUM "-- + out.npy");
    assert_filtered("out.npy", 0);
}
END_TEST

START_TEST(a_folder_run_makes_only_the_outputs_that_are_new_or_stale)
{
    write_tiles(2);
    run_folder(MAXIMUM "--output-dir out/maximum a.npy", "out/maximum/a.npy||");
    run_folder(TWO "--output-dir out --jobs 2 a.npy b.npy",
               "out/minimum/a.npy out/maximum/b.npy out/minimum/b.npy|out/maximum/a.npy|");
    assert_filtered("out/maximum/b.npy", 1);
    run_folder(MAXIMUM "--name maximum --output-dir out b.npy", "|out/maximum/b.npy|");

    const char *changed =
        TWO "--residual + slope --name steep --cell-size 2 --output-dir out a.npy";
    assert_contains(run_folder(changed, "||a.npy").err, "'out/minimum/a.npy' is stale");
    ck_assert_uint_eq(count_matches("out/steep/*"), 0);
    assert_contains(run_folder(test_format("%s --update", changed),
                               "out/minimum/a.npy out/steep/a.npy|out/maximum/a.npy|")
                        .err,
                    "2 written, 1 skipped, 0 failed");
}
END_TEST

START_TEST(a_record_has_only_the_options_that_its_output_uses)
{
    write_tiles(1);
    const char *line = "filter slope + maximum --size 3 --update --output-dir out a.npy";
    const char *only_slope = "out/slope/a.npy|out/maximum/a.npy|";
    run_folder(test_format("%s --cell-size 2", line), "out/slope/a.npy out/maximum/a.npy||");
    run_folder(test_format("%s --cell-size 3", line), only_slope);
    run_folder(test_format("%s --cell-size 3 --z-factor 2", line), only_slope);
    run_folder(test_format("%s --cell-size 3 --z-factor 2 --nan fill", line),
               "out/maximum/a.npy|out/slope/a.npy|");
}
END_TEST

START_TEST(a_record_has_only_the_branches_that_its_formula_reads)
{
    write_tiles(1);
    run_silently(TWO "+ std --size 3 ! calc --expr maximum-minimum --name range + calc --expr std "
                     "--output-dir out a.npy");
    json_t *record = json_load_file("out/range/.a.npy.clplace", 0, NULL);
    json_t *expected = json_pack("{s:[{s:{s:{s:s, s:[i]}, s:{s:s, s:[i]}}}, {s:s, s:s}]}", "steps",
                                 "branches", "maximum", "op", "maximum", "size", 3, "minimum", "op",
                                 "minimum", "size", 3, "op", "calc", "expr", "maximum-minimum");
    ck_assert(json_equal(json_object_get(record, "parameters"), expected));
    ck_assert_ptr_null(json_object_get(record, "geometry"));
    json_decref(record);
    json_decref(expected);
    run_folder(TWO "! calc --expr maximum-minimum --output-dir out/range a.npy",
               "|out/range/a.npy|");
}
END_TEST

START_TEST(a_plan_takes_branches_and_writes_nothing)
{
    const char *files = _i ? "--output-dir out in.npy" : "in.npy a.npy b.npy";
    const test_process run = run_clplace(test_format("plan " TWO "%s", files));
    ck_assert_msg(run.status == 0, "%.2000s", run.err);
    assert_contains(run.out, "* none");
    ck_assert_str_eq(folder_listing(), "in.npy");
}
END_TEST

START_TEST(a_step_has_up_to_15_branches)
{
    const char *line = "filter calc --expr x --name 0";
    for (int i = 1; i < 15; i++)
        line = test_format("%s + calc --expr x+%d --name %d", line, i, i);
    assert_refused(test_format("%s + slope --output-dir out in.npy", line), 2, "at most 15");
    run_silently(test_format("%s --output-dir out in.npy", line));
    ck_assert(array_get(npy_read("out/14/in.npy", input), 0) == array_get(input, 0) + 14);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_test, NULL);
    tcase_add_loop_test(tests, a_branch_gives_what_it_gives_alone, 0, 4);
    tcase_add_test(tests, a_formula_sees_the_input_and_each_branch);
    tcase_add_test(tests, metres_need_a_cell_size);
    tcase_add_test(tests, a_tilted_plane_has_one_slope_up_to_its_holes_and_borders);
    tcase_add_test(tests, clipping_is_told_for_each_output);
    tcase_add_test(tests, outputs_that_are_one_file_are_refused);
    tcase_add_test(tests, one_output_that_cannot_be_written_keeps_back_the_others);
    tcase_add_test(tests, one_output_may_replace_the_input);
    tcase_add_test(tests, a_plus_after_two_dashes_is_a_name);
    tcase_add_test(tests, a_folder_run_makes_only_the_outputs_that_are_new_or_stale);
    tcase_add_test(tests, a_record_has_only_the_options_that_its_output_uses);
    tcase_add_test(tests, a_record_has_only_the_branches_that_its_formula_reads);
    tcase_add_loop_test(tests, a_plan_takes_branches_and_writes_nothing, 0, 2);
    tcase_add_test(tests, a_step_has_up_to_15_branches);
}
