#include "check/reference/element.h"

#include <float.h>
#include <math.h>

_Static_assert(LDBL_MANT_DIG >= 64, "the reference needs a long double that holds any int64_t");

static const struct {
    long double lowest;
    long double highest;
} ranges[] = {
    [CLPLACE_INT8] = {INT8_MIN, INT8_MAX},    [CLPLACE_UINT8] = {0, UINT8_MAX},
    [CLPLACE_INT16] = {INT16_MIN, INT16_MAX}, [CLPLACE_UINT16] = {0, UINT16_MAX},
    [CLPLACE_INT32] = {INT32_MIN, INT32_MAX}, [CLPLACE_UINT32] = {0, UINT32_MAX},
    [CLPLACE_INT64] = {INT64_MIN, INT64_MAX}, [CLPLACE_UINT64] = {0, UINT64_MAX},
    [CLPLACE_FLOAT32] = {-FLT_MAX, FLT_MAX},  [CLPLACE_FLOAT64] = {-DBL_MAX, DBL_MAX},
};

bool ref_type_is_float(clplace_type type)
{
    return type == CLPLACE_FLOAT32 || type == CLPLACE_FLOAT64;
}

long double ref_type_lowest(clplace_type type)
{
    return ranges[type].lowest;
}

long double ref_type_highest(clplace_type type)
{
    return ranges[type].highest;
}

long double ref_round(clplace_type type, long double value)
{
    if (type == CLPLACE_FLOAT32)
        return (float)value;
    if (type == CLPLACE_FLOAT64)
        return (double)value;
    if (isnan(value))
        return 0;
    return fminl(fmaxl(rintl(value), ranges[type].lowest), ranges[type].highest);
}

long double ref_next(clplace_type type, long double value, int direction)
{
    const float toward = direction < 0 ? -INFINITY : INFINITY;
    if (type == CLPLACE_FLOAT32)
        return nextafterf((float)value, toward);
    if (type == CLPLACE_FLOAT64)
        return nextafter((double)value, toward);
    return ref_round(type, direction < 0 ? value - 1 : value + 1);
}

#define EACH_TYPE(X)            \
    X(CLPLACE_INT8, int8_t)     \
    X(CLPLACE_UINT8, uint8_t)   \
    X(CLPLACE_INT16, int16_t)   \
    X(CLPLACE_UINT16, uint16_t) \
    X(CLPLACE_INT32, int32_t)   \
    X(CLPLACE_UINT32, uint32_t) \
    X(CLPLACE_INT64, int64_t)   \
    X(CLPLACE_UINT64, uint64_t) \
    X(CLPLACE_FLOAT32, float)   \
    X(CLPLACE_FLOAT64, double)

#define LOAD(name, element) \
    case name:              \
        return ((const element *)data)[index];

#define STORE(name, element)                                        \
    case name:                                                      \
        ((element *)data)[index] = (element)ref_round(name, value); \
        break;

long double ref_load(clplace_type type, const void *data, int64_t index)
{
    switch (type) {
        EACH_TYPE(LOAD)
    default:
        return NAN;
    }
}

void ref_store(clplace_type type, void *data, int64_t index, long double value)
{
    switch (type) {
        EACH_TYPE(STORE)
    default:
        break;
    }
}
