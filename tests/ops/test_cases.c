/*
 * Small inputs of the kinds on which filter libraries have gone wrong, with values worked out
 * elsewhere. The library must agree with the reference, and the reference with these.
 */
#include "check/reference/element.h"
#include "support/filtering.h"

#include <float.h>
#include <math.h>

enum {
    MOST_CELLS = 9
};

typedef struct known_case {
    const char *name;
    clplace_step step;
    ref_footprint footprint;
    clplace_nan_policy nan_policy;
    clplace_type type;
    int64_t shape[2]; /* a second extent of 0: one axis */
    long double input[MOST_CELLS];
    long double expected[MOST_CELLS];
} known_case;

static const known_case cases[] = {
    {"a NaN stays within its windows", .step = STEP(UNIFORM, .size = EACH(3)),
     .type = CLPLACE_FLOAT32, .shape = {8}, .input = {1, 2, NAN, 4, 5, 6, 7, 8},
     .expected = {1.33333333333333, NAN, NAN, NAN, 5, 6, 7, 7.66666666666667}},
    {"omit leaves a NaN out", .step = STEP(UNIFORM, .size = EACH(3)),
     .nan_policy = CLPLACE_NAN_OMIT, .type = CLPLACE_FLOAT32, .shape = {8},
     .input = {1, 2, NAN, 4, 5, 6, 7, 8},
     .expected = {1.33333333333333, 1.5, NAN, 4.5, 5, 6, 7, 7.66666666666667}},
    {"an infinity stays within its windows", .step = STEP(UNIFORM, .size = EACH(3)),
     .type = CLPLACE_FLOAT64, .shape = {8}, .input = {1, 2, INFINITY, 4, 5, 6, 7, 8},
     .expected = {1.33333333333333, INFINITY, INFINITY, INFINITY, 5, 6, 7, 7.66666666666667}},
    {"the mean of zeros is zero", .step = STEP(UNIFORM, .size = EACH(3)), .type = CLPLACE_FLOAT64,
     .shape = {8}, .input = {0.1, 0.7, 0.2, 0, 0, 0, 0, 0},
     .expected = {0.3, 0.333333333333333, 0.3, 0.0666666666666667, 0, 0, 0, 0}},
    {"a huge value stays within its windows", .step = STEP(UNIFORM, .size = EACH(3)),
     .type = CLPLACE_FLOAT32, .shape = {8}, .input = {100, 101, -FLT_MAX, 103, 104, 105, 106, 107},
     .expected = {100.333333333333, -1.1342744887951e+38, -1.1342744887951e+38,
                  -1.1342744887951e+38, 104, 105, 106, 106.666666666667}},
    {"a mean fits where its sum does not", .step = STEP(UNIFORM, .size = EACH(3)),
     .type = CLPLACE_FLOAT32, .shape = {3}, .input = {3e+38, 3e+38, 3e+38},
     .expected = {3.00000000549776e+38, 3.00000000549776e+38, 3.00000000549776e+38}},
    {"a NaN spoils the maximum from the left", .step = STEP(MAXIMUM, .size = EACH(3)),
     .type = CLPLACE_FLOAT32, .shape = {5}, .input = {1, NAN, 3, 2, 0},
     .expected = {NAN, NAN, NAN, 3, 2}},
    {"and from the right", .step = STEP(MAXIMUM, .size = EACH(3)), .type = CLPLACE_FLOAT32,
     .shape = {5}, .input = {0, 2, 3, NAN, 1}, .expected = {2, 3, NAN, NAN, NAN}},
    {"fill takes the minimum of the rest", .step = STEP(MINIMUM, .size = EACH(3)),
     .nan_policy = CLPLACE_NAN_FILL, .type = CLPLACE_FLOAT32, .shape = {5},
     .input = {1, NAN, 3, 2, 0}, .expected = {1, 1, 2, 0, 0}},
    {"integers are rounded once", .step = STEP(UNIFORM, .size = EACH(3)), .type = CLPLACE_UINT8,
     .shape = {3, 3}, .input = {1, 2, 2, 1, 2, 2, 0, 1, 1},
     .expected = {1, 2, 2, 1, 1, 2, 1, 1, 1}},
    {"negative means round to nearest", .step = STEP(UNIFORM, .size = EACH(3)),
     .type = CLPLACE_INT16, .shape = {5}, .input = {0, 0, -2, 0, 0},
     .expected = {0, -1, -1, -1, 0}},
    {"white stays white", .step = STEP(GAUSSIAN, .sigma = EACH(2.5)), .type = CLPLACE_UINT8,
     .shape = {3, 3}, .input = {255, 255, 255, 255, 255, 255, 255, 255, 255},
     .expected = {255, 255, 255, 255, 255, 255, 255, 255, 255}},
    {"a window longer than the axis",
     .step = STEP(UNIFORM, .size = EACH(9), .mode = EACH(CLPLACE_MODE_MIRROR)),
     .type = CLPLACE_FLOAT64, .shape = {3}, .input = {3, 1, 2},
     .expected = {1.88888888888889, 1.66666666666667, 1.77777777777778}},
    {"sigma 0 copies", .step = STEP(GAUSSIAN, .sigma = EACH(0)), .type = CLPLACE_FLOAT32,
     .shape = {3}, .input = {1, 5, 2}, .expected = {1, 5, 2}},
    {"sigma far above the length",
     .step = STEP(GAUSSIAN, .sigma = EACH(100), .mode = EACH(CLPLACE_MODE_NEAREST)),
     .type = CLPLACE_FLOAT64, .shape = {3}, .input = {1, 5, 2},
     .expected = {1.50997357710404, 1.51396384575546, 1.51795271805721}},
    {"a footprint is not flipped", .step = STEP(MAXIMUM, .cval = 0),
     .footprint = {.cells = (const uint8_t[]){1, 0, 0}, .shape = {3}}, .type = CLPLACE_FLOAT32,
     .shape = {5}, .input = {4, 1, 9, 2, 7}, .expected = {4, 4, 1, 9, 2}},
    {"modes per axis with a footprint",
     .step = STEP(MAXIMUM, .mode = PAIR(CLPLACE_MODE_NEAREST, CLPLACE_MODE_WRAP)),
     .footprint = {.cells = (const uint8_t[]){0, 1, 0, 1, 1, 1, 0, 1, 0}, .shape = {3, 3}},
     .type = CLPLACE_UINT8, .shape = {3, 3}, .input = {1, 9, 2, 8, 3, 7, 4, 6, 5},
     .expected = {9, 9, 9, 8, 9, 8, 8, 6, 7}},
    {"64-bit integers stay exact", .step = STEP(MINIMUM, .size = EACH(3)), .type = CLPLACE_INT64,
     .shape = {4}, .input = {INT64_MAX, 0, INT64_MAX, INT64_MAX}, .expected = {0, 0, 0, INT64_MAX}},
    {"wrap joins the array's ends",
     .step = STEP(UNIFORM, .size = EACH(3), .mode = EACH(CLPLACE_MODE_WRAP)),
     .type = CLPLACE_FLOAT64, .shape = {6}, .input = {10, 0, 0, 0, 0, 40},
     .expected = {16.6666666666667, 3.33333333333333, 0, 0, 13.3333333333333, 16.6666666666667}},
    {"omit rescales the weights", .step = STEP(GAUSSIAN, .sigma = EACH(1)),
     .nan_policy = CLPLACE_NAN_OMIT, .type = CLPLACE_FLOAT32, .shape = {5},
     .input = {100, 102, NAN, 106, 108},
     .expected = {100.658883912201, 101.540085882517, NAN, 106.459914117483, 107.341116087799}},
    {"fill takes the mean of the rest", .step = STEP(UNIFORM, .size = EACH(3)),
     .nan_policy = CLPLACE_NAN_FILL, .type = CLPLACE_FLOAT32, .shape = {5},
     .input = {100, 102, NAN, 106, 108},
     .expected = {100.666666666667, 101, 104, 107, 107.333333333333}},
    {"an even median is the upper cell", .step = STEP(MEDIAN, .size = EACH(2)),
     .type = CLPLACE_INT32, .shape = {5}, .input = {4, 1, 9, 2, 7}, .expected = {4, 4, 9, 9, 7}},
    {"the last legal origin", .step = STEP(MEDIAN, .size = EACH(4), .origin = EACH(-2)),
     .type = CLPLACE_INT32, .shape = {5}, .input = {4, 1, 9, 2, 7}, .expected = {4, 7, 7, 7, 7}},
    {"an axis of one cell",
     .step = STEP(MEDIAN, .size = EACH(3), .mode = EACH(CLPLACE_MODE_MIRROR)),
     .type = CLPLACE_FLOAT64, .shape = {1}, .input = {7}, .expected = {7}},
    {"a border reflected many times", .step = STEP(MEDIAN, .size = EACH(17)), .type = CLPLACE_INT16,
     .shape = {2}, .input = {3, 1}, .expected = {3, 1}},
    {"32-bit integers stay exact", .step = STEP(MEDIAN, .size = EACH(3)), .type = CLPLACE_INT32,
     .shape = {3}, .input = {16777217, 16777216, 16777219},
     .expected = {16777217, 16777217, 16777219}},
    {"a median reads no cell that it wrote", .step = STEP(MEDIAN, .size = EACH(3)),
     .type = CLPLACE_FLOAT32, .shape = {6}, .input = {9, 1, 8, 2, 7, 3},
     .expected = {9, 8, 2, 7, 3, 3}},
    {"omit takes the median of the rest", .step = STEP(MEDIAN, .size = EACH(3)),
     .nan_policy = CLPLACE_NAN_OMIT, .type = CLPLACE_FLOAT32, .shape = {5},
     .input = {4, 1, NAN, 2, 7}, .expected = {4, 4, NAN, 7, 7}},
    {"a rank shrinks with the valid cells",
     .step = STEP(RANK, .rank = 2, .size = EACH(5), .mode = EACH(CLPLACE_MODE_WRAP)),
     .nan_policy = CLPLACE_NAN_FILL, .type = CLPLACE_FLOAT32, .shape = {5},
     .input = {4, 1, NAN, 2, 7}, .expected = {2, 2, 2, 2, 2}},
    {"a negative percentile counts from the top",
     .step = STEP(PERCENTILE, .percentile = -30, .size = EACH(4)), .type = CLPLACE_FLOAT64,
     .shape = {5}, .input = {4, 1, 9, 2, 7}, .expected = {4, 4, 4, 7, 7}},
    {"a variance cancels at altitude", .step = STEP(STD, .size = EACH(3)), .type = CLPLACE_FLOAT32,
     .shape = {5}, .input = {3000, 3000.03125, 3000, 3000.03125, 3000.0625},
     .expected = {0.01473139127471974, 0.01473139127471974, 0.01473139127471974,
                  0.02551551815399144, 0.01473139127471974}},
    {"an infinity has no deviation", .step = STEP(STD, .size = EACH(2)),
     .nan_policy = CLPLACE_NAN_FILL, .type = CLPLACE_FLOAT32, .shape = {5},
     .input = {1, INFINITY, 3, 5, NAN}, .expected = {0, NAN, NAN, 1, 0}},
    {"an opening turns its window back", .step = STEP(OPENING, .size = EACH(2)),
     .type = CLPLACE_FLOAT64, .shape = {5}, .input = {4, 1, 9, 2, 7}, .expected = {4, 1, 2, 2, 2}},
    {"and so does a closing", .step = STEP(CLOSING, .origin = EACH(1)),
     .footprint = {.cells = (const uint8_t[]){1, 1, 0, 1}, .shape = {4}}, .type = CLPLACE_FLOAT64,
     .shape = {5}, .input = {4, 1, 9, 2, 7}, .expected = {7, 7, 9, 7, 7}},
    {"a correlation keeps its weights' order", .step = STEP(CORRELATE, .cval = 0),
     .footprint = {.weights = (const double[]){1, 10}, .shape = {2}}, .type = CLPLACE_FLOAT64,
     .shape = {5}, .input = {4, 1, 9, 2, 7}, .expected = {44, 14, 91, 29, 72}},
    {"a convolution reverses it", .step = STEP(CONVOLVE, .cval = 0),
     .footprint = {.weights = (const double[]){1, 10}, .shape = {2}}, .type = CLPLACE_FLOAT64,
     .shape = {5}, .input = {4, 1, 9, 2, 7}, .expected = {41, 19, 92, 27, 77}},
    {"omit rescales to the weights' full sum", .step = STEP(CORRELATE, .cval = 0),
     .footprint = {.weights = (const double[]){1, 2, 3}, .shape = {3}},
     .nan_policy = CLPLACE_NAN_OMIT, .type = CLPLACE_FLOAT32, .shape = {4}, .input = {4, 1, NAN, 2},
     .expected = {15, 12, NAN, 12}},
    {"weights that cancel propagate, but not a zero", .step = STEP(CORRELATE, .cval = 0),
     .footprint = {.weights = (const double[]){-1, 0, 1}, .shape = {3}}, .type = CLPLACE_FLOAT32,
     .shape = {5}, .input = {4, 1, NAN, 2, 7}, .expected = {-3, NAN, 1, NAN, 5}},
    {"omit bridges a hole for weights that cancel", .step = STEP(CORRELATE, .cval = 0),
     .footprint = {.weights = (const double[]){-1, 0, 1}, .shape = {3}},
     .nan_policy = CLPLACE_NAN_OMIT, .type = CLPLACE_FLOAT32, .shape = {5},
     .input = {4, 1, NAN, 2, 7}, .expected = {-3, -2.5, NAN, 5.5, 5}},
    {"fill also filters that hole", .step = STEP(CORRELATE, .cval = 0),
     .footprint = {.weights = (const double[]){-1, 0, 1}, .shape = {3}},
     .nan_policy = CLPLACE_NAN_FILL, .type = CLPLACE_FLOAT32, .shape = {5},
     .input = {4, 1, NAN, 2, 7}, .expected = {-3, -2.5, 1, 5.5, 5}},
    {"a derivative has the slope's sign",
     .step = STEP(GAUSSIAN, .sigma = EACH(1), .order = EACH(1)), .type = CLPLACE_FLOAT64,
     .shape = {5}, .input = {4, 1, 9, 2, 7},
     .expected = {0.04755122023310654, 1.072595582763831, 0.6063402872595676, 0.1400360805073587,
                  0.5587401557785153}},
};

/* NaN cells of the input become `hole`. */
static trial trial_of(const known_case *known, long double hole)
{
    void *cells = test_alloc(sizeof known->input);
    for (int i = 0; i < MOST_CELLS; i++)
        ref_store(known->type, cells, i, isnan(known->input[i]) ? hole : known->input[i]);
    trial attempt = test_row_trial(known->step, known->type, cells, known->shape[0]);
    attempt.job.rank = known->shape[1] ? 2 : 1;
    attempt.job.shape[1] = known->shape[1];
    attempt.job.footprints[0] = known->footprint;
    attempt.job.nan_policy = known->nan_policy;
    return attempt;
}

static void check_reference(const known_case *known, const ref_job *job)
{
    ref_filter *filter = ref_filter_create(job, REF_MOST_CELLS);
    ck_assert_ptr_nonnull(filter);
    for (int64_t i = 0; i < ref_cell_count(job->rank, job->shape); i++) {
        const ref_cell cell = ref_filter_cell(filter, i);
        const long double expected = known->expected[i];
        const bool is_close = ref_type_is_float(known->type) && isfinite(expected)
                                  ? fabsl(cell.value - expected) <= 1e-14 * fabsl(expected)
                                  : ref_round(known->type, cell.value) == expected;
        ck_assert_msg(isnan(expected) ? cell.is_missing : is_close, "%s: cell %d is %.20Lg",
                      known->name, (int)i, cell.value);
    }
    ref_filter_destroy(filter);
}

START_TEST(the_reference_gives_the_known_values)
{
    const trial attempt = trial_of(&cases[_i], NAN);
    check_reference(&cases[_i], &attempt.job);
}
END_TEST

START_TEST(the_library_gives_the_known_values)
{
    clplace_runtime *runtime = test_runtime(test_schedule(_i), NULL);
    for (size_t i = 0; i < CLP_COUNT(cases); i++) {
        const trial attempt = trial_of(&cases[i], NAN);
        test_trial(&attempt, runtime);
    }
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(nodata_acts_as_nan_does)
{
    static const float markers[] = {-9999, -9999.9F, -3.4e38F};
    clplace_runtime *runtime = test_runtime(test_schedule(_i), NULL);
    for (size_t i = 0; i < CLP_COUNT(cases); i++) {
        for (size_t m = 0; cases[i].type == CLPLACE_FLOAT32 && m < CLP_COUNT(markers); m++) {
            trial attempt = trial_of(&cases[i], markers[m]);
            attempt.job.input_nodata = attempt.job.output_nodata = &markers[m];
            check_reference(&cases[i], &attempt.job);
            test_trial(&attempt, runtime);
        }
    }
    clplace_runtime_release(runtime);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, the_reference_gives_the_known_values, cases);
    add_schedule_test(tests, the_library_gives_the_known_values);
    add_schedule_test(tests, nodata_acts_as_nan_does);
}
