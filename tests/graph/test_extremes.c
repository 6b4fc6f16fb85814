/* Graphs whose values, types or sizes lie far from the usual ones. */
#include "graph/graphs.h"

#include "check/reference/element.h"

#include <float.h>

static const struct {
    clplace_type minuend_type, result_type, output_type;
    long double minuend, result, wanted;
} differences[] = {
    {CLPLACE_INT64, CLPLACE_UINT8, CLPLACE_INT64, 0x1p60L + 3, 1, 0x1p60L + 2},
    {CLPLACE_INT32, CLPLACE_UINT64, CLPLACE_INT64, 5, 0x1p60L + 1, 4 - 0x1p60L},
    {CLPLACE_INT64, CLPLACE_INT16, CLPLACE_FLOAT32, 0x1p60L + 0x1p36L, -1, 0x1p60L + 0x1p37L},
    {CLPLACE_INT32, CLPLACE_UINT8, CLPLACE_INT16, 300, 1, 299},
};

START_TEST(integers_of_two_types_are_subtracted_exactly)
{
    clplace_runtime *runtime = graph_runtime(NULL);
    const clplace_array *x = graph_zeros(differences[_i].minuend_type, SHAPE(1));
    const clplace_array *y = graph_zeros(differences[_i].result_type, SHAPE(1));
    ref_store(clplace_array_type(x), cells_of(x), 0, differences[_i].minuend);
    ref_store(clplace_array_type(y), cells_of(y), 0, differences[_i].result);
    clplace_graph *graph = graph_create(1, NULL);
    clplace_output_options options = clplace_output_options_default();
    options.minuend = graph_input(graph, clplace_array_type(x));
    const clplace_node peaks =
        graph_add(graph, "maximum size=3", graph_input(graph, clplace_array_type(y)));
    assert_ok(clplace_graph_output(graph, peaks, &options));
    clplace_array *output = graph_zeros(differences[_i].output_type, SHAPE(1));
    assert_ok(graph_run(runtime, graph, ARRAYS(INPUTS(x, y), OUTPUTS(output)), NULL, NULL, NULL));
    ck_assert_msg(value_at(output, 0) == differences[_i].wanted, "%.0Lf", value_at(output, 0));
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(the_edge_of_an_undeclared_nodata_is_a_vertical_wall)
{
    clplace_runtime *runtime = graph_runtime(NULL);
    const char *step = _i ? "slope method=zevenbergen-thorne" : "slope";
    for (int wall = 1; wall < 5; wall++) {
        const clplace_array *x = graph_zeros(CLPLACE_FLOAT32, SHAPE(3, 5));
        for (int64_t i = 0; i < count_of(x); i++)
            ref_store(CLPLACE_FLOAT32, cells_of(x), i, i % 5 < wall ? -FLT_MAX : 0);
        const clplace_array *slopes = graph_apply(runtime, NULL, step, x, NULL, CLPLACE_FLOAT32);
        for (int64_t i = 0; i < count_of(x); i++) {
            const int wanted = i % 5 == wall || i % 5 == wall - 1 ? 90 : 0;
            ck_assert_ldouble_eq_tol(value_at(slopes, i), wanted, 1e-4);
        }
    }
    clplace_runtime_release(runtime);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, graphs_release_all);
    add_table_test(tests, integers_of_two_types_are_subtracted_exactly, differences);
    tcase_add_loop_test(tests, the_edge_of_an_undeclared_nodata_is_a_vertical_wall, 0, 2);
}
