/* Fits an adapter to a model. */
#include "bundle/adapter.h"

#include "base/names.h"
#include "base/region.h"
#include "base/text.h"
#include "base/type.h"
#include "bundle/tie.h"

#include <stdlib.h>
#include <string.h>

/*
 * A model may be saved with or without the task's head around it, so that its names gain or lose a
 * first part such as "transformer.". A name's root is that part.
 */
typedef struct matcher {
    const json_t *names;
    json_t *roots;             /* those of the model's names, as keys */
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

/* Counts the weights whose names are this one without its root, or with one more. */
static clplace_status find_rerooted(const matcher *state, const char *name, size_t *index,
                                    int *found)
{
    const char *dot = strchr(name, '.');
    *found = dot && clp_names_find(state->names, dot + 1, index);
    const char *root;
    const json_t *unused;
    json_object_foreach (state->roots, root, unused) {
        char *longer = clp_text_format("%s.%s", root, name);
        if (!longer)
            return clp_fail_host_memory();
        size_t other;
        if (clp_names_find(state->names, longer, &other)) {
            *index = other;
            ++*found;
        }
        free(longer);
    }
    return CLPLACE_OK;
}

static clplace_status find_weight(const matcher *state, const char *name, size_t *index, int *found)
{
    *found = clp_names_find(state->names, name, index) ||
             clp_names_find(state->names, name = clp_name_unwrapped(name), index);
    if (*found)
        return CLPLACE_OK;
    char *root = root_of(name);
    if (!root)
        return clp_fail_host_memory();
    const bool is_same_level = json_object_get(state->roots, root) != NULL;
    free(root);
    return is_same_level ? CLPLACE_OK : find_rerooted(state, name, index, found);
}

static clplace_status match_update(const matcher *state, clp_update *update)
{
    int found = 0;
    CLP_TRY(find_weight(state, update->name, &update->target, &found));
    if (found == 0)
        return clp_fail_argument("adapter weight '%s' matches nothing: the model has no '%s'",
                                 update->label, update->name);
    if (found > 1)
        return clp_fail_argument("adapter weight '%s' matches %d of the model's weights",
                                 update->label, found);
    const clp_update *rival = state->claims[update->target];
    if (rival)
        return clp_fail_argument("adapter weights '%s' and '%s' match the same weight",
                                 rival->label, update->label);
    state->claims[update->target] = update;
    return CLPLACE_OK;
}

static clplace_status match_all(const matcher *state, clp_adapter *adapter, json_t *names)
{
    if (!state->roots || !state->claims)
        return clp_fail_host_memory();
    const char *name;
    const json_t *unused;
    json_object_foreach (names, name, unused)
        CLP_TRY(add_root(state->roots, name));
    for (size_t i = 0; i < adapter->count; i++)
        CLP_TRY(match_update(state, &adapter->updates[i]));
    return CLPLACE_OK;
}

clplace_status clp_adapter_match(clp_adapter *adapter, const clp_base_model *model)
{
    CLP_TRY(clp_adapter_keep_tie(adapter, model));
    json_t *names = model->names;
    const matcher state = {
        names, json_object(),
        (const clp_update **)calloc(json_object_size(names) + 1, sizeof(const clp_update *))};
    const clplace_status status = match_all(&state, adapter, names);
    free((void *)state.claims);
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
