/* A reduction counts each cell once, however the job is cut and whichever device is lost. */
#include "graph/graphs.h"

enum {
    VALUES = 6
};

static clplace_report summarize(clplace_runtime *runtime, const clplace_array *x,
                                const clplace_run_options *options, double *values)
{
    clplace_graph *graph = graph_create(clplace_array_rank(x), NULL);
    const clplace_node peaks =
        graph_add(graph, "maximum size=3", graph_input(graph, clplace_array_type(x)));
    assert_ok(clplace_graph_output(graph, graph_add(graph, "statistics", peaks), NULL));
    clplace_array *output;
    assert_ok(clplace_array_wrap(values, CLPLACE_FLOAT64, SHAPE(VALUES), NULL, &output));
    clplace_report report = clplace_report_default();
    assert_ok(graph_run(runtime, graph, ARRAYS(INPUTS(x), OUTPUTS(graph_keep(output))), NULL,
                        options, &report));
    return report;
}

/* Sums of small whole numbers are exact, so all but the deviation must be too. */
static void assert_statistics(const double *values, const clplace_array *cells)
{
    long double sum = 0;
    long double squares = 0;
    long double lowest = INFINITY;
    const int64_t count = count_of(cells);
    for (int64_t i = 0; i < count; i++) {
        sum += value_at(cells, i);
        squares += value_at(cells, i) * value_at(cells, i);
        lowest = fminl(lowest, value_at(cells, i));
    }
    ck_assert(values[0] == (double)count && values[1] == sum && values[2] == (double)(sum / count));
    ck_assert_ldouble_eq_tol(values[3], sqrtl(squares / count - sum * sum / count / count), 1e-4);
    ck_assert(values[4] == lowest && values[5] == 99);
}

START_TEST(tiles_count_once_and_their_halos_never)
{
    static const clplace_split splits[] = {CLPLACE_SPLIT_NONE, CLPLACE_SPLIT_HALO,
                                           CLPLACE_SPLIT_ROUTED};
    graph_simulate("lost-after=5");
    clplace_runtime *runtime = graph_runtime("16K");
    const clplace_array *x =
        graph_heights(_i % 2 ? CLPLACE_INT32 : CLPLACE_FLOAT32, SHAPE(150, 130), 1);
    clplace_run_options options = clplace_run_options_default();
    options.split = splits[_i / 2];
    options.device = options.split == CLPLACE_SPLIT_NONE ? "gpu:1" : "all";
    double values[VALUES];
    const clplace_report report = summarize(runtime, x, &options, values);
    ck_assert(report.fell_back && report.tiles > 8);
    assert_statistics(values,
                      graph_apply(runtime, NULL, "maximum size=3", x, NULL, CLPLACE_FLOAT64));
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(threads_do_not_change_the_order_of_merging)
{
    graph_simulate("");
    clplace_runtime *runtime = graph_runtime("16K");
    const clplace_array *x =
        graph_apply(runtime, NULL, "calc expr=x/7*1e6",
                    graph_heights(CLPLACE_FLOAT64, SHAPE(150, 130), 1), NULL, CLPLACE_FLOAT64);
    clplace_run_options options = clplace_run_options_default();
    options.split = CLPLACE_SPLIT_HALO;
    options.device = "all";
    double values[2][VALUES];
    for (int run = 0; run < 8; run++) {
        ck_assert_str_eq(summarize(runtime, x, &options, values[run > 0]).devices, "gpu:0,gpu:1");
        assert_same_bytes(values[0], values[run > 0], sizeof values[0]);
    }
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(a_reduction_runs_beside_an_output_on_the_device)
{
    clplace_runtime *runtime = graph_runtime(NULL);
    clplace_graph *graph = graph_create(2, NULL);
    const clplace_node peaks =
        graph_add(graph, "maximum size=3", graph_input(graph, CLPLACE_UINT8));
    assert_ok(clplace_graph_output(graph, graph_add(graph, "statistics", peaks), NULL));
    assert_ok(clplace_graph_output(graph, peaks, NULL));
    const clplace_array *x = graph_heights(CLPLACE_UINT8, SHAPE(50, 60), 1);
    clplace_array *window = graph_zeros(CLPLACE_FLOAT32, SHAPE(20, 30));
    clplace_array *values = graph_zeros(CLPLACE_FLOAT64, SHAPE(VALUES));
    clplace_array *placed[2];
    assert_ok(clplace_array_upload(runtime, NULL, CLPLACE_FLOAT32, window, &placed[0]));
    assert_ok(clplace_array_upload(runtime, NULL, CLPLACE_FLOAT64, values, &placed[1]));
    const int64_t start[] = {7, 11};
    assert_refused(graph_run(runtime, graph, ARRAYS(INPUTS(x), OUTPUTS(placed[1], placed[0])),
                             start, NULL, NULL),
                   "must be a host array");
    assert_ok(graph_run(runtime, graph, ARRAYS(INPUTS(x), OUTPUTS(values, placed[0])), start, NULL,
                        NULL));
    assert_ok(clplace_array_download(placed[0], window));
    assert_statistics(cells_of(values), window);
    clplace_array_release(placed[0]);
    clplace_array_release(placed[1]);
    clplace_runtime_release(runtime);
}
END_TEST

static const struct {
    int64_t count;
    float cells[3];
    double values[VALUES];
} edges[] = {
    {0, {0}, {0, 0, NAN, NAN, NAN, NAN}},
    {2, {NAN, NAN}, {0, 0, NAN, NAN, NAN, NAN}},
    {3, {1, INFINITY, NAN}, {2, INFINITY, INFINITY, NAN, 1, INFINITY}},
    {2, {-INFINITY, INFINITY}, {2, NAN, NAN, NAN, -INFINITY, INFINITY}},
    {2, {-0x1p127F, 0x1p127F}, {2, 0, 0, 0x1p127, -0x1p127, 0x1p127}},
    {3, {4000.25F, 4000.25F, 4000.25F}, {3, 12000.75, 4000.25, 0, 4000.25, 4000.25}},
};

START_TEST(empty_infinite_huge_and_flat_cells_give_exact_values)
{
    clplace_runtime *runtime = graph_runtime(NULL);
    clplace_graph *graph = graph_create(1, NULL);
    assert_ok(clplace_graph_output(
        graph, graph_add(graph, "statistics", graph_input(graph, CLPLACE_FLOAT32)), NULL));
    const clplace_array *x = graph_zeros(CLPLACE_FLOAT32, SHAPE(edges[_i].count));
    memcpy(cells_of(x), edges[_i].cells, (size_t)edges[_i].count * sizeof(float));
    clplace_array *values = graph_heights(CLPLACE_FLOAT64, SHAPE(VALUES), 1);
    assert_ok(graph_run(runtime, graph, ARRAYS(INPUTS(x), OUTPUTS(values)), NULL, NULL, NULL));
    for (int i = 0; i < VALUES; i++)
        ck_assert_msg(isnan(edges[_i].values[i]) ? isnan(value_at(values, i))
                                                 : value_at(values, i) == edges[_i].values[i],
                      "value %d is %Lg", i, value_at(values, i));
    clplace_runtime_release(runtime);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, graphs_release_all);
    tcase_add_loop_test(tests, tiles_count_once_and_their_halos_never, 0, 6);
    tcase_add_test(tests, threads_do_not_change_the_order_of_merging);
    tcase_add_test(tests, a_reduction_runs_beside_an_output_on_the_device);
    add_table_test(tests, empty_infinite_huge_and_flat_cells_give_exact_values, edges);
}
