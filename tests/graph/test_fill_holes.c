/* What fill-holes promises, beside the trials of its reference. */
#include "graph/graphs.h"

#include "check/reference/element.h"

enum {
    ROWS = 90,
    COLUMNS = 150,
    COUNT = ROWS * COLUMNS
};

static double plane_at(int64_t index)
{
    const int64_t row = index / COLUMNS;
    return 4000 + 0.375 * (double)row - 1.25 * (double)(index % COLUMNS);
}

/* A round hole, a slanting ditch and pinholes, none of which reaches the edge. */
static bool is_hole(int64_t index)
{
    const int64_t row = index / COLUMNS;
    const int64_t column = index % COLUMNS;
    const bool is_inner = row > 2 && row < ROWS - 3 && column > 2 && column < COLUMNS - 3;
    return is_inner && ((row - 45) * (row - 45) + (column - 50) * (column - 50) < 30 * 30 ||
                        llabs(column - row - 60) < 2 || index % 47 == 0);
}

static const clplace_array *holed_plane(clplace_type type, double roughness)
{
    const clplace_array *x = graph_heights(type, SHAPE(ROWS, COLUMNS), 1);
    for (int64_t i = 0; i < COUNT; i++)
        ref_store(type, cells_of(x), i,
                  is_hole(i) ? NAN : plane_at(i) + roughness * value_at(x, i));
    return x;
}

/* A float's step at this height is 2.4e-4, so nearly all of its bits must be right. */
START_TEST(a_high_plane_comes_back_as_that_plane)
{
    const clplace_type type = _i / 2 ? CLPLACE_FLOAT64 : CLPLACE_FLOAT32;
    clplace_runtime *runtime = test_runtime(test_schedule(_i % 2), NULL);
    const clplace_array *got =
        graph_apply(runtime, NULL, "fill-holes", holed_plane(type, 0), NULL, type);
    for (int64_t i = 0; i < COUNT; i++)
        ck_assert(fabsl(value_at(got, i) - plane_at(i)) <= (_i / 2 ? 1e-11 : 5e-4));
    clplace_runtime_release(runtime);
}
END_TEST

/* A dot is missing and stays so, an o is filled, and a # is valid. */
static const struct {
    const char *step;
    const char *rows[5];
} enclosures[] = {
    {"fill-holes", {"##...##", "##o.o##", "#######", "#######", "...####"}},
    {"fill-holes distance=1", {"#######", "#o#..##", "#######", "##...##", "#######"}},
    {"fill-holes distance=1.5", {"#######", "#o#oo##", "#######", "##ooo##", "#######"}},
    /* Rows lie 1 m apart and columns 2 m, so the diagonal is too long. */
    {"fill-holes distance=2m", {"#######", "#o#..##", "#o#####", "#######", "#######"}},
};

START_TEST(only_enclosed_cells_are_filled)
{
    clplace_runtime *runtime = graph_runtime(NULL);
    clplace_graph_options geometry = clplace_graph_options_default();
    geometry.column_step = 2;
    const clplace_array *x = graph_zeros(CLPLACE_FLOAT32, SHAPE(5, 7));
    for (int i = 0; i < 5 * 7; i++)
        ((float *)cells_of(x))[i] = enclosures[_i].rows[i / 7][i % 7] == '#' ? 8 : NAN;
    const clplace_array *got =
        graph_apply(runtime, &geometry, enclosures[_i].step, x, NULL, CLPLACE_FLOAT32);
    for (int i = 0; i < 5 * 7; i++)
        ck_assert_msg(enclosures[_i].rows[i / 7][i % 7] == '.' ? isnan(value_at(got, i))
                                                               : value_at(got, i) == 8,
                      "cell %d is %Lg", i, value_at(got, i));
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(tiles_give_the_same_bits)
{
    clplace_runtime *whole = test_runtime(test_schedule(_i), NULL);
    clplace_runtime *tiled = test_runtime(test_schedule(_i), "64K");
    const clplace_array *x = holed_plane(CLPLACE_FLOAT32, 0.013);
    clplace_array *got = graph_zeros(CLPLACE_FLOAT32, SHAPE(ROWS, COLUMNS));
    clplace_graph *graph = graph_create(2, NULL);
    const char *step = "fill-holes distance=19";
    assert_ok(clplace_graph_output(
        graph, graph_add(graph, step, graph_input(graph, CLPLACE_FLOAT32)), NULL));
    const clplace_array *input = graph_keep(test_stream_over(x, NULL)->array);
    clplace_array *output = graph_keep(test_stream_over(got, NULL)->array);
    clplace_report report = clplace_report_default();
    assert_ok(graph_run(tiled, graph, ARRAYS(INPUTS(input), OUTPUTS(output)), NULL, NULL, &report));
    ck_assert_int_gt(report.tiles, 4);
    assert_same_bytes(cells_of(got),
                      cells_of(graph_apply(whole, NULL, step, x, NULL, CLPLACE_FLOAT32)),
                      sizeof(float[COUNT]));
    clplace_runtime_release(whole);
    clplace_runtime_release(tiled);
}
END_TEST

/* The second layer lies in a frame of missing cells, as a tile does at the edge of its survey. */
START_TEST(layers_are_filled_apart_and_the_outside_is_missing)
{
    clplace_runtime *runtime = graph_runtime(NULL);
    const clplace_array *x = holed_plane(CLPLACE_FLOAT32, 0.013);
    const clplace_array *stack = graph_zeros(CLPLACE_FLOAT32, SHAPE(2, ROWS + 40, COLUMNS + 70));
    float(*layers)[ROWS + 40][COLUMNS + 70] = cells_of(stack);
    memset(layers[1], 0xff, sizeof layers[1]);
    for (int i = 0; i < COUNT; i++)
        layers[1][i / COLUMNS + 35][i % COLUMNS + 3] = (float)value_at(x, i);
    const clplace_array *wanted =
        graph_apply(runtime, NULL, "fill-holes", x, NULL, CLPLACE_FLOAT32);
    layers = cells_of(graph_apply(runtime, NULL, "fill-holes", stack, NULL, CLPLACE_FLOAT32));
    for (int i = 0; i < COUNT; i++)
        ck_assert(layers[1][i / COLUMNS + 35][i % COLUMNS + 3] == value_at(wanted, i));
    ck_assert(isnan(layers[1][34][50]) && isnan(layers[1][50][COLUMNS + 3]));
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(integers_keep_their_type_and_their_nodata)
{
    static const int16_t given[] = {-9, 3, 4, 5, 6, 12, 13, -9, 15, 16, 22, 23, 24, 25, 26};
    static const int16_t wanted[] = {-9, 3, 4, 5, 6, 12, 13, 14, 15, 16, 22, 23, 24, 25, 26};
    clplace_runtime *runtime = graph_runtime(NULL);
    const clplace_array *x = graph_zeros(CLPLACE_INT16, SHAPE(3, 5));
    clplace_array *got = graph_zeros(CLPLACE_INT16, SHAPE(3, 5));
    memcpy(cells_of(x), given, sizeof given);
    clplace_graph *graph = graph_create(2, NULL);
    clplace_input_options input = clplace_input_options_default();
    clplace_output_options output = clplace_output_options_default();
    input.nodata = output.nodata = clplace_value_integer(-9);
    clplace_node node;
    assert_ok(clplace_graph_input(graph, CLPLACE_INT16, &input, &node));
    node = graph_add(graph, "fill-holes", node);
    const clplace_node_info info = graph_describe(graph, node);
    ck_assert(info.fills_holes && !info.applies_scale && !info.uses_geometry);
    assert_ok(clplace_graph_output(graph, node, &output));
    assert_ok(graph_run(runtime, graph, ARRAYS(INPUTS(x), OUTPUTS(got)), NULL, NULL, NULL));
    assert_same_bytes(cells_of(got), wanted, sizeof wanted);
    clplace_runtime_release(runtime);
}
END_TEST

/* The extremes lie on the raster's edge, and so on a rim, but only one of them is within reach. */
START_TEST(extreme_cells_keep_their_bits_and_reach_only_so_far)
{
    clplace_runtime *runtime = test_runtime(test_schedule(_i), NULL);
    const clplace_array *x = graph_zeros(CLPLACE_FLOAT32, SHAPE(3, 20));
    float *cells = cells_of(x);
    cells[0] = -0.0F;
    cells[8] = -3.4e38F;
    cells[9] = INFINITY;
    cells[21] = cells[30] = NAN;
    const clplace_array *got = graph_apply(runtime, NULL, "fill-holes", x, NULL, CLPLACE_FLOAT32);
    assert_same_bytes(cells_of(got), cells, sizeof(float[20]));
    ck_assert(value_at(got, 21) == 0 && isnan(value_at(got, 30)));
    clplace_runtime_release(runtime);
}
END_TEST

/* The raster's top edge is a rim far above the plane, and comes within reach at row 40. */
START_TEST(a_rim_that_comes_within_reach_makes_no_bank)
{
    const clplace_array *x = graph_zeros(CLPLACE_FLOAT32, SHAPE(ROWS, COLUMNS));
    float *cells = cells_of(x);
    for (int i = 0; i < COUNT; i++) {
        const int row = i / COLUMNS;
        cells[i] = row == 0 ? 10 : hypot(row - 42, i % COLUMNS - 75) < 15 ? NAN : 0;
    }
    clplace_runtime *runtime = graph_runtime(NULL);
    const float *got =
        cells_of(graph_apply(runtime, NULL, "fill-holes distance=40", x, NULL, CLPLACE_FLOAT32));
    for (int i = 35 * COLUMNS + 75; i < 45 * COLUMNS; i += COLUMNS)
        ck_assert_float_eq_tol(got[i - COLUMNS] + got[i + COLUMNS], 2 * got[i], 0.005F);
    clplace_runtime_release(runtime);
}
END_TEST

/* A cell may have to read all of its window, and a compute unit gets 2^28 operations a launch. */
START_TEST(a_gpus_launches_allow_for_windows_full_of_rims)
{
    enum {
        SIDE = 640,
        WINDOW = 601 * 601
    };
    rig_devices("type=gpu units=1");
    clplace_runtime *runtime = rig_open(NULL);
    const clplace_array *x = graph_zeros(CLPLACE_FLOAT32, SHAPE(SIDE, SIDE));
    float *cells = cells_of(x);
    for (int row = 1; row < SIDE - 1; row++)
        cells[row * SIDE + row] = NAN;
    const clplace_array *got =
        graph_apply(runtime, NULL, "fill-holes distance=300", x, NULL, CLPLACE_FLOAT32);
    assert_same_bytes(cells_of(got), cells_of(graph_zeros(CLPLACE_FLOAT32, SHAPE(SIDE, SIDE))),
                      sizeof(float[SIDE * SIDE]));
    ck_assert_int_ge(rig_calls("launch 0"), (int64_t)SIDE * SIDE * WINDOW >> 28);
    clplace_runtime_release(runtime);
}
END_TEST

static const char *const refusals[][2] = {
    {"fill-holes distance=0", "less than a cell"},
    {"fill-holes distance=0.4m", "0.4 m is less than a cell of 0.5 m"},
    {"fill-holes distance=-1", "negative"},
    {"fill-holes distance=1001", "the most is 1000"},
    {"fill-holes distance=inf", "the most is 1000"},
    {"fill-holes distance=300m", "1200 cells"},
    {"fill-holes distance=3ft", "metres such as 10m"},
};

START_TEST(a_wrong_distance_is_refused)
{
    clplace_graph_options geometry = clplace_graph_options_default();
    geometry.row_step = -0.5;
    geometry.column_step = 0.25;
    clplace_graph *graph = graph_create(2, &geometry);
    clplace_node node = graph_input(graph, CLPLACE_FLOAT32);
    assert_refused(graph_try(graph, refusals[_i][0], node, 0, &node), refusals[_i][1]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, graphs_release_all);
    tcase_add_loop_test(tests, a_high_plane_comes_back_as_that_plane, 0, 4);
    add_table_test(tests, only_enclosed_cells_are_filled, enclosures);
    add_schedule_test(tests, tiles_give_the_same_bits);
    tcase_add_test(tests, layers_are_filled_apart_and_the_outside_is_missing);
    tcase_add_test(tests, integers_keep_their_type_and_their_nodata);
    add_schedule_test(tests, extreme_cells_keep_their_bits_and_reach_only_so_far);
    tcase_add_test(tests, a_rim_that_comes_within_reach_makes_no_bank);
    tcase_add_test(tests, a_gpus_launches_allow_for_windows_full_of_rims);
    add_table_test(tests, a_wrong_distance_is_refused, refusals);
}
