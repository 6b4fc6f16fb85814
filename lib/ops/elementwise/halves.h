/* Conversion to and from the 16-bit floats, as an operation. */
#ifndef CLP_OPS_ELEMENTWISE_HALVES_H
#define CLP_OPS_ELEMENTWISE_HALVES_H

#include "compute/operation.h"

/* The views have one shape and two types, of which at least one is only for storage. */
clplace_status clp_halves_prepare(clp_operation *operation, const clp_view *input,
                                  const clp_view *output);

#endif
