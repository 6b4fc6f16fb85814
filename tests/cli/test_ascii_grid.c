/* ASCII grids as editors and spreadsheets save them. */
#include "cli/mosaics.h"
#include "formats/words.h"

#include <math.h>

#define COPY "filter maximum --size 1 in.asc out.tif"
#define HEADER "ncols 3\nnrows 2\nxllcorner 100.5\nyllcorner 200\ncellsize 0.5\n"
#define PLAIN "ncols 3\nnrows 2\nxllcorner 100\nyllcorner 200\ncellsize 1\n"
#define CLEAN HEADER "NODATA_value -9999\n1.5 -2.25 3\n4 -9999 6.125\n"

static void assert_reads_as_clean(void)
{
    run_silently(COPY);
    GDALDatasetH raster = raster_open("out.tif");
    float cells[] = {1.5F, -2.25F, 3, 4, -9999, 6.125F};
    assert_same_array(raster_band(raster, 1), (array){CLPLACE_FLOAT32, 2, {2, 3}, cells});
    ck_assert_mem_eq(raster_holes(raster, 1), "\0\0\0\0\1\0", 6);
    double transform[6];
    assert_gdal(GDALGetGeoTransform(raster, transform));
    ck_assert(transform[0] == 100.5 && transform[1] == 0.5 && transform[3] == 201);
    GDALClose(raster);
}

static const char *const spellings[] = {
    CLEAN,
    "\xEF\xBB\xBF" CLEAN,
    "\n\n  " CLEAN "\n\n\x1A",
    "NCOLS 3\r\nNROWS 2\r\nXLLCORNER 100.5\r\nYLLCORNER 200\r\nCELLSIZE 0.5\r\n"
    "NODATA_VALUE -9999\r\n1.5 -2.25 3\r\n4 -9999 6.125",
    "ncols 3\rnrows 2\rxllcorner 100,5\ryllcorner 200\rcellsize 0,5\r"
    "NODATA_value -9999,0\r1,5 -2,25 3\r4 -9999 6,125\r",
    "nrows\t2\t\nncols\t3\t\nxllcenter\t100.75\t\nyllcenter\t200.25\t\ndx\t0.5\ndy\t0.5\n"
    "nodata_value\t-9999\t\n+1.5\t\xE2\x88\x92"
    "2.25\n3e0\xC2\xA0"
    "4\n-9.999E+03\t6.125\n",
    HEADER "NODATA_value\xA0-9999\n1.5 -2.25 3\n4 -9999 6.125\xA0",
};

START_TEST(every_spelling_gives_the_clean_result)
{
    write_text("in.asc", spellings[_i]);
    assert_reads_as_clean();
}
END_TEST

START_TEST(utf16_gives_the_clean_result)
{
    char text[2 * sizeof CLEAN] = {0};
    text[_i] = '\xFF';
    text[1 - _i] = '\xFE';
    for (size_t i = 0; i < strlen(CLEAN); i++)
        text[2 + 2 * i + (size_t)_i] = CLEAN[i];
    test_write_file("in.asc", text, sizeof text);
    assert_reads_as_clean();
    test_write_file("in.asc", text + 2, sizeof text - 2);
    ck_assert_int_eq(remove("out.tif"), 0);
    assert_reads_as_clean();
}
END_TEST

START_TEST(a_character_may_span_two_blocks_of_the_file)
{
    static const char start[] = HEADER "NODATA_value -9999\n1.5";
    const int padding = CLI_WORDS_BLOCK - (int)strlen(start) - _i;
    write_text("in.asc", test_format("%s%*s\xE2\x88\x92"
                                     "2.25 3\n4 -9999 6.125\n",
                                     start, padding, ""));
    assert_reads_as_clean();
}
END_TEST

static const struct {
    const char *text;
    clplace_type type;
    double first;
} firsts[] = {
    {HEADER "16777217 2 3\n4 5 6\n", CLPLACE_INT32, 16777217},
    {HEADER "5000000001 2 3\n4 5 6\n", CLPLACE_FLOAT64, 5000000001},
    {HEADER "1e300 2 3\n4 5 6\n", CLPLACE_FLOAT64, 1e300},
    {PLAIN "5,125 2 3\n4 5 6\n", CLPLACE_FLOAT32, 5.125},
    {PLAIN "0,125 200 3\n4 5 6\n", CLPLACE_FLOAT32, 0.125},
    {HEADER "NaN 2 3\n4 5 6\n", CLPLACE_FLOAT32, NAN},
    {HEADER "NODATA_value nan\n-nan 2 3\nnan 5 6\n", CLPLACE_FLOAT32, NAN},
};

START_TEST(no_value_is_wrapped_or_taken_for_zero)
{
    write_text("in.asc", firsts[_i].text);
    run_silently(COPY);
    GDALDatasetH raster = raster_open("out.tif");
    const array values = raster_band(raster, 1);
    GDALClose(raster);
    ck_assert_int_eq(values.type, firsts[_i].type);
    const long double first = array_get(values, 0);
    ck_assert(isnan(firsts[_i].first) ? isnan(first) : first == firsts[_i].first);
    ck_assert_ldouble_eq(array_get(values, 5), 6);
}
END_TEST

static const struct {
    const char *text;
    const char *message;
} refused[] = {
    {HEADER "1 2 3\n4 5", "cut off: its header claims 2 rows of 3 cells, and it holds 5"},
    {HEADER "1 2 3 4\n5 6 7 8\n", "claims 2 rows of 3 cells, and it holds 8"},
    {HEADER "1 2 3\r\n4 #NUM! 6\n", "line 7: '#NUM!' is not a number"},
    {HEADER "1 2 3\n4 5 6\xE2\x88", "line 7: '6?"
                                    "?' is not a number"},
    {HEADER "1,2,3\n4,5,6\n", "line 6: '1,2,3' is not a number"},
    {HEADER "999.5 1,250 3\n4 5 6\n", "line 6: '1,250' has ',' where earlier cells have '.'"},
    {HEADER "998 999 1,002\n4 5 6\n", "line 6: '1,002' has ',' where the header has '.'"},
    {PLAIN "998 999 1,002\n4 5 1,250\n", "the ',' in its cells may separate thousands or decimals"},
    {PLAIN "998 999 1,002\n4 5 100,250\n", "the ',' in its cells may separate thousands"},
    {PLAIN "nodata_value -9,999\n998 999 1,002\n4 5 -9,999\n", "the ',' in its header may"},
    {PLAIN "nodata_value -9,999\n1.5 2 3\n4 5 -9999\n", "the ',' in its header may"},
    {PLAIN "nodata_value -1,5\n998 999 1.002\n4 5 6\n",
     "the '.' in its cells may separate thousands"},
    {HEADER "nodata_value -9,999\n1 2 3\n4 5 6\n", "line 6: '-9,999' has ',' where the header"},
    {HEADER "no_data -1\n1 2 3\n4 5 6\n", "line 6: 'no_data' is not a number"},
    {HEADER "ncols 4\n1 2 3\n4 5 6\n", "line 6: ncols is given twice"},
    {HEADER "nodata_value\n1 2 3\n4 5 6\n", "line 6: nodata_value has no value"},
    {"ncols 3\nnrows 2\n1 2 3\n4 5 6\n", "needs xllcorner"},
    {"ncols 3\nnrows 0\n", "needs nrows"},
};

START_TEST(a_doubtful_grid_is_refused_with_its_line)
{
    write_text("in.asc", refused[_i].text);
    assert_refused(COPY, 1, refused[_i].message);
}
END_TEST

START_TEST(marks_are_checked_however_a_grid_is_read)
{
    static const char text[] = HEADER "998 999 1,002\n4 5 6\n";
    static const char reason[] = "'1,002' has ',' where the header has '.'";
    write_text("a.asc", text);
    build_vrt("", "a.asc", "a.vrt");
    ck_assert_int_eq(CPLCopyFile("/vsizip/a.zip/a.asc", "a.asc"), 0);
    write_text("grass.txt",
               "north: 0.5\nsouth: 0\neast: 1\nwest: 0\nrows: 1\ncols: 2\n998 1,002\n");
    assert_refused("filter minimum --size 1 a.vrt out.npy", 1, reason);
    assert_refused("filter minimum --size 1 /vsizip/a.zip/a.asc out.npy", 1, reason);
    assert_refused("filter minimum --size 1 grass.txt out.npy", 1, reason);

    write_text("a.asc", HEADER "998 999 1002.5\n4 5 6\n");
    ck_assert_int_eq(CPLCopyFile("/vsizip/b.zip/a.asc", "a.asc"), 0);
    run_silently("filter minimum --size 1 a.asc plain.tif");
    run_silently("filter minimum --size 1 /vsizip/b.zip/a.asc zipped.tif");
    assert_same_raster("zipped.tif", "plain.tif");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_raster_test, NULL);
    add_table_test(tests, every_spelling_gives_the_clean_result, spellings);
    tcase_add_loop_test(tests, utf16_gives_the_clean_result, 0, 2);
    tcase_add_loop_test(tests, a_character_may_span_two_blocks_of_the_file, 1, 3);
    add_table_test(tests, no_value_is_wrapped_or_taken_for_zero, firsts);
    add_table_test(tests, a_doubtful_grid_is_refused_with_its_line, refused);
    tcase_add_test(tests, marks_are_checked_however_a_grid_is_read);
}
