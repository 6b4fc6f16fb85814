/* The files that a run reads, and so may neither replace nor delete. */
#ifndef CLI_FORMATS_PROTECTION_H
#define CLI_FORMATS_PROTECTION_H

#include "formats/format.h"

/* The files of one raster. They are listed only once a run is about to touch some file. */
typedef struct cli_raster_files {
    const char *path;
    json_t *set; /* see cli_file_set_add(); to json_decref() */
} cli_raster_files;

struct cli_protection {
    cli_raster_files *input;   /* NULL if the input itself is named as the output */
    cli_raster_files *context; /* NULL if there is none */
};

/* Adds a raster's own file, its sidecars and a VRT's tiles to a set of files. */
clplace_status cli_file_set_add_raster(json_t *set, const char *path, const char *label);

/* Gives "the input" or "the context" if `path` is one of its files, and else NULL. */
clplace_status cli_protection_find(cli_protection *inputs, const char *path, const char **owner);

/* Fails if writing `destination` would lose anything but an earlier output. */
clplace_status cli_protection_check(cli_protection *inputs, const cli_format *format,
                                    const cli_sink_plan *plan, const char *destination);

#endif
