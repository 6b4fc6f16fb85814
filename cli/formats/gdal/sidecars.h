/* Whose the sidecars around an output are. dem.prj may serve dem.shp as well as dem.asc. */
#ifndef CLI_FORMATS_GDAL_SIDECARS_H
#define CLI_FORMATS_GDAL_SIDECARS_H

#include "formats/protection.h"

/*
 * The function of cli_format. It retires the overviews, masks, statistics and georeferencing that
 * would be read as the new output's, unless another dataset uses them. It fails if a new sidecar
 * would change such a file.
 */
clplace_status cli_gdal_settle_sidecars(cli_staging *staging, cli_protection *inputs);

/* Gives the path of a dataset that uses `sidecar`; empty if there is none. */
clplace_status cli_gdal_find_user(const char *sidecar, char user[PATH_MAX]);

#endif
