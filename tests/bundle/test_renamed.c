/* Adapters whose names differ from the model's. */
#include "base/names.h"
#include "bundle/adapter.h"
#include "bundle/models.h"

static const struct {
    const char *adapted;
    const char *stored; /* The first of these modules must match, */
    const char *reason; /* unless the adapter is refused. */
} cases[] = {
    {"model.language_model.layers.0.q", "model.layers.0.q visual.layers.0.q", NULL},
    {"model.layers.0.q", "model.language_model.layers.0.q model.visual.layers.0.q", NULL},
    {"model.language_model.layers.0.q", "language_model.model.layers.0.q", NULL},
    {"model.vision_tower.encoder.0.q", "vision_tower.vision_model.encoder.0.q encoder.0.q", NULL},
    {"model.layers.0.q", "backbone.layers.0.q", NULL},
    {"model.layers.0._checkpoint_wrapped_module.q", "model.layers.0.q model.layers.1.q", NULL},
    {"_orig_mod.model._fsdp_wrapped_module.layers.0.q", "model.layers.0.q layers.0.q", NULL},
    {"model.layers.0.q", "_orig_mod.model.layers.0._checkpoint_wrapped_module.q", NULL},
    {"model.layers.0.q", "model.layers.0.q model.language_model.layers.0.q", NULL},
    {"model.language_model.layers.0.q", "model.layers.0.q language_model.model.layers.0.q",
     "such as 'model.layers.0.q.weight' and 'language_model.model.layers.0.q.weight'"},
    {"model.vision_model.layers.0.q", "model.layers.0.q", "matches nothing"},
    {"model.language_model.layers.0.q", "model.visual.layers.0.q", "matches nothing"},
};

static void open_adapter(clp_adapter *adapter, const char *keys, const char *module)
{
    const char *factors = test_format("%s.lora_A.weight:2x5 %s.lora_B.weight:3x2", module, module);
    assert_ok(clp_adapter_open(adapter, write_adapter("a", keys, factors)));
}

START_TEST(a_name_matches_if_one_weight_fits)
{
    json_t *names = json_object();
    for (char *rest = test_format("%s", cases[_i].stored); rest;)
        assert_ok(clp_names_set(names, test_format("%s.weight", strsep(&rest, " ")),
                                json_object_size(names)));
    clp_adapter adapter;
    open_adapter(&adapter, "'r': 2", test_format("base_model.model.%s", cases[_i].adapted));
    const clplace_status status = clp_adapter_match(&adapter, &(clp_base_model){.names = names});
    if (cases[_i].reason) {
        ck_assert_int_eq(status, CLPLACE_ERROR_ARGUMENT);
        assert_contains(clplace_error_message(), cases[_i].reason);
    } else {
        assert_ok(status);
        ck_assert_uint_eq(adapter.updates->target, 0);
    }
    clp_adapter_close(&adapter);
    json_decref(names);
}
END_TEST

static const char *const patterns[] = {"layers.0.q", "0._checkpoint_wrapped_module.q"};

START_TEST(a_pattern_may_name_the_wrapper_or_not)
{
    clp_adapter adapter;
    open_adapter(&adapter, test_format("'r': 2, 'alpha_pattern': {'%s': 6}", patterns[_i]),
                 "_orig_mod.base_model.model.layers.0._checkpoint_wrapped_module.q");
    ck_assert_str_eq(adapter.updates->name, "layers.0.q.weight");
    ck_assert_double_eq(adapter.updates->scale, 3);
    clp_adapter_close(&adapter);
}
END_TEST

void add_tests(TCase *tests)
{
    add_table_test(tests, a_name_matches_if_one_weight_fits, cases);
    add_table_test(tests, a_pattern_may_name_the_wrapper_or_not, patterns);
}
