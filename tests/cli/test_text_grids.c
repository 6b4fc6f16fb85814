/* Missing cells in Esri, GRASS, XYZ and CSV grids: alone, in archives and as tiles. */
#include "cli/mosaics.h"
#include "formats/georeference.h"

#include <float.h>
#include <math.h>
#include <unistd.h>

#define ESRI "ncols 3\nnrows 2\nxllcorner 10\nyllcorner 20\ncellsize 1\n"
#define GRASS "north: 22\nsouth: 20\neast: 13\nwest: 10\nrows: 2\ncols: 3\n"
#define CELLS(hole) "1.5 2.25 3\n4 " hole " 6\n"
#define NORTH(s) "10.5" s "21.5" s "1.5\n11.5" s "21.5" s "2.25\n12.5" s "21.5" s "3\n"
#define SOUTH(s, middle) "10.5" s "20.5" s "4\n" middle "12.5" s "20.5" s "6\n"
#define POINTS(s, hole) NORTH(s) SOUTH(s, "11.5" s "20.5" s hole "\n")

/* Each grid here has these cells. */
static const float right[] = {1.5F, 2.25F, 3, 4, NAN, 6};

static void assert_cells(const char *path, const float *expected)
{
    cli_source *source;
    assert_ok(cli_source_open(path, &source));
    ck_assert(cli_raster_fits(&source->raster, (cli_rectangle){0, 0, 2, 3}, CLPLACE_FLOAT32));
    const cli_box whole = cli_raster_whole(&source->raster);
    float cells[6];
    uint8_t holes[6];
    assert_ok(cli_source_read_with_holes(source, 0, &whole, NULL, cells, holes));
    for (int i = 0; i < 6; i++)
        ck_assert_msg(holes[i] ? isnan(expected[i]) : cells[i] == expected[i], "%s: cell %d", path,
                      i);
    ck_assert(source->raster.bands->nodata.is_set);
    cli_source_close(source);
}

static void assert_place(const char *path, const double expected[6])
{
    cli_source *source;
    cli_georeference found;
    assert_ok(cli_source_open(path, &source));
    assert_ok(cli_georeference_read(source, &found));
    for (int i = 0; i < 6; i++)
        ck_assert_double_eq_tol(found.grid.transform[i], expected[i], 1e-5);
    cli_georeference_clear(&found);
    cli_source_close(source);
}

static void assert_is_right(const char *path)
{
    assert_cells(path, right);
    assert_place(path, (double[]){10, 1, 0, 22, 0, -1});
}

static void assert_unreadable(const char *path, const char *part)
{
    cli_source *source;
    ck_assert_msg(cli_source_open(path, &source) != CLPLACE_OK, "no '%s'", part);
    assert_contains(clplace_error_message(), part);
}

START_TEST(every_word_for_a_missing_cell_is_a_hole)
{
    static const char *const words[] = {"nan",  "-NaN", "-nan(ind)", "-1.#IND00", "1.#QNAN",
                                        "*",    "NA",   "n/a",       "<NA>",      "null",
                                        "NULL", "None", "NoData",    "#N/A"};
    for (size_t i = 0; i < CLP_COUNT(words); i++) {
        const char *word = words[i];
        const char *const texts[] = {test_format(ESRI CELLS("%s"), word),
                                     test_format(ESRI "NODATA_value -9999\n" CELLS("%s"), word),
                                     test_format(ESRI "NODATA_value %s\n" CELLS("%s"), word, word),
                                     test_format(GRASS CELLS("%s"), word),
                                     test_format(GRASS "null: %s\n" CELLS("%s"), word, word),
                                     test_format(POINTS(" ", "%s"), word),
                                     test_format("x,y,z\n" POINTS(",", "%s"), word)};
        for (size_t k = 0; k < CLP_COUNT(texts); k++) {
            write_text("a.txt", texts[k]);
            assert_is_right("a.txt");
        }
        write_text("a.txt", test_format(GRASS "%s 0 3\n4 5 6.5\n", word));
        assert_cells("a.txt", (float[]){NAN, 0, 3, 4, 5, 6.5F});
    }
}
END_TEST

static const char *const spellings[] = {
    GRASS "null: void\ntype: float\n" CELLS("void"),
    GRASS "null: -1\nmultiplier: 0.25\n6 9 12\n16 -1 24\n",
    "\xEF\xBB\xBFNORTH:22\r\nsouth : 19:60N\r\neast :13E\r\nwest: 9:59:60E\r\nrows: 2\r\n"
    "cols: 3\r\n1,5 2,25 3\r\n4 * 6",
    POINTS(",", ""),
    POINTS("\t", ""),
    POINTS(" , ", "NA"),
    "# x y z\n" POINTS("   ", "nan") "# the end\n",
    NORTH(" ") SOUTH(" ", ""),
    SOUTH(",", "") NORTH(","),
    "Survey of 2024,,\n\nEasting (m),Northing (m),Height (m)\nm,m,m\n" POINTS(",", "") ",,\n",
    "\xEF\xBB\xBF\"x\",\"y\",\"z\"\r\n\"10.5\",\"21.5\",\"1.5\"\r\n\"10.5\",\"20.5\",\"4\"\r\n"
    "\"11.5\",\"21.5\",\"2.25\"\r\n\"11.5\",\"20.5\",\"\"\r\n\"12.5\",\"21.5\",\"3\"\r\n"
    "\"12.5\",\"20.5\",\"6\"",
    "sep=;\nX;Y;H\xF6he\n12,5;20,5;6\n10,5;21,5;1,5\n12,5;21,5;3\n10,5;20,5;4\n11,5;21,5;2,25\n",
    "10,5 21,5 1,5\n11,5 21,5 2,25\n12,5 21,5 3\n10,5 20,5 4\n12,5 20,5 6\n",
    ",lat,lon,rain\n0,21.5,10.5,1.5\n1,21.5,11.5,2.25\n2,21.5,12.5,3\n3,20.5,10.5,4\n"
    "4,20.5,11.5,\n5,20.5,12.5,6\n",
    "east,north,z,note\n10.5,21.5,1.5,\"a, b\"\n11.5,21.5,2.25\n12.5,21.5,3,c\n" SOUTH(",", ""),
};

static void write_utf16(const char *path, const char *text)
{
    text += strspn(text, "\xEF\xBB\xBF");
    char *wide = test_alloc(2 * strlen(text) + 2);
    memcpy(wide, (const char[]){'\xFF', '\xFE'}, 2);
    for (size_t i = 0; text[i]; i++)
        memcpy(wide + 2 + 2 * i, (const char[]){text[i], 0}, 2);
    test_write_file(path, wide, 2 * strlen(text) + 2);
}

START_TEST(a_grid_as_people_save_it_gives_the_clean_result)
{
    for (size_t i = 0; i < CLP_COUNT(spellings); i++) {
        write_text("a.txt", spellings[i]);
        assert_is_right("a.txt");
        write_utf16("a.txt", spellings[i]);
        assert_is_right("a.txt");
    }
}
END_TEST

START_TEST(the_header_of_a_raster_beside_it_changes_nothing)
{
    static const char *const headers[] = {
        "ENVI\nsamples = 2\nlines = 2\nbands = 1\ndata type = 1\n", "NROWS 2\nNCOLS 2\nNBITS 8\n"};
    static const char *const names[] = {"a.csv", "a.txt"};
    for (size_t i = 0; i < CLP_COUNT(headers) * CLP_COUNT(names); i++) {
        write_text("a.hdr", headers[i / 2]);
        write_text(names[i % 2], "Survey\n\nx;y;z\n" POINTS(";", "NA"));
        assert_is_right(names[i % 2]);
    }
}
END_TEST

START_TEST(rounded_coordinates_lie_on_their_grid)
{
    const char *text = "";
    for (int i = 0; i < 400; i++)
        text = test_format("%s%.5f %.5f 7\n", text, 8 + i % 200 / 3600.0, 47 - (i >= 200) / 3600.0);
    write_text("a.xyz", text);
    assert_place("a.xyz",
                 (double[]){8 - 1 / 7200.0, 1 / 3600.0, 0, 47 + 1 / 7200.0, 0, -1 / 3600.0});
}
END_TEST

START_TEST(a_hole_rounds_no_whole_number)
{
    write_text("a.asc", ESRI "16777217 2 3\n4 * 6\n");
    cli_source *source;
    assert_ok(cli_source_open("a.asc", &source));
    ck_assert_int_eq(source->raster.type, CLPLACE_FLOAT64);
    cli_source_close(source);
}
END_TEST

static const struct {
    const char *word;
    double value;
} extremes[] = {{"inf", INFINITY},
                {"-inf", -INFINITY},
                {"Infinity", INFINITY},
                {"+Inf", INFINITY},
                {"1.#INF", INFINITY},
                {"-1.#INF00e+000", -INFINITY},
                {"1e39", 1e39},
                {"-1.79769313486232E+308", -DBL_MAX},
                {"1e-50", 1e-50},
                {"1.2345e-44", 1.2345e-44},
                {"2147483649", 2147483649},
                {"-9007199254740991", 1 - 0x1p53},
                {"16777217", 16777217},
                {"980123.456", 980123.456}};

static void assert_doubles(const char *path, int index, double expected, bool is_hole)
{
    cli_source *source;
    assert_ok(cli_source_open(path, &source));
    ck_assert_int_eq(source->raster.type, CLPLACE_FLOAT64);
    const cli_box whole = cli_raster_whole(&source->raster);
    double cells[6];
    uint8_t holes[6];
    assert_ok(cli_source_read_with_holes(source, 0, &whole, NULL, cells, holes));
    ck_assert_msg(cells[index] == expected, "%.17g became %.17g", expected, cells[index]);
    for (int i = 0; i < 6; i++)
        ck_assert_int_eq(holes[i], is_hole && i == index);
    cli_source_close(source);
}

START_TEST(a_number_that_float32_would_change_keeps_its_value)
{
    const char *word = extremes[_i].word;
    const char *const texts[] = {test_format(ESRI CELLS("%s"), word),
                                 test_format(ESRI "NODATA_value -9999\n" CELLS("%s"), word),
                                 test_format(GRASS "type: float\n" CELLS("%s"), word),
                                 test_format(POINTS(" ", "%s"), word),
                                 test_format("x,y,z\n" POINTS(",", "%s"), word)};
    for (size_t i = 0; i < CLP_COUNT(texts); i++) {
        write_text("a.txt", texts[i]);
        ck_assert_int_eq(CPLCopyFile(test_format("/vsizip/%zu.zip/a.txt", i), "a.txt"), 0);
        assert_doubles("a.txt", 4, extremes[_i].value, false);
        assert_doubles(test_format("/vsizip/%zu.zip/a.txt", i), 4, extremes[_i].value, false);
    }
    write_text("a.txt", test_format(ESRI "%s 2.5 3\n4 5 6\n", word));
    assert_doubles("a.txt", 0, extremes[_i].value, false);
    if (fabs(extremes[_i].value) > FLT_MAX) {
        write_text("a.txt", test_format(ESRI "NODATA_value %s\n" CELLS("%s"), word, word));
        assert_doubles("a.txt", 4, extremes[_i].value, true);
    }
}
END_TEST

static const struct {
    const char *text;
    clplace_type type;
} roundings[] = {
    {ESRI CELLS("8848.123456789"), CLPLACE_FLOAT32},
    {ESRI CELLS("100000.1"), CLPLACE_FLOAT32},
    {ESRI CELLS("1.2345e20"), CLPLACE_FLOAT32},
    {ESRI CELLS("1.401298e-45"), CLPLACE_FLOAT32},
    {ESRI CELLS("100000.1015625"), CLPLACE_FLOAT32},
    {ESRI "nodata_value -99999999\n" CELLS("-99999999"), CLPLACE_FLOAT32},
    {ESRI "nodata_value 9223372036854775807\n" CELLS("9223372036854775807"), CLPLACE_FLOAT32},
    {ESRI "nodata_value -9999\n47.0000001 47.0000002 47\n47 47 -9999\n", CLPLACE_FLOAT64},
};

START_TEST(only_a_rounding_that_matters_makes_doubles)
{
    write_text("a.asc", roundings[_i].text);
    cli_source *source;
    assert_ok(cli_source_open("a.asc", &source));
    ck_assert_int_eq(source->raster.type, roundings[_i].type);
    cli_source_close(source);
}
END_TEST

START_TEST(a_nodata_at_the_end_of_a_type_may_have_fewer_digits)
{
    write_text("a.asc", ESRI "nodata_value -3.4028235e38\n980123.456 2 3\n4 -3.40282e+38 6\n");
    assert_doubles("a.asc", 4, -3.4028235e38, true);
    write_text("a.xyz", POINTS(" ", "-1.7976931348623157e308"));
    write_text("a.xyz.aux.xml",
               "<PAMDataset><PAMRasterBand band=\"1\"><NoDataValue>"
               "-1.79769313486232E+308</NoDataValue></PAMRasterBand></PAMDataset>");
    assert_doubles("a.xyz", 4, -DBL_MAX, true);
}
END_TEST

START_TEST(a_vrt_clamps_no_cell_of_a_tile)
{
    write_text("a.asc", ESRI CELLS("-inf"));
    build_vrt("", "a.asc", "a.vrt");
    run_silently("filter minimum --size 1 a.vrt a.tif");
    GDALDatasetH raster = raster_open("a.tif");
    ck_assert(array_get(raster_band(raster, 1), 4) == -INFINITY);
    GDALClose(raster);

    write_text("a.asc", ESRI CELLS("1e39"));
    assert_refused("filter minimum --size 1 a.vrt b.tif", 1,
                   "it holds 1e+39, which the VRT's type");
    write_text("a.asc", ESRI "1 2 3\n4 5000000001 6\n");
    build_vrt("", "a.asc", "a.vrt");
    assert_refused("filter minimum --size 1 a.vrt b.tif", 1, "the VRT's type, int32, cannot");
    build_vrt("-oo DATATYPE=Float64", "a.asc", "a.vrt");
    assert_doubles("a.vrt", 4, 5000000001, false);
}
END_TEST

START_TEST(text_gets_no_number_that_would_be_misread)
{
    static const char *const names[] = {"b.asc", "b.xyz", "b.csv"};
    for (size_t i = 0; i < CLP_COUNT(names); i++) {
        const char *line = test_format("filter minimum --size 1 a.asc %s", names[i]);
        write_text("a.asc", ESRI CELLS("-inf"));
        assert_refused(line, 2, "cannot hold -inf");
        write_text("a.asc", ESRI CELLS("1e39"));
        assert_refused(line, 2, "cannot hold 1e+39");
        write_text("a.asc", ESRI "nodata_value -inf\n" CELLS("-inf"));
        run_silently(line);
        ck_assert_ptr_null(strstr(test_read_file(names[i], NULL), "inf"));
        assert_is_right(names[i]);
        ck_assert_int_eq(remove(names[i]), 0);
        write_text("a.asc", ESRI "nodata_value -1e300\n" CELLS("-1e300"));
        run_silently(line);
        GDALDatasetH raster = raster_open(names[i]);
        ck_assert_mem_eq(raster_holes(raster, 1), "\0\0\0\0\1\0", 6);
        GDALClose(raster);
        ck_assert_int_eq(remove(names[i]), 0);
        write_text("a.asc", ESRI "-980123.456 2 3\n4 5000000001 6\n");
        run_silently(line);
        assert_doubles(names[i], 0, -980123.456, false);
        assert_doubles(names[i], 4, 5000000001, false);
    }
}
END_TEST

START_TEST(fewer_digits_in_a_table_are_those_of_the_float64)
{
    write_text("a.asc", ESRI CELLS("980123.456789"));
    run_silently("filter minimum --size 1 --co DECIMAL_PRECISION=3 a.asc b.xyz");
    assert_doubles("b.xyz", 4, 980123.457, false);
    run_silently("filter minimum --size 1 --co SIGNIFICANT_DIGITS=10 a.asc b.csv");
    assert_doubles("b.csv", 4, 980123.4568, false);
}
END_TEST

static const struct {
    const char *text;
    const char *message;
} refused[] = {
    {ESRI CELLS("1e999"), "line 7: '1e999' is beyond the range of float64"},
    {ESRI "nodata_value -2e308\n" CELLS("5"), "line 6: '-2e308' is beyond the range"},
    {POINTS(",", "1e-999"), "line 5: '1e-999' is beyond the range of float64"},
    {POINTS(" ", "9007199254740993"), "line 5: '9007199254740993' has more digits than float64"},
    {GRASS CELLS("1.#INFO"), "line 8: '1.#INFO' is not a number"},
    {GRASS "multiplier: 1e300\n" CELLS("1e9"), "line 9: '1e9' times the multiplier is beyond"},
    {GRASS "null: 10\nmultiplier: 2\n" CELLS("5"),
     "line 10: '5' times the multiplier is the value"},
    {GRASS CELLS("sea"), "line 8: 'sea' is not a number"},
    {GRASS "1 2 3\n4 5\n", "the file is cut off: its header claims 2 rows of 3 cells"},
    {GRASS "1.25 2.25 3.25\n4.25 5.25 6.2", "line 8: the file is cut off"},
    {"north: 2\nrows: 1\ncols: 1\n5\n", "needs north, south, east and west"},
    {ESRI "nodata_value sea\n" CELLS("sea"), "line 6: 'sea' is not a number"},
    {POINTS(" ", "sea"), "line 5: 'sea' is not a number"},
    {"x,y,z\n" POINTS(",", "#DIV/0!"), "line 6: '#DIV/0!' is not a number"},
    {"x,y,z\nNA,21.5,sea\n" POINTS(",", ""), "line 2: its x, 'NA', is not a number"},
    {NORTH(",") "#REF!,20.5,4\n", "line 4: its x, '#REF!', is not a number"},
    {"x;y;z\n1.000,5;2.000,5;3\n", "line 2: its x, '1.000,5', is not a number"},
    {POINTS(",", "1,250"), "line 5: its number of fields is 4, and that of the first row is 3"},
    {POINTS(",", "\"1,250\""), "line 5: '1,250' has ',' where earlier cells have '.'"},
    {"0;1;998\n1;1;1.002\n0;0;5\n1;0;6\n", "the '.' in its cells may separate thousands"},
    {"0,1,\"1,250\"\n1,1,\"1,002\"\n", "the ',' in its cells may separate thousands"},
    {NORTH(" ") "10.5 20.5 4\n11.5 20", "the file is cut off: line 5"},
    {NORTH(",") "10.5,20.5,\"4", "the file is cut off: line 4 ends within quotes"},
    {NORTH(" ") "10.5 20.5 4\n", "the file is cut off: it lacks no point but those"},
    {"0 0 1\n0 1 2\n1 0 3\n1 1 4\n2 0 5\n", "the file is cut off"},
    {POINTS(" ", "5") "11.5 20.5 7\n", "lines 5 and 7 give one point two values"},
    {"0 0 1\n1 0 1\n2 0 1\n3.4 0 1\n4 0 1\n5 0 1\n6 0 1\n", "line 4: its x, 3.4, is off the grid"},
    {"0 0 1\n1 1 1\n2 2 1\n", "its points are scattered"},
    {"0 0 1\n1 0 1\n2 0 1\n2000000000 0 1\n", "scattered over 1 rows of 2000000001 cells"},
    {"x,y,rain,snow\n0,0,1,2\n1,0,1,2\n", "line 1: the header does not show which column"},
    {"x,y,elev_error,dem\n0,0,1,2\n1,0,1,2\n", "the header does not show which column"},
    {"x,y,z\n", "it holds no rows of x, y and z"},
    {"1 2 3\n", "only one point"},
};

START_TEST(a_word_within_a_name_does_not_pick_the_column)
{
    static const char *const headers[] = {"x,y,z_error,Height (m)\n", "col1,col2,z_err,z\n",
                                          "x_utm,y_utm,sigma_z,POINT_Z\n", "x,y,north_wind,z_m\n"};
    for (size_t i = 0; i < CLP_COUNT(headers); i++) {
        const char *text = headers[i];
        for (int k = 0; k < 6; k++)
            text = test_format("%s%g,%g,9,%g\n", text, 10.5 + k % 3, k < 3 ? 21.5 : 20.5, right[k]);
        write_text("a.csv", text);
        assert_is_right("a.csv");
    }
}
END_TEST

START_TEST(a_doubtful_grid_is_refused_with_its_cause)
{
    for (size_t i = 0; i < CLP_COUNT(refused); i++) {
        write_text("a.csv", refused[i].text);
        assert_unreadable("a.csv", refused[i].message);
    }
}
END_TEST

/* GDAL reads tar files, but writes none. */
static void write_tar(const char *path, const char *text, size_t kept)
{
    char *bytes = test_alloc(512 + kept);
    memset(bytes, 0, 512);
    (void)sprintf(bytes, "a.txt");
    for (int field = 100; field < 124; field += 8)
        (void)sprintf(bytes + field, "0000644");
    (void)sprintf(bytes + 124, "%011zo", strlen(text));
    (void)sprintf(bytes + 136, "00000000000");
    (void)sprintf(bytes + 148, "0000000");
    bytes[156] = '0';
    memcpy(bytes + 512, text, kept);
    test_write_file(path, bytes, 512 + kept);
}

static const char *const kinds[] = {ESRI CELLS("nan"), GRASS CELLS("*"), POINTS(",", "NA")};

START_TEST(an_archive_changes_nothing)
{
    write_text("a.txt", kinds[_i]);
    ck_assert_int_eq(CPLCopyFile("/vsizip/a.zip/a.txt", "a.txt"), 0);
    ck_assert_int_eq(CPLCopyFile("/vsigzip/a.txt.gz", "a.txt"), 0);
    write_tar("a.tar", kinds[_i], strlen(kinds[_i]));
    assert_is_right("/vsizip/a.zip/a.txt");
    assert_is_right("/vsigzip/a.txt.gz");
    assert_is_right("a.txt.gz");
    assert_is_right("/vsitar/a.tar/a.txt");
    assert_unreadable("a.zip", "name a raster in it, as in '/vsizip/a.zip/a.txt'");
    assert_unreadable("a.tar", "name a raster in it, as in '/vsitar/a.tar/a.txt'");
}
END_TEST

START_TEST(an_archive_is_refused_with_the_name_of_its_largest_raster)
{
    write_text("notes.txt", "No cells.\n");
    ck_assert_int_eq(CPLCopyFile("/vsizip/a.zip/notes.txt", "notes.txt"), 0);
    ck_assert_int_eq(CPLCopyFile("notes.zip", "a.zip"), 0);
    assert_unreadable("notes.zip", "an archive of no raster");
    write_text("small.asc", kinds[0]);
    GDALClose(raster_create("dem.tif", GDT_Float32, 1, ""));
    ck_assert_int_eq(CPLCopyFile("/vsizip/a.zip/small.asc", "small.asc"), 0);
    ck_assert_int_eq(CPLCopyFile("/vsizip/a.zip/tiles/dem.tif", "dem.tif"), 0);
    assert_unreadable("a.zip", "'/vsizip/a.zip/tiles/dem.tif'");
    ck_assert_int_eq(CPLCopyFile("/vsigzip/dem.tif.gz", "dem.tif"), 0);
    assert_unreadable("dem.tif.gz", "'/vsigzip/dem.tif.gz'");
}
END_TEST

/* What is left of these would be a whole grid. */
START_TEST(a_cut_off_archive_is_refused)
{
    write_tar("a.tar", POINTS(" ", "5"), strlen(NORTH(" ")));
    assert_unreadable("/vsitar/a.tar/a.txt", "cut off");

    FILE *file = fopen("a.xyz", "w");
    for (int i = 0; i < 9000; i++)
        (void)fprintf(file, "0 %d %d\n", i, i * i % 997);
    ck_assert_int_eq(fclose(file), 0);
    ck_assert_int_eq(CPLCopyFile("/vsigzip/a.xyz.gz", "a.xyz"), 0);
    ck_assert_int_eq(CPLCopyFile("b.xyz.gz", "a.xyz.gz"), 0);
    ck_assert_int_eq(truncate("b.xyz.gz", 20000), 0);
    assert_unreadable("b.xyz.gz", "archive is cut off");
}
END_TEST

/* GDAL cannot build a VRT of every such tile, so it sees a clean one first. */
static const struct {
    const char *clean, *saved;
} tiles[] = {
    {ESRI CELLS("5"), ESRI CELLS("NA")},
    {ESRI "nodata_value -9999\n" CELLS("5"), ESRI "nodata_value -9999\n" CELLS("null")},
    {GRASS CELLS("5"), GRASS CELLS("*")},
    {POINTS(",", "5"), "\"x\";\"y\";\"z\"\n" POINTS(";", "")},
    {POINTS(" ", "5"), NORTH(" ") SOUTH(" ", "")},
};

START_TEST(a_tile_of_a_vrt_has_the_same_holes)
{
    write_text("a.txt", tiles[_i].clean);
    build_vrt("", "a.txt", "a.vrt");
    build_vrt("", "a.vrt", "nested.vrt");
    warp("-of VRT -to SRC_METHOD=GEOTRANSFORM", "a.txt", "warped.vrt");
    write_text("a.txt", tiles[_i].saved);
    assert_is_right("a.vrt");
    assert_is_right("nested.vrt");
    if (_i != 3)
        assert_is_right("warped.vrt");
}
END_TEST

START_TEST(a_vrt_keeps_the_order_of_rows_that_it_was_made_for)
{
    write_text("a.xyz", SOUTH(" ", "") NORTH(" "));
    translate("-of VRT", "a.xyz", "a.vrt");
    assert_cells("a.vrt", (float[]){4, NAN, 6, 1.5F, 2.25F, 3});
    assert_place("a.vrt", (double[]){10, 1, 0, 20, 0, 1});
}
END_TEST

START_TEST(the_holes_of_a_large_tile_stay_in_place)
{
    enum {
        ROWS = 270,
        COLUMNS = 300,
        STEP = 97
    };
    FILE *file = fopen("a.asc", "w");
    (void)fprintf(file, "north: 1\nsouth: 0\neast: 1\nwest: 0\nrows: %d\ncols: %d\n", ROWS,
                  COLUMNS);
    uint8_t *expected = test_alloc((size_t)ROWS * COLUMNS);
    for (int i = 0; i < ROWS * COLUMNS; i++) {
        expected[i] = i % STEP == 1;
        (void)fputs(expected[i] ? "*\n" : "0\n", file);
    }
    ck_assert_int_eq(fclose(file), 0);
    build_vrt("", "a.asc", "a.vrt");
    cli_source *source;
    assert_ok(cli_source_open("a.vrt", &source));
    const cli_box whole = cli_raster_whole(&source->raster);
    uint8_t *holes = test_alloc((size_t)ROWS * COLUMNS);
    assert_ok(source->format->read_mask(source, 0, &whole, holes));
    assert_same_bytes(holes, expected, (size_t)ROWS * COLUMNS);
    cli_source_close(source);
}
END_TEST

static void assert_minima(const char *path, const double *expected)
{
    GDALDatasetH raster = raster_open(path);
    const array cells = raster_band(raster, 1);
    const uint8_t *holes = raster_holes(raster, 1);
    for (int i = 0; i < 3; i++)
        ck_assert_msg(holes[i] ? isnan(expected[i]) : array_get(cells, i) == expected[i],
                      "%s: cell %d", path, i);
    GDALClose(raster);
}

#define ROW(west, east) "north: 1\nsouth: 0\neast: " east "\nwest: " west "\nrows: 1\ncols: 3\n"
#define MINIMUM "filter minimum --size 3 --format GTiff "

/* The tile with a hole is float32, while the other and the VRT are int32. */
START_TEST(whole_numbers_with_holes_are_a_context)
{
    write_text("a.asc", ROW("0", "3") "5 6 7\n");
    write_text("b.asc", ROW("3", "6") "* 8 9\n");
    build_vrt("", "a.asc b.asc", "m.vrt");
    const char *const runs[] = {"--context m.vrt b.asc a.asc", "--overwrite a.asc b.asc"};
    for (size_t i = 0; i < CLP_COUNT(runs); i++) {
        const test_process run = run_clplace(test_format(MINIMUM "--output-dir out %s", runs[i]));
        ck_assert_msg(run.status == 0, "%s", run.err);
        assert_minima("out/a.tif", (double[]){5, 5, 6});
        assert_minima("out/b.tif", (double[]){NAN, 8, 8});
    }
    write_text("b.asc", ROW("3", "6") "sea 8 9\n");
    assert_refused(MINIMUM "--context m.vrt a.asc c.tif", 1,
                   "b.asc': line 7: 'sea' is not a number");
}
END_TEST

START_TEST(a_tile_is_read_only_where_it_is_needed)
{
    write_text("a.asc", ROW("0", "3") "5 6 7\n");
    write_text("far.asc", ROW("900", "903") "sea 8 9\n");
    build_vrt("", "a.asc far.asc", "m.vrt");
    run_silently(MINIMUM "--context m.vrt a.asc out.tif");
    assert_minima("out.tif", (double[]){5, 5, 6});
}
END_TEST

START_TEST(the_other_columns_of_a_table_are_not_overwritten)
{
    static const char table[] = "x,y,z,name\n0,0,1,a\n1,0,2,b\n0,1,3,c\n1,1,4,d\n";
    write_text("a.csv", table);
    assert_refused("filter minimum --size 3 --overwrite a.csv a.csv", 1,
                   "more columns than x, y and z");
    ck_assert_str_eq(test_read_file("a.csv", NULL), table);
    run_silently("filter minimum --size 3 a.csv b.csv");
    run_silently("filter minimum --size 3 --overwrite b.csv b.csv");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_raster_test, NULL);
    tcase_add_test(tests, every_word_for_a_missing_cell_is_a_hole);
    tcase_add_test(tests, a_grid_as_people_save_it_gives_the_clean_result);
    tcase_add_test(tests, the_header_of_a_raster_beside_it_changes_nothing);
    tcase_add_test(tests, rounded_coordinates_lie_on_their_grid);
    tcase_add_test(tests, a_hole_rounds_no_whole_number);
    add_table_test(tests, a_number_that_float32_would_change_keeps_its_value, extremes);
    add_table_test(tests, only_a_rounding_that_matters_makes_doubles, roundings);
    tcase_add_test(tests, a_nodata_at_the_end_of_a_type_may_have_fewer_digits);
    tcase_add_test(tests, a_vrt_clamps_no_cell_of_a_tile);
    tcase_add_test(tests, text_gets_no_number_that_would_be_misread);
    tcase_add_test(tests, fewer_digits_in_a_table_are_those_of_the_float64);
    tcase_add_test(tests, a_word_within_a_name_does_not_pick_the_column);
    tcase_add_test(tests, a_doubtful_grid_is_refused_with_its_cause);
    add_table_test(tests, an_archive_changes_nothing, kinds);
    tcase_add_test(tests, an_archive_is_refused_with_the_name_of_its_largest_raster);
    tcase_add_test(tests, a_cut_off_archive_is_refused);
    add_table_test(tests, a_tile_of_a_vrt_has_the_same_holes, tiles);
    tcase_add_test(tests, a_vrt_keeps_the_order_of_rows_that_it_was_made_for);
    tcase_add_test(tests, the_holes_of_a_large_tile_stay_in_place);
    tcase_add_test(tests, whole_numbers_with_holes_are_a_context);
    tcase_add_test(tests, a_tile_is_read_only_where_it_is_needed);
    tcase_add_test(tests, the_other_columns_of_a_table_are_not_overwritten);
}
