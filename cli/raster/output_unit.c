#include "raster/output_unit.h"

#include <string.h>

/* A later run that needs the unit refuses this one, and asks for --z-factor. */
#define UNKNOWN_UNIT "unknown after a formula"

/* Whether a reader could be misled by an output that names no unit. */
static bool involves_other_lengths(const cli_ground *ground, const char *unit)
{
    const double metres = cli_height_unit_of(ground, unit);
    const bool is_in_metres = ground->units.kind == CLI_CRS_ANGLES || ground->units.horizontal == 1;
    return metres > 0 && (metres != 1 || !is_in_metres);
}

void cli_plan_unit(const clplace_node_info *result, const cli_filter_input *input,
                   cli_sink_plan *plan)
{
    const cli_raster *raster = &input->source->raster;
    const int count = cli_raster_data_bands(raster, raster->band_count);
    bool is_common = count > 0;
    bool is_doubtful = false;
    plan->has_other_unit = result->unit != CLPLACE_UNIT_HEIGHTS;
    for (int band = 0; band < count; band++) {
        const char *unit = input->heights[band].unit;
        /* Adding a constant leaves feet feet, but may turn kelvins into degrees Celsius. */
        plan->has_other_unit |=
            result->meaning == CLPLACE_MEANING_NUMBER && *unit && cli_metres_in(unit) == 0;
        is_common &= strcmp(unit, input->heights[0].unit) == 0;
        is_doubtful |=
            result->unit == CLPLACE_UNIT_UNKNOWN && involves_other_lengths(&input->ground, unit);
        is_doubtful |= result->unit != CLPLACE_UNIT_NONE && strcmp(unit, UNKNOWN_UNIT) == 0;
    }
    if (is_doubtful)
        plan->unit = UNKNOWN_UNIT;
    else if (is_common && !plan->has_other_unit)
        plan->unit = input->heights[0].unit;
}
