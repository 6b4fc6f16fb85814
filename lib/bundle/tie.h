/*
 * Many language models use their embedding as their head too. An adapter is trained with the two
 * apart unless it sets ensure_weight_tying, and one merged weight cannot then serve as both.
 */
#ifndef CLP_BUNDLE_TIE_H
#define CLP_BUNDLE_TIE_H

#include "bundle/adapter.h"

/* What tells whether a model is tied. */
typedef struct clp_tie_facts {
    json_t *names;        /* see names.h */
    const json_t *config; /* the model's config.json, or NULL */
    bool is_held_twice;   /* the two weights of clp_find_embedding_and_head() are the same */
} clp_tie_facts;

/* The facts about a tie need to be gathered only if this is true. */
bool clp_adapter_may_change_tie(const clp_adapter *adapter);

/* Returns whether the model holds both. */
bool clp_find_embedding_and_head(json_t *names, size_t *embedding, size_t *head);

/*
 * Comes before clp_adapter_match(). Leaves one update for a tied pair that changes alike, and
 * refuses an adapter that would part a pair which the model's readers tie again.
 */
clplace_status clp_adapter_keep_tie(clp_adapter *adapter, const clp_tie_facts *model);

#endif
