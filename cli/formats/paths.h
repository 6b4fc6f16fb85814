/* Paths, and the files that they lead to. */
#ifndef CLI_FORMATS_PATHS_H
#define CLI_FORMATS_PATHS_H

#include <clplace/status.h>

#include <jansson.h>
#include <limits.h>
#include <stdbool.h>

/* What follows the last slash. */
const char *cli_path_name(const char *path);

/* What follows the last dot of the file's name; empty if nothing does. */
const char *cli_path_extension(const char *path);

/* The length of `path` without that dot and extension. */
size_t cli_path_stem_length(const char *path);

/* Gives `packed` without any ending .gz. */
void cli_path_unpacked(char path[PATH_MAX], const char *packed);

clplace_status cli_path_join(char path[PATH_MAX], const char *folder, const char *name);

/* The path of `name` in the folder that holds `other`. */
clplace_status cli_path_beside(char path[PATH_MAX], const char *other, const char *name);

/*
 * The local file that holds what GDAL calls `name`: a.zip for /vsizip/a.zip/b.tif, a.nc for
 * NETCDF:"a.nc":z, and a plain file itself. It is empty if there is none. A relative path starts
 * from `folder`, unless that is empty.
 */
void cli_path_find_local_file(char path[PATH_MAX], const char *folder, const char *name);

/* Whether both paths lead to one file that exists. */
bool cli_is_same_file(const char *a, const char *b);

/* Whether both paths name files in one folder. The files need not exist. */
bool cli_is_in_same_folder(const char *a, const char *b);

/* The relative path that leads from one existing folder to another. */
clplace_status cli_path_between(char path[PATH_MAX], const char *from, const char *to);

/* A pipe does not count, because opening it could block. */
bool cli_is_regular_file(const char *path);

/*
 * A set of files, whatever links and relative paths name them, is a JSON object. Each file has a
 * label. A path that leads to no file is not added.
 */
clplace_status cli_file_set_add(json_t *set, const char *path, const char *label);

/* Returns the file's label, or NULL if it is not in the set. `set` may be NULL. */
const char *cli_file_set_find(const json_t *set, const char *path);

#endif
