/* What a TIFF's own tags say of alpha. This header needs none of GDAL's. */
#ifndef CLI_FORMATS_GDAL_ALPHA_TAG_H
#define CLI_FORMATS_GDAL_ALPHA_TAG_H

#include "formats/format.h"

/*
 * Whether the source is a TIFF whose ExtraSamples tag calls its last band alpha. GDAL writes that
 * for any four bands of bytes, and then overrules it in metadata that other programs do not read.
 */
bool cli_tiff_tags_alpha(cli_source *source);

#endif
