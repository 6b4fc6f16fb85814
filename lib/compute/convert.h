/* Conversion between a caller's elements and the cells that kernels compute in, on the device. */
#ifndef CLP_COMPUTE_CONVERT_H
#define CLP_COMPUTE_CONVERT_H

#include "cl/common/arguments.h"
#include "compute/cells.h"

#include <clplace/array.h>

/* How an array stores values and marks the missing ones. */
typedef struct clp_encoding {
    clplace_type type;
    bool has_nodata;
    int64_t nodata; /* This is an integer's value, or a float's bits. */
    bool has_mask;
} clp_encoding;

/* `type` must be able to hold `nodata`, which is NaN if there is none. */
clp_encoding clp_encoding_of(clplace_type type, clp_number nodata, bool has_mask);

/* Whether elements in this encoding are already cells of `type`, and so need no conversion. */
bool clp_encoding_is_plain(const clp_encoding *encoding, clp_cell_type type);

/* The cells of a tile that the caller receives. Only those can fail a call, or be counted. */
typedef struct clp_kept_cells {
    clp_kept_box box;
    bool counts_clipped;
    int counter; /* The count is read back under this id. */
} clp_kept_cells;

/*
 * A pass can convert as it loads and stores, at the price of a program for each pair of types. See
 * cl/window/access.clh.
 */
typedef struct clp_inline_conversion {
    clp_encoding source, target;
    clp_kept_cells kept;
} clp_inline_conversion;

/*
 * Whether inline conversion is possible for these planes, and saves enough to be worth a program.
 */
bool clp_conversion_pays_inline(const clp_planes *planes, const clp_inline_conversion *conversion);

/* Whether the target holds the source's integers as they are, and no element is missing. */
bool clp_conversion_keeps_elements(const clp_inline_conversion *conversion);

/* Appends the build options. `conversion` may be NULL. */
void clp_conversion_options(char options[CLP_OPTIONS_SIZE],
                            const clp_inline_conversion *conversion);

/* Returns the bits of the nodata value as a float, or those of NaN if there is none. */
int64_t clp_encoding_float_nodata(const clp_encoding *encoding);

clplace_status clp_decode(clp_planes *planes, const clp_encoding *encoding, cl_mem elements,
                          cl_mem mask, cl_mem target);

/* Writes `source`, or if `subtracts`, `original` minus it. */
clplace_status clp_encode(clp_planes *planes, const clp_encoding *encoding,
                          const clp_kept_cells *kept, cl_mem source, cl_mem original,
                          bool subtracts, cl_mem elements, cl_mem mask);

#endif
