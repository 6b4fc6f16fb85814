/* PEFT's adapter_config.json, as far as a merge needs it. */
#ifndef CLP_BUNDLE_LORA_CONFIG_H
#define CLP_BUNDLE_LORA_CONFIG_H

#include "bundle/pattern_list.h"

#include <jansson.h>
#include <stdint.h>

/* A number that is set for the whole adapter, and otherwise for the modules that patterns pick. */
typedef struct clp_lora_setting {
    const char *patterns_key;
    double usual;
    json_t *exceptions; /* from pattern to number, in the file's order; may be NULL */
    clp_pattern_list patterns;
} clp_lora_setting;

typedef struct clp_lora_config {
    json_t *root;
    clp_lora_setting rank, alpha;
    bool use_rslora;
    bool fan_in_fan_out;
    bool ensure_weight_tying;
    bool ties_factors;        /* PEFT 0.18 applies that key to saved modules only */
    const char *trained_kind; /* the task's type, else the class of the model, else NULL */
} clp_lora_config;

/*
 * Refuses every variant whose merge is not W + scale B A. After a failure too, `config` is released
 * with clp_lora_config_clear(), which also accepts a struct that is all zero.
 */
clplace_status clp_lora_config_read(clp_lora_config *config, const char *path);
void clp_lora_config_clear(clp_lora_config *config);

/*
 * The rank of one module's factors, and what their product is multiplied by. A module may have been
 * wrapped before or after it was adapted, so patterns are tried on its name as it is `saved`, and
 * then on its `plain` name.
 */
clplace_status clp_lora_config_apply(clp_lora_config *config, const char *saved, const char *plain,
                                     int64_t *rank, double *scale);

#endif
