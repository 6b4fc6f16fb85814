/* The files that a raster is made of. This header needs none of GDAL's. */
#ifndef CLI_FORMATS_GDAL_MEMBERS_H
#define CLI_FORMATS_GDAL_MEMBERS_H

#include <clplace/status.h>

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/*
 * Adds them to the keys of `members`, through nested VRTs too. A file that is no raster has none.
 * The value is null, or true for a file that a VRT names only within a name like NETCDF:a.nc:z.
 * With `opens_tiles` the list is of all that gives the cells: it has the sidecars of a VRT's tiles,
 * and no overviews. Without, it has overviews, and only nested VRTs are opened.
 */
clplace_status cli_gdal_add_members(json_t *members, const char *path, bool opens_tiles);

typedef struct cli_member_stamp {
    char text[48];
} cli_member_stamp;

/* The size and time of a file in one of GDAL's virtual file systems; empty if there is none. */
cli_member_stamp cli_gdal_member_stamp(const char *path);

/*
 * Opens a file in one of GDAL's virtual file systems, to read and fclose(). Returns NULL on
 * failure.
 */
FILE *cli_gdal_member_open(const char *path);

#endif
