/* The netCDF library reads the missing end of a classic file as zeros, and says nothing. */
#ifndef CLI_FORMATS_GDAL_NETCDF_SIZE_H
#define CLI_FORMATS_GDAL_NETCDF_SIZE_H

#include "base/error.h"

/* Fails if a classic file ends before its last cell. HDF5 checks the other kind by itself. */
clplace_status cli_netcdf_check_size(const char *path);

#endif
