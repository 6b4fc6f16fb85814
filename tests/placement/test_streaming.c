/* Streams, the disk route and windows all give the result of the whole array in memory. */
#include "memory/array.h"
#include "support/streams.h"

#include <clplace/clplace.h>

static clplace_status filter_on_disk(clplace_runtime *runtime, const clplace_step *steps,
                                     size_t step_count, const clplace_array *input,
                                     clplace_array *output, const clplace_filter_options *options,
                                     clplace_report *report)
{
    clplace_filter_options on_disk = *options;
    on_disk.device = "disk";
    return clplace_filter(runtime, steps, step_count, input, output, &on_disk, report);
}

static clplace_array *part_of(const clplace_array *array, const clp_region *region)
{
    if (!array)
        return NULL;
    clplace_array *part = test_alloc(sizeof *part);
    part->view = clp_view_part(&array->view, region);
    return part;
}

/* Cuts the first and the last axis a third of the way along, and makes a call for each window. */
static clplace_status filter_by_windows(clplace_runtime *runtime, const clplace_step *steps,
                                        size_t step_count, const clplace_array *input,
                                        clplace_array *output,
                                        const clplace_filter_options *options,
                                        clplace_report *report)
{
    const clp_view *view = &output->view;
    int64_t clipped_cells = 0;
    for (int number = 0; number < 4; number++) {
        clp_region window = clp_region_whole(view->rank, view->shape);
        for (int end = 0; end < 2; end++) {
            const int axis = end * (view->rank - 1);
            const int64_t third = window.count[axis] / 3;
            const bool is_second = number >> end & 1;
            window.start[axis] += is_second ? third : 0;
            window.count[axis] = is_second ? window.count[axis] - third : third;
        }
        clplace_filter_options windowed = *options;
        windowed.output_mask = part_of(options->output_mask, &window);
        windowed.output_start.count = view->rank;
        memcpy(windowed.output_start.values, window.start, sizeof window.start);
        CLP_TRY((number % 2 ? clplace_filter : test_filter_streamed)(
            runtime, steps, step_count, input, part_of(output, &window), &windowed, report));
        clipped_cells += report->clipped_cells;
    }
    report->clipped_cells = clipped_cells;
    return CLPLACE_OK;
}

static trial_filter_fn *const routes[] = {test_filter_streamed, filter_on_disk, filter_by_windows};

/* The limit is a multiple of the least that streams need, which is enough for every route. */
static int64_t count_right_tiles(trial attempt, trial_filter_fn *route, clplace_runtime *starved,
                                 double generosity)
{
    if (route != filter_on_disk)
        attempt.layout_seed = 0;
    attempt.filter = filter_on_disk;
    const double limit = generosity * (double)test_least_memory(&attempt, starved);
    clplace_runtime *runtime = test_runtime(CLPLACE_SCHEDULE_CPU, test_format("%.0f", limit));
    attempt.filter = route;
    trial_outcome outcome;
    ck_assert_msg(trial_run(&attempt, runtime, &outcome), "limit %.0f: %s", limit, outcome.problem);
    trial_outcome_clear(&outcome);
    clplace_runtime_release(runtime);
    return outcome.report.tiles;
}

enum {
    SEEDS = 60
};

START_TEST(random_trials)
{
    clplace_runtime *starved = test_runtime(CLPLACE_SCHEDULE_CPU, "1");
    int tiled = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        trial drawn;
        ck_assert(trial_draw(&drawn, &test_tiled_family, (uint64_t)seed));
        tiled += count_right_tiles(drawn, routes[_i], starved, 1 + seed % 4 * 0.25) > 1;
        trial_clear(&drawn);
    }
    ck_assert_int_gt(tiled, SEEDS / 3);
    clplace_runtime_release(starved);
}
END_TEST

/* A halo that wraps comes from the far side of the input, not of the tile or the window. */
START_TEST(chains_with_every_pair_of_modes)
{
    clplace_runtime *starved = test_runtime(CLPLACE_SCHEDULE_CPU, "1");
    trial attempt =
        test_heights_trial((clplace_step)STEP(UNIFORM, .size = EACH(3), .cval = -50), 19, 23);
    attempt.job.steps[1] = (clplace_step)STEP(MAXIMUM, .size = EACH(4), .cval = 2000);
    attempt.job.step_count = 2;
    for (int64_t mode = 0; mode <= CLPLACE_MODE_CONSTANT; mode++) {
        attempt.job.steps[0].mode = (clplace_integers)PAIR(mode, CLPLACE_MODE_WRAP);
        attempt.job.steps[1].mode = (clplace_integers)PAIR(CLPLACE_MODE_CONSTANT - mode, mode);
        ck_assert_int_gt(count_right_tiles(attempt, routes[_i], starved, 2), 1);
    }
    clplace_runtime_release(starved);
}
END_TEST

static clplace_array *wrap_floats(float *cells, int64_t rows, int64_t columns)
{
    clplace_array *array = test_alloc(sizeof *array);
    array->view = clp_view_dense(cells, CLPLACE_FLOAT32, 2, (const int64_t[]){rows, columns});
    return array;
}

/* Both ends of the copy are views that outlive their streams' own handles. */
START_TEST(slices_and_transposes_are_boxes_of_the_stream)
{
    float from[4][5];
    float to[3][4] = {{0}};
    for (int i = 0; i < 20; i++)
        from[i / 5][i % 5] = (float)i;
    test_stream *source = test_stream_over(wrap_floats(from[0], 4, 5), NULL);
    test_stream *target = test_stream_over(wrap_floats(to[0], 3, 4), NULL);
    clplace_array *columns = NULL;
    clplace_array *input = NULL;
    clplace_array *output = NULL;
    assert_ok(clplace_array_slice(source->array, 1, 2, 2, 1, &columns));
    assert_ok(clplace_array_transpose(columns, NULL, &input));
    assert_ok(clplace_array_slice(target->array, 0, 1, 2, 1, &output));
    clplace_array_release(columns);
    test_stream_close(source);
    test_stream_close(target);

    clplace_runtime *runtime = test_runtime(CLPLACE_SCHEDULE_CPU, NULL);
    assert_ok(clplace_convert(runtime, input, output, NULL, NULL));
    const float expected[3][4] = {{0, 0, 0, 0}, {2, 7, 12, 17}, {3, 8, 13, 18}};
    assert_same_bytes(to, expected, sizeof to);
    ck_assert_int_eq(source->moved_cells, 8);
    clplace_array_release(input);
    clplace_array_release(output);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(a_stream_goes_to_a_device_array_and_back)
{
    const trial heights = test_heights_trial(clplace_step_gaussian(1), 40, 50);
    float *cells = test_alloc(2000 * sizeof *cells);
    test_stream *source = test_stream_over(wrap_floats((float *)heights.job.input, 40, 50), NULL);
    test_stream *target = test_stream_over(wrap_floats(cells, 40, 50), NULL);
    clplace_runtime *runtime = test_runtime(CLPLACE_SCHEDULE_CPU, "16K");
    clplace_array *resident = NULL;
    assert_ok(clplace_array_upload(runtime, NULL, CLPLACE_FLOAT32, source->array, &resident));
    assert_ok(clplace_array_download(resident, target->array));
    assert_same_bytes(cells, heights.job.input, 2000 * sizeof *cells);
    ck_assert(source->calls > 1 && target->calls > 1);
    clplace_array_release(resident);
    clplace_runtime_release(runtime);
    test_stream_close(source);
    test_stream_close(target);
}
END_TEST

START_TEST(matmul_takes_streams_in_panels)
{
    enum {
        SIDE = 48,
        CELLS = SIDE * SIDE
    };
    const float *heights = test_heights_trial(clplace_step_gaussian(1), SIDE, SIDE).job.input;
    float *reversal = test_alloc(CELLS * sizeof *reversal);
    float *product = test_alloc(CELLS * sizeof *product);
    for (int i = 1; i <= SIDE; i++)
        reversal[i * (SIDE - 1)] = 1;
    test_stream *a = test_stream_over(wrap_floats((float *)heights, SIDE, SIDE), NULL);
    test_stream *b = test_stream_over(wrap_floats(reversal, SIDE, SIDE), NULL);
    test_stream *c = test_stream_over(wrap_floats(product, SIDE, SIDE), NULL);
    clplace_runtime *runtime = test_runtime(CLPLACE_SCHEDULE_CPU, "60K");
    assert_ok(clplace_matmul(runtime, 1, a->array, b->array, 0, c->array, NULL, NULL));
    ck_assert_int_gt(c->calls, 1);
    for (int i = 0; i < CELLS; i++)
        ck_assert_float_eq(product[i], heights[i / SIDE * SIDE + SIDE - 1 - i % SIDE]);
    clplace_runtime_release(runtime);
    test_stream_close(a);
    test_stream_close(b);
    test_stream_close(c);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, random_trials, routes);
    add_table_test(tests, chains_with_every_pair_of_modes, routes);
    tcase_add_test(tests, slices_and_transposes_are_boxes_of_the_stream);
    tcase_add_test(tests, matmul_takes_streams_in_panels);
    tcase_add_test(tests, a_stream_goes_to_a_device_array_and_back);
}
