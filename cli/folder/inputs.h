/* The inputs of a folder run: the names on its command line, with each folder's rasters for it. */
#ifndef CLI_FOLDER_INPUTS_H
#define CLI_FOLDER_INPUTS_H

#include "raster/request.h"

typedef struct cli_inputs {
    const char **paths;
    size_t count;
    json_t *texts; /* This array owns the paths. */
} cli_inputs;

/* After a failure too, `inputs` is released with cli_inputs_clear(). */
clplace_status cli_inputs_find(cli_inputs *inputs, const cli_filter_request *request,
                               const char *const *names, size_t count);
void cli_inputs_clear(cli_inputs *inputs);

/* Some formats store one raster as a folder, and such a one does not count. */
bool cli_is_plain_folder(const char *path);

#endif
