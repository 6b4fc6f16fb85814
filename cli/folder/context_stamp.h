/*
 * A digest of the sizes and times of the files around a tile. If it is unchanged, their cells need
 * not be read.
 */
#ifndef CLI_FOLDER_CONTEXT_STAMP_H
#define CLI_FOLDER_CONTEXT_STAMP_H

#include "raster/input.h"

/*
 * The input has a context. `known` is an object that keeps each raster's stamp from one call to the
 * next. The stamp is empty if some tile is no local file, and so may have changed at any time.
 */
clplace_status cli_context_stamp(cli_filter_input *input, const cli_filter_request *request,
                                 const cli_halo *halo, json_t *known, clp_digest *stamp);

#endif
