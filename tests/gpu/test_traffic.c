/* What the GPU schedule's kernels ask of memory, and their instructions, as Oclgrind and warps.cpp
 * count it. */
#include "cli/arrays.h"

#include <jansson.h>
#include <limits.h>
#include <stdlib.h>

#define FILTER "filter %s --nan propagate in.npy out.npy"
#define MATMUL "matmul --backend native a.npy b.npy out.npy "

enum {
    GROUP = 128,
    WARP = 32,
    MOST_ARGUMENTS = 32
};

/* Runs the program under the simulator, and returns all that it printed. */
static const char *simulate(const char *line)
{
    const char *arguments[MOST_ARGUMENTS] = {"oclgrind", "--inst-counts"};
    const char **words = clplace_arguments(line);
    for (int i = 0; words[i] && i + 3 < MOST_ARGUMENTS; i++)
        arguments[i + 2] = words[i];
    const test_process run = test_run(arguments);
    ck_assert_msg(run.status == 0, "%s: %.3000s", line, run.err);
    return test_format("%s%s", run.out, run.err);
}

/* One of the plugin's counts, summed over the launches from `first` up to `end`. */
static double sum_over(int first, int end, const char *name)
{
    double sum = 0;
    int launches = 0;
    for (const char *line = test_read_file("warps.json", NULL); *line && launches < end;
         line = strchr(line, '\n') + 1) {
        json_t *launch = json_loads(line, JSON_DISABLE_EOF_CHECK, NULL);
        ck_assert_msg(json_is_integer(json_object_get(launch, name)), "%.300s", line);
        sum += launches++ >= first ? json_number_value(json_object_get(launch, name)) : 0;
        json_decref(launch);
    }
    ck_assert_int_gt(launches, first);
    return sum;
}

static double sum_from(int first, const char *name)
{
    return sum_over(first, INT_MAX, name);
}

/* The first launch is the known-answer run. */
static double count(const char *name)
{
    return sum_from(1, name);
}

/* Oclgrind's own count of a kernel's global bytes, from its lines "load global (N bytes)". */
static double bytes_by_instructions(const char *printed)
{
    const char *const heading = "Instructions executed for kernel";
    const char *const mark = " global (";
    const char *probe = strstr(printed, heading);
    ck_assert_ptr_nonnull(probe);
    const char *rest = strstr(probe + 1, heading);
    ck_assert_ptr_nonnull(rest);
    double bytes = 0;
    for (; (rest = strstr(rest, mark)); rest++)
        bytes += strtod(rest + strlen(mark), NULL);
    return bytes;
}

static double write_input(const char *name, clplace_type type, int64_t rows, int64_t columns)
{
    const array values = ARRAY_2D(type, rows, columns);
    npy_write(name, values);
    return (double)array_bytes(values);
}

/* A row that starts within a sector takes five instead of four. */
static void expect_tidy_requests(void)
{
    ck_assert_double_le(count("sectors"), 1.25 * count("least_sectors"));
    ck_assert_double_le(count("bank_cycles"), 1.02 * count("least_bank_cycles"));
    ck_assert_double_ge(count("accesses"), 0.85 * WARP * count("requests"));
}

static const char *const small_filters[] = {"gaussian --sigma 1", "gaussian --sigma 2",
                                            "uniform --size 3", "minimum --size 7"};

/* For its one compute unit, the array is as small as 1024 x 1536 cells are for 128. */
START_TEST(a_small_separable_filter_moves_little_more_than_its_arrays)
{
    const int rows = 48;
    const double bytes = write_input("in.npy", CLPLACE_FLOAT32, rows, 2 * GROUP);
    const char *printed = simulate(test_format(FILTER, small_filters[_i]));
    const double moved = count("loaded") + count("stored");
    ck_assert_double_le(moved, 1.5 * 2 * bytes);
    ck_assert_double_ge(count("loaded"), bytes);
    ck_assert_double_eq(count("stored"), bytes);
    /* So no vloadn hides any, and the tables that the plugin leaves out are in constant memory. */
    ck_assert_double_eq(bytes_by_instructions(printed), moved);
    ck_assert_double_le(count("barriers"), 2 * rows);
    expect_tidy_requests();
}
END_TEST

static const struct {
    const char *step;
    double instructions; /* for each cell */
    double trips;        /* Global bytes are at most so many times the input's and the output's. */
} lean_filters[] = {
    {"uniform --size 3 --nan propagate", 72, 1.1},
    {"gaussian --sigma 1 --nan propagate", 99, 1.2},
    {"gaussian --sigma 5 --nan propagate", 285, 1.5},
    {"correlate --weights weights.npy --nan propagate", 90, 1.1},
    {"median --size 3 --nan propagate", 104, 1.1},
    {"uniform --size 3 --nan omit", 130, 1.6},
};

/* For its one compute unit, the array is as large as 4096 x 4096 cells are for 128. */
START_TEST(a_small_window_takes_few_instructions)
{
    const double bytes = write_input("in.npy", CLPLACE_FLOAT32, 2 * GROUP, 4 * GROUP);
    write_input("weights.npy", CLPLACE_FLOAT32, 3, 3);
    simulate(test_format("filter %s in.npy out.npy", lean_filters[_i].step));
    ck_assert_double_le(count("instructions"),
                        lean_filters[_i].instructions * bytes / sizeof(float));
    ck_assert_double_le(count("loaded") + count("stored"), lean_filters[_i].trips * 2 * bytes);
    expect_tidy_requests();
}
END_TEST

START_TEST(vector_loads_are_counted_too)
{
    setenv("CLPLACE_SCHEDULE", "cpu", 1);
    const double bytes = write_input("in.npy", CLPLACE_FLOAT32, 8, GROUP);
    const char *printed = simulate(test_format(FILTER, "uniform --size 3"));
    ck_assert_double_ge(count("loaded"), bytes);
    ck_assert_double_eq(count("stored"), bytes);
    ck_assert_double_lt(bytes_by_instructions(printed), bytes);
}
END_TEST

static const struct {
    const char *step;
    clplace_type type;
    int rows, columns;
} other_filters[] = {
    {"minimum --disk 3", CLPLACE_INT16, 8, 2 * GROUP},
    {"median --size 3", CLPLACE_FLOAT32, 4, 2 * GROUP},
    {"median --size 5", CLPLACE_FLOAT32, 8, 2 * GROUP},
    {"minimum --size 101,9", CLPLACE_FLOAT32, 128, GROUP},
    {"std --size 3", CLPLACE_FLOAT32, 4, 2 * GROUP},
    {"gaussian --sigma 1", CLPLACE_FLOAT64, 8, 2 * GROUP},
    {"gaussian --sigma 0,33", CLPLACE_FLOAT32, WARP, 160},
    {"gaussian --sigma 33,0", CLPLACE_FLOAT32, 160, WARP},
};

START_TEST(other_filters_make_tidy_requests)
{
    write_input("in.npy", other_filters[_i].type, other_filters[_i].rows,
                other_filters[_i].columns);
    simulate(test_format(FILTER, other_filters[_i].step));
    expect_tidy_requests();
}
END_TEST

static const struct {
    const char *options;
    int a[2], b[2];
} products[] = {
    {"", {64, WARP}, {WARP, GROUP}},
    {"--transpose-a --transpose-b", {WARP, 64}, {GROUP, WARP}},
    {"", {1, GROUP}, {GROUP, 64}},
    {"--transpose-b", {1, 2 * GROUP}, {16, 2 * GROUP}},
};

START_TEST(products_make_tidy_requests)
{
    write_input("a.npy", CLPLACE_FLOAT32, products[_i].a[0], products[_i].a[1]);
    write_input("b.npy", CLPLACE_FLOAT32, products[_i].b[0], products[_i].b[1]);
    simulate(test_format(MATMUL "%s", products[_i].options));
    expect_tidy_requests();
}
END_TEST

/* Their rows are short and ragged. Element by element, a transposition would take 4 to 16 times. */
START_TEST(transposed_copies_are_coalesced)
{
    simulate("check --quick --only views");
    ck_assert_double_le(count("sectors"), 1.5 * count("least_sectors"));
    ck_assert_double_le(count("bank_cycles"), 1.02 * count("least_bank_cycles"));
}
END_TEST

START_TEST(the_plugin_counts_a_known_pattern)
{
    write_text("bad.cl", "kernel void bad(global int *cells) {\n"
                         "    local int column[32][32];\n"
                         "    const int i = get_local_id(0);\n"
                         "    column[i][0] = cells[8 * i];\n"
                         "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                         "    cells[i] = column[31 - i][0];\n"
                         "}\n");
    write_text("bad.sim", "bad.cl\nbad\n32 1 1\n32 1 1\n<size=1024 fill=1>\n");
    ck_assert_int_eq(TEST_RUN("oclgrind-kernel", "bad.sim").status, 0);
    ck_assert_double_eq(sum_from(0, "sectors"), 32 + 4);
    ck_assert_double_eq(sum_from(0, "least_sectors"), 4 + 4);
    ck_assert_double_eq(sum_from(0, "bank_cycles"), 32 + 32);
    ck_assert_double_eq(sum_from(0, "least_bank_cycles"), 1 + 1);
    ck_assert_double_eq(sum_from(0, "barriers"), 1);
}
END_TEST

/* With a new cache, the first launch is again the known-answer run. */
static void start_afresh(int round)
{
    setenv("CLPLACE_CACHE_DIR", test_path(test_format("cache-%d", round)), 1);
    (void)remove("warps.json");
    (void)remove("out.npy");
}

/* Each array holds whole tiles of a large one, so it has the same share of halo. */
static const struct {
    int sigma;
    double most_traffic, most_instructions; /* of both passes */
} long_gaussians[] = {{15, 2.3, 900}, {50, 2.5, 900}, {200, 3.8, 2000}};

START_TEST(a_long_gaussian_moves_less_than_four_times_its_arrays)
{
    const int sigma = long_gaussians[_i].sigma;
    const int shapes[][2] = {{1, 4096}, {sigma < 50 ? 256 : sigma < 200 ? 512 : 1024, 16}};
    double traffic = 0;
    double instructions = 0;
    for (int pass = 0; pass < 2; pass++) {
        start_afresh(pass);
        const double bytes =
            write_input("in.npy", CLPLACE_FLOAT32, shapes[pass][0], shapes[pass][1]);
        const char *step = test_format("gaussian --sigma %d,%d", pass * sigma, !pass * sigma);
        simulate(test_format(FILTER, step));
        ck_assert_double_eq(count("stored"), bytes);
        traffic += (count("loaded") + count("stored")) / (2 * bytes);
        instructions += count("instructions") / (bytes / sizeof(float));
    }
    ck_assert_double_le(traffic, long_gaussians[_i].most_traffic);
    ck_assert_double_le(instructions, long_gaussians[_i].most_instructions);
    ck_assert_double_ge(instructions, 2 * 64);
}
END_TEST

static const struct {
    int sigma, tile_rows, tile_columns;
    double most_traffic, most_instructions;
} long_means[] = {{15, 256, 2048, 3.3, 1650}, {100, 512, 4096, 4, 2350}};

/*
 * An array of whole tiles along both axes would take the simulator minutes. So each pass is counted
 * on one that is long only along its own axis, with the shortest such Gaussian along the other.
 */
START_TEST(a_long_gaussian_that_omits_holes_does_so_too)
{
    const int sigma = long_means[_i].sigma;
    const int shapes[][2] = {{long_means[_i].tile_rows, WARP}, {WARP, long_means[_i].tile_columns}};
    double traffic = 0;
    double instructions = 0;
    for (int pass = 0; pass < 2; pass++) {
        start_afresh(pass);
        const double bytes =
            write_input("in.npy", CLPLACE_FLOAT32, shapes[pass][0], shapes[pass][1]);
        simulate(test_format("filter gaussian --sigma %d,%d --nan omit in.npy out.npy",
                             pass ? 7 : sigma, pass ? sigma : 7));
        ck_assert_double_eq(count("stored"), 3 * bytes);
        /* The first pass is one launch, and the second has the rest. */
        const int end = pass ? INT_MAX : 2;
        ck_assert_double_eq(sum_over(1, 2, "stored"), 2 * bytes);
        traffic +=
            (sum_over(1 + pass, end, "loaded") + sum_over(1 + pass, end, "stored")) / (2 * bytes);
        instructions += sum_over(1 + pass, end, "instructions") / (bytes / sizeof(float));
        expect_tidy_requests();
    }
    ck_assert_double_le(traffic, long_means[_i].most_traffic);
    ck_assert_double_le(instructions, long_means[_i].most_instructions);
}
END_TEST

/* One item of each warp runs a load, an addition and a store, which have 3 more elements as int4.
 */
START_TEST(the_plugin_counts_idle_items_and_each_element)
{
    double counted[2];
    for (int i = 0; i < 2; i++) {
        write_text("add.cl", test_format("kernel void add(global %s *cells) {\n"
                                         "    if (get_local_id(0) %% 32 == 0)\n"
                                         "        cells[get_local_id(0)] += 1;\n"
                                         "}\n",
                                         i ? "int4" : "int"));
        write_text("add.sim", "add.cl\nadd\n64 1 1\n64 1 1\n<size=1024 int fill=1>\n");
        ck_assert_int_eq(TEST_RUN("oclgrind-kernel", "add.sim").status, 0);
        counted[i] = sum_from(i, "instructions");
    }
    ck_assert_double_eq(counted[1] - counted[0], 3 * 3 * 2 * WARP);
}
END_TEST

static void set_up(void)
{
    if (!getenv("CLPLACE_TEST_WARPS"))
        test_skip("oclgrind or its headers are not installed");
    enter_test_folder();
    setenv("OCLGRIND_PLUGINS", test_variable("CLPLACE_TEST_WARPS"), 1);
    setenv("WARPS_REPORT", "warps.json", 1);
    setenv("CLPLACE_CACHE_DIR", test_path("cache"), 1);
    setenv("CLPLACE_SCHEDULE", "gpu", 1);
    setenv("LC_ALL", "C", 1); /* Oclgrind groups digits as the locale does */
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, the_plugin_counts_a_known_pattern);
    tcase_add_test(tests, the_plugin_counts_idle_items_and_each_element);
    add_table_test(tests, a_small_window_takes_few_instructions, lean_filters);
    tcase_add_test(tests, vector_loads_are_counted_too);
    add_table_test(tests, a_small_separable_filter_moves_little_more_than_its_arrays,
                   small_filters);
    add_table_test(tests, other_filters_make_tidy_requests, other_filters);
    add_table_test(tests, products_make_tidy_requests, products);
    tcase_add_test(tests, transposed_copies_are_coalesced);
    add_table_test(tests, a_long_gaussian_moves_less_than_four_times_its_arrays, long_gaussians);
    add_table_test(tests, a_long_gaussian_that_omits_holes_does_so_too, long_means);
}
