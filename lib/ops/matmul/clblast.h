/* The CLBlast back end. In a build without CLBlast, no_clblast.c stands in for it. */
#ifndef CLP_OPS_MATMUL_CLBLAST_H
#define CLP_OPS_MATMUL_CLBLAST_H

#include "compute/trial.h"
#include "ops/matmul/backend.h"

/* Fails with CLPLACE_ERROR_UNSUPPORTED in a build without CLBlast. */
clplace_status clp_clblast_require(void);
extern const bool clp_has_clblast;

/* Whether the device's health record bars CLBlast for this type. */
bool clp_clblast_is_barred(const clp_engine *engine, clplace_type type);

/* The inner dimension of the products must be at least 1. */
clplace_status clp_clblast_enqueue(const clp_products *products, clp_batch *batch);

/* Enters a tile's failure, which the current error describes, in the device's health record. */
void clp_clblast_note_failure(clp_engine *engine, clplace_type type, clplace_status status);

/* Describes the routine that a helper is asked to try. Returns false if it is none of CLBlast's. */
bool clp_clblast_subject(const char *name, const char *options, clp_subject *subject);

/* The rest exists only in a build with CLBlast. */

typedef enum clp_clblast_routine {
    CLP_CLBLAST_SMALL,
    CLP_CLBLAST_LARGE,
    CLP_CLBLAST_BATCHED
} clp_clblast_routine;

/* A failure of any routine bars them all for the type, under this key. */
clp_digest clp_clblast_bar_key(clplace_type type);

clplace_status clp_clblast_prove(clp_batch *batch, clplace_type type, clp_clblast_routine routine);

#endif
