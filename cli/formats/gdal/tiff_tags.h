/* The tags of a TIFF's directories that GDAL neither shows nor writes. */
#ifndef CLI_FORMATS_GDAL_TIFF_TAGS_H
#define CLI_FORMATS_GDAL_TIFF_TAGS_H

#include "formats/gdal/support.h"

typedef struct cli_tiff_tags {
    bool is_big, is_tiled;
    int predictor, orientation; /* Each is 0 if its tag is absent. */
    bool has_imagej_metadata;
    bool has_reversed_bits; /* Each byte is stored with its lowest bit first. */
} cli_tiff_tags;

/* Reads the directory of a page that GDAL has open. False if that is no TIFF. */
bool cli_tiff_tags_read(GDALDatasetH page, cli_tiff_tags *tags);

/* How viewers turn the input, as a TIFF or EXIF counts it; 0 if they do not. */
int cli_tiff_orientation(GDALDatasetH input);

/* Adds the tag to every directory of a closed file. */
clplace_status cli_tiff_set_orientation(const char *path, int orientation);

#endif
