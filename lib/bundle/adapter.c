#include "bundle/adapter.h"

#include "base/names.h"
#include "base/region.h"
#include "base/text.h"
#include "base/type.h"
#include "bundle/weight_name.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define PEFT_PREFIX "base_model.model."
#define WEIGHT ".weight"

static const struct {
    const char *part, *ending;
    bool is_b, is_embedding;
} factor_keys[] = {
    {".lora_A", WEIGHT, false, false},
    {".lora_B", WEIGHT, true, false},
    {".lora_embedding_A", "", false, true},
    {".lora_embedding_B", "", true, true},
};

/* What a tensor's key says of it. */
typedef struct role {
    char *weight_name;
    bool is_factor, is_b, is_embedding;
} role;

/* Whether `rest` is `ending`, perhaps after the adapter's name that a raw state dict has there. */
static bool is_ending(const char *rest, const char *ending)
{
    return strcmp(rest, ending) == 0 ||
           (*rest == '.' && strcmp(rest + 1 + strcspn(rest + 1, "."), ending) == 0);
}

/* Returns the key, to free(), with one dot in place of `part`, which has a dot at either end. */
static char *without(const char *key, const char *part)
{
    const char *found = strstr(key, part);
    return found ? clp_text_format("%.*s.%s", (int)(found - key), key, found + strlen(part))
                 : strdup(key);
}

/*
 * With bias "all", PEFT writes two more copies of the bias of each of `modules_to_save`, and merges
 * neither.
 */
static bool is_spare(const clp_header *header, const char *key)
{
    const char *part = strstr(key, ".original_module.") ? ".original_module." : ".modules_to_save.";
    char *plain = strstr(key, part) ? without(key, part) : NULL;
    const bool has_plain = plain && json_object_get(header->root, plain);
    free(plain);
    return has_plain;
}

static const char *after_prefix(const char *key)
{
    key = clp_name_unwrapped(key);
    return strncmp(key, PEFT_PREFIX, strlen(PEFT_PREFIX)) == 0 ? key + strlen(PEFT_PREFIX) : key;
}

static clplace_status read_plain_key(const char *key, role *found)
{
    for (size_t i = 0; i < CLP_COUNT(factor_keys); i++) {
        const char *part = strstr(key, factor_keys[i].part);
        if (part && is_ending(part + strlen(factor_keys[i].part), factor_keys[i].ending)) {
            *found = (role){clp_text_format("%.*s" WEIGHT, (int)(part - key), key), true,
                            factor_keys[i].is_b, factor_keys[i].is_embedding};
            return CLPLACE_OK;
        }
    }
    if (strstr(key, ".lora_"))
        return clp_fail_argument("it belongs to %s, which is not supported",
                                 strstr(key, "magnitude") ? "DoRA" : "a variant of LoRA");
    *found = (role){.weight_name = without(key, ".base_layer.")};
    return CLPLACE_OK;
}

static clplace_status read_key(const char *key, role *found)
{
    char *plain = clp_weight_name_plain(key);
    const clplace_status status =
        plain ? read_plain_key(after_prefix(plain), found) : clp_fail_host_memory();
    free(plain);
    return status;
}

/* Takes ownership of `name`. */
static clplace_status find_update(clp_adapter *adapter, json_t *names, char *name,
                                  clp_update **update)
{
    if (!name)
        return clp_fail_host_memory();
    size_t index;
    if (clp_names_find(names, name, &index)) {
        free(name);
        *update = &adapter->updates[index];
        return CLPLACE_OK;
    }
    *update = &adapter->updates[adapter->count];
    (*update)->name = name;
    return clp_names_set(names, name, adapter->count++);
}

static clplace_status add_tensor(clp_adapter *adapter, json_t *names, const clp_tensor *tensor)
{
    if (is_spare(&adapter->file.header, tensor->name))
        return CLPLACE_OK;
    role found = {0};
    clp_update *update = NULL;
    CLP_TRY(read_key(tensor->name, &found));
    CLP_TRY(find_update(adapter, names, found.weight_name, &update));
    const clp_tensor **place = !found.is_factor ? &update->replacement
                               : found.is_b     ? &update->b
                                                : &update->a;
    if (*place)
        return clp_fail_argument("it has the same role as '%s'", (*place)->name);
    *place = tensor;
    if (!update->label || place == &update->a)
        update->label = tensor->name;
    update->is_embedding |= found.is_embedding;
    if (found.is_factor ? !clp_type_is_short_float(tensor->form.type)
                        : tensor->form.type == CLPLACE_OPAQUE)
        return clp_fail_argument("it is %s, not F32, F16 or BF16", tensor->dtype);
    return CLPLACE_OK;
}

static clplace_status check_factors(const clp_update *update, int64_t rank)
{
    const clp_form *a = &update->a->form;
    const clp_form *b = &update->b->form;
    if (a->rank < 2 || b->rank != a->rank || b->shape[1] != a->shape[0] ||
        clp_product(&b->shape[2], b->rank - 2) != 1) {
        char texts[2][CLP_SHAPE_TEXT_SIZE];
        return clp_fail_argument("A of shape %s and B of shape %s have no product",
                                 clp_shape_text(texts[0], a->rank, a->shape),
                                 clp_shape_text(texts[1], b->rank, b->shape));
    }
    if (a->shape[0] != rank)
        return clp_fail_argument("its rank is %" PRId64 ", but r and rank_pattern give %" PRId64,
                                 a->shape[0], rank);
    return CLPLACE_OK;
}

static clplace_status find_scale(clp_update *update, clp_lora_config *config, int64_t *rank)
{
    const char *key = after_prefix(update->a->name);
    const char *factor = strstr(key, ".lora_");
    char *saved = strndup(key, factor ? (size_t)(factor - key) : 0);
    char *plain = strndup(update->name, strlen(update->name) - strlen(WEIGHT));
    const clplace_status status =
        saved && plain ? clp_lora_config_apply(config, saved, plain, rank, &update->scale)
                       : clp_fail_host_memory();
    free(plain);
    free(saved);
    return status;
}

static clplace_status complete(clp_update *update, clp_lora_config *config)
{
    if (!update->a && !update->b)
        return CLPLACE_OK;
    if (!update->a || !update->b)
        return clp_fail_argument("the adapter lacks the factor %s for it", update->a ? "B" : "A");
    int64_t rank = 0;
    CLP_TRY(find_scale(update, config, &rank));
    const bool is_matrix = update->a->form.rank == 2; /* and no convolution */
    update->is_transposed = is_matrix && (update->is_embedding || config->fan_in_fan_out);
    return check_factors(update, rank);
}

/*
 * Transformers' Conv1D layers, which are stored as (in, out), have these names, but so do some
 * linear layers.
 */
static bool may_be_conv1d(const clp_update *update)
{
    static const char *const parts[] = {".c_attn" WEIGHT, ".q_attn" WEIGHT, ".c_proj" WEIGHT,
                                        ".c_fc" WEIGHT};
    for (size_t i = 0; i < CLP_COUNT(parts); i++) {
        if (strstr(update->name, parts[i]))
            return true;
    }
    return false;
}

/*
 * PEFT saves the fan_in_fan_out of the last layer that it adapted. Where layers of both kinds may
 * be mixed, only a matrix that is not square can show that the flag holds for the other kind.
 */
static clplace_status check_layer_kinds(const clp_adapter *adapter)
{
    const clp_update *in_doubt = NULL;
    bool is_mixed = false;
    for (const clp_update *next = adapter->updates; next < adapter->updates + adapter->count;
         next++) {
        if (!next->a || next->is_embedding || next->a->form.rank != 2)
            continue;
        if (may_be_conv1d(next) == adapter->config.fan_in_fan_out)
            is_mixed = true;
        else if (next->a->form.shape[1] != next->b->form.shape[0])
            return CLPLACE_OK;
        else if (!in_doubt)
            in_doubt = next;
    }
    if (!is_mixed || !in_doubt)
        return CLPLACE_OK;
    return clp_fail_argument("adapter weight '%s' is square, and the adapter may mix Conv1D and "
                             "linear layers, so fan_in_fan_out does not tell how it is stored; "
                             "merge this adapter with PEFT",
                             in_doubt->label);
}

static clplace_status about(const char *key, clplace_status status)
{
    if (status != CLPLACE_OK)
        clp_error_prefix("adapter weight '%s'", key);
    return status;
}

static clplace_status list_updates(clp_adapter *adapter, json_t *names)
{
    const clp_header *header = &adapter->file.header;
    if (header->count == 0)
        return clp_fail_argument("'%s' holds no weights", adapter->file.path);
    adapter->updates = calloc(header->count, sizeof *adapter->updates);
    if (!adapter->updates || !names)
        return clp_fail_host_memory();
    for (const clp_tensor *next = header->tensors; next < header->tensors + header->count; next++)
        CLP_TRY(about(next->name, add_tensor(adapter, names, next)));
    for (clp_update *next = adapter->updates; next < adapter->updates + adapter->count; next++)
        CLP_TRY(about(next->label, complete(next, &adapter->config)));
    return check_layer_kinds(adapter);
}

static clplace_status open_files(clp_adapter *adapter, const char *config, const char *weights)
{
    if (!config || !weights)
        return clp_fail_host_memory();
    CLP_TRY(clp_lora_config_read(&adapter->config, config));
    const clplace_status status = clp_safetensors_open(&adapter->file, weights);
    if (status == CLPLACE_ERROR_SYSTEM && clplace_error_code() == ENOENT)
        clp_error_set(CLPLACE_LAYER_HOST, ENOENT, "%s; a pickled adapter_model.bin is not read",
                      clplace_error_message());
    return status;
}

clplace_status clp_adapter_open(clp_adapter *adapter, const char *folder)
{
    *adapter = (clp_adapter){0};
    if (!folder || !*folder)
        return clp_fail_argument("the adapter's folder is %s", folder ? "empty text" : "NULL");
    char *config = clp_text_format("%s/adapter_config.json", folder);
    char *weights = clp_text_format("%s/adapter_model.safetensors", folder);
    json_t *names = json_object();
    clplace_status status = open_files(adapter, config, weights);
    if (status == CLPLACE_OK)
        status = list_updates(adapter, names);
    json_decref(names);
    free(weights);
    free(config);
    return status;
}

void clp_adapter_close(clp_adapter *adapter)
{
    for (size_t i = 0; i < adapter->count; i++)
        free(adapter->updates[i].name);
    free(adapter->updates);
    clp_safetensors_close(&adapter->file);
    clp_lora_config_clear(&adapter->config);
    *adapter = (clp_adapter){0};
}
