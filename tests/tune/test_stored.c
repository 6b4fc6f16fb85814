/* Stored tunings: those of every release open whole, and no other reaches a kernel. */
#include "exec/runtime.h"
#include "faults/rig.h"
#include "program/tunable.h"
#include "program/tuning.h"
#include "tune/stored.h"

#include <stdio.h>

static char warning[CLP_MESSAGE_SIZE];

static void keep_warning(void *user, clplace_log_level level, const char *message)
{
    (void)user;
    if (level == CLPLACE_LOG_WARNING)
        (void)snprintf(warning, sizeof warning, "%s", message);
}

static clplace_runtime *open_runtime(const char *device, clplace_schedule schedule)
{
    clplace_runtime_options options = clplace_runtime_options_default();
    options.device = device;
    options.schedule = schedule;
    options.log = keep_warning;
    clplace_runtime *runtime = NULL;
    assert_ok(clplace_runtime_open(&options, &runtime));
    return runtime;
}

static const clp_tunable *find(const char *section, const char *name)
{
    for (size_t i = 0; i < clp_tunable_count; i++) {
        if (!strcmp(clp_tunables[i].section, section) && !strcmp(clp_tunables[i].name, name))
            return &clp_tunables[i];
    }
    ck_abort_msg("%s.%s is gone", section, name);
    return NULL;
}

static void check_fields(const char *fixture, const char *kind, const clp_schedule *schedule,
                         bool (*holds)(const clp_tunable *, const clp_schedule *, const json_t *))
{
    json_t *file = json_loads(tune_fixture(fixture), 0, NULL);
    json_t *sections = json_object_get(file, kind);
    ck_assert_uint_gt(json_object_size(sections), 4);
    const char *section;
    const char *name;
    json_t *fields;
    json_t *value;
    json_object_foreach (sections, section, fields) {
        json_object_foreach (fields, name, value)
            ck_assert_msg(holds(find(section, name), schedule, value), "%s.%s", section, name);
    }
    json_decref(file);
}

static bool has_value(const clp_tunable *field, const clp_schedule *schedule, const json_t *value)
{
    return clp_tunable_get(field, schedule) == json_integer_value(value);
}

static bool allows_all(const clp_tunable *field, const clp_schedule *schedule, const json_t *values)
{
    for (size_t i = 0; i < json_array_size(values); i++) {
        if (!clp_tunable_allows(field, schedule, json_integer_value(json_array_get(values, i))))
            return false;
    }
    return json_array_size(values) > 0;
}

static const char *const kinds[] = {"cpu", "gpu"};

START_TEST(format_1_opens_whole)
{
    rig_devices("type=gpu");
    clplace_runtime *runtime = open_runtime(kinds[_i], CLPLACE_SCHEDULE_DEFAULT);
    tune_store_text(runtime, tune_fixture("tuning-1.json"));
    const clp_schedule tuned = tune_loaded_schedule(runtime);
    ck_assert_str_eq(warning, "");
    check_fields("tuning-1.json", kinds[_i], &tuned, has_value);
    check_fields("released-values.json", kinds[_i], &tuned, allows_all);
    clplace_runtime_release(runtime);
}
END_TEST

#define GPU(sections) \
    "{\"format\": 1, \"gpu\": {\"strips\": {\"widest_strip\": 512}, " sections "}}"

static const struct {
    const char *text;
    const char *reason;
} unfit[] = {
    {"", "damaged"},
    {"{\"format\": 1, \"gpu\": {\"strips\": {\"wid", "damaged"},
    {"{\"format\": 2, \"gpu\": {\"group\": {\"size\": 64}}}", "later release"},
    {"{\"format\": 1, \"gpu\": [64]}", "no object"},
    {GPU("\"group\": 64"), "group is no object"},
    {GPU("\"group\": {\"size\": 1}"), "group.size"},
    {GPU("\"group\": {\"size\": 4294967360}"), "group.size"},
    {GPU("\"group\": {\"size\": 256}"), "exceeds the device's limit"},
    {GPU("\"backend\": {\"prefers_clblast\": \"0\"}"), "backend.prefers_clblast"},
    {GPU("\"separable\": {\"rows\": -4}"), "separable.rows"},
    {GPU("\"separable\": {\"vector_bytes\": 32}"), "separable.vector_bytes"},
    {GPU("\"matmul\": {\"unroll\": 4, \"rows\": 8}"), "registers"},
    {GPU("\"matmul\": {\"depth\": 32, \"items_across\": 8}"), "local memory"},
};

START_TEST(an_unfit_tuning_is_ignored_whole_with_its_reason)
{
    rig_devices("type=gpu group=128");
    clplace_runtime *runtime = open_runtime("gpu", CLPLACE_SCHEDULE_DEFAULT);
    tune_store_text(runtime, unfit[_i].text);
    const clp_schedule plain = tune_plain_schedule(runtime);
    const clp_schedule taken = tune_loaded_schedule(runtime);
    ck_assert(!clp_tunables_differ(&taken, &plain, NULL));
    assert_contains(warning, unfit[_i].reason);
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(names_from_a_later_release_are_passed_over)
{
    rig_devices("type=gpu");
    clplace_runtime *runtime = open_runtime("gpu", CLPLACE_SCHEDULE_DEFAULT);
    tune_store_text(runtime, GPU("\"warp\": {\"size\": 7}, \"group\": {\"depth\": 7}"));
    ck_assert_int_eq(tune_loaded_schedule(runtime).widest_strip, 512);
    ck_assert_str_eq(warning, "");
    clplace_runtime_release(runtime);
}
END_TEST

START_TEST(a_later_format_is_not_overwritten)
{
    rig_devices("type=cpu");
    clplace_runtime *runtime = open_runtime("cpu", CLPLACE_SCHEDULE_DEFAULT);
    tune_store_text(runtime, "{\"format\": 2}");
    const clp_schedule plain = tune_plain_schedule(runtime);
    ck_assert(clp_tuning_store(runtime->machine->cpu, &runtime->settings, &plain) != CLPLACE_OK);
    assert_contains(test_read_file(rig_cached("profiles/*/tuning.json")[0], NULL), "2}");
    clplace_runtime_release(runtime);
}
END_TEST

static void store_strip(clplace_schedule kind, int64_t strip)
{
    clplace_runtime *runtime = open_runtime("cpu", kind);
    clp_schedule tuned = tune_plain_schedule(runtime);
    tuned.widest_strip = strip;
    assert_ok(clp_tuning_store(runtime->machine->cpu, &runtime->settings, &tuned));
    clplace_runtime_release(runtime);
}

static int64_t strip_of(const char *device, clplace_schedule kind)
{
    clplace_runtime *runtime = open_runtime(device, kind);
    const int64_t strip = tune_loaded_schedule(runtime).widest_strip;
    clplace_runtime_release(runtime);
    return strip;
}

START_TEST(a_tuning_belongs_to_one_device_and_one_kind_of_schedule)
{
    rig_devices("type=gpu");
    const int64_t plain = strip_of("gpu", CLPLACE_SCHEDULE_GPU);
    store_strip(CLPLACE_SCHEDULE_CPU, 8192);
    ck_assert_int_eq(strip_of("cpu", CLPLACE_SCHEDULE_GPU), plain);
    store_strip(CLPLACE_SCHEDULE_GPU, 64);
    ck_assert_int_eq(strip_of("cpu", CLPLACE_SCHEDULE_CPU), 8192);
    ck_assert_int_eq(strip_of("cpu", CLPLACE_SCHEDULE_GPU), 64);
    ck_assert_int_eq(strip_of("gpu", CLPLACE_SCHEDULE_GPU), plain);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, format_1_opens_whole, kinds);
    add_table_test(tests, an_unfit_tuning_is_ignored_whole_with_its_reason, unfit);
    tcase_add_test(tests, names_from_a_later_release_are_passed_over);
    tcase_add_test(tests, a_later_format_is_not_overwritten);
    tcase_add_test(tests, a_tuning_belongs_to_one_device_and_one_kind_of_schedule);
}
