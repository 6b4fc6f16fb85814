/* What a graph knows and refuses before anything runs. */
#include "graph/graphs.h"

#include <stdlib.h>

START_TEST(every_operation_describes_itself)
{
    ck_assert_int_eq(clplace_operation_find("no-such"), -1);
    for (int i = 0; i < clplace_operation_count(); i++) {
        clplace_operation_info info = clplace_operation_info_default();
        assert_ok(clplace_operation_describe(i, &info));
        ck_assert_int_eq(clplace_operation_find(info.name), i);
        ck_assert(*info.help);
        clplace_parameter_info parameter = clplace_parameter_info_default();
        for (int k = 0; k < info.parameter_count; k++) {
            assert_ok(clplace_parameter_describe(i, k, &parameter));
            ck_assert(*parameter.name && *parameter.help);
        }
        assert_refused(clplace_parameter_describe(i, info.parameter_count, &parameter), info.name);
    }
}
END_TEST

START_TEST(equal_nodes_are_one_node)
{
    clplace_graph *graph = graph_create(2, NULL);
    const clplace_node x = graph_input(graph, CLPLACE_FLOAT32);
    const clplace_node y = graph_input(graph, CLPLACE_FLOAT32);
    const clplace_node blur = graph_add(graph, "gaussian sigma=2", x);
    ck_assert_int_eq(graph_add(graph, "gaussian truncate=4 sigma=2.0", x), blur);
    ck_assert_int_ne(graph_add(graph, "gaussian sigma=2m", x), blur);
    ck_assert_int_ne(graph_add(graph, "gaussian sigma=2", y), blur);
    ck_assert_int_ne(graph_add(graph, "gaussian sigma=2 nan=omit", x), blur);
    ck_assert_int_ne(graph_add_pair(graph, "calc expr=x-y", x, y),
                     graph_add_pair(graph, "calc expr=x-y", y, x));

    const clplace_node opened = graph_add(graph, "opening size=3", x);
    ck_assert(clplace_graph_depends(graph, opened, graph_add(graph, "minimum size=3", x)));
    ck_assert(!clplace_graph_depends(graph, opened, blur));
    const clplace_node half = graph_add_pair(graph, "calc expr=x/2", opened, y);
    ck_assert(clplace_graph_depends(graph, half, opened) && !clplace_graph_depends(graph, half, y));
}
END_TEST

START_TEST(arrays_are_copied_and_compared_by_their_cells)
{
    clplace_graph *graph = graph_create(1, NULL);
    const clplace_node x = graph_input(graph, CLPLACE_FLOAT32);
    clplace_array *weights = graph_heights(CLPLACE_FLOAT32, SHAPE(3), 1);
    const clplace_argument arguments[] = {
        clplace_argument_node("x", x),
        clplace_argument_value("weights", clplace_value_array(weights))};
    clplace_node nodes[3];
    assert_ok(clplace_graph_add(graph, "correlate", arguments, 2, &nodes[0]));
    assert_ok(clplace_graph_add(graph, "correlate", arguments, 2, &nodes[1]));
    *(float *)cells_of(weights) += 1;
    assert_ok(clplace_graph_add(graph, "correlate", arguments, 2, &nodes[2]));
    ck_assert(nodes[0] == nodes[1] && nodes[1] != nodes[2]);
}
END_TEST

START_TEST(a_halo_is_that_of_the_longest_path)
{
    clplace_graph *graph = graph_create(3, NULL);
    const clplace_node x = graph_input(graph, CLPLACE_INT16);
    const clplace_node wide = graph_add(graph, "opening size=1,5,9 mode=reflect,reflect,wrap", x);
    const clplace_node tall =
        graph_add(graph, "slope", graph_add(graph, "gaussian sigma=0,2,0", x));
    const clplace_node_info info =
        graph_describe(graph, graph_add_pair(graph, "calc expr=x+y", wide, tall));
    ck_assert(info.halo[0] == 0 && info.halo[1] == 9 && info.halo[2] == 8);
    ck_assert(!info.wraps[1] && info.wraps[2] && info.uses_geometry);
}
END_TEST

static const struct {
    const char *step;
    clplace_type input, type;
    clplace_meaning meaning;
    bool mixes_cells, applies_scale;
} results[] = {
    {"median size=3", CLPLACE_UINT64, CLPLACE_UINT64, CLPLACE_MEANING_HEIGHT, false, false},
    {"uniform size=3", CLPLACE_INT16, CLPLACE_FLOAT32, CLPLACE_MEANING_HEIGHT, true, false},
    {"std size=3", CLPLACE_INT32, CLPLACE_FLOAT64, CLPLACE_MEANING_DIFFERENCE, true, false},
    {"slope", CLPLACE_FLOAT64, CLPLACE_FLOAT32, CLPLACE_MEANING_ANGLE, true, true},
    {"calc expr=x*2", CLPLACE_UINT8, CLPLACE_FLOAT32, CLPLACE_MEANING_NUMBER, true, true},
    {"expression expr=x*2", CLPLACE_UINT8, CLPLACE_UINT8, CLPLACE_MEANING_NUMBER, true, true},
};

START_TEST(a_node_knows_what_it_gives)
{
    clplace_graph *graph = graph_create(2, NULL);
    const clplace_node x = graph_input(graph, results[_i].input);
    const clplace_node_info info = graph_describe(graph, graph_add(graph, results[_i].step, x));
    ck_assert(info.type == results[_i].type && info.meaning == results[_i].meaning);
    ck_assert(info.mixes_cells == results[_i].mixes_cells &&
              info.applies_scale == results[_i].applies_scale);
}
END_TEST

/* Folder records hold these texts, so none may change. */
static const char *const records[][2] = {
    {"gaussian sigma=2,0.5 radius=3 truncate=4",
     "{\"op\":\"gaussian\",\"sigma\":[2.0,0.5],\"radius\":[3]}"},
    {"opening disk=2 mode=grid-wrap cval=nan",
     "{\"op\":\"opening\",\"disk\":2,\"mode\":[3],\"cval\":\"nan\"}"},
    {"median size=15m,3", "{\"op\":\"median\",\"size\":[{\"metres\":15.0},3]}"},
    {"minimum disk=1.5 cval=9007199254740993",
     "{\"op\":\"minimum\",\"disk\":1.5,\"cval\":\"9007199254740993\"}"},
    {"slope units=percent method=horn", "{\"op\":\"slope\",\"units\":\"percent\"}"},
};

START_TEST(parameters_have_one_lasting_spelling)
{
    clplace_graph *graph = graph_create(0, NULL);
    const clplace_node node = graph_add(graph, records[_i][0], graph_input(graph, CLPLACE_FLOAT64));
    char *json;
    assert_ok(clplace_graph_parameters(graph, node, &json));
    ck_assert_str_eq(json, records[_i][1]);
    free(json);
}
END_TEST

static const char *const refusals[][2] = {
    {"blur", "unknown operation 'blur'"},
    {"gaussian", "gaussian needs a sigma"},
    {"gaussian size=3", "gaussian takes no size"},
    {"gaussian sigma=2km", "sigma: '2km' is not a number"},
    {"gaussian sigma=1,", "sigma: '' is not a number"},
    {"gaussian sigma=1e999", "out of range"},
    {"gaussian sigma=1 truncate=4m", "truncate: '4m' is not a number"},
    {"gaussian sigma=1,1,1,1,1,1,1,1,1", "more than 8 values"},
    {"gaussian sigma=1m", "axis 0 does not lie on the ground"},
    {"median size=2.5", "not a whole number"},
    {"median size=99999999999999999999", "out of range"},
    {"median size=nanm axes=1,2", "the least is 1"},
    {"median size=1e300m axes=1,2", "the window reaches"},
    {"median disk=-1", "'-1' is negative"},
    {"median disk=nan", "disk: 'nan'"},
    {"median disk=1,2", "disk: '1,2' is not a number"},
    {"median size=3 mode=constant cval=0.5", "int16 cannot hold"},
    {"median footprint=a.npy", "footprint: it must be a host array"},
    {"slope units=grad", "unknown units 'grad'; expected degrees, percent or radians"},
    {"calc", "calc needs an expr"},
    {"calc expr=x+z", "at character 3"},
};

START_TEST(a_bad_step_is_refused_and_the_graph_stays_usable)
{
    clplace_graph *graph = graph_create(3, NULL);
    const clplace_node x = graph_input(graph, CLPLACE_INT16);
    clplace_node node = -1;
    assert_refused(graph_try(graph, refusals[_i][0], x, 0, &node), refusals[_i][1]);
    ck_assert_int_eq(node, 0);
    ck_assert_int_eq(graph_add(graph, "slope", x), x + 1);
}
END_TEST

START_TEST(bad_nodes_and_options_are_refused)
{
    clplace_graph *graph = graph_create(1, NULL);
    const clplace_node x = graph_input(graph, CLPLACE_UINT8);
    clplace_node node;
    assert_refused(graph_try(graph, "slope", x, 0, &node), "needs rows and columns");
    assert_refused(graph_try(graph, "median size=3", x + 1, 0, &node), "has no node 2");
    assert_refused(graph_try(graph, "median size=3", x, x, &node), "takes one input");
    assert_refused(clplace_graph_add(graph, "statistics", NULL, 0, &node), "needs an input");
    assert_refused(graph_try(graph, "calc expr=x", graph_add(graph, "statistics", x), 0, &node),
                   "can only be an output");
    assert_refused(clplace_graph_input(graph, CLPLACE_FLOAT16, NULL, &node), "compute in");

    clplace_input_options input = clplace_input_options_default();
    input.nodata = clplace_value_real(-9999);
    assert_refused(clplace_graph_input(graph, CLPLACE_UINT8, &input, &node), "uint8 cannot hold");
    input.unit = (clplace_unit)3;
    assert_refused(clplace_graph_input(graph, CLPLACE_INT16, &input, &node), "not a clplace_unit");
    input.unit = CLPLACE_UNIT_HEIGHTS;
    assert_ok(clplace_graph_input(graph, CLPLACE_INT16, &input, &node));
    assert_refused(graph_try(graph, "expression expr=x", node, 0, &node),
                   "would ignore the nodata");

    clplace_graph_options geometry = clplace_graph_options_default();
    geometry.row_axis = 1;
    assert_refused(clplace_graph_create(2, &geometry, &graph), "the same axis");
    geometry.column_step = 0;
    assert_refused(clplace_graph_create(4, &geometry, &graph), "column_step is 0");
    ck_assert_ptr_null(graph);
}
END_TEST

START_TEST(plain_values_are_not_subtracted_from_stored_ones)
{
    clplace_graph *graph = graph_create(1, NULL);
    clplace_input_options input = clplace_input_options_default();
    clplace_output_options output = clplace_output_options_default();
    *(_i ? &input.scale : &input.offset) = 10;
    assert_ok(clplace_graph_input(graph, CLPLACE_INT16, &input, &output.minuend));
    assert_ok(
        clplace_graph_output(graph, graph_add(graph, "median size=3", output.minuend), &output));
    assert_refused(
        clplace_graph_output(graph, graph_add(graph, "calc expr=x", output.minuend), &output),
        "another scale or offset");
}
END_TEST

START_TEST(a_graph_that_grows_without_end_is_refused)
{
    clplace_graph *graph = graph_create(1, NULL);
    clplace_node last = graph_input(graph, CLPLACE_UINT8);
    int count = 0;
    while (count < 5000 && graph_try(graph, "closing size=3", last, 0, &last) == CLPLACE_OK)
        count++;
    assert_contains(clplace_error_message(), "at most 4096 nodes");
}
END_TEST

START_TEST(a_mean_of_truth_values_is_a_number)
{
    clplace_graph *graph = graph_create(2, NULL);
    const clplace_node x = graph_input(graph, CLPLACE_FLOAT32);
    const clplace_node high = graph_add(graph, _i ? "calc expr=x>50" : "expression expr=x>50", x);
    ck_assert(graph_describe(graph, graph_add(graph, "opening size=3", high)).is_boolean);
    ck_assert(!graph_describe(graph, graph_add(graph, "std size=3", high)).is_boolean);
    const clplace_node share = graph_add(graph, "uniform size=3", high);
    ck_assert(!graph_describe(graph, share).is_boolean);
    clplace_node node;
    assert_refused(graph_try(graph, "calc expr=~x", share, 0, &node), "character 1");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, graphs_release_all);
    tcase_add_test(tests, every_operation_describes_itself);
    tcase_add_test(tests, equal_nodes_are_one_node);
    tcase_add_test(tests, arrays_are_copied_and_compared_by_their_cells);
    tcase_add_test(tests, a_halo_is_that_of_the_longest_path);
    add_table_test(tests, a_node_knows_what_it_gives, results);
    add_table_test(tests, parameters_have_one_lasting_spelling, records);
    add_table_test(tests, a_bad_step_is_refused_and_the_graph_stays_usable, refusals);
    tcase_add_test(tests, bad_nodes_and_options_are_refused);
    tcase_add_loop_test(tests, plain_values_are_not_subtracted_from_stored_ones, 0, 2);
    tcase_add_test(tests, a_graph_that_grows_without_end_is_refused);
    tcase_add_loop_test(tests, a_mean_of_truth_values_is_a_number, 0, 2);
}
