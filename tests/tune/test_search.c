/* The order of candidates, and telling a gain from noise. No device is needed. */
#include "check/trials/random.h"
#include "measure/search.h"
#include "support/support.h"
#include "tune/scores.h"
#include "tune/workloads.h"

#include <math.h>

static const clp_device_limits devices[] = {
    {true, true, true, 2, 4, 4096, 1 << 20, 0, 0},
    {true, true, true, 2, 8, 4096, 512 << 10, 0, 0},
    {true, true, true, 2, 16, 8192, 32 << 10, 0, 0},
    {false, true, true, 40, 1, 1024, 48 << 10, 0, 0},
    {false, false, true, 4, 4, 64, 16 << 10, 0, 0},
    {false, true, true, 1, 1, 2, 32 << 10, 0, 0},
    {false, true, true, 1, 1, 1, 32 << 10, 0, 0},
};

static clp_search *start(const clp_device_limits *limits, const char *sections)
{
    clp_search *search = test_alloc(sizeof *search);
    search->limits = limits;
    search->sections = sections;
    search->best = clp_schedule_choose(limits, CLPLACE_SCHEDULE_DEFAULT);
    return search;
}

/* A stored section holds defaults too, so it could not be read back otherwise. */
START_TEST(every_default_is_an_allowed_value)
{
    const clp_schedule plain = start(&devices[_i], NULL)->best;
    assert_ok(clp_tunables_check(&plain, &devices[_i]));
    for (const clp_tunable *field = clp_tunables; field < clp_tunables + clp_tunable_count; field++)
        ck_assert_msg(clp_tunable_choices(field, &plain)->count == 0 ||
                          clp_tunable_allows(field, &plain, clp_tunable_get(field, &plain)),
                      "%s.%s", field->section, field->name);
}
END_TEST

START_TEST(every_section_has_workloads_that_fit_the_scores)
{
    for (size_t i = 0; i < clp_tunable_count; i++) {
        const int count = cli_workloads_of(clp_tunables[i].section, NULL, 0);
        ck_assert_msg(count > 0 && 2 * count <= CLI_SCORES_JOBS, "%s", clp_tunables[i].section);
    }
}
END_TEST

START_TEST(candidates_fit_the_device_and_come_once)
{
    clp_search *search = start(&devices[_i], NULL);
    const int announced = clp_search_remaining(search);
    clp_schedule *tried = test_alloc(CLP_MOST_SCHEDULES_SEEN * sizeof *tried);
    int count = 0;
    for (const char *section; (section = clp_search_next(search, &tried[count])); count++) {
        ck_assert(clp_tunables_differ(&tried[count], &search->best, section));
        ck_assert_int_le(tried[count].group_size, devices[_i].max_group_size);
        const clp_matmul_tiling tiling = clp_schedule_matmul_tiling(&tried[count], sizeof(float));
        ck_assert_int_le(4 * (tiling.a_cells + tiling.panel_cells), devices[_i].local_bytes);
        for (int earlier = 0; earlier < count; earlier++)
            ck_assert(clp_tunables_differ(&tried[count], &tried[earlier], NULL));
    }
    ck_assert_int_gt(count, 15);
    ck_assert_int_eq(count, announced);
}
END_TEST

/* A tile of 3 by 4 is reached only by changing both sides at once. */
static double made_up_time(const clp_schedule *schedule)
{
    const clp_blocking *tile = &schedule->matmul.tile;
    return fabs(log2((double)schedule->widest_strip / 8192)) +
           fabs(log2(schedule->matmul.depth / 64.0)) +
           (tile->rows * tile->unroll == 12 ? tile->rows : 100);
}

START_TEST(the_search_follows_gains_within_the_sections_asked_for)
{
    clp_search *search = start(&devices[1], _i ? "matmul" : "box,strips,matmul");
    const int64_t strip = search->best.widest_strip;
    clp_schedule candidate;
    while (clp_search_next(search, &candidate)) {
        if (made_up_time(&candidate) < made_up_time(&search->best))
            search->best = candidate;
    }
    ck_assert_int_eq(search->best.widest_strip, _i ? strip : 8192);
    ck_assert_int_eq(search->best.matmul.depth, 64);
    ck_assert_int_eq(search->best.matmul.tile.rows, 3);
    ck_assert_int_eq(search->best.matmul.tile.unroll, 4);
}
END_TEST

/* Of 1000 A/B tests on two scored jobs and one that is only watched. */
static int wins(const double speedups[3], double noise)
{
    random_source random = {1};
    int count = 0;
    for (int test = 0; test < 1000; test++) {
        cli_scores scores = {.job_count = 3, .scored_count = 2};
        for (; cli_scores_is_open(&scores); scores.rounds++) {
            for (int job = 0; job < 3; job++)
                scores.speedups[scores.rounds][job] =
                    speedups[job] * exp(noise * (random_fraction(&random) - 0.5));
        }
        count += cli_scores_is_won(&scores);
    }
    return count;
}

START_TEST(only_a_gain_beyond_the_noise_wins)
{
    ck_assert_int_eq(wins((double[]){1.1, 1.1, 1}, 0.1), 1000);
    ck_assert_int_eq(wins((double[]){1.2, 1, 0.97}, 0), 1000);
    ck_assert_int_le(wins((double[]){1, 1, 2}, 0.5), 10);
    ck_assert_int_le(wins((double[]){1.03, 1.03, 2}, 1), 50);
    ck_assert_int_eq(wins((double[]){1.01, 1.01, 1}, 0), 0);
    ck_assert_int_eq(wins((double[]){2, 0.9, 1}, 0), 0);
    ck_assert_int_eq(wins((double[]){2, 2, 0.9}, 0), 0);
}
END_TEST

START_TEST(a_loser_is_dropped_early_with_its_median)
{
    cli_scores scores = {1, 1, .rounds = 2, .speedups = {{0.9}, {0.1}, {0.5}}};
    ck_assert(cli_scores_is_open(&scores));
    scores.rounds++;
    ck_assert(!cli_scores_is_open(&scores));
    ck_assert_double_eq_tol(cli_scores_speedup(&scores), 0.5, 1e-12);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, every_default_is_an_allowed_value, devices);
    tcase_add_test(tests, every_section_has_workloads_that_fit_the_scores);
    add_table_test(tests, candidates_fit_the_device_and_come_once, devices);
    tcase_add_loop_test(tests, the_search_follows_gains_within_the_sections_asked_for, 0, 2);
    tcase_add_test(tests, only_a_gain_beyond_the_noise_wins);
    tcase_add_test(tests, a_loser_is_dropped_early_with_its_median);
}
