#include "formats/number.h"

#include "base/text.h"
#include "base/type.h"
#include "options.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Unlike clp_number_scan(), this keeps all digits of an integer that is followed by ".0". */
clplace_status cli_read_number(const char *text, void *field)
{
    double real = 0;
    CLP_TRY(cli_read_real(text, &real));
    char *end;
    errno = 0;
    const uint64_t magnitude = strtoull(text + strspn(text, " \t+-"), &end, 10);
    const bool is_integer = errno == 0 && end[strspn(end, ".0 \t")] == '\0';
    *(cli_number *)field = cli_number_of(is_integer ? copysignl(magnitude, real) : real);
    return CLPLACE_OK;
}

clplace_status cli_read_nodata(const char *text, void *field)
{
    if (!clp_text_matches(text, "none"))
        return cli_read_number(text, field);
    *(cli_number *)field = (cli_number){.is_none = true};
    return CLPLACE_OK;
}

bool cli_number_is_whole(cli_number number)
{
    return clp_number_fits(fabsl(number.exact), CLPLACE_UINT64);
}

cli_number cli_number_rounded(cli_number number, clplace_type type)
{
    const double real = (double)number.exact;
    if (!number.is_set)
        return number;
    if (type == CLPLACE_FLOAT64)
        return cli_number_of(real);
    if (type == CLPLACE_FLOAT32)
        return cli_number_of(clp_number_fits(real, type) ? (float)real : copysign(INFINITY, real));
    const clp_number whole = nearbyintl(number.exact);
    return clp_number_fits(whole, type) ? cli_number_of(whole) : (cli_number){0};
}

cli_cell cli_number_cell(cli_number number, clplace_type type)
{
    if (type == CLPLACE_FLOAT32)
        return (cli_cell){.f32 = (float)number.exact};
    if (type == CLPLACE_FLOAT64)
        return (cli_cell){.f64 = (double)number.exact};
    const int64_t bits = clp_number_bits(number.exact);
    switch (clplace_type_size(type)) {
    case 1:
        return (cli_cell){.u8 = (uint8_t)bits};
    case 2:
        return (cli_cell){.u16 = (uint16_t)bits};
    case 4:
        return (cli_cell){.u32 = (uint32_t)bits};
    default:
        return (cli_cell){.i64 = bits};
    }
}

bool cli_number_equals(cli_number a, cli_number b)
{
    return a.is_set == b.is_set && (a.exact == b.exact || (isnan(a.exact) && isnan(b.exact)));
}

cli_number_text cli_number_format(cli_number number)
{
    cli_number_text result = {""};
    if (cli_number_is_whole(number))
        clp_text_append(result.text, sizeof result.text, "%s%" PRIu64, number.exact < 0 ? "-" : "",
                        (uint64_t)fabsl(number.exact));
    else
        clp_text_append(result.text, sizeof result.text, "%.9g", (double)number.exact);
    return result;
}
