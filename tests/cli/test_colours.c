/* Palettes: the built-in maps, and colour files beside gdaldem. */
#include "cli/pictures.h"

#include "picture/colormap.h"

#include <gdal_utils.h>
#include <math.h>

static cli_colormap load(const char *text)
{
    cli_colormap map;
    write_text("colours.txt", text);
    assert_ok(cli_colormap_load(&map, "colours.txt"));
    return map;
}

static const char *const gdaldem_files[] = {
    "# heights\n354 white\n330.5:200:120:30:128\n300\t0\t0\t255\n310,aqua\nnv 0 0 0 0\n",
    "100% brown\n40% 10 200 30\n320 indigo\n0% violet\n",
    "300 red\n320.01 orange\n320.01 grey\n354 cyan\n",
    "# COLOR_MODEL = RGB\n300 0 0 255 320 0 255 0\n320 0 255 0 354 255 0 0\nB 0 0 0\nN 9 9 9\n",
};

/* Each of the ramp's cells is the very value of one byte. */
static void write_ramp(void)
{
    double values[255];
    for (int i = 0; i < 255; i++)
        values[i] = 300 + 54.0 * i / 254;
    GDALDatasetH ramp =
        GDALCreate(GDALGetDriverByName("GTiff"), "ramp.tif", 255, 1, 1, GDT_Float64, NULL);
    assert_gdal(GDALRasterIO(GDALGetRasterBand(ramp, 1), GF_Write, 0, 0, 255, 1, values, 255, 1,
                             GDT_Float64, 0, 0));
    GDALClose(ramp);
}

START_TEST(a_colour_file_gives_gdaldems_colours)
{
    write_ramp();
    write_text("colours.txt", gdaldem_files[_i / 2]);
    run_silently(
        test_format("filter calc --expr x --colormap colours.txt --stretch %s ramp.tif a.png",
                    _i % 2 ? "354,300" : "300,354"));
    translate("-expand rgba", "a.png", "ours.tif");
    GDALDEMProcessingOptions *options =
        GDALDEMProcessingOptionsNew((char *[]){"-alpha", NULL}, NULL);
    GDALDatasetH files[] = {raster_open("ramp.tif"), raster_open("ours.tif"), NULL};
    files[2] =
        GDALDEMProcessing("theirs.tif", files[0], "color-relief", "colours.txt", options, NULL);
    ck_assert_ptr_nonnull(files[2]);
    for (int band = 1; band <= 4; band++) {
        const array ours = raster_band(files[1], band);
        const array theirs = raster_band(files[2], band);
        /* gdaldem rounds up from 0.55. */
        for (int i = 0; i < 255; i++)
            ck_assert_ldouble_le(fabsl(array_get(ours, i) - array_get(theirs, i)), 1);
    }
    for (size_t i = 0; i < CLP_COUNT(files); i++)
        GDALClose(files[i]);
    GDALDEMProcessingOptionsFree(options);
}
END_TEST

START_TEST(a_colour_file_sets_the_range)
{
    make_hills();
    write_text("colours.txt", "-9999 0 0 0 0\n5 white\n30 255 0 0 100\n");
    const stretch range = run_noted(
        "filter slope + slope --colormap colours.txt dem.tif a.tif b.png", "the colour file");
    ck_assert(range.low == 5 && range.high == 30);
    assert_picture_of("b.png", "a.tif", range);
    assert_contains(run_clplace("filter slope --colormap colours.txt dem.tif c.tif").err,
                    "GTiff has not kept the alpha");
    write_text("colours.asc", "5 white\n30 red\n");
    assert_refused("filter slope --colormap colours.asc --overwrite dem.tif colours.asc", 1,
                   "it holds the colours");
}
END_TEST

static const char *const spellings[] = {
    "-0.5\t\t255\t0\t0\n1200\t0\t0\t255\t\nnv\t\t0\t0\t0\t0\n",
    "\xEF\xBB\xBF-0.5 255 0 0\r\n\r\n1200 0 0 255\r\n",
    "-0.5 RED # low\r1200 Blue",
    "Heights of 2024\nvalue,red,green,blue\n-0.5,255,0,0\n1200, 0, 0, 255,\n,,,\n",
    "\"Value\";\"R\";\"G\";\"B\"\n\"-0,5\";\"255\";\"0\";\"0\"\n1200,00;0;0;255\n",
    "\xE2\x88\x92"
    "0,5\t255.0\t0\t0\n1.2e3\t0\t0\t255\t255\n",
    "# QGIS Generated Color Map Export File\nINTERPOLATION:INTERPOLATED\n"
    "-0.5,255,0,0,255,-0,50 m\n1200,0,0,255,255,1 200 to 1 300 m\n",
    "-0.5 255:0:0\n1200 0:0:255\nnv 0:0:0\n-3.4028235e38 black\n",
};

static void assert_is_red_to_blue(cli_colormap map)
{
    const cli_range range = cli_colormap_range(&map);
    ck_assert_int_eq(map.count, 2);
    ck_assert(range.low == -0.5 && range.high == 1200);
    assert_same_bytes(cli_colormap_colour(&map, range, 1).channels, (uint8_t[]){255, 0, 0, 255}, 4);
    assert_same_bytes(cli_colormap_colour(&map, range, 255).channels, (uint8_t[]){0, 0, 255, 255},
                      4);
    cli_colormap_clear(&map);
}

START_TEST(a_colour_file_is_read_as_people_save_it)
{
    assert_is_red_to_blue(load(spellings[_i]));
}
END_TEST

START_TEST(a_colour_file_may_be_utf16)
{
    static const char text[] = "-0.5 red\r\n1200 blue\r\n";
    char wide[2 * sizeof text] = "\xFF\xFE";
    for (size_t i = 0; text[i]; i++)
        wide[2 + 2 * i] = text[i];
    test_write_file("colours.txt", wide, sizeof wide);
    cli_colormap map;
    assert_ok(cli_colormap_load(&map, "colours.txt"));
    assert_is_red_to_blue(map);
}
END_TEST

static const struct {
    const char *text, *message;
} unclear[] = {
    {"0 red\n1,200 0 0 255\n", "line 2: the comma in '1,200' may mark decimals or thousands"},
    {"0 red\n1 200 0 0 255 255\n", "line 2"},
    {"0 red\n5 0 0 256\n", "line 2: after '5' it needs a colour's name"},
    {"0 red\n5 0.2 0.2 1\n", "line 2"},
    {"0 red\n5 0 0\n", "line 2"},
    {"0 red\n5 0 0 255 half\n", "line 2"},
    {"0 pink\n5 red\n9 blue\n", "line 1"},
    {"O 255 0 0\n5 red\n9 blue\n", "line 1: 'O' is not a number"},
    {"0,5,255,0,0,255\n9,red\n", "line 1"},
    {"INTERPOLATION:DISCRETE\n0 red\n5 blue\n", "its interpolation is DISCRETE"},
    {"# COLOR_MODEL = HSV\n0 1 1 1 5 2 1 1\n", "is not RGB"},
    {",10,20,30,255\n5,red\n9,blue\n", "line 1: one of its fields is empty"},
    {"0;red\n5;;20;30;255\n", "line 2: one of its fields is empty"},
    {"0\t9\t9\t9\t255\n5\t\t20\t30\t255\n", "line 2: one of its fields is empty"},
    {"\t9\t9\t9\t255\n5\t10\t20\t30\t255\n", "line 1: one of its fields is empty"},
    {"0,red\n#N/A,0,255,0\n9,blue\n", "line 2: its value is a spreadsheet's error"},
    {"about 0,10,20,30,255\n5 red\n9 blue\n", "line 1"},
    {"nv red\n5 blue\n", "two or more lines"},
    {"", "two or more lines"},
};

START_TEST(an_unclear_colour_file_is_refused)
{
    cli_colormap map;
    write_text("colours.txt", unclear[_i].text);
    ck_assert_int_ne(cli_colormap_load(&map, "colours.txt"), CLPLACE_OK);
    assert_contains(clplace_error_message(), unclear[_i].message);
    cli_colormap_clear(&map);
}
END_TEST

/* It is close to the lightness that a reader sees, with or without all three kinds of cone. */
static int lightness_of(GDALColorTableH table, int byte)
{
    const GDALColorEntry *colour = GDALGetColorEntry(table, byte);
    return 3 * colour->c1 + 6 * colour->c2 + colour->c3;
}

START_TEST(the_built_in_maps_are_ordered_by_lightness)
{
    make_hills();
    run_silently("filter slope --colormap sequential + slope --colormap diverging + slope "
                 "--colormap gray --quiet dem.tif a.tif b.png c.tif");
    GDALDatasetH files[] = {raster_open("a.tif"), raster_open("b.png"), raster_open("c.tif")};
    GDALColorTableH tables[3];
    for (int i = 0; i < 3; i++)
        tables[i] = GDALGetRasterColorTable(GDALGetRasterBand(files[i], 1));
    ck_assert_ptr_null(tables[2]);
    for (int byte = 1; byte <= 247; byte += 8)
        ck_assert_int_lt(lightness_of(tables[0], byte), lightness_of(tables[0], byte + 8));
    for (int step = 0; step < 120; step += 8) {
        ck_assert_int_gt(lightness_of(tables[1], 128 - step), lightness_of(tables[1], 120 - step));
        ck_assert_int_gt(lightness_of(tables[1], 128 + step), lightness_of(tables[1], 136 + step));
    }
    ck_assert_int_gt(GDALGetColorEntry(tables[1], 1)->c3, GDALGetColorEntry(tables[1], 1)->c1);
    for (int i = 0; i < 3; i++)
        GDALClose(files[i]);
    assert_same_raster("a.tif", "c.tif");
    assert_same_raster("b.png", "c.tif");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_raster_test, NULL);
    tcase_add_loop_test(tests, a_colour_file_gives_gdaldems_colours, 0,
                        2 * CLP_COUNT(gdaldem_files));
    tcase_add_test(tests, a_colour_file_sets_the_range);
    add_table_test(tests, a_colour_file_is_read_as_people_save_it, spellings);
    tcase_add_test(tests, a_colour_file_may_be_utf16);
    add_table_test(tests, an_unclear_colour_file_is_refused, unclear);
    tcase_add_test(tests, the_built_in_maps_are_ordered_by_lightness);
}
