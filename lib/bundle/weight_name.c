#include "bundle/weight_name.h"

#include "base/names.h"

#include <stdlib.h>
#include <string.h>

static const char *const wrappers[] = {"_*_wrapped_module", "_orig_mod", "_forward_module", NULL};
static const char *const containers[] = {"module",     "model", "base_model",     "backbone",
                                         "text_model", "llm",   "language_model", NULL};

/* Alone, "vision_model" is what tells a picture's layers from a text's, and so must stay. */
static bool is_container(const char *part, const char *before)
{
    return clp_name_is_among(part, containers) ||
           (strcmp(part, "vision_model") == 0 && strcmp(before, "vision_tower") == 0);
}

static char *drop_parts(const char *name, bool drops_containers)
{
    char *parts = strdup(name);
    char *kept = parts ? malloc(strlen(name) + 1) : NULL;
    char *end = kept;
    const char *before = "";
    for (char *rest = parts; kept && rest;) {
        const char *part = strsep(&rest, ".");
        if (rest &&
            (clp_name_is_among(part, wrappers) || (drops_containers && is_container(part, before))))
            continue;
        end = stpcpy(stpcpy(end, part), rest ? "." : "");
        before = part;
    }
    free(parts);
    return kept;
}

char *clp_weight_name_plain(const char *name)
{
    return drop_parts(name, false);
}

char *clp_weight_name_core(const char *name)
{
    return drop_parts(name, true);
}
