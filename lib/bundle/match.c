/* Fits an adapter to a model. */
#include "bundle/adapter.h"

#include "base/names.h"
#include "base/region.h"
#include "base/text.h"
#include "base/type.h"
#include "bundle/tie.h"
#include "bundle/weight_name.h"

#include <stdlib.h>
#include <string.h>

/*
 * A model may be saved with or without the task's head around it, so that its names gain or lose a
 * first part such as "transformer.". A name's root is that part.
 */
typedef struct matcher {
    const json_t *names;
    json_t *roots;             /* those of the model's names, as keys */
    json_t *by_core;           /* It lists the model's names under clp_weight_name_core(). */
    const clp_update **claims; /* by the weight's index */
} matcher;

static char *root_of(const char *name)
{
    return strndup(name, strcspn(name, "."));
}

static clplace_status add_root(json_t *roots, const char *name)
{
    char *root = root_of(name);
    const clplace_status status = root ? clp_names_set(roots, root, 0) : clp_fail_host_memory();
    free(root);
    return status;
}

static clplace_status append(json_t *list, const char *name)
{
    return json_array_append_new(list, json_string_nocheck(name)) == 0 ? CLPLACE_OK
                                                                       : clp_fail_host_memory();
}

static clplace_status add_core(json_t *by_core, const char *name)
{
    char *core = clp_weight_name_core(name);
    const bool has_list = core && (json_object_get(by_core, core) ||
                                   json_object_set_new_nocheck(by_core, core, json_array()) == 0);
    const clplace_status status =
        has_list ? append(json_object_get(by_core, core), name) : clp_fail_host_memory();
    free(core);
    return status;
}

static clplace_status try_name(const matcher *state, const char *name, json_t *found)
{
    return json_object_get(state->names, name) ? append(found, name) : CLPLACE_OK;
}

/* Finds this name without its root, or with one more, unless the model has that root too. */
static clplace_status find_rerooted(const matcher *state, const char *name, json_t *found)
{
    char *own_root = root_of(name);
    if (!own_root)
        return clp_fail_host_memory();
    const bool is_same_level = json_object_get(state->roots, own_root) != NULL;
    free(own_root);
    if (is_same_level)
        return CLPLACE_OK;
    if (strchr(name, '.'))
        CLP_TRY(try_name(state, strchr(name, '.') + 1, found));
    const char *root;
    const json_t *unused;
    json_object_foreach (state->roots, root, unused) {
        char *longer = clp_text_format("%s.%s", root, name);
        const clplace_status status =
            longer ? try_name(state, longer, found) : clp_fail_host_memory();
        free(longer);
        CLP_TRY(status);
    }
    return CLPLACE_OK;
}

static clplace_status find_by_core(const matcher *state, const char *name, json_t *found)
{
    char *core = clp_weight_name_core(name);
    json_t *alike = core ? json_object_get(state->by_core, core) : NULL;
    const bool is_ok = core && (!alike || json_array_extend(found, alike) == 0);
    free(core);
    return is_ok ? CLPLACE_OK : clp_fail_host_memory();
}

/* Lists the names that fit by the strictest rule that finds any. */
static clplace_status find_weights(const matcher *state, const char *name, json_t *found)
{
    static clplace_status (*const rules[])(const matcher *, const char *,
                                           json_t *) = {try_name, find_rerooted, find_by_core};
    CLP_TRY(try_name(state, name, found));
    for (size_t i = 0; i < CLP_COUNT(rules) && json_array_size(found) == 0; i++)
        CLP_TRY(rules[i](state, clp_name_unwrapped(name), found));
    return CLPLACE_OK;
}

static clplace_status take_only_match(const matcher *state, clp_update *update, const json_t *found)
{
    const char *first = json_string_value(json_array_get(found, 0));
    if (json_array_size(found) > 1)
        return clp_fail_argument(
            "adapter weight '%s' matches %zu of the model's weights, such as '%s' and '%s'",
            update->label, json_array_size(found), first,
            json_string_value(json_array_get(found, 1)));
    if (!first || !clp_names_find(state->names, first, &update->target))
        return clp_fail_argument("adapter weight '%s' matches nothing: the model has no '%s'",
                                 update->label, update->name);
    return CLPLACE_OK;
}

static clplace_status match_update(const matcher *state, clp_update *update)
{
    json_t *found = json_array();
    clplace_status status = find_weights(state, update->name, found);
    if (status == CLPLACE_OK)
        status = take_only_match(state, update, found);
    json_decref(found);
    CLP_TRY(status);
    const clp_update *rival = state->claims[update->target];
    if (rival)
        return clp_fail_argument("adapter weights '%s' and '%s' match the same weight",
                                 rival->label, update->label);
    state->claims[update->target] = update;
    return CLPLACE_OK;
}

static clplace_status match_all(const matcher *state, clp_adapter *adapter, json_t *names)
{
    if (!state->roots || !state->by_core || !state->claims)
        return clp_fail_host_memory();
    const char *name;
    const json_t *unused;
    json_object_foreach (names, name, unused) {
        CLP_TRY(add_root(state->roots, name));
        CLP_TRY(add_core(state->by_core, name));
    }
    for (size_t i = 0; i < adapter->count; i++)
        CLP_TRY(match_update(state, &adapter->updates[i]));
    return CLPLACE_OK;
}

clplace_status clp_adapter_match(clp_adapter *adapter, const clp_base_model *model)
{
    CLP_TRY(clp_adapter_keep_tie(adapter, model));
    json_t *names = model->names;
    const matcher state = {
        names, json_object(), json_object(),
        (const clp_update **)calloc(json_object_size(names) + 1, sizeof(const clp_update *))};
    const clplace_status status = match_all(&state, adapter, names);
    free((void *)state.claims);
    json_decref(state.by_core);
    json_decref(state.roots);
    return status;
}

static bool have_same_shape(const clp_form *a, const clp_form *b)
{
    return a->rank == b->rank && memcmp(a->shape, b->shape, (size_t)a->rank * sizeof(int64_t)) == 0;
}

static clp_form product_form(const clp_update *update, bool is_transposed)
{
    clp_form form = update->a->form;
    form.shape[0] = update->b->form.shape[0];
    if (is_transposed) {
        form.shape[1] = form.shape[0];
        form.shape[0] = update->a->form.shape[1];
    }
    return form;
}

static clplace_status check_shape(const clp_form *given, const clp_form *weight, const char *hint)
{
    char texts[2][CLP_SHAPE_TEXT_SIZE];
    if (have_same_shape(given, weight))
        return CLPLACE_OK;
    return clp_fail_argument("it gives the shape %s, but the weight has %s%s",
                             clp_shape_text(texts[0], given->rank, given->shape),
                             clp_shape_text(texts[1], weight->rank, weight->shape), hint);
}

static clplace_status check_fit(const clp_update *update, const clp_form *weight, const char *dtype)
{
    const clp_form *replacement = update->replacement ? &update->replacement->form : weight;
    const bool converts = update->a || replacement->type != weight->type;
    if (converts && !clp_type_is_short_float(weight->type))
        return clp_fail_argument("the weight is %s, not float32, float16 or bfloat16", dtype);
    if (converts && !clp_type_is_short_float(replacement->type))
        return clp_fail_argument("the weight is %s, but its replacement is %s", dtype,
                                 clplace_type_name(replacement->type));
    CLP_TRY(check_shape(replacement, weight, ""));
    if (!update->a)
        return CLPLACE_OK;
    const clp_form product = product_form(update, update->is_transposed);
    const clp_form flipped = product_form(update, !update->is_transposed);
    return check_shape(&product, weight,
                       have_same_shape(&flipped, weight) ? "; is fan_in_fan_out right?" : "");
}

clplace_status clp_update_check(const clp_update *update, const char *name, const clp_form *weight,
                                const char *dtype)
{
    const clplace_status status = check_fit(update, weight, dtype);
    if (status != CLPLACE_OK)
        clp_error_prefix("adapter weight '%s' does not fit '%s'", update->label, name);
    return status;
}
