/*
 * How a streamed job's tiles are halved: at the borders of its blocks, and sometimes although they
 * would fit.
 */
#ifndef CLP_TILE_STREAM_CUT_H
#define CLP_TILE_STREAM_CUT_H

#include "compute/operation.h"

/* A tile up to this size stays whole if cutting it would add much more work. */
#define CLP_MOST_UNCUT_BYTES ((int64_t)256 << 20)

/*
 * Counts the cells computed and the cells decoded. Reading any part of a block decodes all of it.
 */
double clp_stream_work(const clp_operation *operation, const clp_region *tile);

/* Halves a streamed tile that does not fit, as clp_tile_halve() does for other tiles. */
bool clp_stream_halve(const clp_operation *operation, const clp_region *tile, clp_region halves[2]);

/* Halves a tile that fits, but is larger than it needs to be. False if it should stay whole. */
bool clp_stream_trim(const clp_operation *operation, const clp_region *tile, clp_region halves[2]);

/* Whether `smaller` keeps the outputs' blocks whole, and has little more work for each cell. */
bool clp_stream_is_as_good(const clp_operation *operation, const clp_region *smaller,
                           const clp_region *tile);

#endif
