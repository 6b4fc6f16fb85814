/* Cases worked by hand, and what an operation gets without any code of its own. */
#include "graph/graphs.h"

START_TEST(a_peak_and_a_hole_on_a_ramp)
{
    static const float heights[] = {0, 1, 2, 3, 4, 5, 0, 9, 2, 3, NAN, 5, 0, 1, 2, 3, 4, 5};
    clplace_runtime *runtime = graph_runtime(NULL);
    const clplace_array *x = graph_zeros(CLPLACE_FLOAT32, SHAPE(3, 6));
    memcpy(cells_of(x), heights, sizeof heights);
    const clplace_array *got = graph_apply(runtime, NULL, "roughness", x, NULL, CLPLACE_FLOAT32);
    ck_assert(value_at(got, 7) == 9 && value_at(got, 8) == 8);
    /* The ramp keeps its roughness beside the hole and in the corner. */
    ck_assert(value_at(got, 9) == 2 && isnan(value_at(got, 10)) && value_at(got, 17) == 2);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(it_tiles_streams_and_falls_back)
{
    graph_simulate("lost-after=3");
    clplace_runtime *runtime = graph_runtime("32K");
    const clplace_array *x = graph_heights(CLPLACE_INT16, SHAPE(100, 120), 1);
    clplace_array *got = graph_zeros(CLPLACE_FLOAT32, SHAPE(100, 120));
    clplace_graph *graph = graph_create(2, NULL);
    assert_ok(clplace_graph_output(
        graph, graph_add(graph, "roughness", graph_input(graph, CLPLACE_INT16)), NULL));
    clplace_run_options options = clplace_run_options_default();
    options.device = "gpu:1";
    clplace_report report = clplace_report_default();
    const clplace_array *input = graph_keep(test_stream_over(x, NULL)->array);
    clplace_array *output = graph_keep(test_stream_over(got, NULL)->array);
    assert_ok(
        graph_run(runtime, graph, ARRAYS(INPUTS(input), OUTPUTS(output)), NULL, &options, &report));
    ck_assert(report.fell_back && report.tiles > 4);
    clplace_runtime *whole = graph_runtime(NULL);
    assert_same_bytes(cells_of(got),
                      cells_of(graph_apply(whole, NULL, "roughness", x, NULL, CLPLACE_FLOAT32)),
                      sizeof(float[100][120]));
    clplace_runtime_release(whole);
    clplace_runtime_release(runtime);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, graphs_release_all);
    tcase_add_test(tests, a_peak_and_a_hole_on_a_ramp);
    tcase_add_test(tests, it_tiles_streams_and_falls_back);
}
