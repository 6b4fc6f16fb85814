/* Arrays of more than 2^31 cells. These take minutes and 5 GB, so they run only on request. */
#include "base/region.h"
#include "support/filtering.h"

#include <clplace/clplace.h>

#include <stdlib.h>

static const struct {
    int64_t rows, columns;
    bool is_streamed;
} arrays[] = {
    {47001, 47003, true},
    {1, ((int64_t)1 << 32) + 1001, true}, /* an index, and not only an offset, beyond 32 bits */
    {47001, 47003, false},
};

typedef struct raster {
    int64_t rows, columns;
    int64_t checked, wrong;
} raster;

/* Differs wherever an index has lost a high bit. The borders wrap. */
static uint8_t cell_at(const raster *grid, int64_t row, int64_t column)
{
    row += row < 0 ? grid->rows : 0;
    column += column < 0 ? grid->columns : 0;
    return (uint8_t)((uint64_t)(row * grid->columns + column) * 0x9e3779b97f4a7c15U >> 56);
}

static int make_box(void *user, const int64_t *start, const int64_t *count, void *cells)
{
    uint8_t *next = cells;
    for (int64_t row = start[0]; row < start[0] + count[0]; row++) {
        for (int64_t column = start[1]; column < start[1] + count[1]; column++)
            *next++ = cell_at(user, row, column);
    }
    return 0;
}

/* The maximum over each cell and the three before it. */
static int check_box(void *user, const int64_t *start, const int64_t *count, const void *cells)
{
    raster *grid = user;
    const uint8_t *next = cells;
    int64_t wrong = 0;
    for (int64_t y = start[0]; y < start[0] + count[0]; y++) {
        for (int64_t x = start[1]; x < start[1] + count[1]; x++)
            wrong +=
                *next++ != clp_max(clp_max(cell_at(grid, y, x), cell_at(grid, y, x - 1)),
                                   clp_max(cell_at(grid, y - 1, x), cell_at(grid, y - 1, x - 1)));
    }
    grid->wrong += wrong;
    grid->checked += count[0] * count[1];
    return 0;
}

static void filter(clplace_array *input, clplace_array *output)
{
    const clplace_step step = STEP(MAXIMUM, .size = EACH(2), .mode = EACH(CLPLACE_MODE_WRAP));
    clplace_runtime *runtime = test_runtime(CLPLACE_SCHEDULE_CPU, "1G");
    assert_ok(clplace_filter(runtime, &step, 1, input, output, NULL, NULL));
    clplace_runtime_release(runtime);
    clplace_array_release(input);
    clplace_array_release(output);
}

static void filter_streams(raster *grid, const int64_t *shape)
{
    clplace_stream stream = clplace_stream_default();
    stream.read = make_box;
    stream.write = check_box;
    stream.user = grid;
    clplace_array *ends[2];
    for (int i = 0; i < 2; i++)
        assert_ok(clplace_array_stream(&stream, CLPLACE_UINT8, 2, shape, &ends[i]));
    filter(ends[0], ends[1]);
}

static void filter_memory(raster *grid, const int64_t *shape)
{
    const int64_t corner[] = {0, 0};
    void *cells[2];
    clplace_array *ends[2];
    for (int i = 0; i < 2; i++) {
        cells[i] = test_alloc((size_t)(shape[0] * shape[1]));
        assert_ok(clplace_array_wrap(cells[i], CLPLACE_UINT8, 2, shape, NULL, &ends[i]));
    }
    make_box(grid, corner, shape, cells[0]);
    filter(ends[0], ends[1]);
    check_box(grid, corner, shape, cells[1]);
}

START_TEST(every_cell_is_right)
{
    if (!getenv("CLPLACE_TEST_HUGE"))
        test_skip("CLPLACE_TEST_HUGE is not set");
    raster grid = {.rows = arrays[_i].rows, .columns = arrays[_i].columns};
    const int64_t shape[] = {grid.rows, grid.columns};
    (arrays[_i].is_streamed ? filter_streams : filter_memory)(&grid, shape);
    ck_assert_int_eq(grid.checked, grid.rows * grid.columns);
    ck_assert_int_eq(grid.wrong, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_set_timeout(tests, 600);
    add_table_test(tests, every_cell_is_right, arrays);
}
