/* Uncompressed TIFFs that are large enough to be read past GDAL's cache. */
#include "cli/rasters.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    ROWS = 530,
    COLUMNS = 610,
    NODATA = 7,
    WRITTEN_ROWS = 256,
    LITTLE_ENDIAN_INTEGERS = 0,
    ENTRY_SIZE = 12
};

static const struct {
    GDALDataType type;
    const char *options;
} layouts[] = {
    [LITTLE_ENDIAN_INTEGERS] = {GDT_UInt16, "ENDIANNESS=LITTLE"},
    {GDT_Float32, "TILED=YES"},
    {GDT_Int16, "ENDIANNESS=BIG BLOCKYSIZE=48"},
    {GDT_Float64, "TILED=YES ENDIANNESS=BIG"},
    {GDT_UInt16, "NBITS=12"},
    {GDT_Float32, "TILED=YES SPARSE_OK=YES"},
};

/* A sparse file lacks the blocks below the written rows. */
static void make_input(int layout)
{
    static int32_t cells[ROWS * COLUMNS];
    for (int i = 0; i < ROWS * COLUMNS; i++)
        cells[i] = i % 4093;
    char **options = CSLTokenizeString(layouts[layout].options);
    const int rows = CSLFetchNameValue(options, "SPARSE_OK") ? WRITTEN_ROWS : ROWS;
    GDALDatasetH raster = GDALCreate(GDALGetDriverByName("GTiff"), "in.tif", COLUMNS, ROWS, 1,
                                     layouts[layout].type, options);
    CSLDestroy(options);
    GDALRasterBandH band = GDALGetRasterBand(raster, 1);
    assert_gdal(GDALSetRasterNoDataValue(band, NODATA));
    assert_gdal(
        GDALRasterIO(band, GF_Write, 0, 0, COLUMNS, rows, cells, COLUMNS, rows, GDT_Int32, 0, 0));
    GDALClose(raster);
}

static void assert_cells_are_those_that_gdal_caches(void)
{
    run_silently("filter maximum --size 1 in.tif out.tif");
    GDALDatasetH files[] = {raster_open("in.tif"), raster_open("out.tif")};
    const array given = raster_band(files[0], 1);
    const array got = raster_band(files[1], 1);
    for (int64_t i = 0; i < array_count(given); i++) {
        if (array_get(got, i) != array_get(given, i))
            ck_abort_msg("cell %d is %Lg", (int)i, array_get(got, i));
    }
    GDALClose(files[0]);
    GDALClose(files[1]);
}

START_TEST(each_layout_gives_the_cells_that_gdal_caches)
{
    make_input(_i);
    assert_cells_are_those_that_gdal_caches();
}
END_TEST

/* GDAL cannot write a FillOrder, so that takes the place of the PlanarConfiguration. */
START_TEST(bytes_that_start_with_their_lowest_bit_are_turned)
{
    static const uint8_t planar[] = {0x1c, 1, 3, 0, 1, 0, 0, 0, 1, 0};
    static const uint8_t fill_order[] = {0x0a, 1, 3, 0, 1, 0, 0, 0, 2, 0};
    make_input(LITTLE_ENDIAN_INTEGERS);
    uint8_t head[512];
    const int file = open("in.tif", O_RDWR | O_CLOEXEC);
    ck_assert(pread(file, head, sizeof head, 0) == sizeof head);
    uint8_t *entry = memmem(head, sizeof head, planar, sizeof planar);
    ck_assert_ptr_nonnull(entry);
    /* The entries stay in the order of their tags. */
    uint8_t *place = entry;
    for (; (place[-ENTRY_SIZE] | place[1 - ENTRY_SIZE] << 8) > 0x10a; place -= ENTRY_SIZE)
        memcpy(place, place - ENTRY_SIZE, ENTRY_SIZE);
    memset(place, 0, ENTRY_SIZE);
    memcpy(place, fill_order, sizeof fill_order);
    ck_assert(pwrite(file, head, sizeof head, 0) == sizeof head && close(file) == 0);
    assert_cells_are_those_that_gdal_caches();
}
END_TEST

START_TEST(a_cut_off_file_is_refused)
{
    make_input(_i);
    struct stat facts;
    ck_assert(stat("in.tif", &facts) == 0 && truncate("in.tif", facts.st_size / 2) == 0);
    assert_refused("filter maximum --size 1 in.tif out.tif", 1, "cut off");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_raster_test, NULL);
    add_table_test(tests, each_layout_gives_the_cells_that_gdal_caches, layouts);
    tcase_add_test(tests, bytes_that_start_with_their_lowest_bit_are_turned);
    add_table_test(tests, a_cut_off_file_is_refused, layouts);
}
