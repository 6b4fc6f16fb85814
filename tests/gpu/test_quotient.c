/* The correction of a GPU's quotients and roots, from every value that OpenCL allows it to give. */
#include "check/trials/random.h"
#include "support/support.h"

#include <stdlib.h>
#include <tgmath.h>

#define LOOSE_DIVISION 1
#define CPU_SCHEDULE 0
#define CELL_BITS 32
#define NUMBER_BITS 32
#define INLINE static inline
#include "cl/common/quotient.clh"

enum {
    MOST_UNITS = 3
};

static float moved(float value, int units)
{
    for (int i = 0; i < abs(units); i++)
        value = nextafter(value, units > 0 ? INFINITY : -INFINITY);
    return value;
}

static void expect_refined(float a, float b)
{
    for (int units = -MOST_UNITS; units <= MOST_UNITS; units++) {
        if (refine_quotient(moved(a / b, units), a, b) != a / b ||
            refine_root(moved(sqrt(b), units), b) != sqrt(b))
            ck_abort_msg("%a and %a, from %d units away", (double)a, (double)b, units);
    }
}

START_TEST(the_means_of_whole_numbers_and_their_ties_are_exact)
{
    for (int count = 1; count <= 400; count++) {
        for (int halves = 1; halves <= 510; halves++)
            expect_refined((float)(halves * count) / 2, (float)count);
    }
}
END_TEST

START_TEST(random_operands_give_the_nearest_float)
{
    random_source random = {1};
    for (int i = 0; i < 10000; i++) {
        const float a = (float)ldexp(random_fraction(&random) - 0.5, i % 101 - 50);
        expect_refined(a, (float)ldexp(random_fraction(&random), i % 97 - 48));
    }
}
END_TEST

static bool are_identical(float a, float b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

START_TEST(zeros_infinities_and_nan_are_kept)
{
    static const float values[] = {0.0F, -0.0F, 3, -3, 3e38F, 1e-38F, INFINITY, -INFINITY, NAN};
    for (size_t i = 0; i < CLP_COUNT(values); i++) {
        const float a = values[i];
        ck_assert(are_identical(ROOT(a), sqrt(a)));
        for (size_t j = 0; j < CLP_COUNT(values); j++)
            ck_assert(are_identical(QUOTIENT(a, values[j]), a / values[j]));
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_means_of_whole_numbers_and_their_ties_are_exact);
    tcase_add_test(tests, random_operands_give_the_nearest_float);
    tcase_add_test(tests, zeros_infinities_and_nan_are_kept);
}
