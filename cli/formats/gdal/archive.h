/* Archives, whose members GDAL reads only by names of its own. */
#ifndef CLI_FORMATS_GDAL_ARCHIVE_H
#define CLI_FORMATS_GDAL_ARCHIVE_H

#include "base/error.h"

/* For a file that GDAL does not know. If it is an archive, this fails with a name that works. */
clplace_status cli_gdal_refuse_archive(const char *path);

#endif
