/* The size of a raster's cells on the ground, and the unit of its heights. See
 * docs/internals/terrain.md. */
#ifndef CLI_RASTER_GEOMETRY_H
#define CLI_RASTER_GEOMETRY_H

#include "formats/georeference.h"
#include "formats/quantity.h"

/* It is in metres, and all zero if --cell-size is not given. */
typedef struct cli_cell_size {
    double north, east;
} cli_cell_size;

/* The cli_reader of an option whose field is a cli_cell_size. */
clplace_status cli_read_cell_size(const char *text, void *field);

typedef struct cli_geometry {
    double north_step, east_step; /* The next cell lies so many metres that way. */
    bool is_transposed;           /* The last axis runs north or south. */
    double height_unit;           /* It is in metres, and holds for a band that names none. */
    cli_number centre; /* The steps are those at this y. It is set only if they vary with that. */
} cli_geometry;

/* Cells of one metre, with north at the top. */
#define CLI_PLAIN_GEOMETRY ((cli_geometry){-1, 1, false, .height_unit = 1})

clplace_status cli_geometry_find(const cli_ground *ground, cli_cell_size given,
                                 cli_geometry *geometry);

/* Whether the size of a cell on the ground changes from north to south. */
bool cli_ground_varies(const cli_ground *ground);

/* Whether the ground reaches this y. */
bool cli_ground_spans(const cli_ground *ground, double y);

/* Warns if the size of the cells is a guess, or is not the same all over the ground. */
void cli_geometry_warn(const cli_ground *ground, cli_cell_size given);

/* A band's element stands for element * scale + offset, in a unit of `z_factor` metres. */
typedef struct cli_heights {
    double scale, offset, z_factor;
    char unit[CLI_UNIT_SIZE]; /* The band or all its tiles name this. It may be empty. */
} cli_heights;

#define CLI_PLAIN_HEIGHTS ((cli_heights){1, 0, .z_factor = 1})

/* The metres in one height of a band that names `unit`, which may be empty; 0 if that is unknown.
 */
double cli_height_unit_of(const cli_ground *ground, const char *unit);

/* `unit` is the band's. `given` is --z-factor, or 0. */
clplace_status cli_z_factor_find(const cli_ground *ground, const char *unit, double given,
                                 double *z_factor);

#endif
