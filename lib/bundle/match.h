/* Fits an adapter to a model. */
#ifndef CLP_BUNDLE_MATCH_H
#define CLP_BUNDLE_MATCH_H

#include "bundle/adapter.h"

/* Sets the target of each update from the model's `names` (see names.h). No two share one. */
clplace_status clp_adapter_match(clp_adapter *adapter, json_t *names);

/* Whether the update suits a weight of this form. `dtype` is the word for its type in messages. */
clplace_status clp_update_check(const clp_update *update, const char *name, const clp_form *weight,
                                const char *dtype);

#endif
