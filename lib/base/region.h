/* Boxes of indices, and the arithmetic of sizes. */
#ifndef CLP_BASE_REGION_H
#define CLP_BASE_REGION_H

#include <clplace/array.h>

#include <stdbool.h>

/*
 * On each axis, `count` indices from `start` on. They may run past the end of the axis and go on at
 * 0. Such a region is stored in the array's own order, as the array with its middle cut out, so
 * that both true borders are still its borders and every border mode holds for it.
 */
typedef struct clp_region {
    int rank;
    int64_t start[CLPLACE_MAX_RANK];
    int64_t count[CLPLACE_MAX_RANK];
} clp_region;

clp_region clp_region_whole(int rank, const int64_t *shape);

/* The product of `count` extents of a checked shape. */
int64_t clp_product(const int64_t *extents, int count);

static inline int64_t clp_region_cells(const clp_region *region)
{
    return clp_product(region->count, region->rank);
}

/* Steps to the next index in C order. Returns false, and is back at 0, after the last. */
bool clp_index_next(int64_t *index, const int64_t *shape, int rank);

/* Writes "(3, 4)" for messages. */
enum {
    CLP_SHAPE_TEXT_SIZE = 22 * CLPLACE_MAX_RANK + 3
};
const char *clp_shape_text(char text[CLP_SHAPE_TEXT_SIZE], int rank, const int64_t *shape);

static inline int64_t clp_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t clp_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* The greatest common divisor of numbers that are not negative. */
int64_t clp_gcd(int64_t a, int64_t b);

static inline int64_t clp_divide_up(int64_t value, int64_t divisor)
{
    return (value + divisor - 1) / divisor;
}

static inline int64_t clp_round_up(int64_t value, int64_t multiple)
{
    return clp_divide_up(value, multiple) * multiple;
}

#endif
