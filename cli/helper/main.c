/* The helper program alone, without GDAL or the commands, for applications to ship. */
#include "base/child.h"
#include "base/exit_limit.h"
#include "measure/helper.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    const bool has_command = argc > 1 && strcmp(argv[1], CLP_HELPER_COMMAND) == 0;
    const clplace_status status = clp_helper_serve(has_command ? argv + 2 : argv + argc);
    clp_exit_limit(NULL);
    if (status == CLPLACE_OK)
        return EXIT_SUCCESS;
    (void)fprintf(stderr, "clplace-helper: %s\n", clplace_error_message());
    return EXIT_FAILURE;
}
