/* Lists that grow at their end. */
#ifndef CLP_BASE_LIST_H
#define CLP_BASE_LIST_H

#include <stddef.h>

/*
 * Returns `items` with room for one more than `count`, moved and with a larger *capacity if need
 * be. If memory is short it returns NULL, and the old list stays valid.
 */
void *clp_list_grow(void *items, size_t item_size, size_t count, size_t *capacity);

#endif
