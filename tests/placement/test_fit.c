/* Fitting cost lines to samples whose true line is known. */
#include "check/trials/random.h"
#include "measure/fit.h"
#include "support/support.h"

#include <math.h>

#define START 30e-6
#define PER_BYTE 1e-10
#define PER_OPERATION 2e-11

static clplace_sample sample_at(double bytes, double operations)
{
    return (clplace_sample){1, bytes, operations,
                            .seconds = START + bytes * PER_BYTE + operations * PER_OPERATION};
}

enum {
    SIZES = 7,
    COUNT = 3 * SIZES
};

static void make_samples(clplace_sample samples[COUNT])
{
    for (int i = 0; i < COUNT; i++) {
        const double bytes = 32768 * pow(4, i % SIZES);
        const int variant = i / SIZES;
        samples[i] = sample_at(bytes, bytes * pow(5, variant));
    }
}

static void assert_line(const clplace_fit *fit, double tolerance)
{
    ck_assert_double_eq_tol(fit->start_seconds / START, 1, tolerance);
    ck_assert_double_eq_tol(fit->seconds_per_byte / PER_BYTE, 1, tolerance);
    ck_assert_double_eq_tol(fit->seconds_per_operation / PER_OPERATION, 1, tolerance);
}

START_TEST(exact_samples_give_their_line)
{
    clplace_sample samples[COUNT];
    clplace_fit fit;
    make_samples(samples);
    ck_assert(clp_fit_line(samples, COUNT, &fit));
    assert_line(&fit, 1e-6);
    ck_assert_int_eq(fit.sample_count, COUNT);
    ck_assert_int_eq(fit.outlier_count, 0);
    ck_assert_double_lt(fit.worst_error, 1e-6);
}
END_TEST

/* Noise of 3%, and three samples anywhere that are 3 to 50 times too slow or too fast. */
START_TEST(outliers_are_named_and_do_not_move_the_line)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        random_source dice = {seed};
        clplace_sample samples[COUNT];
        bool is_wild[COUNT] = {false};
        make_samples(samples);
        for (int i = 0; i < COUNT; i++)
            samples[i].seconds *= 1 + (double)random_between(&dice, -30, 30) / 1000;
        const int64_t first = random_between(&dice, 0, COUNT - 1);
        for (int64_t k = 0; k < 3; k++) {
            const int64_t i = (first + 5 * k) % COUNT;
            is_wild[i] = true;
            samples[i].seconds *= pow((double)random_between(&dice, 3, 50), k == 0 ? -1 : 1);
        }
        clplace_fit fit;
        ck_assert(clp_fit_line(samples, COUNT, &fit));
        for (int i = 0; i < COUNT; i++)
            ck_assert_msg(samples[i].is_outlier == is_wild[i], "seed %d, sample %d", (int)seed, i);
        assert_line(&fit, 0.1);
        ck_assert(fit.outlier_count == 3 && fit.median_error < 0.03 && fit.worst_error > 0.01);
    }
}
END_TEST

START_TEST(few_samples_get_few_coefficients)
{
    clplace_sample samples[] = {{1, 1e6, .seconds = 1e-3}, {1, 4e6, .seconds = 4e-3}};
    for (int count = 1; count <= 2; count++) {
        clplace_fit fit;
        ck_assert(clp_fit_line(samples, count, &fit));
        ck_assert(fit.start_seconds == 0 && fit.seconds_per_operation == 0);
        ck_assert_double_eq_tol(fit.seconds_per_byte, 1e-9, 1e-15);
    }
}
END_TEST

START_TEST(samples_that_say_nothing_are_not_used)
{
    clplace_sample samples[] = {{1, 1e6, .seconds = -1e-3},
                                {1, 1e6, .seconds = NAN},
                                {0, .seconds = 1},
                                {1, INFINITY, .seconds = 1},
                                {2, .seconds = 3}};
    clplace_fit fit;
    ck_assert(!clp_fit_line(samples, 0, &fit));
    ck_assert(!clp_fit_line(samples, 4, &fit));
    ck_assert(clp_fit_line(samples, 5, &fit));
    ck_assert_double_eq_tol(fit.start_seconds, 1.5, 1e-12);
    ck_assert_int_eq(fit.outlier_count, 4);
}
END_TEST

/* Free least squares would give these a negative start, and small jobs a negative time. */
START_TEST(no_coefficient_is_negative)
{
    clplace_sample samples[5];
    for (int i = 0; i < 5; i++)
        samples[i] = (clplace_sample){1, 1e6 * (i + 2), 3e6 * (i + 2), .seconds = 1e-3 * (i + 1.5)};
    clplace_fit fit;
    ck_assert(clp_fit_line(samples, 5, &fit));
    ck_assert(fit.start_seconds == 0 && fit.seconds_per_byte >= 0 &&
              fit.seconds_per_operation >= 0);
    ck_assert_double_lt(fit.worst_error, 0.15);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, exact_samples_give_their_line);
    tcase_add_test(tests, outliers_are_named_and_do_not_move_the_line);
    tcase_add_test(tests, few_samples_get_few_coefficients);
    tcase_add_test(tests, samples_that_say_nothing_are_not_used);
    tcase_add_test(tests, no_coefficient_is_negative);
}
