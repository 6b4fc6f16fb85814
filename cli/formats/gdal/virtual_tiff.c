#include "formats/gdal/virtual_tiff.h"

#include "base/error.h"
#include "base/region.h"
#include "base/type.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    BLOCK_SIDE = 256,
    BLOCK_STEP = 16, /* A TIFF's blocks have multiples of this for their sides. */
    BIG_TIFF = 43,
    BYTE = 1, /* These three are types of a tag's values, which libtiff converts as needed. */
    ASCII = 2,
    LONG8 = 16,
    TAG_COUNT = 13,
    NODATA_SIZE = 32,
    MIN_IS_BLACK = 1,
    SEPARATE_BANDS = 2
};

typedef struct __attribute__((packed)) tag {
    uint16_t code, type;
    uint64_t count, value; /* For several values, `value` is their offset. */
} tag;

/* The offsets of the blocks follow this, then their sizes, a 0 for each band, and the blocks. */
typedef struct __attribute__((packed)) directory {
    uint16_t byte_order, version, offset_size, reserved;
    uint64_t start, tag_count;
    tag tags[TAG_COUNT];
    uint64_t next;
    /* Without this, a VRT that resamples would mix the marker into the cells. */
    char nodata[NODATA_SIZE];
} directory;

static uint64_t count_blocks(const cli_virtual_tiff *tiff)
{
    return (uint64_t)(tiff->block_counts[0] * tiff->block_counts[1] *
                      tiff->source->raster.band_count);
}

static directory describe(const cli_virtual_tiff *tiff)
{
    const cli_raster *raster = &tiff->source->raster;
    const uint64_t count = count_blocks(tiff);
    const uint64_t offsets = count > 1 ? sizeof(directory) : tiff->header_size;
    const uint64_t sizes = count > 1 ? offsets + count * sizeof(uint64_t) : tiff->block_size;
    /* Each band after the first is called unspecified, by a byte that is 0. */
    const uint64_t extra_count = (uint64_t)raster->band_count - 1;
    const uint64_t extras = extra_count > sizeof(uint64_t) ? tiff->header_size - extra_count : 0;
    const uint64_t format = clp_type_is_float(tiff->type)    ? 3
                            : clp_type_is_signed(tiff->type) ? 2
                                                             : 1;
    return (directory){
        (CPL_IS_LSB ? 'I' : 'M') * 0x101,
        BIG_TIFF,
        sizeof(uint64_t),
        .start = offsetof(directory, tag_count),
        TAG_COUNT,
        .tags = {
            {256, LONG8, 1, (uint64_t)raster->shape[1]},        /* ImageWidth */
            {257, LONG8, 1, (uint64_t)raster->shape[0]},        /* ImageLength */
            {258, LONG8, 1, 8 * clplace_type_size(tiff->type)}, /* BitsPerSample */
            {262, LONG8, 1, MIN_IS_BLACK},                      /* PhotometricInterpretation */
            {277, LONG8, 1, (uint64_t)raster->band_count},      /* SamplesPerPixel */
            {284, LONG8, 1, SEPARATE_BANDS},                    /* PlanarConfiguration */
            {322, LONG8, 1, (uint64_t)tiff->block[1]},          /* TileWidth */
            {323, LONG8, 1, (uint64_t)tiff->block[0]},          /* TileLength */
            {324, LONG8, count, offsets},                       /* TileOffsets */
            {325, LONG8, count, sizes},                         /* TileByteCounts */
            {338, BYTE, extra_count, extras},                   /* ExtraSamples */
            {339, LONG8, 1, format},                            /* SampleFormat */
            {42113, ASCII, NODATA_SIZE, offsetof(directory, nodata)}, /* GDAL_NODATA */
        }};
}

static void write_header(const cli_virtual_tiff *tiff)
{
    directory start = describe(tiff);
    (void)snprintf(start.nodata, sizeof start.nodata, "%*.17g", NODATA_SIZE - 1, tiff->marker);
    memcpy(tiff->header, &start, sizeof start);
    const uint64_t count = count_blocks(tiff);
    for (uint64_t i = 0; i < 2 * count; i++) {
        const uint64_t value =
            i < count ? tiff->header_size + i * tiff->block_size : tiff->block_size;
        memcpy(tiff->header + sizeof start + i * sizeof value, &value, sizeof value);
    }
}

clplace_status cli_virtual_tiff_open(cli_virtual_tiff *tiff)
{
    const cli_raster *raster = &tiff->source->raster;
    const bool holds_marker =
        clp_type_is_float(raster->type) || clp_number_fits(tiff->marker, raster->type);
    tiff->type = holds_marker ? raster->type : CLPLACE_FLOAT64;
    for (int axis = 0; axis < 2; axis++) {
        const int64_t side = raster->shape[axis];
        tiff->block[axis] = clp_min((side + BLOCK_STEP - 1) / BLOCK_STEP * BLOCK_STEP, BLOCK_SIDE);
        tiff->block_counts[axis] = (side + tiff->block[axis] - 1) / tiff->block[axis];
    }
    const size_t cells = (size_t)(tiff->block[0] * tiff->block[1]);
    tiff->block_size = cells * clplace_type_size(tiff->type);
    tiff->header_size =
        sizeof(directory) + 2 * count_blocks(tiff) * sizeof(uint64_t) + (size_t)raster->band_count;
    tiff->size = tiff->header_size + count_blocks(tiff) * tiff->block_size;
    tiff->loaded = -1;
    tiff->header = calloc(tiff->header_size, 1);
    tiff->cells = calloc(tiff->block_size, 1);
    tiff->stored = malloc(tiff->block_size);
    tiff->holes = malloc(cells);
    if (!tiff->header || !tiff->cells || !tiff->stored || !tiff->holes)
        return clp_fail_host_memory();
    write_header(tiff);
    return CLPLACE_OK;
}

void cli_virtual_tiff_clear(cli_virtual_tiff *tiff)
{
    free(tiff->header);
    free(tiff->cells);
    free(tiff->stored);
    free(tiff->holes);
}

/* Moves the cells of a box from `stored` into the rows of the block, and marks their holes. */
static void arrange(const cli_virtual_tiff *tiff, size_t rows, size_t columns)
{
    const clplace_type own = tiff->source->raster.type;
    const size_t own_size = clplace_type_size(own);
    const size_t size = clplace_type_size(tiff->type);
    const cli_nodata marker = {cli_number_rounded(cli_number_of(tiff->marker), tiff->type),
                               .type = tiff->type};
    for (size_t y = 0; y < rows; y++) {
        char *row =
            tiff->cells + (tiff->flips_rows ? rows - 1 - y : y) * (size_t)tiff->block[1] * size;
        GDALCopyWords(tiff->stored + y * columns * own_size, cli_gdal_type(own), (int)own_size, row,
                      cli_gdal_type(tiff->type), (int)size, (int)columns);
        cli_nodata_fill(&marker, row, columns, tiff->holes + y * columns);
    }
}

static clplace_status load(cli_virtual_tiff *tiff, int64_t index)
{
    const cli_raster *raster = &tiff->source->raster;
    cli_box box = {{0}, {0}};
    int64_t rest = index;
    for (int axis = 1; axis >= 0; axis--) {
        box.start[axis] = rest % tiff->block_counts[axis] * tiff->block[axis];
        box.extent[axis] = clp_min(tiff->block[axis], raster->shape[axis] - box.start[axis]);
        rest /= tiff->block_counts[axis];
    }
    if (tiff->flips_rows)
        box.start[0] = raster->shape[0] - box.start[0] - box.extent[0];
    CLP_TRY(
        cli_source_read_with_holes(tiff->source, (int)rest, &box, NULL, tiff->stored, tiff->holes));
    arrange(tiff, (size_t)box.extent[0], (size_t)box.extent[1]);
    tiff->loaded = index;
    return CLPLACE_OK;
}

clplace_status cli_virtual_tiff_read(cli_virtual_tiff *tiff, uint64_t offset, size_t count,
                                     char *bytes)
{
    for (size_t done = 0, part; done < count; done += part) {
        const bool is_header = offset + done < tiff->header_size;
        const uint64_t at = offset + done - (is_header ? 0 : tiff->header_size);
        const size_t size = is_header ? tiff->header_size : tiff->block_size;
        if (!is_header && tiff->loaded != (int64_t)(at / size))
            CLP_TRY(load(tiff, (int64_t)(at / size)));
        part = MIN(count - done, size - at % size);
        memcpy(bytes + done, (is_header ? tiff->header : tiff->cells) + at % size, part);
    }
    return CLPLACE_OK;
}
