#include "bundle/lora_config.h"

#include "base/json_text.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

/* This is PEFT's default for both r and lora_alpha. */
#define DEFAULT_NUMBER 8

static const struct {
    const char *key;
    const char *what;
} variants[] = {
    {"use_dora", "DoRA"},
    {"use_qalora", "QALoRA"},
    {"use_bdlora", "block-diagonal LoRA"},
    {"alora_invocation_tokens", "activated LoRA"},
    {"arrow_config", "Arrow"},
    {"kasa_config", "KaSA"},
    {"monteclora_config", "MonteCLoRA"},
    {"lora_bias", "a bias on B"},
    {"layer_replication", "layer replication"},
    {"target_parameters", "LoRA on parameters"},
    {"trainable_token_indices", "training single tokens"},
};

/*
 * Other initialisations, such as PiSSA, OLoRA and LoftQ, change the base weights before they train.
 */
static const char *const harmless_starts[] = {"gaussian", "eva", "orthogonal", "mica", "nora"};

static bool is_set(const json_t *value)
{
    if (json_is_array(value) || json_is_object(value))
        return json_array_size(value) + json_object_size(value) > 0;
    return value && !json_is_null(value) && !json_is_false(value);
}

static clplace_status check_key(const char *key, const json_t *value)
{
    if (!is_set(value))
        return CLPLACE_OK;
    for (size_t i = 0; i < CLP_COUNT(variants); i++) {
        if (strcmp(key, variants[i].key) == 0)
            return clp_fail_argument("%s is set, and %s is not supported", key, variants[i].what);
    }
    /* PEFT turns most of its variants on with a key "use_...", so this also catches future ones. */
    if (strncmp(key, "use_", strlen("use_")) == 0 && strcmp(key, "use_rslora") != 0)
        return clp_fail_argument("%s is set, which is not supported", key);
    return CLPLACE_OK;
}

static clplace_status check_variant(json_t *root)
{
    const char *type = json_string_value(json_object_get(root, "peft_type"));
    if (!type || !clp_text_matches(type, "lora"))
        return clp_fail_argument("peft_type is %s, and only LORA is supported",
                                 type ? type : "not given");
    const char *start = json_string_value(json_object_get(root, "init_lora_weights"));
    if (start && clp_text_find(start, harmless_starts, CLP_COUNT(harmless_starts)) < 0)
        return clp_fail_argument("init_lora_weights is '%s', which is not supported since it may "
                                 "change the base weights; have PEFT convert it to plain LoRA",
                                 start);
    const char *key;
    const json_t *value;
    json_object_foreach (root, key, value)
        CLP_TRY(check_key(key, value));
    return CLPLACE_OK;
}

static clplace_status read_flag(const json_t *root, const char *key, bool *flag)
{
    const json_t *value = json_object_get(root, key);
    *flag = json_is_true(value);
    if (value && !json_is_null(value) && !json_is_boolean(value))
        return clp_fail_argument("%s must be true or false, without quotes", key);
    return CLPLACE_OK;
}

static clplace_status check_number(const json_t *value, bool is_rank)
{
    const double number = json_number_value(value);
    if (!json_is_number(value))
        return clp_fail_argument("it must be a number, without quotes");
    if (is_rank && (number < 1 || number > INT32_MAX || number != floor(number)))
        return clp_fail_argument("it must be a whole number from 1 to %d", INT32_MAX);
    return fabs(number) < 0x1p127 ? CLPLACE_OK : clp_fail_argument("it is too large for float32");
}

static clplace_status about_pattern(const clp_lora_setting *setting, const char *pattern,
                                    clplace_status status)
{
    if (status != CLPLACE_OK)
        clp_error_prefix("%s '%.200s'", setting->patterns_key, pattern);
    return status;
}

static clplace_status read_exceptions(clp_lora_setting *setting, json_t *exceptions, bool is_rank)
{
    if (!is_set(exceptions))
        return CLPLACE_OK;
    if (!json_is_object(exceptions))
        return clp_fail_argument("%s is not an object", setting->patterns_key);
    CLP_TRY(clp_pattern_list_init(&setting->patterns, json_object_size(exceptions)));
    setting->exceptions = exceptions;
    const char *text;
    const json_t *value;
    json_object_foreach (exceptions, text, value) {
        CLP_TRY(about_pattern(setting, text, check_number(value, is_rank)));
        CLP_TRY(about_pattern(setting, text, clp_pattern_list_add(&setting->patterns, text)));
    }
    clp_pattern_list_index(&setting->patterns);
    return CLPLACE_OK;
}

static clplace_status read_setting(clp_lora_setting *setting, const json_t *root, bool is_rank)
{
    const char *key = is_rank ? "r" : "lora_alpha";
    const json_t *usual = json_object_get(root, key);
    if (usual && check_number(usual, is_rank) != CLPLACE_OK)
        return clp_fail_argument("%s: %s", key, clplace_error_message());
    setting->usual = usual ? json_number_value(usual) : DEFAULT_NUMBER;
    setting->patterns_key = is_rank ? "rank_pattern" : "alpha_pattern";
    return read_exceptions(setting, json_object_get(root, setting->patterns_key), is_rank);
}

static clplace_status read_root(clp_lora_config *config)
{
    CLP_TRY(check_variant(config->root));
    CLP_TRY(read_flag(config->root, "use_rslora", &config->use_rslora));
    CLP_TRY(read_flag(config->root, "fan_in_fan_out", &config->fan_in_fan_out));
    CLP_TRY(read_flag(config->root, "ensure_weight_tying", &config->ensure_weight_tying));
    const char *version = clp_json_string(json_object_get(config->root, "peft_version"));
    const bool is_0_18 = version && strncmp(version, "0.18.", strlen("0.18.")) == 0;
    config->ties_factors = config->ensure_weight_tying && !is_0_18;
    const json_t *mapping = json_object_get(config->root, "auto_mapping");
    const char *task = clp_json_string(json_object_get(config->root, "task_type"));
    config->trained_kind =
        task ? task : clp_json_string(json_object_get(mapping, "base_model_class"));
    CLP_TRY(read_setting(&config->rank, config->root, true));
    return read_setting(&config->alpha, config->root, false);
}

clplace_status clp_lora_config_read(clp_lora_config *config, const char *path)
{
    *config = (clp_lora_config){0};
    clplace_status status = clp_json_read(path, &config->root);
    if (status == CLPLACE_OK)
        status = read_root(config);
    if (status != CLPLACE_OK)
        clp_error_prefix("cannot %s '%s'", config->root ? "use" : "read", path);
    return status;
}

void clp_lora_config_clear(clp_lora_config *config)
{
    clp_pattern_list_clear(&config->rank.patterns);
    clp_pattern_list_clear(&config->alpha.patterns);
    json_decref(config->root);
    *config = (clp_lora_config){0};
}

/* As in PEFT, the first pattern that matches wins. Failing that, one that spells the name does. */
static clplace_status find_exception(clp_lora_setting *setting, const char *module,
                                     const json_t **chosen)
{
    const char *text;
    const clplace_status status = clp_pattern_list_find(&setting->patterns, module, &text);
    *chosen = json_object_get(setting->exceptions, text ? text : module);
    return about_pattern(setting, text, status);
}

static clplace_status look_up(clp_lora_setting *setting, const char *saved, const char *plain,
                              double *number)
{
    const json_t *chosen;
    CLP_TRY(find_exception(setting, saved, &chosen));
    if (!chosen && strcmp(saved, plain) != 0)
        CLP_TRY(find_exception(setting, plain, &chosen));
    *number = chosen ? json_number_value(chosen) : setting->usual;
    return CLPLACE_OK;
}

clplace_status clp_lora_config_apply(clp_lora_config *config, const char *saved, const char *plain,
                                     int64_t *rank, double *scale)
{
    double r = 0;
    double alpha = 0;
    CLP_TRY(look_up(&config->rank, saved, plain, &r));
    CLP_TRY(look_up(&config->alpha, saved, plain, &alpha));
    *rank = (int64_t)r;
    *scale = alpha / (config->use_rslora ? sqrt(r) : r);
    return CLPLACE_OK;
}
