#include "base/device_names.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

bool clp_device_names_add(clp_device_names *names, const char *selector)
{
    for (int i = 0; i < names->count; i++) {
        if (strcmp(names->selectors[i], selector) == 0)
            return false;
    }
    if (names->count == CLP_MAX_DEVICES)
        return false;
    (void)snprintf(names->selectors[names->count++], CLP_SELECTOR_SIZE, "%s", selector);
    return true;
}

clp_device_names clp_device_names_parse(const char *text)
{
    clp_device_names names = {0};
    while (*text && names.count < CLP_MAX_DEVICES) {
        const int length = (int)strcspn(text, ",");
        clp_text_append(names.selectors[names.count++], CLP_SELECTOR_SIZE, "%.*s", length, text);
        text += length + (text[length] == ',');
    }
    return names;
}

void clp_device_names_append(char *text, size_t size, const char *name)
{
    clp_text_append(text, size, "%s%s", *text ? "," : "", name);
}
