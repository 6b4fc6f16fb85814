/* Makes one whole array of an entry's parts. */
#ifndef CLP_BUNDLE_GATHER_H
#define CLP_BUNDLE_GATHER_H

#include "bundle/entries.h"

typedef struct clp_gathering {
    clplace_runtime *runtime;
    const clp_home *home; /* NULL: the host */
    bool source_failed;   /* A part's device caused the failure, and not `home`. */
} clp_gathering;

/* A part that is whole and in place is shared, not copied. Nothing falls back. */
clplace_status clp_gather(clp_gathering *work, const clp_entry *entry, clplace_array **array);

#endif
