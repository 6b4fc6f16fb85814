#include "formats/gdal/alpha_tag.h"

#include "formats/gdal/source.h"

bool cli_tiff_tags_alpha(cli_source *source)
{
    GDALDatasetH first;
    if (cli_gdal_page(source, 0, &first) != CLPLACE_OK || !first)
        return false;
    /* It lists a number for each extra band, which is 0 unless that is alpha. */
    const char *kinds = GDALGetMetadataItem(first, "TIFFTAG_EXTRASAMPLES", "_DEBUG_");
    return kinds && *kinds && kinds[strlen(kinds) - 1] != '0';
}
