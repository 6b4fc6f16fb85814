#include "base/type.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *name;
    size_t size;
    bool is_signed;
} types[] = {
    [CLPLACE_INT8] = {"int8", 1, true},       [CLPLACE_UINT8] = {"uint8", 1, false},
    [CLPLACE_INT16] = {"int16", 2, true},     [CLPLACE_UINT16] = {"uint16", 2, false},
    [CLPLACE_INT32] = {"int32", 4, true},     [CLPLACE_UINT32] = {"uint32", 4, false},
    [CLPLACE_INT64] = {"int64", 8, true},     [CLPLACE_UINT64] = {"uint64", 8, false},
    [CLPLACE_FLOAT32] = {"float32", 4, true}, [CLPLACE_FLOAT64] = {"float64", 8, true},
    [CLPLACE_FLOAT16] = {"float16", 2, true}, [CLPLACE_BFLOAT16] = {"bfloat16", 2, true},
    [CLPLACE_OPAQUE] = {"opaque", 1, false},
};

/* Entry 0 is empty, and stands for every unknown type. */
static size_t entry(clplace_type type)
{
    return (size_t)type < CLP_COUNT(types) ? (size_t)type : 0;
}

size_t clplace_type_size(clplace_type type)
{
    return types[entry(type)].size;
}

const char *clplace_type_name(clplace_type type)
{
    return types[entry(type)].name;
}

bool clp_type_is_float(clplace_type type)
{
    return type == CLPLACE_FLOAT32 || type == CLPLACE_FLOAT64;
}

bool clp_type_is_for_storage(clplace_type type)
{
    return type == CLPLACE_FLOAT16 || type == CLPLACE_BFLOAT16 || type == CLPLACE_OPAQUE;
}

bool clp_type_is_short_float(clplace_type type)
{
    return type == CLPLACE_FLOAT16 || type == CLPLACE_BFLOAT16 || type == CLPLACE_FLOAT32;
}

bool clp_type_is_signed(clplace_type type)
{
    return types[entry(type)].is_signed;
}

bool clp_type_fits_float(clplace_type type)
{
    return type == CLPLACE_FLOAT32 || clplace_type_size(type) <= sizeof(int16_t);
}

bool clp_type_from_name(const char *name, clplace_type *type)
{
    for (size_t i = 1; i < CLP_COUNT(types); i++) {
        if (strcmp(name, types[i].name) == 0 && !clp_type_is_for_storage((clplace_type)i)) {
            *type = (clplace_type)i;
            return true;
        }
    }
    return false;
}

bool clp_type_includes(clplace_type type, clplace_type other)
{
    if (clp_type_is_signed(type) == clp_type_is_signed(other))
        return clplace_type_size(type) >= clplace_type_size(other);
    return clp_type_is_signed(type) && clplace_type_size(type) > clplace_type_size(other);
}

double clp_type_read(clplace_type type, const void *address)
{
    union {
        int8_t i8;
        uint8_t u8;
        int16_t i16;
        uint16_t u16;
        int32_t i32;
        uint32_t u32;
        int64_t i64;
        uint64_t u64;
        float f32;
        double f64;
    } value = {.u64 = 0};
    memcpy(&value, address, clplace_type_size(type));
    switch (type) {
    case CLPLACE_INT8:
        return value.i8;
    case CLPLACE_UINT8:
        return value.u8;
    case CLPLACE_INT16:
        return value.i16;
    case CLPLACE_UINT16:
        return value.u16;
    case CLPLACE_INT32:
        return value.i32;
    case CLPLACE_UINT32:
        return value.u32;
    case CLPLACE_INT64:
        return (double)value.i64;
    case CLPLACE_UINT64:
        return (double)value.u64;
    case CLPLACE_FLOAT32:
        return value.f32;
    case CLPLACE_FLOAT64:
        return value.f64;
    default:
        return NAN;
    }
}

void clp_type_write(clplace_type type, void *address, double value)
{
    const float narrow = (float)value;
    const size_t size = clplace_type_size(type);
    if (clp_type_is_float(type)) {
        memcpy(address, type == CLPLACE_FLOAT32 ? (const void *)&narrow : &value, size);
        return;
    }
    const uint64_t bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    const size_t low_end = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? sizeof bits - size : 0;
    memcpy(address, (const char *)&bits + low_end, size);
}
