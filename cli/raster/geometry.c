#include "raster/geometry.h"

#include "message.h"

#include <math.h>
#include <stdlib.h>

/* A transform that was fitted or rounded may be off its axes by this much, in radians. */
#define STRAIGHT 1e-6
#define MOST_VARIATION 0.01
/* A projection that suits the ground stretches it by less, and its lengths count as they are. */
#define MOST_STRETCH 0.05
#define MOST_SHEAR (2 * MOST_STRETCH)
/* This is a little over a minute of arc, and is too fine for a terrain model in metres. */
#define COARSEST_DEGREES 0.02

static bool read_metres(const char **text, double *metres)
{
    char *end;
    *metres = strtod(*text, &end);
    *text = end + (*end == 'm');
    return isnormal(*metres) && *metres > 0;
}

clplace_status cli_read_cell_size(const char *text, void *field)
{
    cli_cell_size *size = field;
    const char *rest = text;
    bool is_read = read_metres(&rest, &size->north);
    size->east = size->north;
    if (is_read && *rest == ',') {
        rest++;
        is_read = read_metres(&rest, &size->east);
    }
    return is_read && !*rest
               ? CLPLACE_OK
               : clp_fail_argument("'%s' is not DY or DY,DX, in metres above 0", text);
}

/* Some drivers give GDAL's default transform to a file that has none. */
static bool is_georeferenced(const cli_ground *ground)
{
    static const double none[] = {0, 1, 0, 0, 0, 1};
    bool has_transform = ground->units.kind != CLI_CRS_UNKNOWN;
    for (size_t i = 0; i < CLP_COUNT(none); i++)
        has_transform |= ground->grid.transform[i] != none[i];
    return ground->grid.is_set && has_transform;
}

static double height_unit_of(const cli_crs_units *units)
{
    if (units->vertical > 0)
        return units->vertical;
    return units->kind == CLI_CRS_ANGLES ? 1 : units->horizontal;
}

static double latitude_at(const cli_crs_units *units, double y)
{
    return units->kind == CLI_CRS_ANGLES ? y * units->horizontal
                                         : atan(sinh(y * units->horizontal / units->radius));
}

/* The metres on the ground in one unit of the coordinates, at this y. */
static cli_cell_size unit_size_at(const cli_crs_units *units, double y)
{
    if (units->kind != CLI_CRS_ANGLES && units->kind != CLI_CRS_WEB_MERCATOR)
        return (cli_cell_size){units->horizontal, units->horizontal};
    const double latitude = latitude_at(units, y);
    const double eccentricity_squared = units->flattening * (2 - units->flattening);
    const double w = 1 - eccentricity_squared * sin(latitude) * sin(latitude);
    const double meridian_radius = units->radius * (1 - eccentricity_squared) / (w * sqrt(w));
    const double parallel_radius = units->radius / sqrt(w) * cos(latitude);
    if (units->kind == CLI_CRS_ANGLES)
        return (cli_cell_size){meridian_radius * units->horizontal,
                               parallel_radius * units->horizontal};
    const double radians = units->horizontal / units->radius;
    return (cli_cell_size){meridian_radius * radians * cos(latitude), parallel_radius * radians};
}

/* The factors are rounded, so that a survey which grows a little keeps them. */
static cli_cell_size stretch_of(const cli_distortion *distortion)
{
    const double most = fmax(fabs(distortion->north - 1), fabs(distortion->east - 1));
    if (distortion->north == 0 || most <= MOST_STRETCH)
        return (cli_cell_size){1, 1};
    return (cli_cell_size){exp(rint(1000 * log(distortion->north)) / 1000),
                           exp(rint(1000 * log(distortion->east)) / 1000)};
}

/* `part` runs from 0 at the first corner to 1 at the opposite one. */
static cli_point point_along_diagonal(const cli_grid *grid, double part)
{
    return cli_grid_to_ground(grid, part * (double)grid->columns, part * (double)grid->rows);
}

bool cli_ground_varies(const cli_ground *ground)
{
    return ground->units.kind == CLI_CRS_ANGLES || ground->units.kind == CLI_CRS_WEB_MERCATOR;
}

bool cli_ground_spans(const cli_ground *ground, double y)
{
    return (point_along_diagonal(&ground->grid, 0).y - y) *
               (point_along_diagonal(&ground->grid, 1).y - y) <=
           0;
}

/* Gives the steps in the unit of the coordinates. False if the grid lies askew. */
static bool find_steps(const double *t, cli_geometry *geometry)
{
    if (fabs(t[4]) <= STRAIGHT * fabs(t[1]) && fabs(t[2]) <= STRAIGHT * fabs(t[5]))
        *geometry = (cli_geometry){t[5], t[1], false, .height_unit = geometry->height_unit};
    else if (fabs(t[1]) <= STRAIGHT * fabs(t[4]) && fabs(t[5]) <= STRAIGHT * fabs(t[2]))
        *geometry = (cli_geometry){t[4], t[2], true, .height_unit = geometry->height_unit};
    else
        return false;
    return true;
}

static clplace_status refuse_askew(const double *t)
{
    const double cosine = (t[1] * t[2] + t[4] * t[5]) / (hypot(t[1], t[4]) * hypot(t[2], t[5]));
    return clp_fail_argument("its grid is %s; warp it so that north is at the top (gdalwarp), or "
                             "give --cell-size to take its top for north",
                             fabs(cosine) > STRAIGHT ? "sheared" : "rotated");
}

static clplace_status check_units(const cli_ground *ground, const cli_geometry *steps)
{
    const cli_point centre = point_along_diagonal(&ground->grid, 0.5);
    if (ground->units.kind == CLI_CRS_ANGLES &&
        fabs(latitude_at(&ground->units, centre.y)) >= M_PI_2)
        return clp_fail_argument("its coordinates are angles, but %.9g is no latitude; mend its "
                                 "coordinate system, or give --cell-size",
                                 centre.y);
    if (ground->distortion.shear > MOST_SHEAR)
        return clp_fail_argument("its projection shears the ground by %.0f degrees; warp it to one "
                                 "that suits the place (gdalwarp), or give --cell-size",
                                 asin(fmin(ground->distortion.shear, 1)) * 180 / M_PI);
    if (ground->units.kind == CLI_CRS_UNKNOWN && fabs(steps->north_step) < COARSEST_DEGREES &&
        fabs(centre.y) < 90 && fabs(centre.x) < 360)
        return clp_fail_argument("it names no coordinate system, and its cells of %.3g could be "
                                 "degrees or metres; give it one, or give --cell-size",
                                 fabs(steps->north_step));
    return CLPLACE_OK;
}

clplace_status cli_geometry_find(const cli_ground *ground, cli_cell_size given,
                                 cli_geometry *geometry)
{
    *geometry = CLI_PLAIN_GEOMETRY;
    geometry->height_unit = height_unit_of(&ground->units);
    const bool is_askew = is_georeferenced(ground) && !find_steps(ground->grid.transform, geometry);
    if (given.north > 0) {
        geometry->north_step = copysign(given.north, geometry->north_step);
        geometry->east_step = copysign(given.east, geometry->east_step);
        return CLPLACE_OK;
    }
    if (!is_georeferenced(ground))
        return CLPLACE_OK;
    CLP_TRY(is_askew ? refuse_askew(ground->grid.transform) : check_units(ground, geometry));
    const double centre = ground->centre.is_set ? (double)ground->centre.exact
                                                : point_along_diagonal(&ground->grid, 0.5).y;
    const cli_cell_size unit = unit_size_at(&ground->units, centre);
    if (cli_ground_varies(ground))
        geometry->centre = cli_number_of(centre);
    const cli_cell_size stretch = stretch_of(&ground->distortion);
    geometry->north_step *= unit.north * stretch.north;
    geometry->east_step *= unit.east * stretch.east;
    return CLPLACE_OK;
}

void cli_geometry_warn(const cli_ground *ground, cli_cell_size given)
{
    if (given.north > 0)
        return;
    if (!is_georeferenced(ground)) {
        cli_warn("the input has no georeferencing, so a cell counts as 1 m; give --cell-size");
        return;
    }
    if (ground->distortion.variation > MOST_STRETCH)
        cli_warn("the size of a cell on the ground varies by %.0f%% under this projection, and "
                 "that at the centre is used",
                 100 * ground->distortion.variation);
    const double first = point_along_diagonal(&ground->grid, 0).y;
    const double last = point_along_diagonal(&ground->grid, 1).y;
    const double nearest = first * last < 0 ? 0 : fmin(fabs(first), fabs(last));
    const double widest = unit_size_at(&ground->units, nearest).east;
    const double narrowest = unit_size_at(&ground->units, fmax(fabs(first), fabs(last))).east;
    const double variation =
        (widest - narrowest) / unit_size_at(&ground->units, (first + last) / 2).east;
    if (variation > MOST_VARIATION)
        cli_warn("the width of a cell on the ground varies by %.1f%% from north to south, and that "
                 "%s is used; a local projection such as UTM avoids this",
                 100 * variation, ground->centre.is_set ? "of the earlier run" : "at the centre");
}

double cli_height_unit_of(const cli_ground *ground, const char *unit)
{
    const double metres = cli_metres_in(unit);
    const bool takes_grounds = metres == 0 && (ground->units.vertical > 0 || !*unit);
    return takes_grounds ? height_unit_of(&ground->units) : metres;
}

clplace_status cli_z_factor_find(const cli_ground *ground, const char *unit, double given,
                                 double *z_factor)
{
    const double metres = cli_height_unit_of(ground, unit);
    if (metres == 0 && given == 0)
        return clp_fail_argument("its unit, '%s', is no length that clplace knows; give the metres "
                                 "in one as --z-factor",
                                 unit);
    *z_factor = (metres > 0 ? metres : 1) * (given != 0 ? given : 1);
    return CLPLACE_OK;
}
