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

/* Angles are added by their tangents, and sums of these land on right angles, which have none. */
static const struct {
    float north, west, south, east;
    double openness;
} horizons[] = {
    {1, 1, 1, 1, 45},
    {-1, -1, -1, -1, 135},
    {1, 1, -1, -1, 90},
    {2, 0.5F, 0, 0, 67.5},
    {FLT_MAX, FLT_MAX, FLT_MAX, 1, 11.25},
    {-FLT_MAX, -FLT_MAX, -FLT_MAX, -FLT_MAX, 180},
    {INFINITY, -FLT_MAX, 1, 1, 67.5},
};

START_TEST(horizons_may_add_up_to_right_angles)
{
    clplace_runtime *runtime = graph_runtime(NULL);
    const clplace_array *x = graph_zeros(CLPLACE_FLOAT32, SHAPE(3, 3));
    float *cells = cells_of(x);
    cells[1] = horizons[_i].north;
    cells[3] = horizons[_i].west;
    cells[5] = horizons[_i].east;
    cells[7] = horizons[_i].south;
    const clplace_array *got =
        graph_apply(runtime, NULL, "openness radius=1 directions=4", x, NULL, CLPLACE_FLOAT32);
    ck_assert_ldouble_eq_tol(value_at(got, 4), horizons[_i].openness, 1e-4);
    clplace_runtime_release(runtime);
}
END_TEST

/* Twenty buffers of bytes are free at once, and then each step needs one of floats. */
START_TEST(a_long_chain_uses_its_buffers_again_after_many_small_ones)
{
    clplace_runtime *runtime = graph_runtime("2M");
    clplace_graph *graph = graph_create(2, NULL);
    const clplace_node input = graph_input(graph, CLPLACE_UINT8);
    clplace_node terms[20];
    for (int i = 0; i < 20; i++)
        terms[i] = graph_add(graph, test_format("expression expr=x+%d", i), input);
    clplace_node last = terms[0];
    for (int i = 1; i < 20; i++)
        last = graph_add_pair(graph, "expression expr=maximum(x,y)", last, terms[i]);
    for (int i = 0; i < 60; i++)
        last = graph_add(graph, "calc expr=x+1", last);
    assert_ok(clplace_graph_output(graph, last, NULL));
    const clplace_array *x = graph_heights(CLPLACE_UINT8, SHAPE(128, 128), 1);
    clplace_array *output = graph_zeros(CLPLACE_FLOAT32, SHAPE(128, 128));
    clplace_report report = clplace_report_default();
    assert_ok(graph_run(runtime, graph, ARRAYS(INPUTS(x), OUTPUTS(output)), NULL, NULL, &report));
    ck_assert(value_at(output, 77) == value_at(x, 77) + 19 + 60);
    ck_assert_int_eq(report.tiles, 1);
    clplace_runtime_release(runtime);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, graphs_release_all);
    add_table_test(tests, integers_of_two_types_are_subtracted_exactly, differences);
    tcase_add_loop_test(tests, the_edge_of_an_undeclared_nodata_is_a_vertical_wall, 0, 2);
    add_table_test(tests, horizons_may_add_up_to_right_angles, horizons);
    tcase_add_test(tests, a_long_chain_uses_its_buffers_again_after_many_small_ones);
}
