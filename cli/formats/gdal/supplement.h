/* Puts what a format has not held into a sidecar that GDAL reads, and that its driver omits. */
#ifndef CLI_FORMATS_GDAL_SUPPLEMENT_H
#define CLI_FORMATS_GDAL_SUPPLEMENT_H

#include "formats/gdal/verify.h"

/* Returns whether it has written one. Only another check shows whether that has helped. */
bool cli_supplement_add(const char *path, GDALDriverH driver, const cli_sample *sample,
                        const cli_finding *finding);

/* Adds a mask that hides each NaN, for a format that cannot declare it. It warns if the format
 * takes no mask either. */
clplace_status cli_supplement_mask_nan(const char *path);

#endif
