/* Decides which unit an output names, so that a later run takes its heights rightly. */
#ifndef CLI_RASTER_OUTPUT_UNIT_H
#define CLI_RASTER_OUTPUT_UNIT_H

#include "raster/input.h"

/* Sets the plan's `has_other_unit` and `unit`. The plan must not outlive the input. */
void cli_plan_unit(const clplace_node_info *result, const cli_filter_input *input,
                   cli_sink_plan *plan);

#endif
