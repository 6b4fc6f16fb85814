/*
 * GDAL lists a file's folder each time that it opens the file, to find sidecars in any letter case.
 * In a large survey that takes as long as all the other work on a small tile.
 */
#ifndef CLI_FOLDER_LISTINGS_H
#define CLI_FOLDER_LISTINGS_H

#include "raster/request.h"

/*
 * Has GDAL ask for sidecars by name instead, here and in the workers, if the run has a large folder
 * and that finds the same files. It sets a variable, so no other thread may be running yet.
 */
clplace_status cli_listings_avoid(const cli_filter_request *request, const char *const *names,
                                  size_t count);

#endif
