/* Random fills as operations. */
#ifndef CLP_OPS_ELEMENTWISE_RANDOM_H
#define CLP_OPS_ELEMENTWISE_RANDOM_H

#include "compute/walk.h"

typedef struct clp_random_request {
    uint64_t seed, stream;
    bool is_normal;
    double first, second; /* These are low and high, or the mean and the deviation. */
} clp_random_request;

typedef struct clp_random {
    clp_operation operation;
    clp_random_job job; /* Its walk is filled in for each tile. */
    /* This gives each element's position in C order, with the axes ordered as the operand's. */
    clp_view sequence;
} clp_random;

/* Checks the request and the output's type. */
clplace_status clp_random_prepare(clp_random *fill, const clp_random_request *request,
                                  const clp_view *output);

#endif
