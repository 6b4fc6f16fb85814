/* A PEFT folder, as a list of updates to a model's weights. It does no arithmetic. */
#ifndef CLP_BUNDLE_ADAPTER_H
#define CLP_BUNDLE_ADAPTER_H

#include "bundle/lora_config.h"
#include "bundle/safetensors.h"

/* The weight becomes its replacement, if there is one, plus scale B A, if there are factors. */
typedef struct clp_update {
    char *name;              /* the weight's, in the model that PEFT trained, unwrapped */
    const char *label;       /* the name of one of its tensors, for messages */
    const clp_tensor *a, *b; /* (rank, in...) and (out, rank, 1...); both or neither */
    const clp_tensor *replacement;
    double scale;
    bool is_embedding;
    bool is_transposed; /* the weight is (in, out) */
    size_t target;      /* the weight's index, after clp_adapter_match() */
    bool has_tied_head; /* the model holds the weight again, at `tied_head`; see tie.h */
    size_t tied_head;
} clp_update;

typedef struct clp_adapter {
    clp_lora_config config;
    clp_safetensors file;
    clp_update *updates;
    size_t count;
} clp_adapter;

/* After a failure too, `adapter` is released with clp_adapter_close(). */
clplace_status clp_adapter_open(clp_adapter *adapter, const char *folder);

/* Accepts a struct that is all zero. */
void clp_adapter_close(clp_adapter *adapter);

/* The model that an adapter is merged into. The callbacks run only if a tied head may change. */
typedef struct clp_base_model {
    json_t *names; /* see base/names.h */
    const void *user;
    /* Finds whether the weights with these indices are one array, or hold the same bytes. */
    clplace_status (*compare)(const void *user, size_t first, size_t second, bool *are_same);
    /* Gives the model's config.json to release, or NULL. The callback itself may be NULL. */
    clplace_status (*read_config)(const void *user, json_t **config);
} clp_base_model;

/* Sets the target of each update, of which no two share one, and applies the rules of tie.h. */
clplace_status clp_adapter_match(clp_adapter *adapter, const clp_base_model *model);

/* Whether the update suits a weight of this form. `dtype` is the word for its type in messages. */
clplace_status clp_update_check(const clp_update *update, const char *name, const clp_form *weight,
                                const char *dtype);

#endif
