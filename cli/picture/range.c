#include "picture/range.h"

#include "message.h"

#include <math.h>
#include <stdlib.h>

clplace_status cli_read_range(const char *text, void *field)
{
    char *comma;
    char *end = NULL;
    const double low = strtod(text, &comma);
    const double high = comma > text && *comma == ',' ? strtod(comma + 1, &end) : NAN;
    if (!end || end == comma + 1 || *end || !isfinite(high - low))
        return clp_fail_argument("'%s' is not LOW,HIGH: two finite numbers, with decimal points",
                                 text);
    if (low == high)
        return clp_fail_argument("'%s' is no range, since both ends are the same", text);
    *(cli_range *)field = (cli_range){CLI_RANGE_GIVEN, low, high};
    return CLPLACE_OK;
}

bool cli_range_equals(cli_range a, cli_range b)
{
    return a.low == b.low && a.high == b.high;
}

void cli_range_tell(cli_range range, const char *before, const char *name)
{
    static const char *const origins[] = {
        [CLI_RANGE_OF_COLOURS] = "the range of the colour file",
        [CLI_RANGE_OF_OPERATION] = "the operation's own range",
        [CLI_RANGE_OF_PERCENTILES] = "the 2nd and the 98th percentile",
        [CLI_RANGE_OF_SIGNED_PERCENTILES] = "the 2nd and the 98th percentile, made symmetric",
        [CLI_RANGE_OF_EXTREMES] = "since nearly all results are the same",
        [CLI_RANGE_KEPT] = "as in the earlier run",
        [CLI_RANGE_OF_NO_CELLS] = "since no result is a finite number"};
    if (origins[range.origin])
        cli_message("note: %s'%s' is stretched from %.9g to %.9g, %s; --stretch LOW,HIGH gives "
                    "another range",
                    before, name, range.low, range.high, origins[range.origin]);
}
