/* What holds for every terrain operation, beyond the values that its trials check. */
#include "graph/graphs.h"

#include <float.h>
#include <stdlib.h>

enum {
    ROWS = 150,
    COLUMNS = 230,
    CELLS = ROWS * COLUMNS
};

/* The long windows are those that are made of stored runs. */
static const char *const products[] = {"aspect",
                                       "hillshade multidirectional=true",
                                       "curvature sigma=1.5",
                                       "tri",
                                       "sky-view azimuth=40",
                                       "openness radius=25 inner=20 negative=true",
                                       "local-dominance",
                                       "vat",
                                       "local-relief radius=6",
                                       "local-relief sigma=2",
                                       "deviation radius=32",
                                       "tpi radius=14 inner=4",
                                       "msrm smallest=3",
                                       "deviation radius=36",
                                       "mstp band=1 meso=2,8,3"};

static clplace_array *hills_with_holes(void)
{
    clplace_array *hills = graph_heights(CLPLACE_FLOAT32, SHAPE(ROWS, COLUMNS), 7);
    float *cells = cells_of(hills);
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            float *cell = &cells[row * COLUMNS + column];
            *cell = (float)(4000 + 9 * sin(row / 11.0) * cos(column / 17.0) + *cell / 100);
            if (hypot(row - 60, column - 70) < 9 || (row == 100 && column % 50 == 3))
                *cell = NAN;
        }
    }
    return hills;
}

static clplace_graph *graph_of(const char *const *steps, size_t count)
{
    clplace_graph *graph = graph_create(2, NULL);
    const clplace_node x = graph_input(graph, CLPLACE_FLOAT32);
    for (size_t i = 0; i < count; i++)
        assert_ok(clplace_graph_output(graph, graph_add(graph, steps[i], x), NULL));
    return graph;
}

static void assert_same_cell(long double got, long double wanted, const char *step, int64_t index)
{
    if (isnan(wanted) ? !isnan(got) : got != wanted)
        ck_abort_msg("%s has %.9Lg at %d, not %.9Lg", step, got, (int)index, wanted);
}

START_TEST(a_part_has_the_bits_of_the_whole)
{
    const clplace_array *x = hills_with_holes();
    clplace_runtime *runtime = graph_runtime(NULL);
    const clplace_array *whole = graph_apply(runtime, NULL, products[_i], x, NULL, CLPLACE_FLOAT32);
    const int64_t windows[][4] = {
        {41, 53, 70, 101}, {0, 227, 150, 3}, {149, 0, 1, 230}, {37, 0, 90, 111}};
    for (size_t i = 0; i < CLP_COUNT(windows); i++) {
        const int64_t *box = windows[i];
        clplace_array *got = graph_zeros(CLPLACE_FLOAT32, 2, box + 2);
        assert_ok(graph_run(runtime, graph_of(&products[_i], 1), ARRAYS(INPUTS(x), OUTPUTS(got)),
                            box, NULL, NULL));
        for (int64_t k = 0; k < count_of(got); k++)
            assert_same_cell(value_at(got, k),
                             value_at(whole, (box[0] + k / box[3]) * COLUMNS + box[1] + k % box[3]),
                             products[_i], k);
    }
    clplace_runtime_release(runtime);
}
END_TEST

/* The ground repeats along the rows, so each repeat meets the kernels' strips in another way. */
START_TEST(a_cell_has_the_same_bits_in_any_strip)
{
    enum {
        REPEATS = 6
    };
    const float *hills = cells_of(hills_with_holes());
    clplace_array *x = graph_zeros(CLPLACE_FLOAT32, SHAPE(ROWS, REPEATS * COLUMNS));
    for (int64_t i = 0; i < count_of(x); i++)
        ((float *)cells_of(x))[i] = hills[i / COLUMNS / REPEATS * COLUMNS + i % COLUMNS];
    clplace_runtime *runtime = graph_runtime(NULL);
    const clplace_array *got = graph_apply(runtime, NULL, products[_i], x, NULL, CLPLACE_FLOAT32);
    for (int64_t i = 0; i < count_of(got); i++) {
        const int64_t repeat = i / COLUMNS % REPEATS;
        if (repeat > 1 && repeat < REPEATS - 1)
            assert_same_cell(value_at(got, i), value_at(got, i - COLUMNS), products[_i], i);
    }
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(each_plane_of_a_stack_is_a_raster_of_its_own)
{
    const clplace_array *x = hills_with_holes();
    clplace_array *stack = graph_heights(CLPLACE_FLOAT32, SHAPE(3, ROWS, COLUMNS), 1);
    memcpy((float *)cells_of(stack) + CELLS, cells_of(x), sizeof(float[CELLS]));
    clplace_runtime *runtime = graph_runtime(NULL);
    const clplace_array *alone = graph_apply(runtime, NULL, products[_i], x, NULL, CLPLACE_FLOAT32);
    const clplace_array *got =
        graph_apply(runtime, NULL, products[_i], stack, NULL, CLPLACE_FLOAT32);
    for (int i = 0; i < CELLS; i++)
        assert_same_cell(value_at(got, CELLS + i), value_at(alone, i), products[_i], i);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(an_extreme_cell_leaves_no_trace_beyond_the_halo)
{
    static const float extremes[] = {-FLT_MAX, INFINITY, NAN};
    const int row = 70;
    const int column = 130;
    clplace_array *x = hills_with_holes();
    clplace_graph *graph = graph_create(2, NULL);
    const clplace_node_info info =
        graph_describe(graph, graph_add(graph, products[_i], graph_input(graph, CLPLACE_FLOAT32)));
    clplace_runtime *runtime = graph_runtime(NULL);
    const clplace_array *clean = graph_apply(runtime, NULL, products[_i], x, NULL, CLPLACE_FLOAT32);
    for (size_t k = 0; k < CLP_COUNT(extremes); k++) {
        ((float *)cells_of(x))[row * COLUMNS + column] = extremes[k];
        const clplace_array *got =
            graph_apply(runtime, NULL, products[_i], x, NULL, CLPLACE_FLOAT32);
        for (int i = 0; i < CELLS; i++) {
            if (abs(i / COLUMNS - row) > info.halo[0] || abs(i % COLUMNS - column) > info.halo[1])
                assert_same_cell(value_at(got, i), value_at(clean, i), products[_i], i);
        }
    }
    clplace_runtime_release(runtime);
}
END_TEST

static const struct {
    const char *steps[4];
    int scans;
} branchings[] = {
    {{"openness negative=true", "sky-view azimuth=9", "openness radius=10m", "sky-view"}, 1},
    {{"sky-view azimuth=1", "sky-view azimuth=2", "sky-view", "openness"}, 2},
    {{"sky-view", "openness inner=2", "openness directions=8", "sky-view directions=8"}, 3},
};

START_TEST(branches_with_the_same_rays_share_a_scan)
{
    graph_simulate("");
    clplace_runtime *runtime = graph_runtime(NULL);
    const clplace_array *x = hills_with_holes();
    const char *const *steps = branchings[_i].steps;
    clplace_array *got[CLP_COUNT(branchings->steps)];
    for (size_t i = 0; i < CLP_COUNT(got); i++)
        got[i] = graph_zeros(CLPLACE_FLOAT32, SHAPE(ROWS, COLUMNS));
    clplace_run_options options = clplace_run_options_default();
    options.device = "cpu";
    int launches = 0;
    for (int run = 0; run < 2; run++) {
        launches = -rig_calls("launch 2");
        assert_ok(graph_run(runtime, graph_of(steps, CLP_COUNT(got)),
                            ARRAYS(INPUTS(x), got, CLP_COUNT(got)), NULL, &options, NULL));
        launches += rig_calls("launch 2");
    }
    ck_assert_int_eq(launches, branchings[_i].scans);
    for (size_t i = 0; i < CLP_COUNT(got); i++) {
        const clplace_array *alone = graph_apply(runtime, NULL, steps[i], x, NULL, CLPLACE_FLOAT32);
        for (int k = 0; k < CELLS; k++)
            assert_same_cell(value_at(got[i], k), value_at(alone, k), steps[i], k);
    }
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(no_product_of_16_bit_terrain_needs_doubles)
{
    graph_simulate("doubles=0");
    clplace_runtime *runtime = graph_runtime(NULL);
    const clplace_array *x = graph_heights(CLPLACE_INT16, SHAPE(20, 30), 1);
    clplace_array *got = graph_zeros(CLPLACE_FLOAT32, SHAPE(20, 30));
    clplace_run_options options = clplace_run_options_default();
    options.device = "gpu:1";
    for (size_t i = 0; i < CLP_COUNT(products); i++) {
        clplace_graph *graph = graph_create(2, NULL);
        assert_ok(clplace_graph_output(
            graph, graph_add(graph, products[i], graph_input(graph, CLPLACE_INT16)), NULL));
        clplace_report report = clplace_report_default();
        assert_ok(
            graph_run(runtime, graph, ARRAYS(INPUTS(x), OUTPUTS(got)), NULL, &options, &report));
        ck_assert_msg(!report.fell_back, "%s: %s", products[i], report.fallback_reason);
    }
    clplace_report report = clplace_report_default();
    clplace_array *doubles = graph_zeros(CLPLACE_FLOAT64, SHAPE(ROWS, COLUMNS));
    assert_ok(graph_run(runtime, graph_of((const char *[]){"tri"}, 1),
                        ARRAYS(INPUTS(hills_with_holes()), OUTPUTS(doubles)), NULL, &options,
                        &report));
    assert_contains(report.fallback_reason, "doubles");
    clplace_runtime_release(runtime);
}
END_TEST

static const struct {
    const char *step, *message;
} refusals[] = {
    {"sky-view radius=0", "radius is 0, which reaches no other cell"},
    {"openness radius=0.4m", "radius is 0.4 m, which reaches no other cell of 1 m"},
    {"sky-view inner=11", "inner is 11 cells, and so lies beyond the radius of 10"},
    {"sky-view radius=5000", "the window reaches 5000 cells; the most is 4096"},
    {"sky-view radius=inf", "the most is 4096"},
    {"sky-view directions=0", "'0' is not from 1 to 360"},
    {"local-dominance radius=5", "inner is 10 cells"},
    {"local-dominance height=0", "height: '0' is not from"},
    {"hillshade multidirectional=true azimuth=315", "takes no azimuth"},
    {"hillshade altitude=91", "'91' is not from 0 to 90"},
    {"local-relief radius=0", "radius is 0, which reaches no other cell"},
    {"local-relief radius=3 sigma=2", "both a radius and a sigma are given"},
    {"curvature sigma=0.1", "sigma is 0.1, which reaches no other cell"},
    {"tpi radius=0.9", "radius is 0.9, which reaches no other cell"},
    {"tpi radius=3.1 inner=3", "tpi has no cell beyond inner and within the radius"},
    {"tpi inner=inf", "tpi has no cell beyond inner"},
    {"deviation radius=-1", "'-1' is negative"},
    {"msrm smallest=30m", "smallest must be less than largest"},
    {"msrm largest=1e9", "the most is 4096"},
    {"mstp", "mstp has three bands"},
    {"mstp band=0 local=1,5", "local needs three values"},
    {"mstp band=0 meso=5m,50,5", "meso mixes cells and metres"},
    {"mstp band=0 broad=50,500,0", "a STEP above 0"},
    {"mstp band=0 broad=1,500,1", "broad must have 1 to 256 radii"},
    {"vat preset=hilly", "expected general, flat, steep or combined"},
};

START_TEST(wrong_parameters_are_refused)
{
    clplace_graph *graph = graph_create(2, NULL);
    clplace_node node;
    assert_refused(
        graph_try(graph, refusals[_i].step, graph_input(graph, CLPLACE_FLOAT32), 0, &node),
        refusals[_i].message);
}
END_TEST

/* Such a graph checks a command line before the file has told the size of its cells. */
START_TEST(a_graph_of_rank_0_takes_any_length_in_metres)
{
    static const char *const steps[] = {"sky-view radius=0.3m",      "openness radius=9000m",
                                        "local-dominance radius=5m", "tpi radius=0.5m inner=2",
                                        "msrm largest=90000m",       "curvature sigma=0.1m",
                                        "mstp local=0.1m,0.3m,0.1m"};
    clplace_graph *graph = graph_create(0, NULL);
    const clplace_node x = graph_input(graph, CLPLACE_FLOAT32);
    for (size_t i = 0; i < CLP_COUNT(steps); i++)
        ck_assert(graph_describe(graph, graph_add(graph, steps[i], x)).uses_geometry);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, graphs_release_all);
    add_table_test(tests, a_part_has_the_bits_of_the_whole, products);
    add_table_test(tests, a_cell_has_the_same_bits_in_any_strip, products);
    add_table_test(tests, each_plane_of_a_stack_is_a_raster_of_its_own, products);
    add_table_test(tests, an_extreme_cell_leaves_no_trace_beyond_the_halo, products);
    add_table_test(tests, branches_with_the_same_rays_share_a_scan, branchings);
    tcase_add_test(tests, no_product_of_16_bit_terrain_needs_doubles);
    add_table_test(tests, wrong_parameters_are_refused, refusals);
    tcase_add_test(tests, a_graph_of_rank_0_takes_any_length_in_metres);
}
