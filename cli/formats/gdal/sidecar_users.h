/* Which datasets use a sidecar. dem.prj may serve dem.shp as well as dem.asc. */
#ifndef CLI_FORMATS_GDAL_SIDECAR_USERS_H
#define CLI_FORMATS_GDAL_SIDECAR_USERS_H

#include "formats/paths.h"

enum {
    CLI_SHARED_EXTENSION_COUNT = 8
};

/* Rasters of any format take sidecars with these extensions. */
extern const char *const cli_shared_extensions[CLI_SHARED_EXTENSION_COUNT];

typedef struct cli_path_text {
    char text[PATH_MAX + 16];
} cli_path_text;

cli_path_text cli_with_extension(const char *path, const char *extension);

/* The world file of a .tif is .tfw, or in the long form .tifw. */
cli_path_text cli_world_file_of(const char *path, bool is_long);

bool cli_is_prj(const char *path);

/* Whether the file is of a format whose coordinate system is in a .prj, if anywhere. */
bool cli_reads_prj(const char *path);

bool cli_uses_sidecar(const char *path, const char *sidecar);

/*
 * Gives the path of a dataset that uses `sidecar`; empty if there is none. The keys of `ignored`,
 * which may be NULL, are names of files that do not count.
 */
clplace_status cli_sidecar_find_user(const char *sidecar, const json_t *ignored,
                                     char user[PATH_MAX]);

#endif
