#include "formats/georeference.h"

#include "base/text.h"

#ifdef CLI_HAS_GDAL
#include "formats/gdal/ground.h"
#endif

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

clplace_status cli_georeference_read(cli_source *source, cli_georeference *found)
{
    *found = (cli_georeference){.crs = NULL};
    return source->format->georeference ? source->format->georeference(source, found) : CLPLACE_OK;
}

void cli_georeference_clear(cli_georeference *found)
{
    free(found->crs);
    free(found->quantities);
    *found = (cli_georeference){.crs = NULL};
}

bool cli_crs_match(const char *a, const char *b)
{
    if (!a || !b || strcmp(a, b) == 0)
        return true;
#ifdef CLI_HAS_GDAL
    return cli_gdal_is_same_crs(a, b);
#else
    return false;
#endif
}

/* One format may have stored as a float what another has as a double. */
static bool is_same_number(double a, double b)
{
    return fabs(a - b) <= FLT_EPSILON * fabs(a);
}

static bool is_same_unit(const char *a, const char *b)
{
    static const char *const metres[] = {"m", "metre", "metres", "meter", "meters"};
    static const char *const feet[] = {"ft", "foot", "feet"};
    return !*a || !*b || strcasecmp(a, b) == 0 ||
           (clp_text_find(a, metres, CLP_COUNT(metres)) >= 0 &&
            clp_text_find(b, metres, CLP_COUNT(metres)) >= 0) ||
           (clp_text_find(a, feet, CLP_COUNT(feet)) >= 0 &&
            clp_text_find(b, feet, CLP_COUNT(feet)) >= 0);
}

cli_difference cli_quantities_compare(const cli_georeference *a, const cli_georeference *b)
{
    cli_difference found = {""};
    char *text = found.text;
    for (int band = 0; band < a->quantity_count && !*text; band++) {
        const cli_quantity *ours = &a->quantities[band];
        const cli_quantity *theirs = &b->quantities[band];
        if (!is_same_number(ours->scale, theirs->scale))
            clp_text_append(text, sizeof found, "scale (%.9g and %.9g)", ours->scale,
                            theirs->scale);
        else if (!is_same_number(ours->offset, theirs->offset))
            clp_text_append(text, sizeof found, "offset (%.9g and %.9g)", ours->offset,
                            theirs->offset);
        else if (!is_same_unit(ours->unit, theirs->unit))
            clp_text_append(text, sizeof found, "unit (%s and %s)", ours->unit, theirs->unit);
    }
    if (!*text && a->palette && b->palette && a->palette != b->palette)
        clp_text_append(text, sizeof found, "palette");
    return found;
}
