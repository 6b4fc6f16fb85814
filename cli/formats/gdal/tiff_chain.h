/*
 * The chain of directories in a TIFF file. GDAL reaches a page only by walking the chain from its
 * start, so that visiting or appending each page in turn takes quadratic time. With the offsets
 * from here, a header can name the wanted page as the first. The directories also have tags that
 * GDAL neither shows nor writes.
 */
#ifndef CLI_FORMATS_GDAL_TIFF_CHAIN_H
#define CLI_FORMATS_GDAL_TIFF_CHAIN_H

#include "formats/gdal/support.h"

#include <cpl_vsi.h>

typedef struct cli_tiff_chain {
    VSILFILE *file;
    bool is_big_endian;
    size_t offset_size; /* It is 4, or 8 in a BigTIFF. The header's link lies at this offset too. */
    uint64_t first;
} cli_tiff_chain;

typedef struct cli_tiff_directory {
    uint64_t offset;
    uint64_t link;   /* The offset of the next directory is stored here, */
    uint64_t next;   /* and is 0 after the last. */
    bool is_page;    /* It is no thumbnail, overview or mask. */
    uint64_t planes; /* MetaMorph stores so many behind one directory. It is 0 in other files. */
    bool is_tiled, has_imagej_metadata, has_reversed_bits;
    int predictor, orientation; /* Each is 0 if its tag is absent. */
} cli_tiff_directory;

/* `mode` is that of fopen(). After a failure too, the caller closes the chain. */
clplace_status cli_tiff_chain_open(cli_tiff_chain *chain, const char *path, const char *mode);
void cli_tiff_chain_close(cli_tiff_chain *chain);

clplace_status cli_tiff_chain_read(const cli_tiff_chain *chain, uint64_t offset,
                                   cli_tiff_directory *directory);

/* Gives the `offset_size` bytes of a link to `offset`. */
void cli_tiff_chain_encode(const cli_tiff_chain *chain, uint64_t offset, uint8_t *bytes);

/* Makes the file's header name the directory at `offset` as the first. */
clplace_status cli_tiff_chain_start_at(const cli_tiff_chain *chain, uint64_t offset);

/* Adds the tag to every directory. It must be in none yet. */
clplace_status cli_tiff_chain_set_orientation(const cli_tiff_chain *chain, int orientation);

#endif
