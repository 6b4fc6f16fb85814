#include "model/tie.h"

#include "base/region.h"
#include "model/names.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define TIE_KEY "tie_word_embeddings"

/* A checkpoint does not tell its weights' roles, so these are the names that Transformers ties. */
static const char *const embeddings[] = {"*embed_tokens.weight",
                                         "*word_embeddings.weight",
                                         "*word_embedding.weight",
                                         "*tok_embeddings.weight",
                                         "*tokens_embed.weight",
                                         "*embed_in.weight",
                                         "*.wte.weight",
                                         "wte.weight",
                                         "*.shared.weight",
                                         "shared.weight",
                                         "backbone.embeddings.weight",
                                         NULL};
static const char *const heads[] = {
    "*lm_head.weight",          "*head.decoder.weight",   "*predictions.decoder.weight",
    "decoder.weight",           "embed_out.weight",       "proj_out.weight",
    "output_projection.weight", "vocab_projector.weight", NULL};

/* PEFT honours ensure_weight_tying in a saved adapter only for an embedding of this name. */
static const char *const tied_by_peft[] = {"embed_tokens.weight", "*.embed_tokens.weight", NULL};

/* PEFT's task types and Transformers' classes, with a head over the vocabulary and without. */
static const char *const kinds_with_head[] = {"*LM",         "*HeadModel",   "*HeadsModel",
                                              "*Generation", "*PreTraining", NULL};
static const char *const kinds_without_head[] = {
    "*_CLS",           "QUESTION_ANS",       "FEATURE_EXTRACTION", "*Model",
    "*Classification", "*QuestionAnswering", "*MultipleChoice",    NULL};

static bool is_among(const char *name, const char *const *patterns)
{
    while (name && *patterns && fnmatch(*patterns, clp_name_unwrapped(name), 0) != 0)
        patterns++;
    return name && *patterns;
}

static bool find_weight(json_t *names, const char *const *patterns, size_t *index)
{
    const char *name;
    const json_t *unused;
    json_object_foreach (names, name, unused) {
        if (is_among(name, patterns))
            return clp_names_find(names, name, index);
    }
    return false;
}

bool clp_find_embedding_and_head(json_t *names, size_t *embedding, size_t *head)
{
    return find_weight(names, embeddings, embedding) && find_weight(names, heads, head);
}

/* The updates that bear on the tie. Either may be NULL. */
typedef struct pair {
    clp_update *embedding, *head;
    bool has_more;
} pair;

static pair find_pair(const clp_adapter *adapter)
{
    pair found = {0};
    for (clp_update *next = adapter->updates; next < adapter->updates + adapter->count; next++) {
        clp_update **place = is_among(next->name, embeddings) ? &found.embedding
                             : is_among(next->name, heads)    ? &found.head
                                                              : NULL;
        if (place) {
            found.has_more |= *place != NULL;
            *place = next;
        }
    }
    return found;
}

bool clp_adapter_changes_embedding_or_head(const clp_adapter *adapter)
{
    const pair found = find_pair(adapter);
    return found.embedding || found.head;
}

/* Whether a reader of the merged model will make one weight of the two. */
static bool is_tied_on_reading(const clp_tie_facts *model, const char *trained_kind,
                               bool changes_head)
{
    size_t unused;
    const bool has_head = changes_head || is_among(trained_kind, kinds_with_head);
    if (!find_weight(model->names, embeddings, &unused) ||
        (!has_head && is_among(trained_kind, kinds_without_head)))
        return false;
    const json_t *outer = json_object_get(model->config, TIE_KEY);
    const json_t *inner = json_object_get(json_object_get(model->config, "text_config"), TIE_KEY);
    if (json_is_boolean(outer) || json_is_boolean(inner))
        return json_is_true(outer) || json_is_true(inner);
    /* Transformers 4 leaves the key out when it is true. */
    if (find_weight(model->names, heads, &unused))
        return model->config && model->is_held_twice;
    return model->config || has_head;
}

static bool is_transpose(const char *first, const char *second, const clp_form *form)
{
    const int64_t size = (int64_t)clplace_type_size(form->type);
    const int64_t rows = form->shape[0];
    const int64_t columns = form->shape[1];
    for (int64_t i = 0; i < rows * columns; i++) {
        const int64_t mirrored = i % columns * rows + i / columns;
        if (memcmp(first + i * size, second + mirrored * size, (size_t)size) != 0)
            return false;
    }
    return true;
}

static clplace_status compare_transposed(const clp_safetensors *file, const clp_tensor *first,
                                         const clp_tensor *second, bool *is_same)
{
    const clp_form *a = &first->form;
    const clp_form *b = &second->form;
    *is_same = a->type == b->type && a->rank == 2 && b->rank == 2 && a->shape[0] == b->shape[1] &&
               a->shape[1] == b->shape[0];
    if (!*is_same)
        return CLPLACE_OK;
    const int64_t bytes = first->bytes;
    char *data = malloc(2 * (size_t)bytes + 1);
    if (!data)
        return clp_fail_host_memory();
    clplace_status status = clp_safetensors_read(file, first, 0, bytes, data);
    if (status == CLPLACE_OK)
        status = clp_safetensors_read(file, second, 0, bytes, data + bytes);
    *is_same = status == CLPLACE_OK && is_transpose(data, data + bytes, a);
    free(data);
    return status;
}

/* Whether all that the adapter holds for the head repeats what it holds for the embedding. */
static clplace_status compare_parts(const clp_safetensors *file, const clp_update *embedding,
                                    const clp_update *head, bool *is_same)
{
    *is_same = (!head->replacement || embedding->replacement) &&
               (!head->a || (embedding->a && head->scale == embedding->scale));
    if (*is_same && head->replacement)
        CLP_TRY(clp_safetensors_compare(file, head->replacement, file, embedding->replacement,
                                        is_same));
    if (*is_same && head->a)
        CLP_TRY(compare_transposed(file, head->a, embedding->b, is_same));
    if (*is_same && head->a)
        CLP_TRY(compare_transposed(file, head->b, embedding->a, is_same));
    return CLPLACE_OK;
}

static clplace_status compare_pair(const clp_adapter *adapter, pair found, bool *changes_alike)
{
    *changes_alike = false;
    if (!found.embedding || found.has_more)
        return CLPLACE_OK;
    const bool head_follows =
        adapter->config.ensure_weight_tying && is_among(found.embedding->name, tied_by_peft);
    *changes_alike = head_follows || (found.head && !found.embedding->a);
    return *changes_alike && found.head
               ? compare_parts(&adapter->file, found.embedding, found.head, changes_alike)
               : CLPLACE_OK;
}

static void remove_update(clp_adapter *adapter, clp_update *update)
{
    free(update->name);
    const clp_update *end = adapter->updates + --adapter->count;
    memmove(update, update + 1, (size_t)(end - update) * sizeof *update);
}

static clplace_status refuse(pair found)
{
    return clp_fail_argument(
        "adapter weight '%s' would change the %s too, since the model ties the two (" TIE_KEY
        "), but the adapter was trained with them apart; merge it into a copy of the model that is "
        "saved with a head of its own and " TIE_KEY " false",
        (found.embedding ? found.embedding : found.head)->label,
        found.embedding ? "head" : "embedding");
}

clplace_status clp_adapter_keep_tie(clp_adapter *adapter, const clp_tie_facts *model)
{
    const pair found = find_pair(adapter);
    if (!found.embedding && !found.head)
        return CLPLACE_OK;
    const bool is_tied = is_tied_on_reading(model, adapter->config.trained_kind, found.head);
    if (!is_tied && (model->config || !model->is_held_twice))
        return CLPLACE_OK;
    bool changes_alike = false;
    CLP_TRY(compare_pair(adapter, found, &changes_alike));
    if (!changes_alike || !found.embedding)
        return is_tied ? refuse(found) : CLPLACE_OK;
    found.embedding->has_tied_head = find_weight(model->names, heads, &found.embedding->tied_head);
    if (found.head)
        remove_update(adapter, found.head);
    return CLPLACE_OK;
}
