/*
 * A file whose blocks hold every band would be decoded once for each. With many bands it is cheaper
 * to decode it once, into a spill.
 */
#ifndef CLI_RASTER_UNPACKED_H
#define CLI_RASTER_UNPACKED_H

#include "formats/format.h"

bool cli_is_worth_unpacking(const cli_raster *raster);

/* A source that reads as `packed` does, which must outlive it. Closed after a failure too. */
clplace_status cli_unpack(cli_source *packed, const cli_staging *staging, cli_source **source);

#endif
