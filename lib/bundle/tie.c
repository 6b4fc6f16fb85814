#include "bundle/tie.h"

#include "base/json_text.h"
#include "base/names.h"
#include "base/region.h"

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
static const char *const heads[] = {"*lm_head.weight",
                                    "*head.decoder.weight",
                                    "*predictions.decoder.weight",
                                    "decoder.weight",
                                    "embed_out.weight",
                                    "proj_out.weight",
                                    "output_projection.weight",
                                    "vocab_projector.weight",
                                    "output.weight",
                                    NULL};
static const char *const like_embeddings[] = {"*emb*.weight", NULL};

/* BERT and similar encoders have these embeddings, and are mostly saved and used without a head. */
static const char *const encoder_embeddings[] = {"*embeddings.word_embeddings.weight", NULL};

/* PEFT honours ensure_weight_tying in a saved adapter only for an embedding of this name. */
static const char *const tied_by_peft[] = {"embed_tokens.weight", "*.embed_tokens.weight", NULL};

/* PEFT's task types and Transformers' classes, with a head over the vocabulary and without. */
static const char *const kinds_with_head[] = {"*LM",         "*HeadModel",   "*HeadsModel",
                                              "*Generation", "*PreTraining", NULL};
static const char *const kinds_without_head[] = {
    "*_CLS",           "QUESTION_ANS",       "FEATURE_EXTRACTION", "*Model",
    "*Classification", "*QuestionAnswering", "*MultipleChoice",    NULL};

/* A model that is saved as one of these is read with its head, whatever an adapter was for. */
static const char *const generators[] = {"*ForCausalLM", "*LMHeadModel", "*Generation", NULL};

static bool is_among(const char *name, const char *const *patterns)
{
    return name && clp_name_is_among(clp_name_unwrapped(name), patterns);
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

/* What tells whether a model is tied. */
typedef struct tie_facts {
    json_t *names;
    const json_t *config; /* the model's config.json, or NULL */
    bool is_held_twice;   /* It holds both an embedding and a head, and they are the same. */
} tie_facts;

/* The updates that bear on the tie. Either may be NULL. */
typedef struct pair {
    clp_update *embedding, *head;
    bool has_more;
} pair;

static bool holds(const tie_facts *model, const char *const *patterns)
{
    size_t unused;
    return find_weight(model->names, patterns, &unused);
}

/*
 * Returns the rows of a matrix outside the numbered layers, as an embedding or a head is, and else
 * 0.
 */
static int64_t outer_rows(const clp_update *update)
{
    const clp_form *form = update->b ? &update->b->form : &update->replacement->form;
    return form->rank == 2 && !strpbrk(update->name, "0123456789") ? form->shape[0] : 0;
}

static bool may_change_tie(const clp_adapter *adapter)
{
    for (clp_update *next = adapter->updates; next < adapter->updates + adapter->count; next++) {
        if (next->is_embedding || outer_rows(next) || is_among(next->name, embeddings) ||
            is_among(next->name, heads))
            return true;
    }
    return false;
}

/* A weight with an unknown name is recognised by the kind of its factors, or by its size. */
static clp_update **place_of(pair *found, const clp_update *update, const tie_facts *model)
{
    if (is_among(update->name, embeddings))
        return &found->embedding;
    if (is_among(update->name, heads))
        return &found->head;
    if (update->is_embedding)
        return holds(model, embeddings) ? NULL : &found->embedding;
    const int64_t rows = outer_rows(update);
    if (rows == 0)
        return NULL;
    const bool spans_vocabulary =
        rows == json_integer_value(json_object_get(model->config, "vocab_size"));
    if (!update->a && (spans_vocabulary || is_among(update->name, like_embeddings)) &&
        !found->embedding && !holds(model, embeddings))
        return &found->embedding;
    return spans_vocabulary && !holds(model, heads) ? &found->head : NULL;
}

static pair find_pair(const clp_adapter *adapter, const tie_facts *model)
{
    pair found = {0};
    for (clp_update *next = adapter->updates; next < adapter->updates + adapter->count; next++) {
        clp_update **place = place_of(&found, next, model);
        if (place) {
            found.has_more |= *place != NULL;
            *place = next;
        }
    }
    return found;
}

/* The task or the class that the merged model will serve; NULL if nothing tells. */
static const char *kind_of(const clp_adapter *adapter, const tie_facts *model)
{
    const char *saved =
        clp_json_string(json_array_get(json_object_get(model->config, "architectures"), 0));
    const char *trained = adapter->config.trained_kind;
    return !trained || is_among(saved, generators) ? saved : trained;
}

typedef enum tie {
    APART,
    TIED,
    UNCLEAR
} tie;

/*
 * Guesses the tie for a config without tie_word_embeddings, which Transformers 4 leaves out when it
 * is true.
 */
static tie infer_tie(const tie_facts *model, const char *kind, pair found)
{
    const bool is_language_model = is_among(kind, kinds_with_head);
    if (!holds(model, embeddings)) {
        const bool holds_both = holds(model, heads) && holds(model, like_embeddings);
        return is_language_model && (model->config || !holds_both) ? TIED : APART;
    }
    if (holds(model, heads))
        return model->config && model->is_held_twice ? TIED : APART;
    if (model->config || is_language_model || found.head)
        return TIED;
    return holds(model, encoder_embeddings) ? APART : UNCLEAR;
}

/* Whether a reader of the merged model will make one weight of the two. */
static tie find_tie(const tie_facts *model, const char *kind, pair found)
{
    if (!found.head && !is_among(kind, kinds_with_head) && is_among(kind, kinds_without_head))
        return APART;
    const json_t *outer = json_object_get(model->config, TIE_KEY);
    const json_t *inner = json_object_get(json_object_get(model->config, "text_config"), TIE_KEY);
    if (json_is_boolean(outer) || json_is_boolean(inner))
        return json_is_true(outer) || json_is_true(inner) ? TIED : APART;
    return infer_tie(model, kind, found);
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
    const clp_lora_config *config = &adapter->config;
    const bool is_ensured = found.embedding->a ? config->ties_factors : config->ensure_weight_tying;
    const bool head_follows = is_ensured && is_among(found.embedding->name, tied_by_peft);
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

#define UNTIE \
    "merge it into a copy of the model that is saved with a head of its own and " TIE_KEY " false"

static clplace_status refuse(pair found, tie verdict)
{
    const char *label = (found.embedding ? found.embedding : found.head)->label;
    if (verdict == UNCLEAR)
        return clp_fail_argument(
            "adapter weight '%s' may change the head too: the model stores none, and neither a "
            "config.json nor the adapter's task_type says whether the embedding serves as one; if "
            "it does not, set task_type to FEATURE_EXTRACTION in adapter_config.json, or "
            "else " UNTIE,
            label);
    return clp_fail_argument(
        "adapter weight '%s' would change the %s too, since the model ties the two (" TIE_KEY
        "), but the adapter was trained with them apart; " UNTIE,
        label, found.embedding ? "head" : "embedding");
}

static clplace_status keep_tie(clp_adapter *adapter, const tie_facts *model)
{
    const pair found = find_pair(adapter, model);
    if (!found.embedding && !found.head)
        return CLPLACE_OK;
    const tie verdict = find_tie(model, kind_of(adapter, model), found);
    if (verdict == APART && (model->config || !model->is_held_twice))
        return CLPLACE_OK;
    bool changes_alike = false;
    CLP_TRY(compare_pair(adapter, found, &changes_alike));
    if (!changes_alike || !found.embedding)
        return verdict == APART ? CLPLACE_OK : refuse(found, verdict);
    size_t *head = &found.embedding->tied_head;
    found.embedding->has_tied_head =
        find_weight(model->names, heads, head) ||
        (found.head && clp_names_find(model->names, found.head->name, head));
    if (found.head)
        remove_update(adapter, found.head);
    return CLPLACE_OK;
}

clplace_status clp_adapter_keep_tie(clp_adapter *adapter, const clp_base_model *model)
{
    /* Gathering the facts may read two large weights, so it is done only when they matter. */
    if (!may_change_tie(adapter))
        return CLPLACE_OK;
    bool is_held_twice = false;
    size_t embedding;
    size_t head;
    if (find_weight(model->names, embeddings, &embedding) &&
        find_weight(model->names, heads, &head))
        CLP_TRY(model->compare(model->user, embedding, head, &is_held_twice));
    json_t *config = NULL;
    if (model->read_config)
        CLP_TRY(model->read_config(model->user, &config));
    const clplace_status status =
        keep_tie(adapter, &(tie_facts){model->names, config, is_held_twice});
    json_decref(config);
    return status;
}
