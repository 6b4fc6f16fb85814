/*
 * What decode.cl and encode.cl share. Each has one loop over elements, which the compiler copies
 * and vectorises for every element type that the cell type serves, so one program covers them all.
 */
#include "arguments.h"
#include "cell.cl"

/* Holds every integer type that goes with the cell type; uint64 as its bits. */
#if CELL_BITS == 32
typedef int whole;
#else
typedef long whole;
#endif

/* An item's share of its group's elements. */
#define FOR_ELEMENTS(i, job)                                                               \
    FULL_WIDTH for (long i = GROUP_START(*(job)) + ITEM, end = GROUP_END(*(job)); i < end; \
                    i += ITEMS)

/* By their bits, since a GPU that flushes subnormals to zero would find them all equal. */
INLINE bool are_equal(float a, float b)
{
    return (as_int(a) == as_int(b)) | (((as_int(a) | as_int(b)) & INT_MAX) == 0);
}

INLINE bool is_served(int type)
{
    return CELL_BITS > 32 || type <= CLP_UINT16 || type == CLP_FLOAT32;
}

/* Runs its statement once, with `known` a compile-time constant that equals `type`. */
#define WITH_CONSTANT_TYPE(known, type)                                \
    _Pragma("unroll") for (int known = CLP_INT8; known <= CLP_FLOAT64; \
                           known++) if (is_served(known) && known == (type))
