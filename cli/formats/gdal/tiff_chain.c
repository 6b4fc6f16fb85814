#include "formats/gdal/tiff_chain.h"

#include "base/region.h"
#include "message.h"

#include <stdlib.h>

enum {
    BIGTIFF_VERSION = 43,
    TYPE_SHORT = 3,
    TAG_NEW_SUBFILE_TYPE = 254,
    TAG_SUBFILE_TYPE = 255,
    TAG_FILL_ORDER = 266,
    TAG_ORIENTATION = 274,
    TAG_PREDICTOR = 317,
    TAG_TILE_WIDTH = 322,
    TAG_METAMORPH_PLANES = 33629,
    TAG_IMAGEJ_METADATA = 50839,
    NEW_SUBFILE_REDUCED_OR_MASK = 1 | 4,
    LOWEST_BIT_FIRST = 2,
    SUBFILE_REDUCED = 2
};

static uint64_t decode(const cli_tiff_chain *chain, const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[chain->is_big_endian ? i : size - 1 - i];
    return value;
}

static void encode(const cli_tiff_chain *chain, uint64_t value, uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++, value >>= 8)
        bytes[chain->is_big_endian ? size - 1 - i : i] = (uint8_t)value;
}

void cli_tiff_chain_encode(const cli_tiff_chain *chain, uint64_t offset, uint8_t *bytes)
{
    encode(chain, offset, bytes, chain->offset_size);
}

/* A directory has a count, that many entries, and a link. */
static size_t count_size(const cli_tiff_chain *chain)
{
    return chain->offset_size == 8 ? 8 : 2;
}

static size_t entry_size(const cli_tiff_chain *chain)
{
    return 4 + 2 * chain->offset_size;
}

static clplace_status read_next(const cli_tiff_chain *chain, uint8_t *bytes, size_t size)
{
    return VSIFReadL(bytes, size, 1, chain->file) == 1
               ? CLPLACE_OK
               : cli_fail("the file is cut off: a TIFF directory lies beyond its end");
}

clplace_status cli_tiff_chain_open(cli_tiff_chain *chain, const char *path, const char *mode)
{
    *chain = (cli_tiff_chain){.file = VSIFOpenL(path, mode)};
    if (!chain->file)
        return cli_fail_errno();
    uint8_t header[16];
    CLP_TRY(read_next(chain, header, sizeof header));
    chain->is_big_endian = header[0] == 'M';
    chain->offset_size = decode(chain, header + 2, 2) == BIGTIFF_VERSION ? 8 : 4;
    chain->first = decode(chain, header + chain->offset_size, chain->offset_size);
    return CLPLACE_OK;
}

void cli_tiff_chain_close(cli_tiff_chain *chain)
{
    if (chain->file)
        (void)VSIFCloseL(chain->file); /* write_at() has flushed what it wrote. */
    chain->file = NULL;
}

/* An entry has a tag and a type of two bytes each, then a count and a value. */
static void note_entry(const cli_tiff_chain *chain, const uint8_t *entry,
                       cli_tiff_directory *directory)
{
    const uint64_t tag = decode(chain, entry, 2);
    const uint64_t value = decode(chain, entry + 4 + chain->offset_size,
                                  decode(chain, entry + 2, 2) == TYPE_SHORT ? 2 : 4);
    if ((tag == TAG_NEW_SUBFILE_TYPE && (value & NEW_SUBFILE_REDUCED_OR_MASK)) ||
        (tag == TAG_SUBFILE_TYPE && value == SUBFILE_REDUCED))
        directory->is_page = false;
    if (tag == TAG_METAMORPH_PLANES)
        directory->planes = decode(chain, entry + 4, chain->offset_size);
    if (tag == TAG_PREDICTOR)
        directory->predictor = (int)(value & UINT16_MAX);
    if (tag == TAG_ORIENTATION)
        directory->orientation = (int)(value & UINT16_MAX);
    directory->has_reversed_bits |= tag == TAG_FILL_ORDER && value == LOWEST_BIT_FIRST;
    directory->is_tiled |= tag == TAG_TILE_WIDTH;
    directory->has_imagej_metadata |= tag == TAG_IMAGEJ_METADATA;
}

clplace_status cli_tiff_chain_read(const cli_tiff_chain *chain, uint64_t offset,
                                   cli_tiff_directory *directory)
{
    *directory = (cli_tiff_directory){.offset = offset, .is_page = true};
    if (VSIFSeekL(chain->file, offset, SEEK_SET) != 0)
        return cli_fail("the file is damaged: a TIFF directory cannot be reached");
    uint8_t bytes[20];
    CLP_TRY(read_next(chain, bytes, count_size(chain)));
    for (uint64_t left = decode(chain, bytes, count_size(chain)); left > 0; left--) {
        CLP_TRY(read_next(chain, bytes, entry_size(chain)));
        note_entry(chain, bytes, directory);
    }
    directory->link = VSIFTellL(chain->file);
    CLP_TRY(read_next(chain, bytes, chain->offset_size));
    directory->next = decode(chain, bytes, chain->offset_size);
    return CLPLACE_OK;
}

static clplace_status write_at(const cli_tiff_chain *chain, uint64_t offset, const uint8_t *bytes,
                               size_t size)
{
    const bool is_written = VSIFSeekL(chain->file, offset, SEEK_SET) == 0 &&
                            VSIFWriteL(bytes, size, 1, chain->file) == 1 &&
                            VSIFFlushL(chain->file) == 0;
    return is_written ? CLPLACE_OK : cli_fail_errno();
}

static clplace_status set_link(const cli_tiff_chain *chain, uint64_t link, uint64_t offset)
{
    uint8_t bytes[8];
    cli_tiff_chain_encode(chain, offset, bytes);
    return write_at(chain, link, bytes, chain->offset_size);
}

clplace_status cli_tiff_chain_start_at(const cli_tiff_chain *chain, uint64_t offset)
{
    return set_link(chain, chain->offset_size, offset);
}

/* `bytes` holds a directory of `size` bytes, and has room for one more entry. */
static void insert_orientation(const cli_tiff_chain *chain, uint8_t *bytes, size_t size,
                               int orientation)
{
    encode(chain, decode(chain, bytes, count_size(chain)) + 1, bytes, count_size(chain));
    /* Entries are sorted by their tags. */
    uint8_t *entry = bytes + count_size(chain);
    while (entry < bytes + size - chain->offset_size && decode(chain, entry, 2) < TAG_ORIENTATION)
        entry += entry_size(chain);
    memmove(entry + entry_size(chain), entry, (size_t)(bytes + size - entry));
    memset(entry, 0, entry_size(chain));
    encode(chain, TAG_ORIENTATION, entry, 2);
    encode(chain, TYPE_SHORT, entry + 2, 2);
    encode(chain, 1, entry + 4, chain->offset_size);
    encode(chain, (uint64_t)orientation, entry + 4 + chain->offset_size, 2);
}

/* Puts a directory at the file's end. *link is made to lead there, and then moves on to its own. */
static clplace_status append(const cli_tiff_chain *chain, const uint8_t *bytes, size_t size,
                             uint64_t *link)
{
    if (VSIFSeekL(chain->file, 0, SEEK_END) != 0)
        return cli_fail_errno();
    const uint64_t start = (uint64_t)clp_round_up((int64_t)VSIFTellL(chain->file), 8);
    if (chain->offset_size < 8 && start + size > UINT32_MAX)
        return cli_fail("it would pass 4 GiB; add --co BIGTIFF=YES");
    CLP_TRY(write_at(chain, start, bytes, size));
    CLP_TRY(set_link(chain, *link, start));
    *link = start + size - chain->offset_size;
    return CLPLACE_OK;
}

static clplace_status append_oriented(const cli_tiff_chain *chain, const cli_tiff_directory *old,
                                      int orientation, uint64_t *link)
{
    const size_t size = old->link + chain->offset_size - old->offset;
    if (VSIFSeekL(chain->file, old->offset, SEEK_SET) != 0)
        return cli_fail_errno();
    uint8_t *bytes = malloc(size + entry_size(chain));
    if (!bytes)
        return clp_fail_host_memory();
    clplace_status status = read_next(chain, bytes, size);
    if (status == CLPLACE_OK) {
        insert_orientation(chain, bytes, size, orientation);
        status = append(chain, bytes, size + entry_size(chain), link);
    }
    free(bytes);
    return status;
}

clplace_status cli_tiff_chain_set_orientation(const cli_tiff_chain *chain, int orientation)
{
    uint64_t link = chain->offset_size;
    for (cli_tiff_directory directory = {.next = chain->first}; directory.next;) {
        CLP_TRY(cli_tiff_chain_read(chain, directory.next, &directory));
        CLP_TRY(append_oriented(chain, &directory, orientation, &link));
    }
    return CLPLACE_OK;
}
