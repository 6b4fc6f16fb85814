/* Work grows with the cells. These tests count blocks that are decoded, and opens. */
#include "base/region.h"
#include "cli/folders.h"
#include "cli/mosaics.h"
#include "cli/opens.h"
#include "raster/unpacked.h"

enum {
    BANDS = 200,
    PAGES = 2,
    ROWS = 190,
    COLUMNS = 70
};

/* Like GDAL with many bands, it keeps only the block that it decoded last. */
typedef struct counter {
    cli_source base;
    int64_t last_block;
    int decoded;
} counter;

static int32_t cell_at(int band, const cli_box *box, int64_t i)
{
    const int64_t column = box->start[2] + i % box->extent[2];
    const int64_t row = box->start[1] + i / box->extent[2] % box->extent[1];
    const int64_t page = box->start[0] + i / box->extent[2] / box->extent[1];
    return (int32_t)(((page * ROWS + row) * COLUMNS + column) * BANDS + band);
}

static clplace_status read_counted(cli_source *source, int band, const cli_box *box,
                                   clplace_type type, void *cells)
{
    (void)type;
    counter *self = (counter *)source;
    const int64_t *block = source->raster.block;
    for (int64_t i = 0; i < cli_box_cells(box, 3); i++) {
        ((int32_t *)cells)[i] = cell_at(band, box, i);
        const int64_t place = cell_at(0, box, i) / BANDS;
        const int64_t corner =
            place - place / COLUMNS % ROWS % block[1] * COLUMNS - place % COLUMNS % block[2];
        self->decoded += corner != self->last_block;
        self->last_block = corner;
    }
    return CLPLACE_OK;
}

static void read_every_band(cli_source *source, cli_box box)
{
    const size_t count = (size_t)cli_box_cells(&box, 3);
    int32_t *cells = test_alloc(count * sizeof *cells);
    size_t wrong = 0;
    for (int band = 0; band < BANDS; band++) {
        assert_ok(source->format->read(source, band, &box, CLPLACE_INT32, cells));
        for (size_t i = 0; i < count; i++)
            wrong += cells[i] != cell_at(band, &box, (int64_t)i);
    }
    ck_assert_uint_eq(wrong, 0);
}

static const int64_t blocks[][2] = {{3, COLUMNS}, {16, 32}};

START_TEST(each_block_of_many_bands_is_decoded_once)
{
    static const cli_format format = {.read = read_counted};
    counter packed = {{&format,
                       "in",
                       {CLPLACE_INT32,
                        3,
                        {PAGES, ROWS, COLUMNS},
                        .band_count = BANDS,
                        .block = {0, blocks[_i][0], blocks[_i][1]},
                        .is_interleaved = true}},
                      .last_block = -1};
    const int64_t per_page =
        clp_divide_up(ROWS, blocks[_i][0]) * clp_divide_up(COLUMNS, blocks[_i][1]);
    cli_source *source;
    assert_ok(cli_unpack(&packed.base, ".", &source));
    read_every_band(source, (cli_box){{1, 5, 30}, {1, 4, 7}});
    ck_assert_int_lt(packed.decoded, per_page);
    read_every_band(source, (cli_box){{0, 61, 9}, {2, 110, 58}});
    read_every_band(source, cli_raster_whole(&source->raster));
    ck_assert_int_eq(packed.decoded, PAGES * per_page);
    ck_assert_str_eq(folder_listing(), "");
    cli_source_close(source);
}
END_TEST

START_TEST(interleaved_tiles_join_without_seams)
{
    make_whole(6, "50");
    translate("-srcwin 0 0 90 150 -co COMPRESS=LZW", "whole.tif", "a.tif");
    translate("-srcwin 90 0 120 150 -co TILED=YES -co BLOCKXSIZE=32 -co BLOCKYSIZE=32", "whole.tif",
              "b.tif");
    translate("-co INTERLEAVE=BAND", "whole.tif", "planar.tif");
    run_silently("filter minimum --size 5 planar.tif all.tif");
    run_silently(test_format("filter minimum --size 5 --quiet %s --output-dir out a.tif b.tif",
                             _i ? "--context whole.tif" : ""));
    build_vrt("", "out/a.tif out/b.tif", "joined.vrt");
    assert_same_raster("joined.vrt", "all.tif");
}
END_TEST

START_TEST(a_vrt_of_many_bands_is_read_by_the_blocks_of_its_tiles)
{
    GDALClose(raster_create("a.tif", GDT_Byte, 128, "TILED=YES BLOCKXSIZE=16 BLOCKYSIZE=32"));
    translate("-of VRT", "a.tif", "a.vrt");
    cli_source *source;
    assert_ok(cli_source_open("a.vrt", &source));
    const cli_raster *raster = &source->raster;
    ck_assert(raster->is_interleaved && raster->block[0] == 32 && raster->block[1] == 16);
    cli_source_close(source);
}
END_TEST

/* Eight tiles lie among many other files. The first is placed by a world file alone. */
static void write_large_folder(const char *world_file)
{
    make_whole(1, NULL);
    make_folder("tiles");
    for (int i = 0; i < 100; i++)
        write_text(test_format("tiles/%d.log", i), "");
    translate("-srcwin 0 0 8 8", "bare.tif", "tiles/t0.tif");
    write_text(world_file, "2\n0\n0\n-2\n1001\n4999\n");
    for (int i = 1; i < 8; i++)
        translate(test_format("-srcwin %d 0 8 8", 8 * i), "whole.tif",
                  test_format("tiles/t%d.tif", i));
}

static const struct {
    const char *world_file;
    bool needs_listing;
} sidecars[] = {{"tiles/t0.tfw", false},
                {"tiles/t0.TFW", false},
                {"tiles/T0.tfw", true},
                {"tiles/t0.Tfw", true}};

START_TEST(a_large_folder_is_not_listed_for_each_tile)
{
    write_large_folder(sidecars[_i].world_file);
    const int watch = opens_watch("tiles");
    run_silently("filter minimum --size 3 --quiet --output-dir out tiles");
    ck_assert((opens_count(watch) >= 8) == sidecars[_i].needs_listing);
    double transform[6];
    GDALDatasetH output = raster_open("out/t0.tif");
    assert_gdal(GDALGetGeoTransform(output, transform));
    ck_assert_double_eq(transform[0], 1000);
    GDALClose(output);
}
END_TEST

START_TEST(a_tile_opens_no_distant_tile_of_its_mosaic)
{
    write_large_folder("tiles/t0.tfw");
    build_vrt("", "tiles/t1.tif tiles/t2.tif tiles/t3.tif tiles/t4.tif tiles/t5.tif", "all.vrt");
    const int near = opens_watch("tiles/t3.tif");
    const int far = opens_watch("tiles/t5.tif");
    run_silently("filter minimum --size 3 --context all.vrt --output-dir out tiles/t2.tif");
    ck_assert_int_gt(opens_count(near), 0);
    ck_assert_int_eq(opens_count(far), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_raster_test, NULL);
    add_table_test(tests, each_block_of_many_bands_is_decoded_once, blocks);
    tcase_add_test(tests, a_vrt_of_many_bands_is_read_by_the_blocks_of_its_tiles);
    tcase_add_loop_test(tests, interleaved_tiles_join_without_seams, 0, 2);
    add_table_test(tests, a_large_folder_is_not_listed_for_each_tile, sidecars);
    tcase_add_test(tests, a_tile_opens_no_distant_tile_of_its_mosaic);
}
