/*
 * Turns cells into a caller's elements: integers are rounded to nearest, ties to even, and
 * saturate. Missing cells become nodata and are marked in the mask, and no valid one equals nodata.
 *
 * Outside the halo (kept.clh), a missing cell sets `unmarked`, and `clipped` counts the cells
 * beyond the type's range. Either may be NULL.
 *
 * Required options: CELL_BITS and VECTOR (cell.clh), and CPU_SCHEDULE (item.clh).
 * Optional: GUARDS_LOOPS (item.clh).
 */
#include "cl/common/elements.clh"
#include "cl/common/kept.clh"

INLINE int bits_of(int type)
{
    return type <= CLP_UINT8 ? 8 : type <= CLP_UINT16 ? 16 : type <= CLP_UINT32 ? 32 : 64;
}

INLINE bool is_signed(int type)
{
    return type == CLP_INT8 || type == CLP_INT16 || type == CLP_INT32 || type == CLP_INT64;
}

INLINE ulong highest(int type)
{
    return ULONG_MAX >> (64 - bits_of(type) + is_signed(type));
}

INLINE long lowest(int type)
{
    return is_signed(type) ? ~highest(type) : 0;
}

#if CELL_BITS == 128

INLINE cell subtract(cell a, cell b)
{
    if (IS_MISSING(a) || IS_MISSING(b))
        return MISSING;
    return (cell)(a.x - b.x - ((ulong)a.y < (ulong)b.y), (long)((ulong)a.y - (ulong)b.y));
}

/* A cell is a 64-bit integer or the difference of two, so its magnitude fits a ulong. */
#define TO_REAL(real, value) \
    ((value).x < 0 ? -(real)(0 - (ulong)(value).y) : (real)(ulong)(value).y)

INLINE whole to_integer(cell value, int type, bool *was_raised)
{
    *was_raised = false;
    if (value.x >= 0)
        return value.x > 0 || (ulong)value.y > highest(type) ? highest(type) : value.y;
    return value.x < -1 || value.y >= 0 || value.y < lowest(type) ? lowest(type) : value.y;
}

INLINE bool is_clipped(cell value, int type)
{
    if (type >= CLP_FLOAT32 || IS_MISSING(value))
        return false;
    if (value.x >= 0)
        return value.x > 0 || (ulong)value.y > highest(type);
    return value.x < -1 || value.y >= 0 || value.y < lowest(type);
}

#else

#define TO_REAL(real, value) ((real)(value))

INLINE cell subtract(cell a, cell b)
{
    return a - b;
}

INLINE whole to_integer(cell value, int type, bool *was_raised)
{
    const cell floored = value > (cell)lowest(type) ? value : (cell)lowest(type); /* NaN too */
    const bool saturates = floored >= (cell)highest(type);
    const cell kept = saturates ? (cell)0 : floored;
    const cell rounded = CELL_BITS == 32 ? ROUND_SMALL(kept) : rint(kept);
    *was_raised = rounded > value;
    if (saturates)
        return highest(type);
    return type == CLP_UINT64 ? (whole)(ulong)rounded : (whole)rounded;
}

INLINE bool is_clipped(cell value, int type)
{
    /* A call of fabs() would keep the loop scalar where built-ins are linked late. */
    if (type == CLP_FLOAT32)
        return (((float)value > FLT_MAX) & (value <= CELL_MAX)) |
               (((float)value < -FLT_MAX) & (value >= -CELL_MAX));
    return type != CLP_FLOAT64 && ROUNDS_BEYOND(value, lowest(type), highest(type));
}

#endif

INLINE void write_integer(__global uchar *elements, long i, int type, cell value,
                          const clp_conversion *job)
{
    bool was_raised;
    whole number = to_integer(value, type, &was_raised);
    const bool steps_down =
        number == (whole)highest(type) || (was_raised && number != (whole)lowest(type));
    if (job->has_nodata && number == (whole)job->nodata)
        number = (ulong)number + (steps_down ? -1 : 1);
    if (IS_MISSING(value))
        number = job->nodata;

    if (bits_of(type) == 8)
        elements[i] = number;
    else if (bits_of(type) == 16)
        AS(ushort, elements)[i] = number;
    else if (bits_of(type) == 32)
        AS(uint, elements)[i] = number;
    else
        AS(ulong, elements)[i] = number;
}

/*
 * A float that equals nodata must move off it, so floats are written as bits. Bits that are one
 * less give the next value toward zero, and the bits 1 give the next value above zero.
 */
INLINE void write_element(__global uchar *elements, long i, int type, cell value,
                          const clp_conversion *job)
{
    if (type == CLP_FLOAT32) {
        const float number = TO_REAL(float, value);
        const int nodata = job->has_nodata ? job->nodata : as_int(NAN);
        const int beside = are_equal(number, 0) ? 1 : as_int(number) - 1;
        const int bits = IS_MISSING(value)                     ? nodata
                         : are_equal(number, as_float(nodata)) ? beside
                                                               : as_int(number);
        AS(int, elements)[i] = bits;
        return;
    }
#if CELL_BITS >= 64 && defined(cl_khr_fp64)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
    if (type == CLP_FLOAT64) {
        const double number = TO_REAL(double, value);
        const long nodata = job->has_nodata ? job->nodata : as_long((double)NAN);
        const long beside = number == 0 ? 1 : as_long(number) - 1;
        const long bits = IS_MISSING(value)             ? nodata
                          : number == as_double(nodata) ? beside
                                                        : as_long(number);
        AS(long, elements)[i] = bits;
        return;
    }
#endif
    write_integer(elements, i, type, value, job);
}

/*
 * Rounding a difference to a float could put it on a tie between two integers. So an inexact one
 * becomes the neighbouring float whose last bit is set, which is no tie.
 */
INLINE cell subtract_for_integer(cell a, cell b)
{
    const cell difference = subtract(a, b);
#if CELL_BITS == 32
    const float taken = a - difference;
    const float error = (a - (difference + taken)) + (taken - b);
    const uint odd = (as_uint(difference) - ((error > 0) != (difference > 0))) | 1;
    return (error > 0) | (error < 0) ? as_float(odd) : difference;
#else
    return difference;
#endif
}

INLINE bool needs_tie_check(int type, const clp_conversion *job)
{
    return CELL_BITS == 32 && type <= CLP_UINT16 && job->subtracts;
}

INLINE cell result(__global const cell *source, __global const cell *original, long i,
                   bool checks_ties, const clp_conversion *job)
{
    if (checks_ties)
        return subtract_for_integer(original[i], source[i]);
    const cell difference = subtract(original[i], source[i]);
    return job->subtracts ? difference : source[i];
}

/*
 * Reports missing and clipped cells outside the halo. Finding the halo is slow, so only a work-item
 * that has met such a cell calls this.
 */
INLINE void report_kept(const clp_conversion *job, const clp_kept_box *kept,
                        __global const cell *source, __global const cell *original,
                        __global int *unmarked, __global uint *clipped)
{
    cell_run run = {0, false};
    bool any_missing = false;
    uint count = 0;
    FOR_ELEMENTS (i, job) {
        if (i >= run.end)
            run = find_run(kept, i);
        const cell value = result(source, original, i, needs_tie_check(job->type, job), job);
        any_missing |= run.is_kept & IS_MISSING(value);
        count += run.is_kept & is_clipped(value, job->type);
    }
    if (any_missing && unmarked)
        atomic_or(unmarked, CLP_FLAG_ERROR);
    if (clipped)
        add_to_counter(clipped, count);
}

INLINE void write_all(const clp_conversion *job, int type, bool checks_ties,
                      __global const cell *source, __global const cell *original,
                      __global uchar *elements, int *any_missing, int *any_clipped)
{
    FOR_ELEMENTS (i, job) {
        const cell value = result(source, original, i, checks_ties, job);
        *any_missing |= IS_MISSING(value);
        *any_clipped |= is_clipped(value, type);
        write_element(elements, i, type, value, job);
    }
}

__kernel void encode(const clp_conversion job, const clp_kept_box kept,
                     __global const cell *restrict source, __global const cell *restrict original,
                     __global uchar *restrict elements, __global uchar *restrict mask,
                     __global int *unmarked, __global uint *clipped GUARD_PARAMETERS)
{
    int any_missing = 0, any_clipped = 0;
    WITH_CONSTANT_TYPE (type, job.type) {
        /* The check has a loop of its own, so that it costs other jobs nothing. */
        if (needs_tie_check(type, &job))
            write_all(&job, type, true, source, original, elements, &any_missing, &any_clipped);
        else
            write_all(&job, type, false, source, original, elements, &any_missing, &any_clipped);
    }
    if (job.has_mask) {
        FOR_ELEMENTS (i, &job) {
            const cell value = result(source, original, i, false, &job);
            mask[i] = IS_MISSING(value);
        }
    }
    if ((any_missing && unmarked) || (any_clipped && clipped))
        report_kept(&job, &kept, source, original, unmarked, clipped);
    GUARD_LOOPS();
}
