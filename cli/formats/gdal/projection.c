#include "formats/gdal/projection.h"

#include <cpl_error.h>
#include <math.h>
#include <ogr_srs_api.h>
#include <string.h>

#define STEP_METRES 100.0

typedef struct projection {
    OGRCoordinateTransformationH to_angles;
    double metres, radians; /* These are in one unit of the coordinates, and of the angles. */
    double radius, eccentricity_squared;
} projection;

typedef struct vector {
    double x, y, z;
} vector;

/* Lengths in space need no special case at a pole, or where longitudes jump. */
static vector to_space(const projection *self, double x, double y)
{
    if (!OCTTransform(self->to_angles, 1, &x, &y, NULL))
        return (vector){NAN, NAN, NAN};
    const double longitude = x * self->radians;
    const double latitude = y * self->radians;
    const double normal =
        self->radius / sqrt(1 - self->eccentricity_squared * sin(latitude) * sin(latitude));
    return (vector){normal * cos(latitude) * cos(longitude),
                    normal * cos(latitude) * sin(longitude),
                    normal * (1 - self->eccentricity_squared) * sin(latitude)};
}

/* Returns the way on the ground for each metre of the map. `east` and `north` are 1 or 0. */
static vector way_at(const projection *self, cli_point at, int east, int north)
{
    const double half = STEP_METRES / 2 / self->metres;
    const vector from = to_space(self, at.x - east * half, at.y - north * half);
    const vector to = to_space(self, at.x + east * half, at.y + north * half);
    return (vector){(to.x - from.x) / STEP_METRES, (to.y - from.y) / STEP_METRES,
                    (to.z - from.z) / STEP_METRES};
}

static double dot(vector a, vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* `across` and `down` run from 0 to 1. The result has NaN where the projection does not reach. */
static cli_distortion distortion_at(const projection *self, const cli_grid *grid, double across,
                                    double down)
{
    const cli_point at =
        cli_grid_to_ground(grid, across * (double)grid->columns, down * (double)grid->rows);
    const vector north = way_at(self, at, 0, 1);
    const vector east = way_at(self, at, 1, 0);
    cli_distortion found = {.north = sqrt(dot(north, north)), .east = sqrt(dot(east, east))};
    found.shear = fabs(dot(north, east)) / (found.north * found.east);
    return found;
}

static cli_distortion measure(const projection *self, const cli_grid *grid)
{
    cli_distortion centre = distortion_at(self, grid, 0.5, 0.5);
    if (!isfinite(centre.shear))
        return (cli_distortion){0};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            const cli_distortion other = distortion_at(self, grid, column / 2.0, row / 2.0);
            const double stretch =
                fmax(fabs(other.north / centre.north - 1), fabs(other.east / centre.east - 1));
            /* A shear changes the diagonals by half as much. */
            centre.variation = fmax(centre.variation, fmax(stretch, other.shear / 2));
        }
    }
    return centre;
}

static cli_distortion distortion_of(OGRSpatialReferenceH system, const cli_grid *grid)
{
    OGRSpatialReferenceH angles = OSRCloneGeogCS(system);
    if (!angles)
        return (cli_distortion){0};
    OSRSetAxisMappingStrategy(system, OAMS_TRADITIONAL_GIS_ORDER);
    OSRSetAxisMappingStrategy(angles, OAMS_TRADITIONAL_GIS_ORDER);
    const double radius = OSRGetSemiMajor(system, NULL);
    const double ratio = OSRGetSemiMinor(system, NULL) / radius;
    const projection self = {OCTNewCoordinateTransformation(system, angles),
                             OSRGetLinearUnits(system, NULL), OSRGetAngularUnits(angles, NULL),
                             radius, 1 - ratio * ratio};
    const cli_distortion found = self.to_angles ? measure(&self, grid) : (cli_distortion){0};
    OCTDestroyCoordinateTransformation(self.to_angles);
    OSRRelease(angles);
    return found;
}

/* Surveys use these methods, each for one region, and take the lengths as they are. */
static bool is_regional(OGRSpatialReferenceH system)
{
    static const char *const words[] = {"Transverse", "Conic",   "Albers",
                                        "Oblique",    "Cassini", "Krovak"};
    const char *method = OSRGetAttrValue(system, "PROJECTION", 0);
    bool is_found = false;
    for (size_t i = 0; method && i < CLP_COUNT(words); i++)
        is_found |= strstr(method, words[i]) != NULL;
    return is_found;
}

cli_distortion cli_gdal_distortion(const char *crs, const cli_grid *grid)
{
    CPLPushErrorHandler(CPLQuietErrorHandler);
    OGRSpatialReferenceH system = OSRNewSpatialReference(crs);
    const cli_distortion found = system && OSRIsProjected(system) && !is_regional(system)
                                     ? distortion_of(system, grid)
                                     : (cli_distortion){0};
    OSRDestroySpatialReference(system);
    CPLPopErrorHandler();
    CPLErrorReset();
    return found;
}
