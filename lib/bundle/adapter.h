/* A PEFT folder, as a list of updates to a model's weights. It does no arithmetic. */
#ifndef CLP_BUNDLE_ADAPTER_H
#define CLP_BUNDLE_ADAPTER_H

#include "bundle/lora_config.h"
#include "bundle/safetensors.h"

/* The weight becomes its replacement, if there is one, plus scale B A, if there are factors. */
typedef struct clp_update {
    char *name;              /* the weight's, in the model that PEFT trained */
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

#endif
