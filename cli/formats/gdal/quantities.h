/*
 * The scale, offset and unit that a raster states, and those that the tiles of a VRT state. A VRT
 * passes its tiles' cells on as they are stored, and gdalbuildvrt does not copy their unit.
 */
#ifndef CLI_FORMATS_GDAL_QUANTITIES_H
#define CLI_FORMATS_GDAL_QUANTITIES_H

#include "formats/format.h"

/* Implements list_quantities() of cli_format. */
clplace_status cli_gdal_list_quantities(cli_source *source, int band, const cli_rectangle *areas,
                                        int area_count, cli_tile_quantities *list);

/* That also fails for a tile whose signed bytes the VRT misreads. This asks no more, of one box. */
clplace_status cli_gdal_check_signs(cli_source *source, int band, const cli_box *box);

/* Releases the tree in which those functions keep what they have read of the files. */
void cli_gdal_forget_quantities(void *tree);

#endif
