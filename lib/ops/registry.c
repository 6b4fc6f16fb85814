#include "ops/registry.h"

#include "base/text.h"

const clp_descriptor *const clp_operations[] = {
#define CLP_OPERATION(name) &clp_operation_##name,
#include "ops/registry.def"
#undef CLP_OPERATION
};
const int clp_operation_count = CLP_COUNT(clp_operations);

int clp_operation_find(const char *name)
{
    for (int i = 0; i < clp_operation_count; i++) {
        if (clp_text_matches(name, clp_operations[i]->name))
            return i;
    }
    return -1;
}
