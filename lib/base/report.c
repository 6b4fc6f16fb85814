#include "base/report.h"

#include "base/device_names.h"

#include <string.h>

void clp_report_add(clplace_report *total, const clplace_report *part)
{
    clp_device_names known = clp_device_names_parse(total->devices);
    const clp_device_names more = clp_device_names_parse(part->devices);
    for (int i = 0; i < more.count; i++) {
        if (clp_device_names_add(&known, more.selectors[i]))
            clp_device_names_append(total->devices, sizeof total->devices, more.selectors[i]);
    }
    if (total->split == CLPLACE_SPLIT_NONE)
        total->split = part->split;
    if (!total->fell_back)
        memcpy(total->fallback_reason, part->fallback_reason, sizeof total->fallback_reason);
    total->fell_back = total->fell_back || part->fell_back;
    total->programs_built += part->programs_built;
    total->tiles += part->tiles;
    const bool is_counted = total->clipped_cells >= 0 && part->clipped_cells >= 0;
    total->clipped_cells = is_counted ? total->clipped_cells + part->clipped_cells : -1;
    total->seconds += part->seconds;
    total->build_seconds += part->build_seconds;
    total->predicted_seconds += part->predicted_seconds;
}
