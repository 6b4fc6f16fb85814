/*
 * The trials of CLBlast's routines. It multiplies small matrices with one kernel and large ones
 * with others, so each size has a trial of its own, and so has the batched routine.
 */
#include "compute/proof.h"
#include "ops/matmul/clblast.h"
#include "ops/matmul/clblast_library.h"
#include "ops/matmul/trial.h"

#include <stdio.h>
#include <string.h>

#define NAME "CLBlast"

enum {
    SMALLEST_LARGE_SIDE = 64,
    LARGEST_SIDE = 4000 /* No call is cut along a sum this long. */
};

static const int64_t small_sizes[] = {37, 45, 19};

/* Only the kernels for large matrices need a workspace, and odd sizes always make them need one. */
static clplace_status is_large(const clp_trial *trial, const clp_products *products, bool *large)
{
    clp_batch dry_run = {trial->batch.engine, .on_trial = trial->batch.on_trial};
    const clplace_status status = clp_clblast_enqueue(products, &dry_run);
    *large = dry_run.need.total_bytes > 0;
    return status;
}

/* The result is oblong, since some of CLBlast's tunings mix up its sides. */
static clplace_status try_large(clp_trial *trial)
{
    for (int64_t side = SMALLEST_LARGE_SIDE; side <= LARGEST_SIDE; side += side / 8) {
        const int64_t sizes[] = {(side * 3 / 4) | 1, (side * 4 / 3) | 1, side | 1};
        const clp_products products = clp_trial_products(trial, sizes, 1, false, false);
        bool large = false;
        CLP_TRY(is_large(trial, &products, &large));
        if (large)
            return clp_products_try(trial, products, clp_clblast_enqueue);
    }
    return CLPLACE_OK;
}

/* The last call of a large product or of a stack may be a small one, so each trial has those. */
static clplace_status try_routine(clp_trial *trial)
{
    const int routine = clp_trial_option(trial, "ROUTINE");
    CLP_TRY(clp_products_try_each_order(trial, small_sizes, 1, clp_clblast_enqueue));
    if (routine == CLP_CLBLAST_BATCHED)
        return clp_products_try_each_order(trial, small_sizes, 3, clp_clblast_enqueue);
    return routine == CLP_CLBLAST_LARGE ? try_large(trial) : CLPLACE_OK;
}

clp_digest clp_clblast_bar_key(clplace_type type)
{
    const char *const parts[] = {NAME, clp_clblast_version(), clplace_type_name(type)};
    return clp_digest_of(parts, CLP_COUNT(parts));
}

bool clp_clblast_subject(const char *name, const char *options, clp_subject *subject)
{
    const bool is_narrow = strstr(options, "CELL_BITS=32") != NULL;
    const clp_digest bar_key = clp_clblast_bar_key(is_narrow ? CLPLACE_FLOAT32 : CLPLACE_FLOAT64);
    const char *const parts[] = {bar_key.hex, options};
    *subject = (clp_subject){
        {NAME, NULL, options}, try_routine, clp_digest_of(parts, CLP_COUNT(parts)), bar_key};
    return strcmp(name, NAME) == 0;
}

clplace_status clp_clblast_prove(clp_batch *batch, clplace_type type, clp_clblast_routine routine)
{
    clp_engine *engine = batch->engine;
    const unsigned bit = 1U << (2 * routine + (type == CLPLACE_FLOAT64));
    if (batch->on_trial || engine->clblast_proofs & bit)
        return CLPLACE_OK;
    char options[CLP_OPTIONS_SIZE];
    (void)snprintf(options, sizeof options, "-DCELL_BITS=%d -DROUTINE=%d",
                   8 * (int)clplace_type_size(type), (int)routine);
    clp_subject subject;
    (void)clp_clblast_subject(NAME, options, &subject);
    CLP_TRY(clp_prove_routine(&(clp_prover){engine, batch->costs, 0}, &subject));
    engine->clblast_proofs |= bit;
    return CLPLACE_OK;
}
