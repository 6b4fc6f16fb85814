#include "formats/number.h"

#include "base/number.h"
#include "base/text.h"
#include "base/type.h"
#include "options.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

cli_number cli_number_from_real(double value)
{
    const bool is_whole = value == floor(value) && fabs(value) < 0x1p64;
    return (cli_number){true, is_whole, is_whole ? (uint64_t)fabs(value) : 0, value};
}

cli_number cli_number_from_int64(int64_t value)
{
    return (cli_number){true, true, value < 0 ? -(uint64_t)value : (uint64_t)value, (double)value};
}

cli_number cli_number_from_uint64(uint64_t value)
{
    return (cli_number){true, true, value, (double)value};
}

clplace_status cli_read_number(const char *text, void *field)
{
    double real = 0;
    CLP_TRY(cli_read_real(text, &real));
    cli_number *number = field;
    *number = cli_number_from_real(real);

    char *end;
    errno = 0;
    const uint64_t magnitude = strtoull(text + strspn(text, " \t+-"), &end, 10);
    if (errno == 0 && end[strspn(end, ".0 \t")] == '\0') {
        number->is_whole = true;
        number->magnitude = magnitude;
    }
    return CLPLACE_OK;
}

bool cli_number_fits(cli_number number, clplace_type type)
{
    if (clp_type_is_float(type))
        return clp_number_fits(number.real, type);
    const bool is_signed = clp_type_is_signed(type);
    const uint64_t highest = UINT64_MAX >> (64 - 8 * clplace_type_size(type) + (is_signed ? 1 : 0));
    if (number.real < 0)
        return number.is_whole && is_signed && number.magnitude <= highest + 1;
    return number.is_whole && number.magnitude <= highest;
}

cli_number cli_number_rounded(cli_number number, clplace_type type)
{
    if (!number.is_set)
        return number;
    if (type == CLPLACE_FLOAT64)
        return cli_number_from_real(number.real);
    if (type == CLPLACE_FLOAT32)
        return cli_number_from_real(
            cli_number_fits(number, type) ? (float)number.real : copysign(INFINITY, number.real));
    if (!number.is_whole)
        number = cli_number_from_real(nearbyint(number.real));
    return cli_number_fits(number, type) ? number : (cli_number){0};
}

cli_cell cli_number_cell(cli_number number, clplace_type type)
{
    if (type == CLPLACE_FLOAT32)
        return (cli_cell){.f32 = (float)number.real};
    if (type == CLPLACE_FLOAT64)
        return (cli_cell){.f64 = number.real};
    const uint64_t bits = number.real < 0 ? -number.magnitude : number.magnitude;
    switch (clplace_type_size(type)) {
    case 1:
        return (cli_cell){.u8 = (uint8_t)bits};
    case 2:
        return (cli_cell){.u16 = (uint16_t)bits};
    case 4:
        return (cli_cell){.u32 = (uint32_t)bits};
    default:
        return (cli_cell){.u64 = bits};
    }
}

bool cli_number_equals(cli_number a, cli_number b)
{
    return a.is_set == b.is_set && a.magnitude == b.magnitude &&
           (a.real == b.real || (isnan(a.real) && isnan(b.real)));
}

cli_number_text cli_number_format(cli_number number)
{
    cli_number_text result = {""};
    if (number.is_whole)
        clp_text_append(result.text, sizeof result.text, "%s%" PRIu64, number.real < 0 ? "-" : "",
                        number.magnitude);
    else
        clp_text_append(result.text, sizeof result.text, "%.9g", number.real);
    return result;
}
