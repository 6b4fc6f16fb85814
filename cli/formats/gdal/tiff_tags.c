#include "formats/gdal/tiff_tags.h"

#include "message.h"

#include <stdlib.h>

enum {
    TAG_ORIENTATION = 274,
    TAG_PREDICTOR = 317,
    TAG_TILE_WIDTH = 322,
    TYPE_SHORT = 3,
    BIG_VERSION = 43,
    MOST_ENTRIES = 1024,
    LONGEST_ENTRY = 20
};

typedef struct tiff {
    VSILFILE *file;
    bool is_big_endian;
    size_t word;       /* An offset has so many bytes: 4, or 8 in a BigTIFF. */
    size_t count_size; /* So many count a directory's entries. */
    size_t entry_size;
    /* These are of one directory. The next one's offset follows its entries. */
    size_t count;
    uint8_t entries[(MOST_ENTRIES + 2) * LONGEST_ENTRY];
} tiff;

static uint64_t get(const tiff *self, const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[self->is_big_endian ? i : size - 1 - i];
    return value;
}

static void put(const tiff *self, uint8_t *bytes, size_t size, uint64_t value)
{
    for (size_t i = 0; i < size; i++, value >>= 8)
        bytes[self->is_big_endian ? size - 1 - i : i] = (uint8_t)value;
}

static bool read_number(const tiff *self, uint64_t offset, size_t size, uint64_t *value)
{
    uint8_t bytes[sizeof *value] = {0};
    const bool is_ok =
        VSIFSeekL(self->file, offset, SEEK_SET) == 0 && VSIFReadL(bytes, size, 1, self->file) == 1;
    *value = get(self, bytes, size);
    return is_ok;
}

static bool write_number(const tiff *self, uint64_t offset, size_t size, uint64_t value)
{
    uint8_t bytes[sizeof value];
    put(self, bytes, size, value);
    return VSIFSeekL(self->file, offset, SEEK_SET) == 0 &&
           VSIFWriteL(bytes, size, 1, self->file) == 1;
}

static bool read_header(tiff *self)
{
    uint64_t letter;
    uint64_t version;
    if (!self->file || !read_number(self, 0, 1, &letter))
        return false;
    self->is_big_endian = letter == 'M';
    const bool is_ok = read_number(self, 2, 2, &version);
    self->word = version == BIG_VERSION ? 8 : 4;
    self->count_size = version == BIG_VERSION ? 8 : 2;
    self->entry_size = 4 + 2 * self->word;
    return is_ok;
}

static bool read_directory(tiff *self, uint64_t offset)
{
    uint64_t count;
    if (!read_number(self, offset, self->count_size, &count) || count > MOST_ENTRIES)
        return false;
    self->count = count;
    return VSIFReadL(self->entries, count * self->entry_size + self->word, 1, self->file) == 1;
}

/* Gives a small number that lies in its entry, or 0. */
static int value_of(const tiff *self, unsigned tag)
{
    for (size_t i = 0; i < self->count; i++) {
        const uint8_t *entry = self->entries + i * self->entry_size;
        const size_t size = get(self, entry + 2, 2) == TYPE_SHORT ? 2 : 4;
        if (get(self, entry, 2) == tag)
            return (int)(get(self, entry + 4 + self->word, size) & INT_MAX);
    }
    return 0;
}

bool cli_tiff_tags_read(GDALDatasetH page, cli_tiff_tags *tags)
{
    if (!page || !cli_gdal_is_driver(GDALGetDatasetDriver(page), "GTiff"))
        return false;
    const char *offset = GDALGetMetadataItem(GDALGetRasterBand(page, 1), "IFD_OFFSET", "TIFF");
    const uint64_t start = offset ? strtoull(offset, NULL, 10) : 0;
    const char *name = GDALGetDescription(page);
    const char *rest =
        STARTS_WITH_CI(name, "GTIFF_DIR:") ? strchr(name + strlen("GTIFF_DIR:"), ':') : NULL;
    tiff self = {.file = start ? VSIFOpenL(rest ? rest + 1 : name, "rb") : NULL};
    const bool is_read = read_header(&self) && read_directory(&self, start);
    if (self.file)
        (void)VSIFCloseL(self.file);
    if (is_read)
        *tags = (cli_tiff_tags){self.word == 8, value_of(&self, TAG_TILE_WIDTH) > 0,
                                value_of(&self, TAG_PREDICTOR), value_of(&self, TAG_ORIENTATION)};
    return is_read;
}

int cli_tiff_orientation(GDALDatasetH input)
{
    cli_tiff_tags tags = {0};
    const char *exif = input ? GDALGetMetadataItem(input, "EXIF_Orientation", NULL) : NULL;
    const long orientation = cli_tiff_tags_read(input, &tags) && tags.orientation
                                 ? tags.orientation
                                 : strtol(exif ? exif : "0", NULL, 10);
    return orientation > 1 && orientation <= 8 ? (int)orientation : 0;
}

/* Entries are sorted by their tags. */
static void insert_orientation(tiff *self, int orientation)
{
    uint8_t *entry = self->entries;
    const uint8_t *end = entry + self->count++ * self->entry_size;
    while (entry < end && get(self, entry, 2) < TAG_ORIENTATION)
        entry += self->entry_size;
    memmove(entry + self->entry_size, entry, (size_t)(end - entry) + self->word);
    memset(entry, 0, self->entry_size);
    put(self, entry, 2, TAG_ORIENTATION);
    put(self, entry + 2, 2, TYPE_SHORT);
    put(self, entry + 4, self->word, 1);
    put(self, entry + 4 + self->word, 2, (uint64_t)orientation);
}

/* A longer directory goes to the file's end. *link moves from its offset to the next one's. */
static bool append_directory(const tiff *self, uint64_t *link)
{
    if (VSIFSeekL(self->file, 0, SEEK_END) != 0)
        return false;
    const uint64_t start = (VSIFTellL(self->file) + 7) / 8 * 8;
    const size_t size = self->count * self->entry_size;
    const bool is_ok = (self->word == 8 || start + sizeof self->entries < UINT32_MAX) &&
                       write_number(self, start, self->count_size, self->count) &&
                       VSIFWriteL(self->entries, size + self->word, 1, self->file) == 1 &&
                       write_number(self, *link, self->word, start);
    *link = start + self->count_size + size;
    return is_ok;
}

static bool orient_directories(tiff *self, int orientation)
{
    uint64_t offset;
    for (uint64_t link = self->word; read_number(self, link, self->word, &offset);) {
        if (offset == 0)
            return true;
        if (!read_directory(self, offset))
            break;
        insert_orientation(self, orientation);
        if (!append_directory(self, &link))
            break;
    }
    return false;
}

clplace_status cli_tiff_set_orientation(const char *path, int orientation)
{
    tiff self = {.file = VSIFOpenL(path, "r+b")};
    const bool is_ok = read_header(&self) && orient_directories(&self, orientation);
    if (self.file && VSIFCloseL(self.file) == 0 && is_ok)
        return CLPLACE_OK;
    return cli_fail("its orientation cannot be stored: %s", strerror(errno));
}
