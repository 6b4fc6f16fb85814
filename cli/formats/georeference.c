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

cli_crs_units cli_crs_units_of(const char *crs)
{
#ifdef CLI_HAS_GDAL
    if (crs)
        return cli_gdal_crs_units(crs);
#endif
    (void)crs;
    return (cli_crs_units){.kind = CLI_CRS_UNKNOWN, .horizontal = 1};
}

const char *cli_crs_fuller(const char *a, const char *b)
{
    if (!a || !b)
        return a ? a : b;
    return strstr(b, "VERT") && !strstr(a, "VERT") ? b : a;
}

double cli_metres_in(const char *unit)
{
    static const struct {
        double metres;
        const char *names[8];
    } lengths[] = {
        {1, {"m", "metre", "metres", "meter", "meters"}},
        {0.3048, {"ft", "foot", "feet", "international foot", "international feet"}},
        {1200.0 / 3937,
         {"us survey foot", "us survey feet", "us_survey_foot", "us-ft", "ftus", "foot_us"}},
        {1000, {"km", "kilometre", "kilometres", "kilometer", "kilometers"}},
        {0.1, {"dm", "decimetre", "decimetres", "decimeter", "decimeters"}},
        {0.01, {"cm", "centimetre", "centimetres", "centimeter", "centimeters"}},
        {0.001, {"mm", "millimetre", "millimetres", "millimeter", "millimeters"}},
    };
    for (size_t i = 0; i < CLP_COUNT(lengths); i++) {
        for (const char *const *name = lengths[i].names; *name; name++) {
            if (clp_text_matches(unit, *name))
                return lengths[i].metres;
        }
    }
    return 0;
}

/* One format may have stored as a float what another has as a double. */
static bool is_same_number(double a, double b)
{
    return fabs(a - b) <= FLT_EPSILON * fabs(a);
}

static bool is_same_unit(const char *a, const char *b)
{
    return !*a || !*b || strcasecmp(a, b) == 0 ||
           (cli_metres_in(a) > 0 && cli_metres_in(a) == cli_metres_in(b));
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
