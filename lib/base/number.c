#include "base/number.h"

#include "base/type.h"

#include <errno.h>
#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a long double holds every 64-bit integer");

bool clp_value_is_scalar(clplace_value value)
{
    return !value.array && (value.type == CLPLACE_INT64 || value.type == CLPLACE_UINT64 ||
                            value.type == CLPLACE_FLOAT64);
}

clp_number clp_number_of_value(clplace_value scalar)
{
    if (scalar.type == CLPLACE_FLOAT64)
        return scalar.real;
    return clp_number_read(scalar.type, &scalar.integer);
}

clp_number clp_number_read(clplace_type type, const void *address)
{
    if (type != CLPLACE_INT64 && type != CLPLACE_UINT64)
        return clp_type_read(type, address);
    uint64_t bits;
    memcpy(&bits, address, sizeof bits);
    return type == CLPLACE_INT64 ? (clp_number)(int64_t)bits : (clp_number)bits;
}

bool clp_number_fits(clp_number number, clplace_type type)
{
    /* Values up to half a step past FLT_MAX round to it; -3.4028235e38 is one. */
    const double overflow = (double)FLT_MAX + ldexp(1, FLT_MAX_EXP - FLT_MANT_DIG - 1);
    if (clp_type_is_float(type))
        return type == CLPLACE_FLOAT64 || !isfinite(number) || fabsl(number) < overflow;
    const bool is_signed = clp_type_is_signed(type);
    const clp_number end = ldexp(1, 8 * (int)clplace_type_size(type) - is_signed);
    return number == floorl(number) && number >= (is_signed ? -end : 0) && number < end;
}

clplace_status clp_number_scan(const char *text, const char **end, clp_number *number,
                               bool *is_integer)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return clp_fail_host_memory();
    char *stop;
    errno = 0;
    *number = strtod_l(text, &stop, plain);
    const bool overflows = errno == ERANGE && isinf(*number);
    const char *digits = text + strspn(text, " +-");
    *is_integer = stop > digits && digits + strspn(digits, "0123456789") == stop;
    if (*is_integer && fabsl(*number) <= 0x1p64L)
        *number = strtold_l(text, NULL, plain);
    freelocale(plain);
    *end = stop;
    if (overflows)
        return clp_fail_argument("'%.*s' is out of range", (int)(stop - text), text);
    return CLPLACE_OK;
}
