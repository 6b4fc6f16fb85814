/*
 * Writes the table of cl/window/footprint.cl or cl/window/box.cl. If `table` is NULL, only its
 * length is counted.
 */
#ifndef CLP_OPS_WINDOW_TABLE_H
#define CLP_OPS_WINDOW_TABLE_H

#include "ops/window/kernel.h"

/* Returns the value's index. */
static inline int64_t clp_table_append(int32_t *table, int64_t *length, int64_t value)
{
    if (table)
        table[*length] = (int32_t)value;
    return (*length)++;
}

/* Sets the entry at `header` to the number of those that follow it. */
static inline void clp_table_close(int32_t *table, int64_t header, int64_t length)
{
    if (table)
        table[header] = (int32_t)(length - header - 1);
}

/* Appends the start of a layer, and returns the header that closes it. */
static inline int64_t clp_table_open_layer(int32_t *table, int64_t *length,
                                           const clp_pass_shape *shape, int64_t layer)
{
    const int64_t header = clp_table_append(table, length, 0);
    if (table)
        clp_layer_offsets(shape, layer, table + *length);
    *length += shape->outer_rank;
    return header;
}

#endif
