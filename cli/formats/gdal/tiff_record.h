/* The record of how a GeoTIFF was made, as an item of its metadata. */
#ifndef CLI_FORMATS_GDAL_TIFF_RECORD_H
#define CLI_FORMATS_GDAL_TIFF_RECORD_H

#include "formats/gdal/support.h"

#include <jansson.h>

/*
 * The record has its own domain, because GDAL's tools copy the default one to the files that they
 * derive.
 */
#define CLI_RECORD_DOMAIN "CLPLACE"

/* `record` may be NULL. */
clplace_status cli_tiff_record_set(GDALDatasetH tiff, const char *record);

/* Rewrites the record of a TIFF that is finished and closed. */
clplace_status cli_tiff_record_replace(const char *path, const json_t *record);

/* Returns NULL if the TIFF has no record. */
json_t *cli_tiff_record_load(const char *path, bool *is_cut_off);

#endif
