/* An annulus is the footprint of the cells between its radii. */
#include "graph/graphs.h"

enum {
    REACH = 15,
    SIDE = 2 * REACH + 1
};

/* Cells are 0.3 m from north to south and 0.1 m across. Squares count cells or tenths of a metre.
 */
static const struct {
    const char *radii;
    int inner_row_step, inner_square;
    int outer_row_step, outer_square;
} rings[] = {
    {"0,1", 1, 0, 1, 1},          {"2,5", 1, 4, 1, 25},      {"1.5,3.7", 1, 2, 1, 13},
    {"0.6m,1.5m", 3, 36, 3, 225}, {"1.5,0.7m", 1, 2, 3, 49}, {"0.5m,4", 3, 25, 1, 16},
};

static clplace_graph_options oblong_cells(void)
{
    clplace_graph_options geometry = clplace_graph_options_default();
    geometry.column_step = 0.1;
    geometry.row_step = -0.3;
    return geometry;
}

static const clplace_array *footprint_of(int ring)
{
    const clplace_array *footprint = graph_zeros(CLPLACE_UINT8, SHAPE(SIDE, SIDE));
    for (int i = 0; i < SIDE * SIDE; i++) {
        const int inner = rings[ring].inner_row_step * (i / SIDE - REACH);
        const int outer = rings[ring].outer_row_step * (i / SIDE - REACH);
        const int across = (i % SIDE - REACH) * (i % SIDE - REACH);
        ((uint8_t *)cells_of(footprint))[i] = inner * inner + across > rings[ring].inner_square &&
                                              outer * outer + across <= rings[ring].outer_square;
    }
    return footprint;
}

START_TEST(a_spike_draws_the_ring)
{
    clplace_runtime *runtime = graph_runtime(NULL);
    const clplace_graph_options geometry = oblong_cells();
    const clplace_array *x = graph_zeros(CLPLACE_UINT8, SHAPE(SIDE, SIDE));
    ((uint8_t *)cells_of(x))[SIDE * SIDE / 2] = 1;
    const char *step = test_format("maximum mode=constant annulus=%s", rings[_i].radii);
    assert_same_bytes(cells_of(graph_apply(runtime, &geometry, step, x, NULL, CLPLACE_UINT8)),
                      cells_of(footprint_of(_i)), sizeof(uint8_t[SIDE][SIDE]));
    clplace_runtime_release(runtime);
}
END_TEST

static const char *const filters[] = {"uniform", "minimum", "median", "std", "opening", "closing"};

START_TEST(each_filter_takes_it_as_that_footprint)
{
    clplace_runtime *runtime = graph_runtime(NULL);
    const clplace_array *x = graph_heights(CLPLACE_FLOAT32, SHAPE(30, 40), 1);
    clplace_graph *graph = graph_create(2, NULL);
    const clplace_argument arguments[] = {
        clplace_argument_node("x", graph_input(graph, CLPLACE_FLOAT32)),
        clplace_argument_value("footprint", clplace_value_array(footprint_of(1)))};
    clplace_node node;
    assert_ok(clplace_graph_add(graph, filters[_i], arguments, CLP_COUNT(arguments), &node));
    assert_ok(clplace_graph_output(graph, node, NULL));
    clplace_array *wanted = graph_zeros(CLPLACE_FLOAT32, SHAPE(30, 40));
    assert_ok(graph_run(runtime, graph, ARRAYS(INPUTS(x), OUTPUTS(wanted)), NULL, NULL, NULL));
    const char *step = test_format("%s annulus=%s", filters[_i], rings[1].radii);
    const clplace_array *got = graph_apply(runtime, NULL, step, x, NULL, CLPLACE_FLOAT32);
    for (int64_t i = 0; i < count_of(x); i++)
        ck_assert(fabsl(value_at(got, i) - value_at(wanted, i)) < 1e-4);
    clplace_runtime_release(runtime);
}
END_TEST

/* Two radii are no list along two axes. */
START_TEST(it_fits_any_number_of_axes)
{
    clplace_runtime *runtime = graph_runtime(NULL);
    const clplace_array *x = graph_zeros(CLPLACE_FLOAT32, SHAPE(5, 5, 5));
    ((float *)cells_of(x))[62] = 12;
    const clplace_array *shell =
        graph_apply(runtime, NULL, "uniform annulus=1,1.5", x, NULL, CLPLACE_FLOAT32);
    const clplace_array *pair =
        graph_apply(runtime, NULL, "uniform annulus=0,1 axes=0", x, NULL, CLPLACE_FLOAT32);
    ck_assert(value_at(shell, 62 + 26) == 1 && value_at(shell, 63) == 0);
    ck_assert(value_at(pair, 62 + 25) == 6 && value_at(pair, 62) == 0 && value_at(pair, 63) == 0);
    clplace_runtime_release(runtime);
}
END_TEST

static const char *const refusals[][2] = {
    {"median annulus=3", "two radii"},
    {"median annulus=1,2,3", "two radii"},
    {"median annulus=3,3", "inner radius must be below"},
    {"median annulus=-1,3", "negative"},
    {"uniform annulus=1,1.4", "no cell's centre"},
    {"uniform annulus=9,0.5m", "no cell's centre"},
    {"uniform annulus=1,inf", "reaches"},
    {"uniform annulus=2999,3000", "spans"},
    {"minimum disk=2 annulus=1,2", "both a disk and an annulus"},
    {"gaussian sigma=1 annulus=1,2", "annulus"},
};

START_TEST(a_wrong_annulus_is_refused)
{
    const clplace_graph_options geometry = oblong_cells();
    clplace_graph *graph = graph_create(2, &geometry);
    clplace_node node;
    assert_refused(graph_try(graph, refusals[_i][0], graph_input(graph, CLPLACE_INT16), 0, &node),
                   refusals[_i][1]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, graphs_release_all);
    add_table_test(tests, a_spike_draws_the_ring, rings);
    add_table_test(tests, each_filter_takes_it_as_that_footprint, filters);
    tcase_add_test(tests, it_fits_any_number_of_axes);
    add_table_test(tests, a_wrong_annulus_is_refused, refusals);
}
