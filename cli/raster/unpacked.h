/*
 * A file whose blocks hold every band would be decoded once for each. With many bands it is cheaper
 * to decode each block once, when it is first read, into a spill.
 */
#ifndef CLI_RASTER_UNPACKED_H
#define CLI_RASTER_UNPACKED_H

#include "formats/format.h"

/*
 * Gives a source to close, whose cells and masks are those of `packed`. It passes the reads on if
 * unpacking is not worth it. The spill is a file without a name in `folder`. The arguments must
 * outlive the source, which is closed after a failure too.
 */
clplace_status cli_unpack(cli_source *packed, const char *folder, cli_source **source);

#endif
