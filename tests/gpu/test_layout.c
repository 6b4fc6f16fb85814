/* A launch that is bounded for a display driver's watchdog must still fill a large card. */
#include "ops/window/layout.h"
#include "support/support.h"

enum {
    COMPUTE_UNITS = 128,
    SIDE = 1 << 15
};

static clp_device card = {.limits = {.compute_units = COMPUTE_UNITS,
                                     .max_group_size = 256,
                                     .local_bytes = 64 << 10,
                                     .max_buffer_bytes = 1 << 30}};

static const struct {
    int64_t window;
    clp_cell_cost cost;
    int64_t groups_per_unit;
    bool keeps_bound;
} passes[] = {
    {5, {1, 400}, 16, true},      /* a network */
    {9, {1, 1296}, 16, true},     /* a search */
    {15, {225, 1}, 16, true},     /* dense weights */
    {63, {3969, 1}, 1, true},     /* so many that halos keep the bands tall */
    {101, {100000, 1}, 1, false}, /* so many that one group alone is beyond the bound */
};

START_TEST(a_bounded_launch_has_groups_for_every_compute_unit)
{
    const clp_engine engine = {
        &card, .schedule = clp_schedule_choose(&card.limits, CLPLACE_SCHEDULE_DEFAULT)};
    const clp_layout_request request = {.width = SIDE,
                                        .height = SIDE,
                                        .planes = 1,
                                        .window_width = passes[_i].window,
                                        .window_height = passes[_i].window,
                                        .cell_bytes = sizeof(float),
                                        .vector = 1,
                                        .lines_at_once = 1,
                                        .strip_step = engine.schedule.group_size,
                                        .scratch = {.lines = 1, .ring_rows = passes[_i].window},
                                        .cost = passes[_i].cost};
    const clp_layout layout = clp_layout_choose(&engine, &request);
    ck_assert_int_ge(layout.units_per_launch, passes[_i].groups_per_unit * COMPUTE_UNITS);

    const int64_t column = request.cost.input * (layout.band + request.window_height - 1) +
                           request.cost.output * layout.band;
    const double work = (double)(layout.units_per_launch * layout.strip * column);
    if (passes[_i].keeps_bound)
        ck_assert_double_le(work, engine.schedule.launch_work);
    else
        ck_assert_int_eq(layout.units_per_launch, COMPUTE_UNITS);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, a_bounded_launch_has_groups_for_every_compute_unit, passes);
}
