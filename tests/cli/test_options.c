/* Each option of `clplace filter` reaches the library with its meaning. */
#include "cli/arrays.h"

#include <math.h>

static array with_holes(clplace_type type, long double hole)
{
    const array input = ARRAY_2D(type, 13, 17);
    for (int64_t i = 5; i < array_count(input); i += 37)
        array_set(input, i, hole);
    npy_write("in.npy", input);
    return input;
}

static void check(const char *options, array input, const ref_job *job)
{
    run_silently(test_format("filter %s --overwrite in.npy out.npy", options));
    input.type = job->output_type;
    assert_matches_reference(npy_read("out.npy", input), job);
}

START_TEST(lists_run_slowest_axis_first_and_may_be_negative)
{
    const array input = with_holes(CLPLACE_FLOAT32, NAN);
    clplace_step step = clplace_step_default(CLPLACE_OP_UNIFORM);
    step.size = (clplace_integers){2, {3, 5}};
    step.origin = (clplace_integers){2, {-1, 2}};
    step.mode = (clplace_integers){2, {CLPLACE_MODE_WRAP, CLPLACE_MODE_CONSTANT}};
    step.cval = -7.5;
    const ref_job job = job_for(input, step);
    check("uniform --size 3,5 --origin -1,2 --mode grid-wrap,constant --cval -7.5", input, &job);
}
END_TEST

START_TEST(options_may_follow_the_files)
{
    const array input = with_holes(CLPLACE_FLOAT32, NAN);
    ref_job job = job_for(input, clplace_step_gaussian(1.5));
    job.steps[0].truncate = 2;
    job.steps[0].axes = (clplace_integers){1, {-1}};
    run_silently("filter --quiet gaussian in.npy --sigma=1.5 out.npy --truncate 2 --axes -1");
    assert_matches_reference(npy_read("out.npy", input), &job);
}
END_TEST

START_TEST(any_file_name_works)
{
    const array input = ARRAY_2D(CLPLACE_FLOAT32, 4, 5);
    npy_write("-h \xC3\xA9t\xC3\xA9 %s", input);
    run_silently("filter maximum --size 1 -- '-h \xC3\xA9t\xC3\xA9 %s' '--json $(x) %n.NPY'");
    assert_same_array(npy_read("--json $(x) %n.NPY", input), input);
}
END_TEST

START_TEST(each_step_of_a_chain_has_its_own_options)
{
    const array input = with_holes(CLPLACE_FLOAT32, NAN);
    ref_job job = job_for(input, clplace_step_box(CLPLACE_OP_MAXIMUM, 3));
    job.steps[0].mode = (clplace_integers){1, {CLPLACE_MODE_WRAP}};
    job.steps[job.step_count++] = clplace_step_gaussian(1.5);
    job.residual = true;
    check("maximum --size 3 --mode wrap ! gaussian --sigma 1.5 --residual", input, &job);
}
END_TEST

START_TEST(footprint_comes_from_a_file)
{
    static const uint8_t cells[] = {1, 0, 0, 0, 1, 1};
    npy_write_raw("shape.npy", 1, "{'descr': '|b1', 'fortran_order': False, 'shape': (2, 3)}",
                  cells, sizeof cells);
    const array input = with_holes(CLPLACE_FLOAT32, NAN);
    ref_job job = job_for(input, clplace_step_default(CLPLACE_OP_MINIMUM));
    job.footprints[0] = (ref_footprint){.cells = cells, .shape = {2, 3}};
    check("minimum --footprint shape.npy", input, &job);
    assert_refused("filter minimum --footprint gone.npy in.npy x.npy", 1,
                   "cannot read the footprint 'gone.npy'");
}
END_TEST

START_TEST(nan_picks_the_rule)
{
    const array input = with_holes(CLPLACE_FLOAT32, NAN);
    ref_job job = job_for(input, clplace_step_gaussian(1.5));
    check("gaussian --sigma 1.5 --nan omit", input, &job);
    job.nan_policy = CLPLACE_NAN_FILL;
    check("gaussian --sigma 1.5 --nan fill", input, &job);
    job.nan_policy = CLPLACE_NAN_PROPAGATE;
    check("gaussian --sigma 1.5 --nan propagate", input, &job);
}
END_TEST

START_TEST(nodata_is_rounded_to_the_inputs_type_and_kept)
{
    const float nodata = -9999.9F;
    const array input = with_holes(CLPLACE_FLOAT32, nodata);
    ref_job job = job_for(input, clplace_step_gaussian(1.5));
    job.input_nodata = job.output_nodata = &nodata;
    check("gaussian --sigma 1.5 --nodata -9999.9", input, &job);
}
END_TEST

/* As doubles, each nodata would equal its neighbour. */
START_TEST(nodata_of_64_bits_is_exact)
{
    const uint64_t highest = UINT64_MAX - 1;
    const int64_t lowest = INT64_MIN + 1;
    const array input = with_holes(_i ? CLPLACE_UINT64 : CLPLACE_INT64,
                                   _i ? (long double)highest : (long double)lowest);
    array_set(input, 0, array_get(input, 5) + 1);
    npy_write("in.npy", input);
    ref_job job = job_for(input, clplace_step_box(CLPLACE_OP_MAXIMUM, 3));
    job.input_nodata = job.output_nodata = _i ? (const void *)&highest : &lowest;
    check(test_format("maximum --size 3 --nodata %.0Lf", array_get(input, 5)), input, &job);
}
END_TEST

START_TEST(residual_of_integers_is_float32_with_nan)
{
    const int16_t nodata = INT16_MAX;
    const array input = with_holes(CLPLACE_INT16, nodata);
    ref_job job = job_for(input, clplace_step_gaussian(1.5));
    job.input_nodata = &nodata;
    job.residual = true;
    job.output_type = CLPLACE_FLOAT32;
    check("gaussian --sigma 1.5 --nodata 32767 --residual", input, &job);
    assert_refused("filter gaussian --sigma 1 --nodata 0 --residual --dtype int16 in.npy x.npy", 2,
                   "--nodata-out");
}
END_TEST

START_TEST(a_sum_of_integers_is_float32_and_a_mean_is_not)
{
    const array input = {CLPLACE_UINT8, 1, {4}, (uint8_t[]){85, 85, 100, 255}};
    npy_write("in.npy", input);
    npy_write("sum.npy", (array){CLPLACE_FLOAT32, 1, {3}, (float[]){1, 1, 1}});
    npy_write("mean.npy", (array){CLPLACE_FLOAT32, 1, {3}, (float[]){1 / 3.F, 1 / 3.F, 1 / 3.F}});
    run_silently("filter correlate --weights sum.npy in.npy sum_out.npy");
    const array sums = {CLPLACE_FLOAT32, 1, {4}, (float[]){255, 270, 440, 610}};
    assert_same_array(npy_read("sum_out.npy", sums), sums);
    run_silently("filter correlate --weights mean.npy in.npy mean_out.npy");
    ck_assert_ldouble_eq(array_get(npy_read("mean_out.npy", input), 1), 90);

    const test_process run =
        run_clplace("filter correlate --weights sum.npy --dtype uint8 --json in.npy bytes.npy");
    ck_assert_int_eq(run.status, 0);
    assert_contains(run.err, "warning: 3 cells lie beyond the range of uint8, and are clipped");
    assert_contains(run.out, "\"clipped_cells\": 3");
}
END_TEST

START_TEST(flat_ground_has_no_curvature)
{
    const array flat = ARRAY_2D(CLPLACE_FLOAT32, 20, 30);
    for (int64_t i = 0; i < array_count(flat); i++)
        array_set(flat, i, 3000);
    npy_write("in.npy", flat);
    run_silently("filter gaussian --sigma 2 --order 0,2 in.npy out.npy");
    const array output = npy_read("out.npy", flat);
    for (int64_t i = 0; i < array_count(flat); i++)
        ck_assert_ldouble_eq(array_get(output, i), 0);
}
END_TEST

START_TEST(a_narrower_dtype_needs_a_nodata_that_fits)
{
    const int16_t nodata = -9999;
    const uint8_t nodata_out = 255;
    const array input = with_holes(CLPLACE_INT16, nodata);
    const char *options = "gaussian --sigma 1.5 --nodata -9999 --dtype uint8";
    assert_refused(test_format("filter %s in.npy out.npy", options), 2,
                   "uint8 cannot hold its nodata, -9999; name another with --nodata-out");
    assert_refused(test_format("filter %s --nodata-out 256 in.npy out.npy", options), 2,
                   "--nodata-out 256 is no value of the output's type, uint8");
    ref_job job = job_for(input, clplace_step_gaussian(1.5));
    job.input_nodata = &nodata;
    job.output_nodata = &nodata_out;
    job.output_type = CLPLACE_UINT8;
    check(test_format("%s --nodata-out 255", options), input, &job);
}
END_TEST

START_TEST(options_that_do_not_suit_the_input_are_wrong_usage)
{
    with_holes(CLPLACE_INT16, 0);
    assert_refused("filter maximum --size 3 --nodata 32768 in.npy x.npy", 2, "input's type, int16");
    assert_refused("filter maximum --size 3 --nodata 0.5 in.npy x.npy", 2, "input's type, int16");
    assert_refused("filter maximum --size 3,3,3 in.npy x.npy", 2, "3 values");
    assert_refused("filter maximum --size 3 --co A=B in.npy x.npy", 2, "no creation option");
    with_holes(CLPLACE_FLOAT32, NAN);
    assert_refused("filter maximum --size 3 --dtype int16 in.npy x.npy", 2, "give --nodata-out");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_test_folder, NULL);
    tcase_add_test(tests, lists_run_slowest_axis_first_and_may_be_negative);
    tcase_add_test(tests, options_may_follow_the_files);
    tcase_add_test(tests, any_file_name_works);
    tcase_add_test(tests, each_step_of_a_chain_has_its_own_options);
    tcase_add_test(tests, footprint_comes_from_a_file);
    tcase_add_test(tests, nan_picks_the_rule);
    tcase_add_test(tests, nodata_is_rounded_to_the_inputs_type_and_kept);
    tcase_add_loop_test(tests, nodata_of_64_bits_is_exact, 0, 2);
    tcase_add_test(tests, a_sum_of_integers_is_float32_and_a_mean_is_not);
    tcase_add_test(tests, flat_ground_has_no_curvature);
    tcase_add_test(tests, residual_of_integers_is_float32_with_nan);
    tcase_add_test(tests, a_narrower_dtype_needs_a_nodata_that_fits);
    tcase_add_test(tests, options_that_do_not_suit_the_input_are_wrong_usage);
}
