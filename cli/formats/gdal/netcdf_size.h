/* The netCDF library reads the missing end of a classic file as zeros, and says nothing. */
#ifndef CLI_FORMATS_GDAL_NETCDF_SIZE_H
#define CLI_FORMATS_GDAL_NETCDF_SIZE_H

#include "base/error.h"

typedef struct cli_netcdf_name {
    char text[257];
} cli_netcdf_name;

/*
 * Fails if a classic file ends before its last cell. HDF5 checks the other kind by itself.
 * `records` gets the name of a classic file's unlimited axis, which GDAL does not tell.
 */
clplace_status cli_netcdf_check_size(const char *path, cli_netcdf_name *records);

#endif
