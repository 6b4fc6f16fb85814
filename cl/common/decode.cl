/*
 * Turns a caller's elements into cells. Those equal to nodata or under the mask become missing.
 *
 * Required options: CELL_BITS and VECTOR (cell.clh), and CPU_SCHEDULE (item.clh).
 * Optional: GUARDS_LOOPS (item.clh).
 */
#include "cl/common/elements.clh"

INLINE whole read_integer(__global const uchar *elements, long i, int type)
{
    switch (type) {
    case CLP_INT8:
        return AS(const char, elements)[i];
    case CLP_UINT8:
        return elements[i];
    case CLP_INT16:
        return AS(const short, elements)[i];
    case CLP_UINT16:
        return AS(const ushort, elements)[i];
    case CLP_INT32:
        return AS(const int, elements)[i];
    case CLP_UINT32:
        return AS(const uint, elements)[i];
    default:
        return AS(const long, elements)[i];
    }
}

INLINE cell read_cell(__global const uchar *elements, long i, int type, long nodata,
                      bool *is_nodata)
{
#if CELL_BITS != 128
    if (type == CLP_FLOAT32) {
        const float value = AS(const float, elements)[i];
        *is_nodata = are_equal(value, as_float((int)nodata));
        return value;
    }
#endif
#if CELL_BITS == 64
    if (type == CLP_FLOAT64) {
        const double value = AS(const double, elements)[i];
        *is_nodata = value == as_double(nodata);
        return value;
    }
#endif
    const whole value = read_integer(elements, i, type);
    *is_nodata = value == (whole)nodata;
#if CELL_BITS == 128
    return (cell)(value < 0 && type != CLP_UINT64 ? -1 : 0, value);
#else
    return type == CLP_UINT64 ? (cell)(ulong)value : (cell)value;
#endif
}

__kernel void decode(const clp_conversion job, __global const uchar *restrict elements,
                     __global const uchar *restrict mask,
                     __global cell *restrict target GUARD_PARAMETERS)
{
    WITH_CONSTANT_TYPE (type, job.type) {
        FOR_ELEMENTS (i, &job) {
            bool is_nodata;
            const cell value = read_cell(elements, i, type, job.nodata, &is_nodata);
            target[i] = is_nodata & (job.has_nodata != 0) ? MISSING : value;
        }
    }
    if (job.has_mask) {
        FOR_ELEMENTS (i, &job)
            target[i] = mask[i] ? MISSING : target[i];
    }
    GUARD_LOOPS();
}
