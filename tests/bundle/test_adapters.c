/* Attaching PEFT folders. The numbers are small and whole, so every result is exact. */
#include "bundle/machine.h"
#include "bundle/models.h"
#include "memory/arrays.h"

#define KEY "base_model.model."
#define FACTORS(module, a, b) KEY module ".lora_A.weight:" a " " KEY module ".lora_B.weight:" b " "
#define Q FACTORS("net.0.q", "4x5", "3x4")
#define K FACTORS("net.1.k", "4x5", "3x4")

static clplace_runtime *runtime;
static clplace_bundle *bundle;
static clplace_array *weight;

static void open_on(const char *devices, bool may_fall_back)
{
    runtime = open_machine(devices, may_fall_back);
    weight = test_terrain(CLPLACE_FLOAT32, SHAPE(3, 5));
    assert_ok(clplace_bundle_create(runtime, &bundle));
    assert_ok(clplace_bundle_set(bundle, "net.0.q.weight", weight));
    assert_ok(clplace_bundle_set(bundle, "net.1.k.weight", weight));
}

static void release(void)
{
    clplace_bundle_release(bundle);
    test_release_arrays(runtime);
}

static clplace_array *get(const char *name)
{
    clplace_array *array = NULL;
    assert_ok(clplace_bundle_get(bundle, name, 0, &array));
    return test_keep(array);
}

static void assert_merged(const char *name, float scale, int rank, bool is_transposed)
{
    float got[15];
    assert_ok(clplace_convert(runtime, get(name), test_wrap(got, CLPLACE_FLOAT32, SHAPE(3, 5)),
                              NULL, NULL));
    const float *before = clplace_array_data(weight);
    for (int i = 0; i < 15; i++) {
        const float product = is_transposed ? model_product(i % 5, i / 5, rank, 3)
                                            : model_product(i / 5, i % 5, rank, 5);
        ck_assert_float_eq(got[i], before[i] + scale * product);
    }
}

static const struct {
    const char *keys, *tensors;
    float scale;
    int rank;
    bool is_transposed;
} merges[] = {
    {"'r': 4, 'lora_alpha': 2", Q, 0.5F, 4, false},
    {"'r': 4.0, 'rank_pattern': null, 'use_dora': false, 'init_lora_weights': 'eva'", Q, 2, 4,
     false},
    {"'r': 4, 'lora_alpha': 3, 'use_rslora': true", Q, 1.5F, 4, false},
    {"'r': 4, 'fan_in_fan_out': true", FACTORS("net.0.q", "4x3", "5x4"), 2, 4, true},
    {"'r': 4", KEY "net.0.q.lora_embedding_A:4x3 " KEY "net.0.q.lora_embedding_B:5x4", 2, 4, true},
    {"'r': 4, 'rank_pattern': {'0': 9, '[qv]': 2, 'net.0.q': 9}, 'alpha_pattern': {'^q': 9, "
     "'\\\\d.q': 6}",
     FACTORS("net.0.q", "2x5", "3x2"), 3, 2, false},
    {"'r': 4", "module." KEY "net.0.q.lora_A.default.weight:4x5 net.0.q.lora_B.weight:3x4", 2, 4,
     false},
    {"'r': 4", FACTORS("module.net.0.q", "4x5", "3x4"), 2, 4, false},
    {"'r': 4", FACTORS("transformer.net.0.q", "4x5", "3x4"), 2, 4, false},
    {"'r': 4", FACTORS("0.q", "4x5", "3x4"), 2, 4, false},
};

START_TEST(the_config_and_the_keys_are_honoured)
{
    open_on("type=cpu", true);
    for (size_t i = 0; i < CLP_COUNT(merges); i++) {
        assert_ok(clplace_bundle_set(bundle, "net.0.q.weight", weight));
        const char *folder = write_adapter("a", merges[i].keys, merges[i].tensors);
        assert_ok(clplace_bundle_attach(bundle, folder, NULL));
        assert_merged("net.0.q.weight", merges[i].scale, merges[i].rank, merges[i].is_transposed);
        ck_assert_ptr_eq(clplace_array_data(get("net.1.k.weight")), clplace_array_data(weight));
    }
}
END_TEST

static const char *const refusals[][3] = {
    {"'use_dora': true", Q, "DoRA is not supported"},
    {"'r': 4", Q KEY "net.0.q.lora_magnitude_vector:3",
     "lora_magnitude_vector': it belongs to DoRA"},
    {"'r': 4", Q KEY "net.0.q.lora_B.bias:3", "lora_B.bias': it belongs to a variant"},
    {"'use_novelty': true", Q, "use_novelty is set"},
    {"'layer_replication': [[0, 2]]", Q, "layer_replication is set"},
    {"'init_lora_weights': 'pissa_niter_4'", Q, "pissa_niter_4"},
    {"'r': 0", Q, "r: it must be a whole number"},
    {"'r': 4, 'lora_alpha': '8'", Q, "lora_alpha: it must be a number"},
    {"'r': 4, 'use_rslora': 'false'", Q, "use_rslora must be true or false"},
    {"'r': 4, 'ensure_weight_tying': 1", Q, "ensure_weight_tying must be true or false"},
    {"'r': 4, 'r': 4", Q, "duplicate"},
    {"'r': 4, 'rank_pattern': {'k': 2}", Q K,
     "k.lora_A.weight': its rank is 4, but r and rank_pattern give 2"},
    {"'r': 4, 'alpha_pattern': {'*.q': 2}", Q, "alpha_pattern '*.q'"},
    {"'r': 4", Q FACTORS("net.2.q", "4x5", "3x4"),
     "'" KEY "net.2.q.lora_A.weight' matches nothing"},
    {"'r': 4", Q KEY "score.weight:2x5", "score.weight' matches nothing"},
    {"'r': 4", Q FACTORS("0.q", "4x5", "3x4"), "match the same weight"},
    {"'r': 4", FACTORS("twin", "4x5", "3x4"), "matches 2 of"},
    {"'r': 4", Q KEY "net.0.q.lora_A.other.weight:4x5", "the same role"},
    {"'r': 4", Q KEY "net.1.k.lora_B.weight:3x4", "lacks the factor A"},
    {"'r': 4", FACTORS("net.0.q", "4x5", "3x2"), "have no product"},
    {"'r': 4", FACTORS("net.0.q", "4x5:I32", "3x4"), "it is I32"},
    {"'r': 4", Q FACTORS("net.1.k", "4x3", "5x4"), "is fan_in_fan_out right?"},
    {"'r': 4", Q FACTORS("net.1.c_proj", "4x5", "5x4"), "c_proj.lora_A.weight' is square"},
    {"'r': 4, 'fan_in_fan_out': true",
     FACTORS("net.1.c_attn", "4x3", "5x4") FACTORS("net.0.q", "4x5", "5x4"),
     "q.lora_A.weight' is square"},
    {"'r': 4", Q KEY "net.1.k.weight:4x5", "gives the shape (4, 5), but the weight has (3, 5)"},
    {"'r': 4", Q FACTORS("net.quantized", "4x5", "3x4"), "the weight is int8"},
    {"'r': 4", Q FACTORS("net.split", "4x5", "3x4"), "consolidate the bundle first"},
    {"'r': 4", "", "holds no weights"},
};

START_TEST(what_cannot_be_merged_is_refused_by_name)
{
    open_on("type=cpu", true);
    assert_ok(clplace_bundle_set(bundle, "net.quantized.weight",
                                 test_terrain(CLPLACE_INT8, SHAPE(3, 5))));
    assert_ok(clplace_bundle_set_replicas(bundle, "net.split.weight",
                                          (const clplace_array *const[]){weight, weight}, 2));
    assert_ok(clplace_bundle_set(bundle, "left.twin.weight", weight));
    assert_ok(clplace_bundle_set(bundle, "right.twin.weight", weight));
    for (size_t i = 0; i < CLP_COUNT(refusals); i++) {
        const char *folder = write_adapter("a", refusals[i][0], refusals[i][1]);
        assert_refused(clplace_bundle_attach(bundle, folder, NULL), CLPLACE_ERROR_ARGUMENT,
                       refusals[i][2]);
        ck_assert_ptr_eq(clplace_array_data(get("net.0.q.weight")), clplace_array_data(weight));
    }
    write_json(test_path("a/adapter_config.json"), "\xEF\xBB\xBF{'peft_type': 'IA3'}\r\n");
    assert_refused(clplace_bundle_attach(bundle, test_path("a"), NULL), CLPLACE_ERROR_ARGUMENT,
                   "peft_type is IA3");
    assert_refused(clplace_bundle_attach(bundle, test_folder(), NULL), CLPLACE_ERROR_SYSTEM,
                   "adapter_config.json");
}
END_TEST

START_TEST(a_square_weight_follows_the_layers_of_its_kind)
{
    open_on("type=cpu", true);
    assert_ok(clplace_bundle_set(bundle, "net.1.c_attn.weight", weight));
    assert_ok(clplace_bundle_set(bundle, "net.1.c_proj.weight",
                                 test_terrain(CLPLACE_FLOAT32, SHAPE(5, 5))));
    const char *folder = write_adapter("a", "'r': 4",
                                       Q FACTORS("net.1.c_proj", "4x5", "5x4")
                                           FACTORS("net.1.c_attn", "4x5", "3x4"));
    assert_ok(clplace_bundle_attach(bundle, folder, NULL));
    assert_merged("net.1.c_attn.weight", 2, 4, false);
}
END_TEST

/* The first weight is float32 and needs no conversion, so a fault in that strikes the second. */
static void attach_on_gpu(clplace_status expected, clplace_report *report)
{
    clplace_array *halves = NULL;
    assert_ok(clplace_array_upload(runtime, "cpu", CLPLACE_FLOAT16, weight, &halves));
    assert_ok(clplace_bundle_set(bundle, "net.1.k.weight", test_keep(halves)));
    assert_ok(clplace_bundle_consolidate(bundle, "gpu", NULL));
    const char *folder = write_adapter("a", "'r': 4", Q K);
    const clplace_status status = clplace_bundle_attach(bundle, folder, report);
    ck_assert_msg(status == expected, "%s", clplace_error_message());
}

START_TEST(a_saved_module_replaces_its_weight)
{
    open_on("type=cpu", true);
    const char *folder =
        write_adapter("a", "'r': 4",
                      KEY "net.1.k.weight:3x5 " KEY "net.1.k.original_module.weight:1 " KEY
                          "net.1.k.modules_to_save.weight:1");
    assert_ok(clplace_bundle_attach(bundle, folder, NULL));
    const float *replaced = clplace_array_data(get("net.1.k.weight"));
    for (int i = 0; i < 15; i++)
        ck_assert_float_eq(replaced[i], model_value(i));
}
END_TEST

START_TEST(weights_stay_on_their_device_through_a_fallback)
{
    open_on(_i ? "type=gpu driver=broken build=fail program=filters" : "type=gpu", true);
    clplace_report report = clplace_report_default();
    attach_on_gpu(CLPLACE_OK, &report);
    ck_assert_int_eq(report.fell_back, _i);
    size_t strays = 1;
    assert_ok(clplace_bundle_verify(bundle, "gpu", NULL, NULL, &strays));
    ck_assert_uint_eq(strays, 0);
    assert_merged("net.0.q.weight", 2, 4, false);
    assert_merged("net.1.k.weight", 2, 4, false);
    ck_assert_int_eq(clplace_array_type(get("net.1.k.weight")), CLPLACE_FLOAT16);
}
END_TEST

START_TEST(a_failure_at_a_later_weight_leaves_the_earlier_ones)
{
    open_on("type=gpu launch=silent program=halves", false);
    attach_on_gpu(CLPLACE_ERROR_DEVICE, NULL);
    assert_contains(clplace_error_message(), "entry 'net.1.k.weight'");
    assert_same_elements(get("net.0.q.weight"), weight);
}
END_TEST

/* The sum is finite in float32, and beyond float16. On the host, and on a device. */
START_TEST(a_result_that_is_not_finite_changes_nothing)
{
    open_on("type=cpu", true);
    uint16_t zeros[15] = {0};
    assert_ok(clplace_bundle_set(bundle, "net.1.k.weight",
                                 test_wrap(zeros, CLPLACE_FLOAT16, SHAPE(3, 5))));
    if (_i)
        assert_ok(clplace_bundle_consolidate(bundle, NULL, NULL));
    const char *folder = write_adapter("a", "'r': 4, 'lora_alpha': 1e6", Q K);
    assert_refused(clplace_bundle_attach(bundle, folder, NULL), CLPLACE_ERROR_ARGUMENT,
                   "entry 'net.1.k.weight': the result is not finite: row 0 has an infinity, or a "
                   "number too large for float16");
    assert_same_elements(get("net.0.q.weight"), weight);
    assert_same_bytes(test_elements(get("net.1.k.weight")), zeros, sizeof zeros);
}
END_TEST

#define EMBEDDING "net.embed_tokens.weight"
#define EMBEDDING_FACTORS \
    KEY "net.embed_tokens.lora_embedding_A:4x3 " KEY "net.embed_tokens.lora_embedding_B:5x4"

START_TEST(tied_entries_are_parted_unless_the_adapter_ties_them)
{
    open_on("type=cpu", true);
    assert_ok(clplace_bundle_set(bundle, EMBEDDING, weight));
    const char *keys = test_format("'r': 4, 'task_type': 'CAUSAL_LM', 'ensure_weight_tying': %s",
                                   _i ? "true" : "false");
    const char *folder = write_adapter("a", keys, EMBEDDING_FACTORS);
    if (!_i)
        assert_refused(clplace_bundle_attach(bundle, folder, NULL), CLPLACE_ERROR_ARGUMENT,
                       "would change the head too");
    assert_ok(clplace_bundle_set(bundle, "lm_head.weight", weight));
    assert_ok(clplace_bundle_attach(bundle, folder, NULL));
    assert_merged(EMBEDDING, 2, 4, true);
    ck_assert_ptr_eq(clplace_array_data(get("lm_head.weight")),
                     clplace_array_data(_i ? get(EMBEDDING) : weight));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, release);
    tcase_add_test(tests, the_config_and_the_keys_are_honoured);
    tcase_add_test(tests, what_cannot_be_merged_is_refused_by_name);
    tcase_add_test(tests, a_square_weight_follows_the_layers_of_its_kind);
    tcase_add_test(tests, a_saved_module_replaces_its_weight);
    tcase_add_loop_test(tests, weights_stay_on_their_device_through_a_fallback, 0, 2);
    tcase_add_test(tests, a_failure_at_a_later_weight_leaves_the_earlier_ones);
    tcase_add_loop_test(tests, a_result_that_is_not_finite_changes_nothing, 0, 2);
    tcase_add_loop_test(tests, tied_entries_are_parted_unless_the_adapter_ties_them, 0, 2);
}
