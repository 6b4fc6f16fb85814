/* What the host and stencil_block_gpu.clh must agree on. */
#ifndef CLP_CL_STENCIL_SIZES_H
#define CLP_CL_STENCIL_SIZES_H

enum {
    CLP_STENCIL_MARGIN = 32 /* A block of rows has room for a halo of so many columns. */
};

#endif
