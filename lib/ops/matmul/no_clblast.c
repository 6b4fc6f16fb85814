#include "ops/matmul/clblast.h"

const bool clp_has_clblast = false;

clplace_status clp_clblast_require(void)
{
    return clp_fail(CLPLACE_ERROR_UNSUPPORTED, CLPLACE_LAYER_CLBLAST, 0,
                    "this clplace was built without CLBlast");
}

bool clp_clblast_is_barred(const clp_engine *engine, clplace_type type)
{
    (void)engine;
    (void)type;
    return true;
}

clplace_status clp_clblast_enqueue(const clp_products *products, clp_batch *batch)
{
    (void)products;
    (void)batch;
    return clp_clblast_require();
}

void clp_clblast_note_failure(clp_engine *engine, clplace_type type, clplace_status status)
{
    (void)engine;
    (void)type;
    (void)status;
}

bool clp_clblast_subject(const char *name, const char *options, clp_subject *subject)
{
    (void)name;
    (void)options;
    (void)subject;
    return false;
}
