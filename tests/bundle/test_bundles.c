/* Entries, and moving them, on simulated devices. */
#include "bundle/machine.h"
#include "memory/arrays.h"

#include "base/text.h"

#include <inttypes.h>

enum {
    ROWS = 21,
    COLUMNS = 10,
    BYTES = 4 * ROWS * COLUMNS,
    LIST_SIZE = 1024
};

static const char *const arrays[] = {"host", "there", "rows", "columns", "copies"};
static const char *const two_gpus[] = {"gpu:0", "gpu:1"};

static clplace_runtime *runtime;
static clplace_bundle *bundle;
static clplace_array *original;

static void open_on(const char *devices, bool may_fall_back)
{
    runtime = open_machine(devices, may_fall_back);
    original = test_terrain(CLPLACE_FLOAT32, SHAPE(ROWS, COLUMNS));
    assert_ok(clplace_bundle_create(runtime, &bundle));
}

static void release(void)
{
    test_release_arrays(runtime);
    clplace_bundle_release(bundle);
}

static void put(const char *name, const char *device)
{
    clplace_array *array = NULL;
    assert_ok(clplace_array_upload(runtime, device, CLPLACE_FLOAT32, original, &array));
    assert_ok(clplace_bundle_set(bundle, name, array));
    clplace_array_release(array);
}

/* Every kind of entry. Each array equals the original. */
static void spread_out(void)
{
    for (size_t i = 0; i < CLP_COUNT(arrays); i++)
        assert_ok(clplace_bundle_set(bundle, arrays[i], original));
    put("there", "gpu:1");
    assert_ok(clplace_bundle_shard(bundle, "rows", 0, two_gpus, 2));
    assert_ok(clplace_bundle_shard(bundle, "columns", -1,
                                   (const char *const[]){"gpu:1", "gpu:0", "gpu:1"}, 3));
    assert_ok(clplace_bundle_replicate(bundle, "copies", two_gpus, 2));
    assert_ok(clplace_bundle_set_value(bundle, "label", "seven", sizeof "seven"));
}

static void note_stray(void *list, const char *name, const char *places)
{
    clp_text_append(list, LIST_SIZE, "%s@%s ", name, places);
}

static const char *strays(const char *device)
{
    char *list = test_alloc(LIST_SIZE);
    size_t count = 0;
    assert_ok(clplace_bundle_verify(bundle, device, note_stray, list, &count));
    for (const char *c = list; *c; c++)
        count -= *c == '@';
    ck_assert_uint_eq(count, 0);
    return list;
}

static void note_place(void *list, const char *place, int64_t bytes)
{
    clp_text_append(list, LIST_SIZE, "%s=%" PRId64 " ", place, bytes);
}

static const char *placement(void)
{
    char *list = test_alloc(LIST_SIZE);
    assert_ok(clplace_bundle_placement(bundle, note_place, list));
    return list;
}

#define assert_text(actual, expected)     \
    do {                                  \
        const char *text = actual;        \
        ck_assert_str_eq(text, expected); \
    } while (0)

static clplace_entry describe(const char *name)
{
    clplace_entry entry = clplace_entry_default();
    assert_ok(clplace_bundle_describe(bundle, name, &entry));
    return entry;
}

static void assert_whole(const char *name, const clplace_array *expected)
{
    ck_assert_int_eq(describe(name).kind, CLPLACE_ENTRY_WHOLE);
    clplace_array *array = NULL;
    assert_ok(clplace_bundle_get(bundle, name, 0, &array));
    assert_same_elements(array, expected);
    clplace_array_release(array);
}

static void assert_all_whole(void)
{
    for (size_t i = 0; i < CLP_COUNT(arrays); i++)
        assert_whole(arrays[i], original);
    assert_text(describe("label").value, "seven");
}

static int64_t held_on(const char *device)
{
    clplace_pool_statistics pool = clplace_pool_statistics_default();
    assert_ok(clplace_pool_get_statistics(runtime, device, &pool));
    return pool.array_bytes + pool.scratch_bytes + pool.idle_bytes;
}

START_TEST(consolidating_gathers_all_and_frees_the_rest)
{
    open_on("type=gpu; type=gpu", true);
    spread_out();
    assert_text(placement(), "gpu:0=1532 gpu:1=2668 host=840 ");
    assert_text(strays("gpu:1"),
                "host@host rows@gpu:0,gpu:1 columns@gpu:0,gpu:1 copies@gpu:0,gpu:1 ");
    const clplace_entry columns = describe("columns");
    ck_assert(columns.kind == CLPLACE_ENTRY_SHARDED && columns.axis == 1 &&
              columns.part_count == 3);
    ck_assert(columns.shape[0] == ROWS && columns.shape[1] == COLUMNS);

    clplace_report report = clplace_report_default();
    assert_ok(clplace_bundle_consolidate(bundle, "gpu:1", &report));
    ck_assert_str_eq(report.devices, "gpu:1");
    assert_text(strays("gpu:1"), "");
    assert_text(placement(), "gpu:1=4200 ");
    ck_assert_int_eq(held_on("gpu:0"), 0);
    assert_all_whole();

    assert_ok(clplace_bundle_to_host(bundle));
    assert_text(strays(CLPLACE_HOST), "");
    assert_contains(strays("cpu"), "rows@host");
    ck_assert_int_eq(held_on("gpu:1"), 0);
    clplace_array *kept = NULL;
    assert_ok(clplace_bundle_get(bundle, "rows", 0, &kept));
    assert_all_whole();
    assert_ok(clplace_bundle_remove(bundle, "rows"));
    assert_same_bytes(clplace_array_data(test_keep(kept)), clplace_array_data(original), BYTES);
}
END_TEST

/* Ballast on the target leaves room for one more entry in each round. */
START_TEST(running_out_of_memory_at_any_entry_changes_nothing)
{
    open_on("type=gpu; type=gpu; type=gpu upload-free=20000", false);
    spread_out();
    const char *before = test_format("%s%s", placement(), strays("cpu"));
    const char *failures = "";
    for (int64_t room = 0;; room += BYTES / 2) {
        clplace_array *ballast = NULL;
        assert_ok(clplace_array_empty(runtime, "gpu:2", CLPLACE_UINT8, 1, &(int64_t){20000 - room},
                                      &ballast));
        const int64_t held = held_on("gpu:2");
        const clplace_status status = clplace_bundle_consolidate(bundle, "gpu:2", NULL);
        failures = test_format("%s%s", failures, clplace_error_message());
        ck_assert(status == CLPLACE_OK || held_on("gpu:2") == held);
        clplace_array_release(ballast);
        assert_ok(clplace_pool_empty(runtime, NULL));
        if (status == CLPLACE_OK)
            break;
        ck_assert_int_eq(status, CLPLACE_ERROR_DEVICE_MEMORY);
        assert_text(test_format("%s%s", placement(), strays("cpu")), before);
    }
    for (size_t i = 0; i < CLP_COUNT(arrays); i++)
        assert_contains(failures, test_format("entry '%s'", arrays[i]));
    assert_all_whole();
}
END_TEST

START_TEST(a_full_device_hands_on_the_whole_bundle)
{
    open_on("type=gpu; type=gpu; type=gpu upload-free=3000", true);
    spread_out();
    clplace_report report = clplace_report_default();
    assert_ok(clplace_bundle_consolidate(bundle, "gpu:2", &report));
    ck_assert(report.fell_back);
    assert_text(placement(), "cpu=4200 ");
    assert_contains(strays("gpu:2"), "host@cpu there@cpu");
    ck_assert_int_eq(held_on("gpu:2"), 0);
    assert_all_whole();
}
END_TEST

/* The first launch on it is its end. */
static void lose_gpu_0(void)
{
    clplace_elementwise_options options = clplace_elementwise_options_default();
    options.device = "gpu:0";
    clplace_array *halves = test_wrap(test_alloc(BYTES), CLPLACE_FLOAT16, SHAPE(ROWS, COLUMNS));
    assert_ok(clplace_convert(runtime, original, halves, &options, NULL));
    ck_assert_int_gt(rig_calls("refusal 0"), 0);
}

/* Each removal lets the move get one entry further. In the end only a replica is on that device. */
START_TEST(a_lost_source_at_any_entry_changes_nothing)
{
    open_on("type=gpu lost-after=0; type=gpu", true);
    put("first", "gpu:0");
    spread_out();
    lose_gpu_0();
    static const char *const doomed[] = {"first", "rows", "columns"};
    for (size_t i = 0; i < CLP_COUNT(doomed); i++) {
        const char *before = placement();
        const char *reason = test_format("entry '%s': gpu:0", doomed[i]);
        assert_refused(clplace_bundle_consolidate(bundle, "cpu", NULL), CLPLACE_ERROR_DEVICE_LOST,
                       reason);
        assert_refused(clplace_bundle_to_host(bundle), CLPLACE_ERROR_DEVICE_LOST, reason);
        assert_text(placement(), before);
        ck_assert_int_eq(held_on("cpu"), 0);
        assert_whole("there", original);
        assert_ok(clplace_bundle_remove(bundle, doomed[i]));
    }
    assert_ok(clplace_bundle_consolidate(bundle, "gpu:0", NULL));
    assert_whole("copies", original);
    assert_text(strays("cpu"), "");
    assert_text(strays("gpu:0"), "host@cpu there@cpu copies@cpu ");
}
END_TEST

START_TEST(an_invalid_array_is_no_proof)
{
    open_on("type=gpu launch=silent program=arithmetic trials=pass", true);
    clplace_array *spoiled = test_upload(runtime, original);
    assert_ok(
        clplace_unary(runtime, CLPLACE_SQRT, spoiled, spoiled, NULL, NULL)); /* It is queued. */
    ck_assert_int_ne(clplace_array_synchronize(spoiled), CLPLACE_OK);
    assert_ok(clplace_bundle_set(bundle, "w", spoiled));
    assert_refused(clplace_bundle_verify(bundle, "gpu", NULL, NULL, &(size_t){0}),
                   CLPLACE_ERROR_DEVICE, "entry 'w'");
    assert_refused(clplace_bundle_consolidate(bundle, "gpu", NULL), CLPLACE_ERROR_DEVICE,
                   "is invalid");
    assert_ok(clplace_bundle_set_replicas(bundle, "w",
                                          (const clplace_array *const[]){spoiled, original}, 2));
    assert_ok(clplace_bundle_consolidate(bundle, "gpu", NULL));
    assert_whole("w", original);
}
END_TEST

/* More than a band, from strided shards of which one is empty. */
START_TEST(large_shards_are_gathered_in_bands)
{
    open_on("type=gpu", true);
    const int64_t shape[] = {4200, 4099};
    const size_t bytes = (size_t)(shape[0] * shape[1]);
    unsigned char *data = test_alloc(bytes);
    for (size_t i = 0; i < bytes; i++)
        data[i] = (unsigned char)(i % 251);
    const clplace_array *whole = test_wrap(data, CLPLACE_OPAQUE, shape);
    for (int axis = 0; axis < 2; axis++) {
        const clplace_array *shards[] = {test_upload(runtime, test_slice(whole, axis, 0, 4097, 1)),
                                         test_slice(whole, axis, 0, 0, 1),
                                         test_slice(whole, axis, 4097, shape[axis] - 4097, 1)};
        assert_ok(clplace_bundle_set_shards(bundle, "large", axis, shards, 3));
        assert_ok(clplace_bundle_consolidate(bundle, NULL, NULL));
        clplace_array *gathered = NULL;
        assert_ok(clplace_bundle_get(bundle, "large", 0, &gathered));
        assert_same_bytes(test_elements(test_keep(gathered)), data, bytes);
    }
}
END_TEST

START_TEST(tied_entries_stay_one_array)
{
    open_on("type=cpu", true);
    assert_ok(clplace_bundle_set(bundle, "embedding", original));
    assert_ok(clplace_bundle_set(bundle, "head", original));
    assert_ok(clplace_bundle_set(bundle, "turned", test_transpose(original)));
    assert_ok(clplace_bundle_consolidate(bundle, "gpu", NULL));
    ck_assert_int_lt(held_on("cpu"), 3 * BYTES);
    assert_whole("head", original);
    assert_whole("turned", test_transpose(original));
    assert_text(strays(NULL), "");
    assert_text(strays("gpu"), "embedding@cpu head@cpu turned@cpu ");
}
END_TEST

START_TEST(entries_keep_their_order_and_refuse_misfits)
{
    open_on("type=cpu", true);
    for (int i = 0; i < 40; i++)
        assert_ok(clplace_bundle_set_value(bundle, test_format("%d", i), &i, sizeof i));
    assert_ok(clplace_bundle_remove(bundle, clplace_bundle_name(bundle, 0)));
    assert_ok(clplace_bundle_set(bundle, "2", original));
    ck_assert_uint_eq(clplace_bundle_count(bundle), 39);
    assert_text(clplace_bundle_name(bundle, 1), "2");
    ck_assert_ptr_null(clplace_bundle_name(bundle, 39));
    ck_assert_int_eq(*(const int *)describe("39").value, 39);

    const clplace_array *unequal[] = {original, test_slice(original, 0, 0, 5, 1)};
    const clplace_array *mixed[] = {original, test_terrain(CLPLACE_INT32, SHAPE(ROWS, COLUMNS))};
    clplace_array *got = NULL;
#define assert_wrong(call, part) assert_refused(call, CLPLACE_ERROR_ARGUMENT, part)
    assert_wrong(clplace_bundle_set_replicas(bundle, "2", unequal, 2),
                 "a replica is float32 (5, 10)");
    assert_wrong(clplace_bundle_set_shards(bundle, "2", 1, unequal, 2), "entry '2': a shard is");
    assert_wrong(clplace_bundle_set_shards(bundle, "2", 0, mixed, 2), "int32");
    assert_wrong(clplace_bundle_set_shards(bundle, "2", 2, unequal, 2), "no axis 2");
    assert_wrong(clplace_bundle_set_shards(bundle, "2", 0, unequal, 0), "no arrays");
    assert_wrong(clplace_bundle_set(bundle, "2", NULL), "NULL");
    assert_wrong(clplace_bundle_set(bundle, NULL, original), "NULL");
    assert_wrong(clplace_bundle_get(bundle, "2", 1, &got), "no part 1");
    assert_wrong(clplace_bundle_get(bundle, "0", 0, &got), "no entry '0'");
    assert_wrong(clplace_bundle_shard(bundle, "1", 0, two_gpus, 2), "not an array");
    assert_wrong(clplace_bundle_replicate(bundle, "2", two_gpus, 0), "no devices");
    assert_wrong(clplace_bundle_consolidate(NULL, NULL, NULL), "NULL");
    assert_refused(clplace_bundle_replicate(bundle, "2", (const char *const[]){"cpu", "gpu:7"}, 2),
                   CLPLACE_ERROR_NO_DEVICE, "gpu:7");
    clplace_runtime *other = rig_open(NULL);
    assert_wrong(clplace_bundle_set(bundle, "2", test_upload(other, original)), "another runtime");
    clplace_runtime_release(other);
    assert_text(placement(), "host=840 ");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, release);
    tcase_add_test(tests, consolidating_gathers_all_and_frees_the_rest);
    tcase_add_test(tests, running_out_of_memory_at_any_entry_changes_nothing);
    tcase_add_test(tests, a_full_device_hands_on_the_whole_bundle);
    tcase_add_test(tests, a_lost_source_at_any_entry_changes_nothing);
    tcase_add_test(tests, an_invalid_array_is_no_proof);
    tcase_add_test(tests, large_shards_are_gathered_in_bands);
    tcase_add_test(tests, tied_entries_stay_one_array);
    tcase_add_test(tests, entries_keep_their_order_and_refuse_misfits);
}
