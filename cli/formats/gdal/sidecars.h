/* Which sidecars around an output are replaced, removed, shared or left alone. */
#ifndef CLI_FORMATS_GDAL_SIDECARS_H
#define CLI_FORMATS_GDAL_SIDECARS_H

#include "formats/protection.h"

/*
 * Implements settle_sidecars() of cli_format. It retires the overviews, masks, statistics and
 * georeferencing that would be read as the new output's, unless another dataset uses them. It fails
 * if a new sidecar would change such a file.
 */
clplace_status cli_gdal_settle_sidecars(cli_staging *staging, cli_protection *inputs);

#endif
