/* Each kernel in shapes that this machine would not choose: other vector widths, and tunings. */
#include "check/trials/random.h"
#include "exec/runtime.h"
#include "faults/rig.h"
#include "matmul/product.h"
#include "program/tunable.h"
#include "program/tuning.h"
#include "support/filtering.h"
#include "tune/stored.h"

#include <stdlib.h>

static const clplace_step steps[] = {
    STEP(GAUSSIAN, .sigma = EACH(2)), STEP(GAUSSIAN, .sigma = EACH(40)),
    STEP(MINIMUM, .size = EACH(7)),   STEP(MINIMUM, .disk = 4),
    STEP(MEDIAN, .size = EACH(3)),
};

static void check_kernels(clplace_runtime *runtime)
{
    for (size_t i = 0; i < CLP_COUNT(steps); i++) {
        const trial attempt = test_heights_trial(steps[i], 23, 601);
        test_trial(&attempt, runtime);
    }
    for (uint64_t seed = 0; seed < 40; seed++) {
        product job = product_draw(seed, 200);
        job.is_double = false;
        job.backend = CLPLACE_BACKEND_NATIVE;
        product_check(runtime, job);
    }
    product_check(runtime,
                  (product){.m = 150, .n = 700, .k = 600, .backend = CLPLACE_BACKEND_NATIVE});
}

/* NEON's and AVX-512's. The compiler splits or joins vectors as the real processor needs. */
static const int widths[] = {4, 16};

START_TEST(the_default_schedule_is_right_at_other_vector_widths)
{
    rig_devices(test_format("type=cpu width=%d", widths[_i]));
    clplace_runtime *runtime = test_runtime(CLPLACE_SCHEDULE_DEFAULT, NULL);
    ck_assert_int_eq(tune_schedule(runtime).matmul.tile.vector_bytes, 4 * widths[_i]);
    check_kernels(runtime);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(a_stored_tuning_is_right)
{
    rig_devices("type=cpu");
    clplace_runtime *runtime = test_runtime(test_schedule(_i), NULL);
    tune_store_text(runtime, tune_fixture("tuning-1.json"));
    ck_assert_int_eq(tune_schedule(runtime).widest_strip, 512);
    check_kernels(runtime);
    clplace_runtime_release(runtime);
}
END_TEST

enum {
    SOAK_ROUNDS = 6 /* no list of values that need a build is longer */
};

/* Filters go round their lists, which builds few programs. Matmul's fields must suit each other. */
static clp_schedule soak_schedule(clp_schedule schedule, const clp_device_limits *limits, int round)
{
    random_source random = {(uint64_t)round};
    do {
        for (size_t i = 0; i < clp_tunable_count; i++) {
            const clp_tunable *field = &clp_tunables[i];
            const clp_choices *choices = clp_tunable_choices(field, &schedule);
            const int64_t turn = strcmp(field->section, "matmul") == 0
                                     ? random_between(&random, 0, 999)
                                     : round + (int64_t)i;
            if (choices->count > 0)
                clp_tunable_set(field, &schedule,
                                choices->values[choices->count - 1 - turn % choices->count]);
        }
    } while (clp_tunables_check(&schedule, limits) != CLPLACE_OK);
    return schedule;
}

static void soak(clplace_runtime *runtime, const char *family, uint64_t first, uint64_t count)
{
    for (uint64_t seed = first; seed < first + count; seed++) {
        trial_outcome outcome;
        ck_assert_msg(trial_run_seed(trial_family_find(family), seed, runtime, &outcome), "%s",
                      outcome.problem);
    }
}

START_TEST(mixtures_of_the_allowed_values_are_right)
{
    if (!getenv("CLPLACE_TEST_TUNINGS"))
        test_skip("CLPLACE_TEST_TUNINGS is not set");
    rig_devices("type=cpu");
    clplace_runtime *runtime = test_runtime(test_schedule(_i % 2), NULL);
    const clp_schedule plain = tune_plain_schedule(runtime);
    const clp_device *device = runtime->machine->cpu;
    const clp_schedule tuned = soak_schedule(plain, &device->limits, _i / 2);
    assert_ok(clp_tuning_store(device, &runtime->settings, &tuned));
    const clp_schedule taken = tune_schedule(runtime);
    ck_assert(!clp_tunables_differ(&taken, &tuned, NULL));

    check_kernels(runtime);
    soak(runtime, "shapes", 100 * (uint64_t)_i, 100);
    soak(runtime, "large", 4 * (uint64_t)_i, 4);
    soak(runtime, "wide", 4 * (uint64_t)_i, 4);
    product_check_ragged(runtime, CLPLACE_BACKEND_NATIVE);
    clplace_runtime_release(runtime);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, the_default_schedule_is_right_at_other_vector_widths, widths);
    add_schedule_test(tests, a_stored_tuning_is_right);
    tcase_add_loop_test(tests, mixtures_of_the_allowed_values_are_right, 0, 2 * SOAK_ROUNDS);
}
