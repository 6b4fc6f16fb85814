/*
 * One pass of a sum, a minimum or a maximum along an axis. Each result folds a short column of the
 * source, so no sum loses much, no loop is long, and no barrier is needed. The host repeats the
 * pass until the axis is gone. Neighbouring results read neighbouring elements: a GPU's item has
 * one result, and a CPU's the rest of a row.
 *
 * Required options: CELL_BITS (cell.clh; 128 stands for every integer type), VECTOR (1), and
 * CPU_SCHEDULE (item.clh).
 * Optional: GUARDS_LOOPS (item.clh).
 */
#include "cl/common/cell.clh"
#include "cl/reduction/reduce_job.h"

#define FOLDS (CPU_SCHEDULE ? CLP_FOLDS_PER_ITEM : 1)

#if CELL_BITS == 128
typedef long total;
#else
typedef cell total;
#endif

/* Neighbouring columns of a band. They start at `first`, and the band ends before `end`. */
typedef struct {
    long first, end, width;
    int count;
} columns;

INLINE columns columns_at(const clp_reduce_job *job, long index, long end)
{
    const long row = index / job->width;
    const long column = index - row * job->width;
    const long plane = row / job->bands;
    const long band = CLP_ROWS_PER_FOLD * job->width;
    const long start = (row - plane * job->bands) * band;
    const columns found = {plane * job->plane + start + column,
                           plane * job->plane + min(start + band, job->plane), job->width,
                           min(min(job->width - column, end - index), (long)FOLDS)};
    return found;
}

/* The constant bound lets a GPU's only total stay in a register. */
#define FOR_COLUMNS(k, count) FULL_WIDTH for (int k = 0; k < min((int)(count), FOLDS); k++)

#define FOLD(type, start, result)                                         \
    {                                                                     \
        FOR_COLUMNS (k, part.count)                                       \
            totals[k] = (start);                                          \
        for (long i = part.first; i < part.end; i += part.width) {        \
            FOR_COLUMNS (k, min((long)part.count, part.end - i)) {        \
                const total a = totals[k];                                \
                const total b = key(AS(const type, source)[i + k], flip); \
                totals[k] = (result);                                     \
            }                                                             \
        }                                                                 \
    }

#define STORE_AS(type)          \
    FOR_COLUMNS (k, part.count) \
    AS(type, target)[index + k] = key(totals[k], flip)

#if CELL_BITS == 128

/* With these bits flipped, the wanted end of any type is the least signed number. */
INLINE long flip_for(const clp_reduce_job *job)
{
    const long sign = job->source_type == CLP_UINT64 ? LONG_MIN : 0;
    return job->is_sum ? 0 : job->is_maximum ? ~sign : sign;
}

INLINE total key(total value, long flip)
{
    return value ^ flip;
}

#define FOLD_INTEGERS(type)                        \
    if (job->is_sum)                               \
        FOLD(type, 0, (long)((ulong)a + (ulong)b)) \
    else                                           \
        FOLD(type, LONG_MAX, b < a ? b : a)        \
    break

INLINE void fold(const clp_reduce_job *job, __global const uchar *source, columns part,
                 __global uchar *target, long index)
{
    const long flip = flip_for(job);
    total totals[FOLDS];
    switch (job->source_type) {
    case CLP_INT8:
        FOLD_INTEGERS(char);
    case CLP_UINT8:
        FOLD_INTEGERS(uchar);
    case CLP_INT16:
        FOLD_INTEGERS(short);
    case CLP_UINT16:
        FOLD_INTEGERS(ushort);
    case CLP_INT32:
        FOLD_INTEGERS(int);
    case CLP_UINT32:
        FOLD_INTEGERS(uint);
    default:
        FOLD_INTEGERS(long);
    }
    if (job->target_type <= CLP_UINT8)
        STORE_AS(uchar);
    else if (job->target_type <= CLP_UINT16)
        STORE_AS(ushort);
    else if (job->target_type <= CLP_UINT32)
        STORE_AS(uint);
    else
        STORE_AS(long);
}

#else

/* A maximum is the negative of the negatives' minimum. */
INLINE total key(total value, word flip)
{
    return PASTE(as_, CELL)(PASTE(as_, WORD)(value) ^ flip);
}

INLINE void fold(const clp_reduce_job *job, __global const uchar *source, columns part,
                 __global uchar *target, long index)
{
    const word flip = job->is_maximum ? WORD_MIN : 0;
    total totals[FOLDS];
    if (job->is_sum && job->omits_nan)
        FOLD(cell, 0, a + (IS_MISSING(b) ? 0 : b))
    else if (job->is_sum)
        FOLD(cell, 0, a + b)
    else if (job->omits_nan)
        FOLD(cell, MISSING, (b < a) | IS_MISSING(a) ? b : a)
    else
        FOLD(cell, INFINITY, (b < a) | IS_MISSING(b) ? b : a)
    STORE_AS(cell);
}

#endif

__kernel void reduce(const clp_reduce_job job, __global const uchar *source,
                     __global uchar *target GUARD_PARAMETERS)
{
    const long first = (job.first_unit + get_group_id(0)) * job.per_unit;
    const long end = min(first + job.per_unit, job.count);
    for (long index = first + ITEM; index < end;) {
        const columns part = columns_at(&job, index, end);
        fold(&job, source, part, target, index);
        index += part.count * ITEMS;
    }
    GUARD_LOOPS();
}
