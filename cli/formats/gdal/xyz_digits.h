/* GDAL writes the cells of an XYZ or CSV file as float32, whatever their type. */
#ifndef CLI_FORMATS_GDAL_XYZ_DIGITS_H
#define CLI_FORMATS_GDAL_XYZ_DIGITS_H

#include "formats/gdal/support.h"

/*
 * Gives the staged file, which GDAL has copied from `canvas`, all digits of its cells, or as many
 * as the plan's creation options ask for.
 */
clplace_status cli_xyz_restore_digits(const cli_staging *staging, const cli_sink_plan *plan,
                                      GDALDatasetH canvas);

#endif
