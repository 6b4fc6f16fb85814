#include "formats/georeference.h"

#ifdef CLI_HAS_GDAL
#include "formats/gdal/ground.h"
#include "formats/gdal/projection.h"
#endif

#include <stdlib.h>
#include <string.h>

clplace_status cli_georeference_read(cli_source *source, cli_georeference *found)
{
    *found = (cli_georeference){.crs = NULL};
    return source->format->georeference ? source->format->georeference(source, found) : CLPLACE_OK;
}

void cli_georeference_clear(cli_georeference *found)
{
    free(found->crs);
    *found = (cli_georeference){.crs = NULL};
}

bool cli_crs_match(const char *a, const char *b)
{
    if (!a || !b || strcmp(a, b) == 0)
        return true;
#ifdef CLI_HAS_GDAL
    return cli_gdal_is_same_crs(a, b);
#else
    return false;
#endif
}

cli_crs_units cli_crs_units_of(const char *crs)
{
#ifdef CLI_HAS_GDAL
    if (crs)
        return cli_gdal_crs_units(crs);
#endif
    (void)crs;
    return (cli_crs_units){.kind = CLI_CRS_UNKNOWN, .horizontal = 1};
}

cli_ground cli_ground_of(cli_grid grid, const char *crs)
{
    cli_ground ground = {grid, .units = cli_crs_units_of(crs)};
#ifdef CLI_HAS_GDAL
    if (ground.units.kind == CLI_CRS_LENGTHS && grid.is_set)
        ground.distortion = cli_gdal_distortion(crs, &grid);
#endif
    return ground;
}

const char *cli_crs_fuller(const char *a, const char *b)
{
    if (!a || !b)
        return a ? a : b;
    return strstr(b, "VERT") && !strstr(a, "VERT") ? b : a;
}
