#include "device/inventory.h"

#include "base/text.h"

#include <string.h>

void clp_inventory_add_driver_name(clp_inventory *list, const char *name)
{
    clp_text_append(list->driver_names, sizeof list->driver_names, "\n%s\n", name);
}

bool clp_inventory_has_platform(const clp_inventory *list, const char *name)
{
    char line[CLP_MESSAGE_SIZE] = "";
    clp_text_append(line, sizeof line, "\n%s\n", name);
    return strstr(list->driver_names, line) != NULL;
}

void clp_inventory_explain_skips(const clp_inventory *list, char *text, size_t size)
{
    for (int i = 0; i < list->skipped_count; i++)
        clp_text_append(text, size, "%s%s", i ? "; " : "", list->skipped[i].reason);
}
