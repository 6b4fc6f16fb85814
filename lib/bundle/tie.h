/*
 * Many language models use their embedding as their head too. An adapter is trained with the two
 * apart unless it sets ensure_weight_tying, and one merged weight cannot then serve as both.
 */
#ifndef CLP_BUNDLE_TIE_H
#define CLP_BUNDLE_TIE_H

#include "bundle/adapter.h"

/*
 * Leaves one update for a tied pair that changes alike, and refuses an adapter that would part a
 * pair which the model's readers tie again. This comes before the updates get their targets.
 */
clplace_status clp_adapter_keep_tie(clp_adapter *adapter, const clp_base_model *model);

#endif
