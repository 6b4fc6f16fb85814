#include "base/report.h"

#include "base/text.h"

#include <string.h>

size_t clp_list_item_length(const char *list)
{
    return strcspn(list, ",");
}

const char *clp_list_next(const char *list)
{
    const char *end = list + clp_list_item_length(list);
    return *end ? end + 1 : end;
}

static bool has_item(const char *list, const char *item)
{
    for (; *list; list = clp_list_next(list)) {
        if (clp_list_item_length(list) == clp_list_item_length(item) &&
            strncmp(list, item, clp_list_item_length(item)) == 0)
            return true;
    }
    return false;
}

void clp_report_add(clplace_report *total, const clplace_report *part)
{
    for (const char *device = part->devices; *device; device = clp_list_next(device)) {
        if (!has_item(total->devices, device))
            clp_text_append(total->devices, sizeof total->devices, "%s%.*s",
                            *total->devices ? "," : "", (int)clp_list_item_length(device), device);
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
