#include "formats/gdal/tiff_chain.h"

#include "message.h"

enum {
    BIGTIFF_VERSION = 43,
    TYPE_SHORT = 3,
    TAG_NEW_SUBFILE_TYPE = 254,
    TAG_SUBFILE_TYPE = 255,
    TAG_METAMORPH_PLANES = 33629,
    NEW_SUBFILE_REDUCED_OR_MASK = 1 | 4,
    SUBFILE_REDUCED = 2
};

static uint64_t decode(const cli_tiff_chain *chain, const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[chain->is_big_endian ? i : size - 1 - i];
    return value;
}

void cli_tiff_chain_encode(const cli_tiff_chain *chain, uint64_t offset, uint8_t *bytes)
{
    for (size_t i = 0; i < chain->offset_size; i++, offset >>= 8)
        bytes[chain->is_big_endian ? chain->offset_size - 1 - i : i] = (uint8_t)offset;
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
        (void)VSIFCloseL(chain->file); /* cli_tiff_chain_start_at() has flushed what it wrote. */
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
}

clplace_status cli_tiff_chain_read(const cli_tiff_chain *chain, uint64_t offset,
                                   cli_tiff_directory *directory)
{
    *directory = (cli_tiff_directory){.offset = offset, .is_page = true};
    if (VSIFSeekL(chain->file, offset, SEEK_SET) != 0)
        return cli_fail("the file is damaged: a TIFF directory cannot be reached");
    uint8_t bytes[20];
    const size_t count_size = chain->offset_size == 8 ? 8 : 2;
    CLP_TRY(read_next(chain, bytes, count_size));
    for (uint64_t left = decode(chain, bytes, count_size); left > 0; left--) {
        CLP_TRY(read_next(chain, bytes, 4 + 2 * chain->offset_size));
        note_entry(chain, bytes, directory);
    }
    directory->link = VSIFTellL(chain->file);
    CLP_TRY(read_next(chain, bytes, chain->offset_size));
    directory->next = decode(chain, bytes, chain->offset_size);
    return CLPLACE_OK;
}

clplace_status cli_tiff_chain_start_at(const cli_tiff_chain *chain, uint64_t offset)
{
    uint8_t link[8];
    cli_tiff_chain_encode(chain, offset, link);
    const bool is_written = VSIFSeekL(chain->file, chain->offset_size, SEEK_SET) == 0 &&
                            VSIFWriteL(link, chain->offset_size, 1, chain->file) == 1 &&
                            VSIFFlushL(chain->file) == 0;
    return is_written ? CLPLACE_OK : cli_fail_errno();
}
