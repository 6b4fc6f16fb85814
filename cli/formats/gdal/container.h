/* Files that hold more than one raster's cells, which an output must not replace. */
#ifndef CLI_FORMATS_GDAL_CONTAINER_H
#define CLI_FORMATS_GDAL_CONTAINER_H

#include "formats/gdal/support.h"

/* Implements check_replacement() of cli_format. */
clplace_status cli_gdal_check_replacement(const cli_sink_plan *plan, const char *destination);

/* Whether an attribute table, which may be NULL, has more than a histogram and colours. */
bool cli_gdal_names_classes(GDALRasterAttributeTableH table);

/* Fails if `written` is to replace the input, and its format has dropped the input's class names.
 */
clplace_status cli_gdal_check_class_names(const cli_sink_plan *plan, const char *destination,
                                          GDALDatasetH written);

/*
 * Adds to the creation `options` the name of the raster's table in the GeoPackage at `destination`,
 * if there is one. GDAL would name the new table after the file, and break links to the old one.
 */
clplace_status cli_gdal_keep_table_name(const char *destination, char ***options);

#endif
