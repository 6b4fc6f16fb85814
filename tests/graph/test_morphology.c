/* What the trials of grey and binary morphology leave out: tiles, fallback and refusals. */
#include "graph/graphs.h"

#include <math.h>

static const char *const names[] = {"grey-erosion", "grey-dilation", "binary-erosion",
                                    "binary-dilation"};

/* `structure` is float32, and `more` is one more argument. */
static clplace_status try_add(clplace_graph *graph, const char *name, clplace_node x,
                              const clplace_array *structure, clplace_argument more,
                              clplace_node *node)
{
    const clplace_argument arguments[] = {
        clplace_argument_node("x", x), more,
        clplace_argument_value("structure", clplace_value_array(structure))};
    return clplace_graph_add(graph, name, arguments, structure ? 3 : 2, node);
}

static clplace_array *run(clplace_runtime *runtime, int operation, const char *device,
                          clplace_report *report)
{
    const clplace_array *x = graph_heights(CLPLACE_INT16, SHAPE(150, 170), 1);
    clplace_array *got = graph_zeros(CLPLACE_FLOAT32, SHAPE(150, 170));
    clplace_graph *graph = graph_create(2, NULL);
    clplace_node node = graph_input(graph, CLPLACE_INT16);
    if (operation >= 2)
        node = graph_add(graph, operation == 2 ? "calc expr=x!=7" : "calc expr=x==7", node);
    const clplace_argument more = operation < 2 ? clplace_argument_text("mode", "wrap")
                                                : clplace_argument_text("iterations", "3");
    const clplace_array *structure = graph_heights(CLPLACE_FLOAT32, SHAPE(2, 4), 2);
    assert_ok(try_add(graph, names[operation], node, structure, more, &node));
    assert_ok(clplace_graph_output(graph, node, NULL));
    clplace_run_options options = clplace_run_options_default();
    options.device = device;
    assert_ok(graph_run(runtime, graph, ARRAYS(INPUTS(x), OUTPUTS(got)), NULL, &options, report));
    clplace_runtime_release(runtime);
    return got;
}

START_TEST(tiles_and_a_fallback_change_nothing)
{
    graph_simulate("lost-after=9");
    clplace_report report = clplace_report_default();
    const clplace_array *tiled = run(graph_runtime("64K"), _i, "gpu:1", &report);
    ck_assert(report.fell_back && report.tiles > 4);
    const clplace_array *whole = run(graph_runtime(NULL), _i, "cpu", NULL);
    assert_same_bytes(cells_of(tiled), cells_of(whole), sizeof(float[150][170]));
}
END_TEST

START_TEST(mistakes_are_refused)
{
    clplace_graph *graph = graph_create(1, NULL);
    clplace_node x = graph_input(graph, CLPLACE_UINT8);
    const clplace_array *structure = graph_zeros(CLPLACE_FLOAT32, SHAPE(1));
    const clplace_argument plain = clplace_argument_text("origin", "0");
    clplace_node node;
    assert_refused(try_add(graph, names[_i], x, NULL, plain, &node), "needs a structure");
    assert_refused(try_add(graph, names[_i], x, structure, clplace_argument_node("y", x), &node),
                   "called x");
    clplace_input_options options = clplace_input_options_default();
    options.offset = 100;
    clplace_node shifted;
    assert_ok(clplace_graph_input(graph, CLPLACE_UINT8, &options, &shifted));
    assert_refused(try_add(graph, names[_i], shifted, structure, plain, &node), "use calc");
    *(float *)cells_of(structure) = -INFINITY;
    assert_refused(try_add(graph, names[_i], x, structure, plain, &node),
                   _i < 2 ? "is empty" : "not finite");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, graphs_release_all);
    tcase_add_loop_test(tests, tiles_and_a_fallback_change_nothing, 0, CLP_COUNT(names));
    tcase_add_loop_test(tests, mistakes_are_refused, 0, CLP_COUNT(names));
}
