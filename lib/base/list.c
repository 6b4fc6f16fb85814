#include "base/list.h"

#include <stdlib.h>

void *clp_list_grow(void *items, size_t item_size, size_t count, size_t *capacity)
{
    if (count < *capacity)
        return items;
    const size_t larger = 2 * *capacity + 4;
    void *grown = reallocarray(items, larger, item_size);
    if (grown)
        *capacity = larger;
    return grown;
}
