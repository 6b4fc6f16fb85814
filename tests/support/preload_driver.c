#include "support/preloaded.h"

#include <dlfcn.h>
#include <stdlib.h>

void preload_driver(void)
{
    const char *library = getenv("CLPLACE_TEST_PRELOADED_DRIVER");
    /* If this fails, so does the ICD loader later, and the tests report that. */
    static void *driver;
    if (library && !driver)
        driver = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
}
