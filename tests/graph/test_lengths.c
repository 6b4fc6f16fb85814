/* Lengths in metres, and the geometry that slope depends on. */
#include "graph/graphs.h"

/* On cells that are 0.3 m from north to south and 0.1 m across, where quotients are inexact. */
static const char *const equivalents[][2] = {
    {"gaussian sigma=0.6m,0.4m", "gaussian sigma=2,4"},
    {"gaussian sigma=2 radius=0.7m", "gaussian sigma=2 radius=2,7"},
    {"uniform size=1.5m", "uniform size=5,15"},
    {"median size=0.7m,3", "median size=3,3"},
    {"maximum size=0.6m", "maximum size=3,7"},
    {"maximum size=0.01m", "maximum size=1"},
    {"minimum disk=0.29m", "minimum size=1,5"},
    {"minimum disk=1.5", "minimum size=3"},
    {"minimum diamond=1.9", "minimum diamond=1"},
};

static clplace_graph_options oblong_cells(void)
{
    clplace_graph_options geometry = clplace_graph_options_default();
    geometry.row_step = -0.3;
    geometry.column_step = 0.1;
    return geometry;
}

START_TEST(metres_become_cells_along_each_axis)
{
    clplace_runtime *runtime = graph_runtime(NULL);
    const clplace_graph_options geometry = oblong_cells();
    const clplace_array *x = graph_heights(CLPLACE_FLOAT32, SHAPE(30, 40), 1);
    const clplace_array *got =
        graph_apply(runtime, &geometry, equivalents[_i][0], x, NULL, CLPLACE_FLOAT32);
    const clplace_array *wanted =
        graph_apply(runtime, NULL, equivalents[_i][1], x, NULL, CLPLACE_FLOAT32);
    assert_same_bytes(cells_of(got), cells_of(wanted), sizeof(float[30][40]));
    clplace_runtime_release(runtime);
}
END_TEST

/* In tenths of a metre the test's own arithmetic is exact, also on the rim. */
START_TEST(a_disk_in_metres_is_an_ellipse_of_cells)
{
    clplace_runtime *runtime = graph_runtime(NULL);
    const clplace_graph_options geometry = oblong_cells();
    const clplace_array *x = graph_zeros(CLPLACE_FLOAT32, SHAPE(21, 41));
    ((float *)cells_of(x))[10 * 41 + 20] = 1;
    const clplace_array *got =
        graph_apply(runtime, &geometry, "maximum disk=1.5m", x, NULL, CLPLACE_FLOAT32);
    for (int i = 0; i < 21 * 41; i++) {
        const int north = 3 * (i / 41 - 10);
        const int east = i % 41 - 20;
        ck_assert(value_at(got, i) == (north * north + east * east <= 15 * 15));
    }
    clplace_runtime_release(runtime);
}
END_TEST

/* Each hole is alone, so that every cell has a neighbour to continue each missing one from. */
START_TEST(a_tilted_plane_has_one_slope_up_to_its_holes_and_borders)
{
    clplace_runtime *runtime = test_runtime(test_schedule(_i), NULL);
    clplace_graph_options geometry = clplace_graph_options_default();
    geometry.row_step = -0.5;
    geometry.column_step = 2;
    const clplace_array *x = graph_zeros(CLPLACE_FLOAT32, SHAPE(40, 70));
    for (int row = 0; row < 40; row++) {
        for (int column = 0; column < 70; column++)
            ((float *)cells_of(x))[row * 70 + column] =
                row % 5 == 2 && column % 7 == 3 ? NAN
                                                : 4000 + 0.375F * (float)row + 2 * (float)column;
    }
    const clplace_array *got =
        graph_apply(runtime, &geometry, "slope units=percent", x, NULL, CLPLACE_FLOAT32);
    for (int i = 0; i < 40 * 70; i++)
        ck_assert(isnan(value_at(x, i)) ? isnan(value_at(got, i))
                                        : fabsl(value_at(got, i) - 125) < 1e-4);
    clplace_runtime_release(runtime);
}
END_TEST

/* The trials of `clplace check` need no doubles, so they never reach this program. */
START_TEST(slope_in_doubles_agrees_with_floats_beside_holes)
{
    clplace_runtime *runtime = graph_runtime(NULL);
    const clplace_array *x =
        graph_apply(runtime, NULL, "calc expr=where(x<20,nan,x*x/50)",
                    graph_heights(CLPLACE_FLOAT32, SHAPE(40, 70), 3), NULL, CLPLACE_FLOAT32);
    const clplace_array *wanted = graph_apply(runtime, NULL, "slope", x, NULL, CLPLACE_FLOAT32);
    const clplace_array *got = graph_apply(runtime, NULL, "slope", x, NULL, CLPLACE_FLOAT64);
    for (int64_t i = 0; i < count_of(x); i++)
        ck_assert(isnan(value_at(x, i)) ? isnan(value_at(got, i))
                                        : fabsl(value_at(got, i) - value_at(wanted, i)) < 1e-3);
    clplace_runtime_release(runtime);
}
END_TEST

/* Filters move a short last axis to the front. Slope must keep its own, wherever the bands lie. */
START_TEST(slope_finds_the_ground_among_other_axes)
{
    clplace_runtime *runtime = graph_runtime(NULL);
    clplace_graph_options geometry = oblong_cells();
    const clplace_array *planes = graph_heights(CLPLACE_FLOAT32, SHAPE(20, 30, 3), 2);
    const clplace_array *wanted =
        graph_apply(runtime, &geometry, "slope", planes, NULL, CLPLACE_FLOAT32);
    static const int orders[][3] = {{2, 1, 0}, {1, 0, 2}, {1, 2, 0}};
    static const int ground[][2] = {{1, 0}, {0, 2}, {0, 1}};
    clplace_array *views[2];
    assert_ok(clplace_array_transpose(planes, orders[_i], &views[0]));
    clplace_array *dense =
        graph_zeros(CLPLACE_FLOAT32, 3, clplace_array_shape(graph_keep(views[0])));
    assert_ok(clplace_convert(runtime, views[0], dense, NULL, NULL));
    geometry.row_axis = ground[_i][0];
    geometry.column_axis = ground[_i][1];
    const clplace_array *got =
        graph_apply(runtime, &geometry, "slope", dense, NULL, CLPLACE_FLOAT32);
    assert_ok(clplace_array_transpose(wanted, orders[_i], &views[1]));
    assert_ok(clplace_convert(runtime, graph_keep(views[1]), dense, NULL, NULL));
    for (int64_t i = 0; i < count_of(got); i++)
        ck_assert(fabsl(value_at(got, i) - value_at(dense, i)) < 1e-4);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(the_documented_example_runs)
{
    const test_process run = TEST_RUN(test_variable("CLPLACE_TEST_EXAMPLE"));
    ck_assert_msg(run.status == 0, "%s", run.err);
    /* The angles are atan(1 / 2) and atan(1), and the mean keeps 1 / (2 pi 2.5^2) of the mound. */
    ck_assert_str_eq(run.out, "a slope of 26.6 degrees, with a mound of 9.7 m\n"
                              "a slope of 45.0 degrees, with a mound of 9.7 m\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, graphs_release_all);
    add_table_test(tests, metres_become_cells_along_each_axis, equivalents);
    tcase_add_test(tests, a_disk_in_metres_is_an_ellipse_of_cells);
    tcase_add_loop_test(tests, a_tilted_plane_has_one_slope_up_to_its_holes_and_borders, 0, 2);
    tcase_add_loop_test(tests, slope_finds_the_ground_among_other_axes, 0, 3);
    tcase_add_test(tests, slope_in_doubles_agrees_with_floats_beside_holes);
    tcase_add_test(tests, the_documented_example_runs);
}
