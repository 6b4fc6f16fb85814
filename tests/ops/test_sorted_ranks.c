/* Windows that reach each program of cl/rank/sorted_rank.cl, and cells that are hard to sort. */
#include "check/reference/element.h"
#include "check/trials/random.h"
#include "cl/rank/rank_job.h"
#include "compute/trial.h"
#include "exec/runtime.h"
#include "support/filtering.h"

#include <float.h>
#include <stdlib.h>

static clplace_runtime *runtime;

static void release_runtime(void)
{
    clplace_runtime_release(runtime);
}

static clp_engine *open_engine(void)
{
    clp_engine *engine = test_engine(runtime);
    /* The choice of a program depends on these, and not its results. */
    engine->device->limits.compute_units = 2;
    if (clp_schedule_is_for_cpu(&engine->schedule))
        engine->schedule.network.vector_bytes = 32;
    return engine;
}

typedef struct variant {
    int method, place_bits;
    bool is_deep;
} variant;

static const char *options_of(const clp_engine *engine, int cell_bits, variant program)
{
    const bool is_cpu = clp_schedule_is_for_cpu(&engine->schedule);
    program = is_cpu ? program : (variant){CLP_RANK_RUNS, 32, false};
    return test_format(
        "-DCELL_BITS=%d -DVECTOR=1 -DCPU_SCHEDULE=%d -DMETHOD=%d -DPLACE_BITS=%d -DIS_DEEP=%d",
        cell_bits, is_cpu, program.method, program.place_bits, program.is_deep);
}

static void assert_built(clp_engine *engine, int cell_bits, variant wanted)
{
    const clp_program_spec spec = {"sorted_rank", clp_source_sorted_rank,
                                   options_of(engine, cell_bits, wanted)};
    clp_program *program = NULL;
    assert_ok(clp_programs_find(engine->programs, &spec, &program));
    ck_assert_int_eq(clp_program_readiness(program), CLP_PROGRAM_BUILT);
}

static const struct {
    clplace_step step;
    int64_t shape[5];
    variant on_cpu;
} windows[] = {
    {STEP(MEDIAN, .size = EACH(1001)), {70001}, {CLP_RANK_RUNS, 32, false}},
    {STEP(MEDIAN, .size = PAIR(16, 45)), {290, 331}, {CLP_RANK_BOX_COLUMNS, 16, false}},
    {STEP(PERCENTILE, .percentile = 20, .disk = 30),
     {410, 390},
     {CLP_RANK_ROUND_COLUMNS, 16, false}},
    {STEP(MEDIAN, .size = EACH(258)), {270, 310}, {CLP_RANK_BOX_COLUMNS, 32, false}},
    {STEP(MEDIAN, .disk = 130), {280, 300}, {CLP_RANK_ROUND_COLUMNS, 32, false}},
    {STEP(RANK, .rank = 400, .size = EACH(8)), {37, 41, 50}, {CLP_RANK_BOX_COLUMNS, 16, true}},
    {STEP(MEDIAN, .disk = 5), {35, 40, 51}, {CLP_RANK_ROUND_COLUMNS, 16, true}},
    {STEP(MEDIAN, .size = PAIR(101, 1)), {900, 70}, {CLP_RANK_RUNS, 32, false}},
    {STEP(MEDIAN, .diamond = 12), {150, 170}, {CLP_RANK_RUNS, 32, false}},
    /* The last axis is long enough to stay last, and the first two make a stack of volumes. */
    {STEP(MEDIAN, .diamond = 14, .axes = PAIR(2, 4)),
     {2, 3, 30, 2, 140},
     {CLP_RANK_RUNS, 32, false}},
};

/* A slope with noise, scattered holes and a gap. */
static trial ground_trial(clplace_step step, const int64_t shape[5])
{
    int rank = 0;
    while (rank < 5 && shape[rank])
        rank++;
    const int64_t count = ref_cell_count(rank, shape);
    float *cells = test_alloc((size_t)count * sizeof *cells);
    random_source random = {1};
    for (int64_t i = 0; i < count; i++) {
        const bool is_hole = random_chance(&random, 0.01) || i * 9 / count == 4;
        cells[i] = is_hole ? NAN : (float)((double)i / (double)count - random_fraction(&random));
    }
    trial attempt = test_row_trial(step, CLPLACE_FLOAT32, cells, count);
    attempt.job.rank = rank;
    memcpy(attempt.job.shape, shape, (size_t)rank * sizeof *shape);
    return attempt;
}

START_TEST(each_kind_of_window_gets_its_program_and_agrees_with_the_reference)
{
    runtime = test_runtime(test_schedule(_i % 2), NULL);
    clp_engine *engine = open_engine();
    trial attempt = ground_trial(windows[_i / 2].step, windows[_i / 2].shape);
    attempt.job.nan_policy = _i / 2 % 2 ? CLPLACE_NAN_OMIT : CLPLACE_NAN_FILL;
    attempt.job.steps[0].mode = (clplace_integers)EACH(_i % (CLPLACE_MODE_CONSTANT + 1));
    attempt.samples = attempt.job.rank == 2 && attempt.job.shape[1] >= 300 ? 40 : 400;
    test_trial(&attempt, runtime);
    assert_built(engine, 32, windows[_i / 2].on_cpu);
}
END_TEST

static const variant variants[] = {
    {CLP_RANK_RUNS, 32, false},          {CLP_RANK_BOX_COLUMNS, 16, false},
    {CLP_RANK_ROUND_COLUMNS, 16, true},  {CLP_RANK_BOX_COLUMNS, 32, true},
    {CLP_RANK_ROUND_COLUMNS, 32, false},
};

/* The CPU's programs come first, then the GPU's, and then the GPU's for integer cells. */
START_TEST(each_program_passes_its_trial)
{
    const int count = CLP_COUNT(variants);
    runtime = test_runtime(test_schedule(_i >= count), NULL);
    clp_engine *engine = open_engine();
    const char *options = options_of(engine, _i > count ? 128 : 32, variants[_i % count]);
    clp_subject subject;
    clp_finding finding;
    ck_assert(clp_subject_of_kernel(engine->device, "sorted_rank", options, &subject));
    ck_assert_msg(clp_trial_run(engine, &subject, &finding) == CLPLACE_OK, "%s %s",
                  clplace_error_message(), finding.log);
}
END_TEST

/* In some rounds the cells span their whole type, so that the key of a hole needs a 65th bit. */
START_TEST(integers_of_64_bits_are_sorted_exactly)
{
    enum {
        ROWS = 90,
        COLUMNS = 130,
        CELLS = ROWS * COLUMNS
    };
    runtime = test_runtime(test_schedule(_i), NULL);
    clp_engine *engine = open_engine();
    const uint64_t nodata = 3;
    const uint64_t oddities[] = {nodata, 0, UINT64_MAX, INT64_MAX, (uint64_t)INT64_MIN};
    const uint64_t offsets[] = {0, (uint64_t)-100, INT64_MAX - 100};
    uint64_t *cells = test_alloc(CELLS * sizeof *cells);
    random_source random = {1};
    for (int round = 0; round < 12; round++) {
        for (int i = 0; i < CELLS; i++)
            cells[i] = round >= 6 ? offsets[round % 3] + random_bits(&random) % 200
                       : random_chance(&random, 0.4) ? RANDOM_PICK(&random, oddities)
                                                     : random_bits(&random);
        const clplace_step step = STEP(PERCENTILE, .percentile = 5 + 8 * round, .size = EACH(9));
        trial attempt =
            test_row_trial(step, round % 2 ? CLPLACE_INT64 : CLPLACE_UINT64, cells, ROWS);
        attempt.job.rank = 2;
        attempt.job.shape[1] = COLUMNS;
        attempt.job.input_nodata = attempt.job.output_nodata = round % 4 < 3 ? &nodata : NULL;
        attempt.job.nan_policy = CLPLACE_NAN_FILL;
        attempt.samples = 1000;
        test_trial(&attempt, runtime);
    }
    assert_built(engine, 128, (variant){CLP_RANK_BOX_COLUMNS, 16, false});
}
END_TEST

/* Each list ascends. The sort narrows its keys in another way for each. */
static const double levels[][4] = {
    {-3, -0.0, 0, 7},
    {-0x1p29, -1, 255, 0x1p29},
    {-0x1p31, 1, 0x1p30, 0x1p31},
    {-INFINITY, -FLT_MAX, FLT_MAX, INFINITY},
    {-FLT_TRUE_MIN, 0, FLT_TRUE_MIN, 1},
    {-0.75, -0.5, 0.25, 1.5},
    {0, 1, 4094, 4095}, /* A hole's key takes one more digit. */
    {0, 0, 0, 0},
};

/* Each window has eight cells of each level, and a hole. The reference takes -0 for 0. */
static void check_levels(const double *ascending, clplace_type type)
{
    enum {
        WINDOW = 33,
        LENGTH = 256 * WINDOW
    };
    void *cells = test_alloc(LENGTH * sizeof(double));
    for (int i = 0; i < LENGTH; i++)
        ref_store(type, cells, i, i % WINDOW ? ascending[i % WINDOW * 3 % 4] : NAN);
    for (int level = 0; level < 4; level++) {
        const clplace_step step = STEP(PERCENTILE, .percentile = 12 + 25 * level,
                                       .size = EACH(WINDOW), .mode = EACH(CLPLACE_MODE_WRAP));
        trial attempt = test_row_trial(step, type, cells, LENGTH);
        attempt.job.nan_policy = CLPLACE_NAN_FILL;
        attempt.samples = 16;
        const void *result = test_trial(&attempt, runtime);
        for (int i = 0; i < LENGTH; i += 97) {
            const long double got = ref_load(type, result, i);
            ck_assert(got == ascending[level] && !signbit(got) == !signbit(ascending[level]));
        }
    }
}

START_TEST(cells_keep_their_order_and_their_bits)
{
    runtime = test_runtime(test_schedule(_i), NULL);
    for (size_t i = 0; i < CLP_COUNT(levels); i++) {
        check_levels(levels[i], CLPLACE_FLOAT32);
        check_levels(levels[i], CLPLACE_FLOAT64);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, release_runtime);
    tcase_add_loop_test(tests, each_program_passes_its_trial, 0, CLP_COUNT(variants) + 2);
    /* test_oclgrind.c runs this program too, where the CPU's programs have no builtins. */
    if (getenv("CLPLACE_TEST_OCLGRIND"))
        return;
    tcase_add_loop_test(tests, each_kind_of_window_gets_its_program_and_agrees_with_the_reference,
                        0, 2 * CLP_COUNT(windows));
    add_schedule_test(tests, integers_of_64_bits_are_sorted_exactly);
    add_schedule_test(tests, cells_keep_their_order_and_their_bits);
}
