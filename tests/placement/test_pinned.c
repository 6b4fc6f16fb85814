/* Large transfers to and from a discrete GPU go through pinned memory, at any strides. */
#include "placement/simulation.h"

static const struct {
    int64_t shape[3];
    int64_t steps[3]; /* in cells */
} layouts[] = {
    {{1, 1, 2500001}, {0, 0, 1}},        /* one long row */
    {{3, 701, 1100}, {771100, 1100, 1}}, /* planes that fit a half */
    {{2, 1100, 1100}, {1, 2, 2200}},     /* Fortran order, and planes that do not */
    {{2, 1, 1200000}, {2400001, 0, 2}},  /* gaps */
};

enum {
    CELLS = 4800001
};

static clplace_array *wrap(int32_t *cells, int layout, bool is_dense)
{
    int64_t strides[3];
    for (int axis = 0; axis < 3; axis++)
        strides[axis] = layouts[layout].steps[axis] * (int64_t)sizeof *cells;
    clplace_array *array = NULL;
    assert_ok(clplace_array_wrap(cells, CLPLACE_INT32, 3, layouts[layout].shape,
                                 is_dense ? NULL : strides, &array));
    return array;
}

/* The dense download shows that an upload and a download have not merely erred alike. */
static void check_layout(clplace_runtime *runtime, int layout, int32_t *const cells[3])
{
    const int64_t *shape = layouts[layout].shape;
    const int64_t *steps = layouts[layout].steps;
    clplace_array *arrays[] = {wrap(cells[0], layout, false), wrap(cells[1], layout, false),
                               wrap(cells[2], layout, true), NULL};
    memset(cells[1], 0, CELLS * sizeof(int32_t));
    assert_ok(clplace_array_upload(runtime, "gpu:0", CLPLACE_INT32, arrays[0], &arrays[3]));
    assert_ok(clplace_array_download(arrays[3], arrays[1]));
    assert_ok(clplace_array_download(arrays[3], arrays[2]));
    int64_t wrong = 0;
    int64_t untouched = 0;
    for (int64_t i = 0; i < shape[0] * shape[1] * shape[2]; i++) {
        const int64_t at = i / shape[2] / shape[1] * steps[0] + i / shape[2] % shape[1] * steps[1] +
                           i % shape[2] * steps[2];
        wrong += cells[1][at] != at + 1 || cells[2][i] != at + 1;
    }
    for (int64_t i = 0; i < CELLS; i++)
        untouched += cells[1][i] == 0;
    ck_assert_int_eq(wrong, 0);
    ck_assert_int_eq(untouched, CELLS - shape[0] * shape[1] * shape[2]);
    for (size_t i = 0; i < CLP_COUNT(arrays); i++)
        clplace_array_release(arrays[i]);
}

START_TEST(every_layout_arrives)
{
    simulate_cards("", "", "");
    clplace_runtime *runtime = rig_open(NULL);
    int32_t *cells[3];
    for (int i = 0; i < 3; i++)
        cells[i] = test_alloc(CELLS * sizeof(int32_t));
    for (int32_t i = 0; i < CELLS; i++)
        cells[0][i] = i + 1;
    for (int layout = 0; layout < (int)CLP_COUNT(layouts); layout++)
        check_layout(runtime, layout, cells);
    ck_assert_int_eq(rig_calls("pin 0"), 2); /* once for each direction */
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(small_transfers_pin_nothing)
{
    simulate_cards("", "", "");
    clplace_runtime *runtime = rig_open(NULL);
    assert_choice(sim_run(runtime, (sim_job){.rows = 300, .columns = 300}), "none", "gpu:0");
    ck_assert_int_eq(rig_calls("pin 0"), 0);
    clplace_runtime_release(runtime);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_layout_arrives);
    tcase_add_test(tests, small_transfers_pin_nothing);
}
