/*
 * Seeded random graphs give what their steps give one by one on whole arrays: also in tiles, in a
 * window, as streams, split among devices, and when a device is lost.
 */
#include "graph/graphs.h"

#include "check/reference/element.h"
#include "check/trials/random.h"

#include <inttypes.h>

enum {
    MOST_NODES = 8,
    MOST_OUTPUTS = 3
};

typedef struct drawn_node {
    clplace_node handle;
    const clplace_array *cells;
    bool has_sums; /* Its last bits may depend on where a tile starts. */
} drawn_node;

typedef struct drawn_graph {
    clplace_graph *graph;
    clplace_graph_options geometry;
    clplace_type type;
    int input_count, node_count, output_count;
    drawn_node nodes[MOST_NODES];
    drawn_node outputs[MOST_OUTPUTS];
    const char *story;
} drawn_graph;

/* No step amplifies an error much. Integers skip the first two filters, which are sums. */
static const char *const real_filters[] = {
    "uniform", "gaussian sigma=1 radius=2,5", "minimum", "maximum", "median", "opening", "closing"};
static const char *const real_others[] = {
    "slope units=radians", "calc expr=where(isnan(x),y,(x+y)/2)", "expression expr=fmax(x,y-1)"};
static const char *const integer_others[] = {"expression expr=x^(y>>3)", "expression expr=x-y"};

/* A test of sweeps widens the windows. */
static int64_t narrowest_window = 1, widest_window = 13;

static const char *draw_filter(random_source *random, bool is_real)
{
    static const char *const modes[] = {"reflect", "mirror", "nearest", "wrap", "constant"};
    static const char *const policies[] = {"omit", "omit", "fill"};
    const char *name =
        real_filters[random_between(random, is_real ? 0 : 2, CLP_COUNT(real_filters) - 1)];
    const bool is_median = strcmp(name, "median") == 0;
    const int64_t narrowest = is_median ? 1 : narrowest_window;
    const int64_t widest = is_median ? 3 : widest_window;
    const int64_t height = random_scale(random, narrowest, widest);
    const int64_t width = random_scale(random, narrowest, widest);
    const char *window =
        strchr(name, '=') ? "" : test_format(" size=%" PRId64 ",%" PRId64, height, width);
    const char *vertical = RANDOM_PICK(random, modes);
    const char *across = RANDOM_PICK(random, modes);
    return test_format("%s%s mode=%s,%s cval=5 nan=%s", name, window, vertical, across,
                       RANDOM_PICK(random, policies));
}

static void draw_node(drawn_graph *drawn, random_source *random, clplace_runtime *whole,
                      bool is_chain)
{
    const bool is_real = drawn->type == CLPLACE_FLOAT32;
    const int last = drawn->node_count - 1;
    const drawn_node x = drawn->nodes[is_chain ? last : random_between(random, last / 2, last)];
    const drawn_node y = drawn->nodes[random_between(random, 0, last)];
    const char *step = is_chain || random_chance(random, 0.6) ? draw_filter(random, is_real)
                       : is_real                              ? RANDOM_PICK(random, real_others)
                                                              : RANDOM_PICK(random, integer_others);
    const bool takes_two = strstr(step, "expr=");
    const bool sums = strstr(step, "uniform") || strstr(step, "gaussian");
    drawn->nodes[drawn->node_count++] =
        (drawn_node){graph_add_pair(drawn->graph, step, x.handle, takes_two ? y.handle : 0),
                     graph_apply(whole, &drawn->geometry, step, x.cells, takes_two ? y.cells : NULL,
                                 drawn->type),
                     sums || x.has_sums || (takes_two && y.has_sums)};
    drawn->story = test_format("%s; %d = %s of %d, %d", drawn->story, drawn->nodes[last + 1].handle,
                               step, x.handle, y.handle);
}

static void draw_output(drawn_graph *drawn, random_source *random, clplace_runtime *whole,
                        drawn_node result, bool is_chain)
{
    clplace_output_options options = clplace_output_options_default();
    if (drawn->type == CLPLACE_FLOAT32 && random_chance(random, 0.3)) {
        const drawn_node minuend =
            drawn->nodes[is_chain ? 0 : random_between(random, 0, drawn->node_count - 1)];
        options.minuend = minuend.handle;
        result.cells =
            graph_apply(whole, NULL, "calc expr=x-y", minuend.cells, result.cells, drawn->type);
        result.has_sums |= minuend.has_sums;
    }
    assert_ok(clplace_graph_output(drawn->graph, result.handle, &options));
    drawn->outputs[drawn->output_count++] = result;
    drawn->story =
        test_format("%s; output %d from %d", drawn->story, result.handle, options.minuend);
}

static void draw_graph(drawn_graph *drawn, uint64_t seed, clplace_runtime *whole, bool is_chain)
{
    random_source random = {seed};
    *drawn = (drawn_graph){.type = seed % 3 ? CLPLACE_FLOAT32 : CLPLACE_INT64};
    drawn->story = test_format("seed %" PRIu64, seed);
    drawn->geometry = clplace_graph_options_default();
    drawn->geometry.column_step = 2;
    drawn->graph = graph_create(2, &drawn->geometry);
    int64_t shape[2];
    for (int axis = 0; axis < 2; axis++)
        shape[axis] = random_between(&random, 140, 200);
    drawn->input_count = is_chain ? 1 : (int)random_between(&random, 1, 2);
    for (; drawn->node_count < drawn->input_count; drawn->node_count++) {
        const clplace_array *cells = graph_heights(drawn->type, 2, shape, random_bits(&random));
        for (int64_t i = 0; i < count_of(cells); i += random_between(&random, 1, 60))
            ref_store(drawn->type, cells_of(cells), i,
                      drawn->type == CLPLACE_FLOAT32 ? NAN : 0x1p60L + i);
        drawn->nodes[drawn->node_count] =
            (drawn_node){graph_input(drawn->graph, drawn->type), cells, false};
    }
    for (int64_t left = random_between(&random, 3, is_chain ? 3 : MOST_NODES - 2); left > 0; left--)
        draw_node(drawn, &random, whole, is_chain);
    draw_output(drawn, &random, whole, drawn->nodes[drawn->node_count - 1], is_chain);
    for (int64_t left = is_chain ? 0 : random_between(&random, 0, MOST_OUTPUTS - 1); left > 0;
         left--)
        draw_output(drawn, &random, whole,
                    drawn->nodes[random_between(&random, 0, drawn->node_count - 1)], false);
}

static void compare(const drawn_graph *drawn, int index, const clplace_array *output,
                    const int64_t *start, bool is_cut)
{
    const drawn_node *wanted = &drawn->outputs[index];
    const int64_t width = clplace_array_shape(output)[1];
    const long double bound = wanted->has_sums && is_cut ? 1e-3 : 0;
    for (int64_t i = 0; i < count_of(output); i++) {
        const int64_t place =
            (start[0] + i / width) * clplace_array_shape(wanted->cells)[1] + start[1] + i % width;
        const long double value = value_at(wanted->cells, place);
        const long double got = value_at(output, i);
        if (isnan(value) ? !isnan(got) : !(fabsl(got - value) <= bound))
            ck_abort_msg("output %d has %.20Lg at %" PRId64 ", not %.20Lg: %s", index, got, i,
                         value, drawn->story);
    }
}

/* Seeds take turns at a window of the input, and at streams. */
static clplace_report run_and_compare(const drawn_graph *drawn, clplace_runtime *runtime,
                                      const clplace_run_options *options, uint64_t seed)
{
    const int64_t *whole = clplace_array_shape(drawn->nodes[0].cells);
    const bool has_window = seed % 4 == 1 || seed % 5 == 2;
    const int64_t start[] = {has_window ? (int64_t)seed % 23 : 0,
                             has_window ? (int64_t)seed % 31 : 0};
    const int64_t shape[] = {has_window ? whole[0] - 22 : whole[0],
                             has_window ? whole[1] - 30 : whole[1]};
    const bool streams = seed % 2;
    const clplace_array *inputs[2];
    clplace_array *results[MOST_OUTPUTS];
    clplace_array *outputs[MOST_OUTPUTS];
    for (int i = 0; i < drawn->input_count; i++)
        inputs[i] = streams ? graph_keep(test_stream_over(drawn->nodes[i].cells, NULL)->array)
                            : drawn->nodes[i].cells;
    for (int i = 0; i < drawn->output_count; i++) {
        results[i] = graph_zeros(drawn->type, 2, shape);
        outputs[i] =
            streams && i != 1 ? graph_keep(test_stream_over(results[i], NULL)->array) : results[i];
    }
    clplace_report report = clplace_report_default();
    const clplace_job_arrays arrays = {inputs, (size_t)drawn->input_count, outputs,
                                       (size_t)drawn->output_count};
    ck_assert_msg(graph_run(runtime, drawn->graph, arrays, start, options, &report) == CLPLACE_OK,
                  "%s: %s", clplace_error_message(), drawn->story);
    for (int i = 0; i < drawn->output_count; i++)
        compare(drawn, i, results[i], start, has_window || report.tiles > 1);
    return report;
}

START_TEST(whole_and_tiled_graphs_equal_their_steps)
{
    clplace_runtime *whole = test_runtime(test_schedule(_i), NULL);
    clplace_runtime *small = test_runtime(test_schedule(_i), "500K");
    const uint64_t count = _i == 0 ? 90 : 12;
    uint64_t cut = 0;
    for (uint64_t seed = 0; seed < count; seed++) {
        drawn_graph drawn;
        draw_graph(&drawn, seed, whole, false);
        ck_assert_int_eq(run_and_compare(&drawn, whole, NULL, seed).tiles, 1);
        cut += run_and_compare(&drawn, small, NULL, seed + 1).tiles > 1;
        graphs_release_all();
    }
    ck_assert_uint_gt(cut, count / 2);
    clplace_runtime_release(small);
    clplace_runtime_release(whole);
}
END_TEST

START_TEST(a_graph_survives_the_loss_of_a_device)
{
    static const clplace_split splits[] = {CLPLACE_SPLIT_NONE, CLPLACE_SPLIT_HALO,
                                           CLPLACE_SPLIT_ROUTED, CLPLACE_SPLIT_PIPELINE};
    clplace_run_options options = clplace_run_options_default();
    options.split = splits[_i / 4];
    options.device = options.split == CLPLACE_SPLIT_NONE ? "gpu:1" : "all";
    graph_simulate(test_format("lost-after=%d", 12 + 3 * (_i % 4)));
    clplace_runtime *whole = graph_runtime(NULL);
    clplace_runtime *small = graph_runtime("500K");
    uint64_t seed = 1000 + 101 * (uint64_t)_i;
    for (bool is_lost = false; !is_lost; seed++) {
        ck_assert_uint_lt(seed, 1100 + 101 * (uint64_t)_i);
        drawn_graph drawn;
        draw_graph(&drawn, seed, whole, options.split == CLPLACE_SPLIT_PIPELINE);
        is_lost = run_and_compare(&drawn, small, &options, seed).fell_back;
    }
    ck_assert_int_ge(rig_calls("refusal 1"), 1);
    clplace_runtime_release(small);
    clplace_runtime_release(whole);
}
END_TEST

/* The limit holds no such window, so each of them takes sweeps. A device is lost on the way. */
START_TEST(graphs_of_wide_windows_equal_their_steps)
{
    narrowest_window = 120;
    widest_window = 135;
    clplace_run_options options = clplace_run_options_default();
    options.split = _i ? CLPLACE_SPLIT_ROUTED : CLPLACE_SPLIT_NONE;
    options.device = _i ? "all" : "gpu:1";
    graph_simulate("lost-after=150");
    clplace_runtime *whole = graph_runtime(NULL);
    clplace_runtime *small = graph_runtime("200K");
    for (uint64_t seed = 100 * (uint64_t)_i; seed % 100 < 15; seed++) {
        drawn_graph drawn;
        draw_graph(&drawn, seed, whole, false);
        run_and_compare(&drawn, small, &options, seed);
        graphs_release_all();
    }
    ck_assert_int_ge(rig_calls("refusal 1"), 1);
    clplace_runtime_release(small);
    clplace_runtime_release(whole);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, graphs_release_all);
    tcase_add_loop_test(tests, whole_and_tiled_graphs_equal_their_steps, 0, 2);
    tcase_add_loop_test(tests, a_graph_survives_the_loss_of_a_device, 0, 16);
    tcase_add_loop_test(tests, graphs_of_wide_windows_equal_their_steps, 0, 2);
}
