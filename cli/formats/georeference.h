/* What ties a raster to the world: its place on the ground, and its palette. */
#ifndef CLI_FORMATS_GEOREFERENCE_H
#define CLI_FORMATS_GEOREFERENCE_H

#include "formats/format.h"
#include "formats/grid.h"

struct cli_georeference {
    cli_grid grid;
    char *crs;        /* as WKT; NULL if none is named */
    uint64_t palette; /* a hash of its colours; 0 without one */
};

/* After a failure too, `found` is released with cli_georeference_clear(). */
clplace_status cli_georeference_read(cli_source *source, cli_georeference *found);
void cli_georeference_clear(cli_georeference *found);

/*
 * A file that names no coordinate system, as with most ASCII grids, is taken to have the other's.
 */
bool cli_crs_match(const char *a, const char *b);

typedef enum cli_crs_kind {
    CLI_CRS_UNKNOWN,
    CLI_CRS_LENGTHS,
    CLI_CRS_ANGLES,
    CLI_CRS_WEB_MERCATOR
} cli_crs_kind;

/* What the numbers of a coordinate system measure. */
typedef struct cli_crs_units {
    cli_crs_kind kind;
    double horizontal;         /* One unit has so many metres, or radians. */
    double vertical;           /* It is in metres, and 0 without a vertical system. */
    double radius, flattening; /* These are the ellipsoid's. */
} cli_crs_units;

/* How a projection stretches the ground at a grid's centre, or zeros if that is not measured. */
typedef struct cli_distortion {
    double north, east; /* A metre of the map has so many on the ground. */
    double shear;       /* This is the cosine of the angle between the map's axes on the ground. */
    double variation;   /* Lengths differ by up to this part at the grid's sides and corners. */
} cli_distortion;

/* Where a raster, a mosaic or a whole survey lies. It holds no pointers. */
typedef struct cli_ground {
    cli_grid grid;
    cli_crs_units units;
    cli_distortion distortion;
    cli_number centre; /* If it is set, cells are measured at this y instead of in the middle. */
} cli_ground;

/* `crs` may be NULL. */
cli_crs_units cli_crs_units_of(const char *crs);
cli_ground cli_ground_of(cli_grid grid, const char *crs);

/* Of two systems that match, the one that says more. Either may be NULL. */
const char *cli_crs_fuller(const char *a, const char *b);

#endif
