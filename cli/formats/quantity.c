#include "formats/quantity.h"

#include "base/error.h"
#include "base/text.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

/* The foot and the US survey foot lie closer together than this. */
#define SAME_LENGTH 1e-5

bool cli_quantity_is_scaled(const cli_quantity *quantity)
{
    return quantity->scale != 1 || quantity->offset != 0;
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

bool cli_is_same_length(double a, double b)
{
    return fabs(a - b) <= SAME_LENGTH * fabs(a);
}

/* One format may have stored as a float what another has as a double. */
static bool is_same_number(double a, double b)
{
    return fabs(a - b) <= FLT_EPSILON * fabs(a);
}

static bool is_same_unit(const char *a, const char *b)
{
    return !*a || !*b || strcasecmp(a, b) == 0 ||
           (cli_metres_in(a) > 0 && cli_is_same_length(cli_metres_in(a), cli_metres_in(b)));
}

/* Centimetres are the same as metres with a scale of 0.01. */
static bool are_same_in_metres(const cli_quantity *a, const cli_quantity *b)
{
    const double metres[] = {cli_metres_in(a->unit), cli_metres_in(b->unit)};
    return metres[0] > 0 && cli_is_same_length(a->scale * metres[0], b->scale * metres[1]) &&
           cli_is_same_length(a->offset * metres[0], b->offset * metres[1]);
}

cli_difference cli_quantity_compare(const cli_quantity *a, const cli_quantity *b)
{
    cli_difference found = {""};
    if (!is_same_unit(a->unit, b->unit)) {
        if (!are_same_in_metres(a, b))
            clp_text_append(found.text, sizeof found.text, "unit (%s and %s)", a->unit, b->unit);
    } else if (!is_same_number(a->scale, b->scale)) {
        clp_text_append(found.text, sizeof found.text, "scale (%.9g and %.9g)", a->scale, b->scale);
    } else if (!is_same_number(a->offset, b->offset)) {
        clp_text_append(found.text, sizeof found.text, "offset (%.9g and %.9g)", a->offset,
                        b->offset);
    }
    return found;
}

clplace_status cli_tile_quantities_add(cli_tile_quantities *list, cli_tile_quantity item)
{
    if (list->count == list->capacity) {
        cli_tile_quantity *grown = reallocarray(list->items, 2 * list->count + 8, sizeof *grown);
        if (!grown)
            return clp_fail_host_memory();
        list->items = grown;
        list->capacity = 2 * list->count + 8;
    }
    list->items[list->count++] = item;
    return CLPLACE_OK;
}

const cli_tile_quantity *cli_tile_quantities_reference(const cli_tile_quantity *items, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (*items[i].quantity.unit)
            return &items[i];
    }
    return count > 0 ? items : NULL;
}
