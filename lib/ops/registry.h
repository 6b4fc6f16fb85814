/* The descriptors of all operations. */
#ifndef CLP_OPS_REGISTRY_H
#define CLP_OPS_REGISTRY_H

#include "graph/descriptor.h"

#define CLP_OPERATION(name) extern const clp_descriptor clp_operation_##name;
#include "ops/registry.def"
#undef CLP_OPERATION

extern const clp_descriptor *const clp_operations[];
extern const int clp_operation_count;

/* Gives the index of the operation with this name, in any letter case, or -1. */
int clp_operation_find(const char *name);

#endif
