/* Jobs with several outputs: what they read, compute and refuse. */
#include "graph/graphs.h"

#include "check/trials/random.h"

#include <pthread.h>

static clplace_graph *branches(clplace_type type, const char *const *steps, size_t count)
{
    clplace_graph *graph = graph_create(2, NULL);
    const clplace_node x = graph_input(graph, type);
    for (size_t i = 0; i < count; i++)
        assert_ok(clplace_graph_output(graph, graph_add(graph, steps[i], x), NULL));
    return graph;
}

static const char *const three[] = {"uniform size=9", "slope", "median size=3"};

/* Gives how many cells the job read. The outputs' blocks have no common divisor along one axis. */
static int64_t stream_branches(const char *memory_limit, size_t count, int64_t *tiles)
{
    static const int64_t blocks[][2] = {{8, 16}, {4, 32}, {6, 16}};
    clplace_runtime *runtime = graph_runtime(memory_limit);
    test_stream *input =
        test_stream_over(graph_heights(CLPLACE_INT16, SHAPE(192, 256), 1), blocks[0]);
    test_stream *sinks[3];
    clplace_array *outputs[3];
    for (size_t i = 0; i < count; i++) {
        sinks[i] = test_stream_over(graph_zeros(CLPLACE_FLOAT32, SHAPE(192, 256)), blocks[i]);
        outputs[i] = sinks[i]->array;
    }
    clplace_report report = clplace_report_default();
    assert_ok(graph_run(runtime, branches(CLPLACE_INT16, three, count),
                        ARRAYS(INPUTS(input->array), outputs, count), NULL, NULL, &report));
    for (size_t i = 0; i < count; i++) {
        ck_assert(sinks[i]->split_blocks == 0 && sinks[i]->moved_cells == (int64_t)192 * 256);
        test_stream_close(sinks[i]);
    }
    ck_assert_int_eq(input->calls, *tiles = report.tiles);
    test_stream_close(input);
    clplace_runtime_release(runtime);
    return input->moved_cells;
}

START_TEST(three_outputs_read_the_input_once_and_write_whole_blocks)
{
    int64_t tiles;
    ck_assert_int_eq(stream_branches(NULL, 3, &tiles), stream_branches(NULL, 1, &tiles));
    /* Three outputs need three times the memory for the same tiles, which then have the same halo.
     */
    const int64_t by_three = stream_branches("600K", 3, &tiles);
    ck_assert_int_ge(tiles, 4);
    ck_assert_int_le(by_three, stream_branches("200K", 1, &tiles));
}
END_TEST

static int count_launches(clplace_runtime *runtime, clplace_graph *graph, clplace_job_arrays arrays)
{
    assert_ok(graph_run(runtime, graph, arrays, NULL, NULL, NULL));
    const int before = rig_calls("launch 2");
    assert_ok(graph_run(runtime, graph, arrays, NULL, NULL, NULL));
    return rig_calls("launch 2") - before;
}

START_TEST(an_input_is_decoded_once_and_a_shared_node_runs_once)
{
    graph_simulate("");
    clplace_runtime *runtime = graph_runtime(NULL);
    static const char *const steps[] = {"opening size=3", "minimum size=3", "slope"};
    clplace_array *outputs[3];
    for (int i = 0; i < 3; i++)
        outputs[i] = graph_zeros(CLPLACE_FLOAT32, SHAPE(30, 40));
    const clplace_array *x = graph_heights(CLPLACE_INT16, SHAPE(30, 40), 1);
    ck_assert_int_eq(
        count_launches(runtime, branches(CLPLACE_INT16, steps, 3), ARRAYS(INPUTS(x), outputs, 3)),
        4);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(a_float64_output_leaves_the_others_in_floats)
{
    clplace_runtime *runtime = graph_runtime(NULL);
    static const char *const steps[] = {"gaussian sigma=2", "gaussian sigma=2"};
    const clplace_array *x = graph_heights(CLPLACE_FLOAT32, SHAPE(30, 40), 1);
    clplace_array *outputs[] = {graph_zeros(CLPLACE_FLOAT32, SHAPE(30, 40)),
                                graph_zeros(CLPLACE_FLOAT64, SHAPE(30, 40))};
    assert_ok(graph_run(runtime, branches(CLPLACE_FLOAT32, steps, 2), ARRAYS(INPUTS(x), outputs, 2),
                        NULL, NULL, NULL));
    int rounded_otherwise = 0;
    for (int i = 0; i < 2; i++) {
        const clplace_type type = clplace_array_type(outputs[i]);
        assert_same_bytes(cells_of(outputs[i]),
                          cells_of(graph_apply(runtime, NULL, steps[i], x, NULL, type)),
                          (size_t)count_of(x) * clplace_type_size(type));
    }
    for (int64_t i = 0; i < count_of(x); i++)
        rounded_otherwise += (float)value_at(outputs[1], i) != value_at(outputs[0], i);
    ck_assert_int_gt(rounded_otherwise, 100);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(a_deviation_is_positive_under_a_negative_scale)
{
    clplace_runtime *runtime = graph_runtime(NULL);
    clplace_graph *graph = graph_create(1, NULL);
    clplace_input_options input = clplace_input_options_default();
    input.scale = -2;
    input.offset = 100;
    clplace_node node;
    assert_ok(clplace_graph_input(graph, CLPLACE_INT16, &input, &node));
    assert_ok(clplace_graph_output(
        graph, graph_add(graph, "calc expr=x", graph_add(graph, "std size=2", node)), NULL));
    const clplace_array *x = graph_zeros(CLPLACE_INT16, SHAPE(2));
    *(int16_t *)cells_of(x) = 6;
    clplace_array *output = graph_zeros(CLPLACE_FLOAT32, SHAPE(2));
    assert_ok(graph_run(runtime, graph, ARRAYS(INPUTS(x), OUTPUTS(output)), NULL, NULL, NULL));
    ck_assert_ldouble_eq_tol(value_at(output, 1), 6, 1e-5);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(nodata_and_cval_keep_all_their_bits)
{
    clplace_runtime *runtime = graph_runtime(NULL);
    const int64_t odd = ((int64_t)1 << 53) + 1;
    const clplace_array *x = graph_zeros(CLPLACE_INT64, SHAPE(5));
    memcpy(cells_of(x), (const int64_t[]){1, 2, odd + 2, odd + 3, 3}, sizeof(int64_t[5]));
    clplace_graph *graph = graph_create(1, NULL);
    clplace_input_options input = clplace_input_options_default();
    input.nodata = clplace_value_integer(odd + 2);
    clplace_node node;
    assert_ok(clplace_graph_input(graph, CLPLACE_INT64, &input, &node));
    const clplace_argument arguments[] = {
        clplace_argument_node("x", node), clplace_argument_value("size", clplace_value_integer(3)),
        clplace_argument_text("mode", "constant"),
        clplace_argument_value("cval", clplace_value_integer(odd)),
        clplace_argument_text("nan", "omit")};
    assert_ok(clplace_graph_add(graph, "maximum", arguments, CLP_COUNT(arguments), &node));
    clplace_output_options marked = clplace_output_options_default();
    marked.nodata = clplace_value_unsigned(UINT64_MAX);
    assert_ok(clplace_graph_output(graph, node, &marked));
    clplace_array *output = graph_zeros(CLPLACE_UINT64, SHAPE(5));
    assert_ok(graph_run(runtime, graph, ARRAYS(INPUTS(x), OUTPUTS(output)), NULL, NULL, NULL));
    const int64_t wanted[] = {odd, 2, -1, odd + 3, odd + 3};
    assert_same_bytes(cells_of(output), wanted, sizeof wanted);
    assert_refused(graph_run(runtime, graph,
                             ARRAYS(INPUTS(x), OUTPUTS(graph_zeros(CLPLACE_INT64, SHAPE(5)))), NULL,
                             NULL, NULL),
                   "int64 cannot hold");
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(each_output_has_its_own_count_of_clipped_cells)
{
    clplace_runtime *runtime = graph_runtime("16K");
    static const char *const steps[] = {"calc expr=x*2", "maximum size=3", "calc expr=x-10"};
    const clplace_array *x = graph_heights(CLPLACE_UINT8, SHAPE(50, 60), 1);
    int64_t wanted[3] = {0};
    for (int64_t i = 0; i < count_of(x); i++) {
        wanted[0] += value_at(x, i) * 2 > INT8_MAX;
        wanted[2] += value_at(x, i) < 10;
    }
    int64_t counts[3] = {-1, -1, -1};
    clplace_run_options options = clplace_run_options_default();
    options.clipped_cells = counts;
    clplace_report report = clplace_report_default();
    assert_ok(graph_run(runtime, branches(CLPLACE_UINT8, steps, 3),
                        ARRAYS(INPUTS(x), OUTPUTS(graph_zeros(CLPLACE_INT8, SHAPE(50, 60)),
                                                  graph_zeros(CLPLACE_UINT8, SHAPE(50, 60)),
                                                  graph_zeros(CLPLACE_UINT8, SHAPE(50, 60)))),
                        NULL, &options, &report));
    assert_same_bytes(counts, wanted, sizeof wanted);
    ck_assert(report.tiles > 1 && report.clipped_cells == wanted[0] + wanted[2]);
    clplace_runtime_release(runtime);
}
END_TEST

static clplace_array *channel_of(const clplace_array *picture, int channel)
{
    const int64_t *strides = clplace_array_strides(picture);
    clplace_array *array;
    assert_ok(clplace_array_wrap((char *)cells_of(picture) + channel * strides[2], CLPLACE_FLOAT32,
                                 2, clplace_array_shape(picture), strides, &array));
    return graph_keep(array);
}

START_TEST(outputs_may_interleave_and_replace_the_input_but_not_overlap)
{
    clplace_runtime *runtime = graph_runtime("16K");
    const clplace_array *picture = graph_heights(CLPLACE_FLOAT32, SHAPE(30, 40, 3), 1);
    clplace_array *outputs[] = {channel_of(picture, 0), channel_of(picture, 1),
                                channel_of(picture, 2)};
    const clplace_array *wanted[3];
    for (int i = 0; i < 3; i++)
        wanted[i] = graph_apply(runtime, NULL, three[i], outputs[0], NULL, CLPLACE_FLOAT32);
    clplace_graph *graph = branches(CLPLACE_FLOAT32, three, 3);
    assert_ok(graph_run(runtime, graph, ARRAYS(INPUTS(outputs[0]), outputs, 3), NULL, NULL, NULL));
    for (int64_t i = 0; i < count_of(picture); i++)
        ck_assert(value_at(picture, i) == value_at(wanted[i % 3], i / 3));
    outputs[2] = channel_of(picture, 1);
    assert_refused(
        graph_run(runtime, graph, ARRAYS(INPUTS(outputs[0]), outputs, 3), NULL, NULL, NULL),
        "the output at index 2 overlaps the output at index 1");
    clplace_runtime_release(runtime);
}
END_TEST

static clp_view draw_view(random_source *random, char *middle, char mark)
{
    static const clplace_type types[] = {CLPLACE_UINT8, CLPLACE_INT16, CLPLACE_FLOAT32};
    char *first = middle + random_between(random, -20, 20);
    clp_view view = {first, .type = RANDOM_PICK(random, types), .rank = 2};
    for (int axis = 0; axis < 2; axis++) {
        view.shape[axis] = random_between(random, 1, 4);
        view.strides[axis] = random_between(random, -30, 30);
    }
    for (int64_t i = 0; i < view.shape[0] * view.shape[1]; i++) {
        char *element =
            view.data + i / view.shape[1] * view.strides[0] + i % view.shape[1] * view.strides[1];
        for (size_t k = 0; k < clplace_type_size(view.type); k++)
            element[k] |= mark;
    }
    return view;
}

START_TEST(views_share_bytes_exactly_when_they_do)
{
    random_source random = {1};
    for (int round = 0; round < 5000; round++) {
        char memory[512] = {0};
        const clp_view a = draw_view(&random, memory + 256, 1);
        const clp_view b = draw_view(&random, memory + 256, 2);
        ck_assert_int_eq(clp_views_share_bytes(&a, &b), memchr(memory, 3, sizeof memory) != NULL);
    }
}
END_TEST

START_TEST(thirty_two_device_arrays_run_and_one_more_is_refused)
{
    clplace_runtime *runtime = graph_runtime(NULL);
    const clplace_array *x = graph_heights(CLPLACE_FLOAT32, SHAPE(9, 20), 1);
    const char *steps[32];
    clplace_array *arrays[33];
    for (int i = 0; i < 33; i++) {
        steps[i % 32] = test_format("calc expr=x+%d", i % 32);
        assert_ok(clplace_array_upload(runtime, NULL, CLPLACE_FLOAT32, x, &arrays[i]));
    }
    assert_refused(graph_run(runtime, branches(CLPLACE_FLOAT32, steps, 32),
                             ARRAYS(INPUTS(arrays[32]), arrays, 32), NULL, NULL, NULL),
                   "at most 32 arrays");
    assert_ok(graph_run(runtime, branches(CLPLACE_FLOAT32, steps, 31),
                        ARRAYS(INPUTS(arrays[32]), arrays, 31), NULL, NULL, NULL));
    clplace_array *got = graph_zeros(CLPLACE_FLOAT32, SHAPE(9, 20));
    for (int i = 0; i < 33; i++) {
        assert_ok(clplace_array_download(arrays[i], got));
        ck_assert(value_at(got, 77) == value_at(x, 77) + (i < 31 ? i : 0));
        clplace_array_release(arrays[i]);
    }
    clplace_runtime_release(runtime);
}
END_TEST

typedef struct caller {
    clplace_runtime *runtime;
    const clplace_job *job;
    const clplace_array *input;
    clplace_array *output;
    int failures;
} caller;

static void *call_often(void *argument)
{
    caller *own = argument;
    for (int i = 0; i < 20; i++)
        own->failures +=
            clplace_job_run(own->runtime, own->job, ARRAYS(&own->input, 1, &own->output, 1), NULL,
                            NULL) != CLPLACE_OK;
    return NULL;
}

START_TEST(threads_share_a_job_that_has_outlived_its_graph)
{
    clplace_runtime *runtime = graph_runtime(NULL);
    clplace_graph *graph;
    assert_ok(clplace_graph_create(2, NULL, &graph));
    assert_ok(clplace_graph_output(
        graph, graph_add(graph, "closing size=3", graph_input(graph, CLPLACE_INT16)), NULL));
    caller callers[2];
    for (int i = 0; i < 2; i++)
        callers[i] = (caller){runtime, .input = graph_heights(CLPLACE_INT16, SHAPE(30, 40), i),
                              graph_zeros(CLPLACE_INT16, SHAPE(30, 40))};
    clplace_job *job;
    assert_ok(clplace_job_create(
        graph, ARRAYS(INPUTS(callers[0].input), OUTPUTS(callers[0].output)), NULL, &job));
    clplace_graph_release(graph);
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) {
        callers[i].job = job;
        ck_assert_int_eq(pthread_create(&threads[i], NULL, call_often, &callers[i]), 0);
    }
    for (int i = 0; i < 2; i++) {
        pthread_join(threads[i], NULL);
        ck_assert_int_eq(callers[i].failures, 0);
        assert_same_bytes(cells_of(callers[i].output),
                          cells_of(graph_apply(runtime, NULL, "closing size=3", callers[i].input,
                                               NULL, CLPLACE_INT16)),
                          sizeof(int16_t[30][40]));
    }
    clplace_job_release(job);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(arrays_that_do_not_suit_the_job_are_refused)
{
    clplace_runtime *runtime = graph_runtime(NULL);
    clplace_array *x = graph_zeros(CLPLACE_INT16, SHAPE(4, 5));
    clplace_array *out = graph_zeros(CLPLACE_FLOAT32, SHAPE(4, 5));
    clplace_array *other = graph_zeros(CLPLACE_FLOAT32, SHAPE(5, 4));
    clplace_graph *graph = branches(CLPLACE_INT16, three, 1);
    clplace_job *job;
    assert_refused(clplace_job_create(graph, ARRAYS(INPUTS(x), OUTPUTS(out, other)), NULL, &job),
                   "reads 1 arrays and writes 1");
    assert_refused(clplace_job_create(graph, ARRAYS(INPUTS(out), OUTPUTS(out)), NULL, &job),
                   "the input is float32; it must be int16");
    assert_refused(clplace_job_create(graph, ARRAYS(INPUTS(x), OUTPUTS(other)), NULL, &job),
                   "the output has shape (5, 4)");
    assert_refused(
        clplace_job_create(
            graph, ARRAYS(INPUTS(graph_zeros(CLPLACE_INT16, SHAPE(5))), OUTPUTS(out)), NULL, &job),
        "only an expression would broadcast");
    assert_refused(clplace_job_create(branches(CLPLACE_INT16, three, 2),
                                      ARRAYS(INPUTS(x), OUTPUTS(out, other)), NULL, &job),
                   "the outputs before it have (4, 5)");
    assert_refused(clplace_job_create(branches(CLPLACE_INT16, three, 0), ARRAYS(INPUTS(x), NULL, 0),
                                      NULL, &job),
                   "no output");
    assert_ok(clplace_job_create(graph, ARRAYS(INPUTS(x), OUTPUTS(out)), NULL, &job));
    assert_refused(clplace_job_run(runtime, job, ARRAYS(INPUTS(x), OUTPUTS(other)), NULL, NULL),
                   "the job's has (4, 5)");
    assert_refused(clplace_job_run(runtime, job, ARRAYS(INPUTS(x), OUTPUTS(NULL)), NULL, NULL),
                   "the output is NULL");
    clplace_job_release(job);
    clplace_runtime_release(runtime);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, graphs_release_all);
    tcase_add_test(tests, three_outputs_read_the_input_once_and_write_whole_blocks);
    tcase_add_test(tests, an_input_is_decoded_once_and_a_shared_node_runs_once);
    tcase_add_test(tests, a_float64_output_leaves_the_others_in_floats);
    tcase_add_test(tests, a_deviation_is_positive_under_a_negative_scale);
    tcase_add_test(tests, nodata_and_cval_keep_all_their_bits);
    tcase_add_test(tests, each_output_has_its_own_count_of_clipped_cells);
    tcase_add_test(tests, outputs_may_interleave_and_replace_the_input_but_not_overlap);
    tcase_add_test(tests, views_share_bytes_exactly_when_they_do);
    tcase_add_test(tests, thirty_two_device_arrays_run_and_one_more_is_refused);
    tcase_add_test(tests, threads_share_a_job_that_has_outlived_its_graph);
    tcase_add_test(tests, arrays_that_do_not_suit_the_job_are_refused);
}
