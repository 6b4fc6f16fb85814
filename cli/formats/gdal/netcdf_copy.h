/* Copies what surrounds a netCDF variable into a new file: axes, coordinates and attributes. */
#ifndef CLI_FORMATS_GDAL_NETCDF_COPY_H
#define CLI_FORMATS_GDAL_NETCDF_COPY_H

#include "formats/gdal/netcdf_variable.h"

/*
 * Copies the file's attributes, and the variable's axes and companions, into the group `to`. Then
 * it creates *array like the variable, without the attributes in `omitted`. The caller releases it.
 */
clplace_status cli_netcdf_copy_frame(const cli_netcdf *from, GDALGroupH to, GDALDataType type,
                                     char **options, char **omitted, GDALMDArrayH *array);

#endif
