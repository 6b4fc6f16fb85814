/* An output is stored and described as its input is. */
#include "cli/folders.h"
#include "cli/mosaics.h"

#include "formats/format.h"
#include "formats/gdal/tiff_tags.h"

#include <ogr_srs_api.h>
#include <stdlib.h>

#define COPY "filter minimum --size 1 "

static const char *structure(GDALDatasetH raster, const char *key)
{
    const char *value = GDALGetMetadataItem(raster, key, "IMAGE_STRUCTURE");
    return value ? value : "NONE";
}

/* As in "LZW 2 BAND strips 210x7 classic", where 2 is the predictor. */
static const char *storage_of(const char *path)
{
    GDALDatasetH raster = raster_open(path);
    cli_tiff_tags tags;
    ck_assert(cli_tiff_tags_read(raster, &tags));
    int64_t block[2];
    cli_gdal_block(raster, 2, block);
    const char *text =
        test_format("%s %d %s %s %dx%d %s", structure(raster, "COMPRESSION"),
                    tags.predictor ? tags.predictor : 1, structure(raster, "INTERLEAVE"),
                    tags.is_tiled ? "tiles" : "strips", (int)block[1], (int)block[0],
                    tags.is_big ? "big" : "classic");
    GDALClose(raster);
    return text;
}

static const struct {
    const char *saved, *same_type, *floats;
} storages[] = {
    {"-b 1 -co BLOCKYSIZE=7", "NONE 1 BAND strips 210x7 classic", NULL},
    {"-co BLOCKYSIZE=7 -co COMPRESS=LZW -co PREDICTOR=2 -co ENDIANNESS=BIG",
     "LZW 2 PIXEL strips 210x7 classic", "LZW 1 PIXEL strips 210x7 classic"},
    {"-co TILED=YES -co BLOCKXSIZE=48 -co BLOCKYSIZE=32 -co INTERLEAVE=BAND -co BIGTIFF=YES -co "
     "COMPRESS=PACKBITS",
     "PACKBITS 1 BAND tiles 48x32 big", NULL},
    {"-b 1 -ot Float32 -srcwin 0 0 64 64 -co TILED=YES -co BLOCKXSIZE=64 -co BLOCKYSIZE=16 -co "
     "COMPRESS=DEFLATE -co PREDICTOR=3",
     "DEFLATE 3 BAND tiles 64x16 classic", NULL},
    {"-b 1 -ot Byte -co COMPRESS=JPEG -co BLOCKYSIZE=16", "DEFLATE 1 BAND strips 210x16 classic",
     NULL},
};

START_TEST(a_tiff_is_stored_as_its_input_is)
{
    make_whole(2, NULL);
    make_folder("in");
    for (size_t i = 0; i < CLP_COUNT(storages); i++)
        translate(storages[i].saved, "whole.tif", test_format("in/%zu.tif", i));
    run_silently(COPY "+ std --size 3 --context none --output-dir out in");
    for (size_t i = 0; i < CLP_COUNT(storages); i++) {
        const char *same = test_format("out/minimum/%zu.tif", i);
        ck_assert_str_eq(storage_of(same), storages[i].same_type);
        assert_same_raster(same, test_format("in/%zu.tif", i));
        ck_assert_str_eq(storage_of(test_format("out/std/%zu.tif", i)),
                         storages[i].floats ? storages[i].floats : storages[i].same_type);
    }
    run_silently(COPY "--co TILED=YES --co ZLEVEL=9 in/0.tif asked.tif");
    ck_assert_str_eq(storage_of("asked.tif"), "DEFLATE 2 BAND tiles 256x256 classic");
}
END_TEST

/* The halo's rows take more than half a megabyte, so the tiles are narrower than the strips. */
START_TEST(strips_are_written_once_under_a_wide_halo)
{
    make_whole(1, NULL);
    translate("-ot Float64 -outsize 8000 280 -co COMPRESS=LZW", "whole.tif", "in.tif");
    run_silently("filter maximum --size 41,3 --memory-limit 8M in.tif out.tif");
    translate("-co COMPRESS=LZW", "out.tif", "once.tif");
    ck_assert_str_eq(storage_of("out.tif"), storage_of("in.tif"));
    size_t sizes[2];
    test_read_file("out.tif", &sizes[0]);
    test_read_file("once.tif", &sizes[1]);
    ck_assert_uint_lt(sizes[0], sizes[1] + 4096);
}
END_TEST

static const struct {
    const char *name, *driver, *options;
} named[] = {{"a.dat", "ENVI", "-co INTERLEAVE=BIL"},
             {"b.img", "ENVI", ""},
             {"c", "ENVI", ""},
             {"d.grd", "RRASTER", ""},
             {"e.dem", "GTiff", ""}};

START_TEST(a_folder_keeps_the_driver_of_each_input)
{
    make_whole(2, NULL);
    for (size_t i = 0; i < CLP_COUNT(named); i++)
        translate(test_format("-of %s %s", named[i].driver, named[i].options), "whole.tif",
                  named[i].name);
    const char *line = COPY "--context none --output-dir out a.dat b.img c d.grd e.dem";
    run_folder(line, "out/a.dat out/b.img out/c out/d.grd out/e.dem||");
    for (size_t i = 0; i < CLP_COUNT(named); i++) {
        GDALDatasetH files[] = {raster_open(test_format("out/%s", named[i].name)),
                                raster_open(named[i].name)};
        ck_assert_str_eq(GDALGetDriverShortName(GDALGetDatasetDriver(files[0])), named[i].driver);
        ck_assert_str_eq(structure(files[0], "INTERLEAVE"), structure(files[1], "INTERLEAVE"));
        assert_same_array(raster_band(files[0], 1), raster_band(files[1], 1));
        GDALClose(files[0]);
        GDALClose(files[1]);
    }
    run_folder(line, "|out/a.dat out/b.img out/c out/d.grd out/e.dem|");
}
END_TEST

START_TEST(a_misnamed_input_does_not_choose_the_format_of_another_name)
{
    make_whole(1, NULL);
    translate("-of HFA", "whole.tif", "in.tif");
    run_silently(COPY "in.tif out.tif");
    ck_assert_str_eq(storage_of("out.tif"), "DEFLATE 2 BAND tiles 256x256 classic");
}
END_TEST

static int orientation_of(const char *path)
{
    GDALDatasetH raster = raster_open(path);
    const int orientation = cli_tiff_orientation(raster);
    GDALClose(raster);
    return orientation;
}

START_TEST(the_orientation_survives)
{
    make_whole(1, NULL);
    translate("-ot Byte -mo EXIF_Orientation=6", "bare.tif", "photo.jpg");
    run_silently(COPY "photo.jpg out.tif");
    /* This is the tag's entry, least significant byte first. */
    static const char entry[] = "\x12\x01\x03\0\x01\0\0\0\x06\0";
    size_t size = 0;
    const char *bytes = test_read_file("out.tif", &size);
    ck_assert_ptr_nonnull(memmem(bytes, size, entry, sizeof entry - 1));

    GDALClose(raster_create("pages.tif", GDT_Byte, 1, "BIGTIFF=YES ENDIANNESS=BIG"));
    GDALClose(raster_create("pages.tif", GDT_Byte, 1, "APPEND_SUBDATASET=YES"));
    assert_ok(cli_tiff_set_orientation("pages.tif", 8));
    run_silently(COPY "pages.tif stack.tif");
    ck_assert_int_eq(orientation_of("GTIFF_DIR:2:stack.tif"), 8);
    assert_same_array(raster_stack("stack.tif"), raster_stack("pages.tif"));
    const test_process run =
        run_clplace(COPY "+ maximum --size 1 GTIFF_DIR:1:pages.tif a.jpg b.png");
    ck_assert_int_eq(orientation_of("a.jpg"), 8);
    assert_contains(run.err, "PNG has not kept the orientation");
}
END_TEST

START_TEST(an_envi_header_survives_without_its_stale_parts)
{
    write_text("in.bsq", "abcdefghijkl");
    write_text("in.hdr", "ENVI\ndescription = {old/in.bsq}\nsamples = 3\nlines = 2\nbands = 2\n"
                         "data type = 1\ninterleave = bsq\nfwhm = {5.25, 6.75}\n"
                         "default stretch = 97 108 linear\n");
    run_silently(COPY "--dtype int16 + maximum --size 1 in.bsq out.bsq other.tif");
    const char *header = test_read_file("out.hdr", NULL);
    assert_contains(header, "fwhm = {5.25, 6.75}");
    assert_contains(header, "data type = 2");
    ck_assert_msg(!strstr(header, "in.bsq") && !strstr(header, "stretch"), "%s", header);
    GDALDatasetH raster = raster_open("other.tif");
    ck_assert_pstr_eq(GDALGetMetadataItem(raster, "fwhm", NULL), "{5.25, 6.75}");
    ck_assert_ptr_null(GDALGetMetadataItem(raster, "data_type", "ENVI"));
    GDALClose(raster);
}
END_TEST

START_TEST(an_isce_file_does_not_name_its_input)
{
    GDALClose(raster_create("in.tif", GDT_Int16, 1, ""));
    translate("-of ISCE", "in.tif", "unfiltered.dem");
    GDALDatasetH raster = GDALOpen("unfiltered.dem", GA_Update);
    assert_gdal(GDALSetMetadataItem(raster, "FILE_NAME", "unfiltered.dem", "ISCE"));
    assert_gdal(GDALSetMetadataItem(raster, "REFERENCE", "WGS84", "ISCE"));
    GDALClose(raster);
    run_silently(COPY "unfiltered.dem out.tif");
    raster = raster_open("out.tif");
    ck_assert_pstr_eq(GDALGetMetadataItem(raster, "REFERENCE", "ISCE"), "WGS84");
    ck_assert_ptr_null(GDALGetMetadataItem(raster, "FILE_NAME", "ISCE"));
    GDALClose(raster);
}
END_TEST

START_TEST(each_domain_survives_or_is_named)
{
    GDALDatasetH raster = raster_create("in.tif", GDT_Int16, 1, "");
    assert_gdal(GDALSetMetadataItem(raster, "HEIGHT", "900", "FLIGHT"));
    assert_gdal(GDALSetMetadataItem(GDALGetRasterBand(raster, 1), "GAIN", "3", "SENSOR"));
    assert_gdal(GDALSetMetadataItem(raster, "OVERVIEW_FILE", "in.tif", "OVERVIEWS"));
    assert_gdal(GDALSetMetadata(raster, (char *[]){(char[]){"<crew/>"}, NULL}, "xml:SURVEY"));
    GDALClose(raster);
    run_silently(COPY "+ maximum --size 1 in.tif a.tif b.bil");
    for (int i = 0; i < 2; i++) {
        raster = raster_open(i ? "b.bil" : "a.tif");
        ck_assert_pstr_eq(GDALGetMetadataItem(raster, "HEIGHT", "FLIGHT"), "900");
        ck_assert_pstr_eq(GDALGetMetadataItem(GDALGetRasterBand(raster, 1), "GAIN", "SENSOR"), "3");
        assert_contains(*GDALGetMetadata(raster, "xml:SURVEY"), "<crew");
        ck_assert_ptr_null(GDALGetMetadata(raster, "OVERVIEWS"));
        GDALClose(raster);
    }
    ck_assert_int_eq(setenv("GDAL_PAM_ENABLED", "NO", 1), 0);
    const test_process run = run_clplace(COPY "in.tif c.xyz");
    ck_assert_int_eq(run.status, 0);
    assert_contains(run.err, "XYZ has not kept these metadata: ");
    assert_contains(run.err, "HEIGHT");
    assert_contains(run.err, "GAIN");
}
END_TEST

static const struct {
    const char *input, *output, *text, *start;
} text_grids[] = {
    {"a.csv", "out/a.csv", "\"x\";\"y\";\"z\"\n0;1;5\n1;1;NA\n0;0;7\n1;0;8\n", "X,Y,Z\n0,1,5\n"},
    {"/vsigzip/b.txt.gz", "out/b.txt",
     "north: 2\nsouth: 0\neast: 2\nwest: 0\nrows: 2\ncols: 2\n5 *\n7 8\n", "ncols"},
    {"/vsigzip/c.xyz.gz", "out/c.xyz", "0 1 5\n1 1 nan\n0 0 7\n1 0 8\n", "0 1 5\n"}};

START_TEST(text_grids_come_back_as_text_with_their_holes)
{
    for (size_t i = 0; i < CLP_COUNT(text_grids); i++) {
        VSILFILE *file = VSIFOpenL(text_grids[i].input, "wb");
        ck_assert(file && VSIFWriteL(text_grids[i].text, strlen(text_grids[i].text), 1, file));
        ck_assert_int_eq(VSIFCloseL(file), 0);
    }
    run_silently(COPY "--context none --output-dir out a.csv b.txt.gz c.xyz.gz");
    for (size_t i = 0; i < CLP_COUNT(text_grids); i++) {
        size_t size;
        const char *text = test_read_file(text_grids[i].output, &size);
        ck_assert_uint_ge(size, strlen(text_grids[i].start));
        ck_assert_mem_eq(text, text_grids[i].start, strlen(text_grids[i].start));
        cli_source *source;
        ck_assert_int_eq(cli_source_open(text_grids[i].output, &source), CLPLACE_OK);
        const cli_box whole = cli_raster_whole(&source->raster);
        double cells[4];
        uint8_t holes[4];
        ck_assert_int_eq(cli_source_read_with_holes(source, 0, &whole, NULL, cells, holes),
                         CLPLACE_OK);
        ck_assert_mem_eq(holes, "\0\1\0\0", sizeof holes);
        cli_source_close(source);
    }
    run_folder(COPY "--format GTiff --output-dir out c.xyz.gz", "out/c.tif||");
    run_silently(COPY "out/c.xyz again.csv");
    ck_assert_str_eq(test_read_file("again.csv", &(size_t){0}),
                     test_read_file("out/a.csv", &(size_t){0}));
}
END_TEST

START_TEST(a_table_takes_its_coordinate_system_from_its_sidecar)
{
    make_whole(1, NULL);
    translate("-srcwin 0 0 4 3 -a_srs EPSG:32633", "whole.tif", "in.tif");
    translate("-of XYZ", "in.tif", "in.xyz");
    GDALDatasetH input = raster_open("in.tif");
    char *wkt2 = NULL;
    ck_assert_int_eq(
        OSRExportToWktEx(GDALGetSpatialRef(input), &wkt2, (const char *[]){"FORMAT=WKT2", NULL}),
        0);
    const char *const spellings[] = {GDALGetProjectionRef(input), wkt2, "EPSG:32633"};
    for (size_t i = 0; i < CLP_COUNT(spellings); i++) {
        write_text("in.xyz.aux.xml",
                   test_format("<PAMDataset><SRS>%s</SRS></PAMDataset>", spellings[i]));
        run_silently(COPY "--overwrite in.xyz out.tif");
        GDALDatasetH output = raster_open("out.tif");
        assert_same_georeferencing(output, input);
        GDALClose(output);
    }
    CPLFree(wkt2);
    GDALClose(input);
}
END_TEST

START_TEST(zero_stays_white_and_no_place_is_invented)
{
    GDALClose(raster_create("white.tif", GDT_UInt16, 1, "PHOTOMETRIC=MINISWHITE"));
    GDALClose(GDALCreate(GDALGetDriverByName("ENVI"), "bare.dat", 3, 2, 1, GDT_Byte, NULL));
    run_silently(COPY "--context none --output-dir out white.tif bare.dat");
    GDALDatasetH white = raster_open("out/white.tif");
    ck_assert_str_eq(structure(white, "MINISWHITE"), "YES");
    GDALClose(white);
    ck_assert_ptr_null(strstr(test_read_file("out/bare.hdr", &(size_t){0}), "map info"));
}
END_TEST

/* Cells count up to `highest`, again and again. */
static void create_packed(const char *path, const char *options, int highest, double west)
{
    GDALDatasetH raster = raster_create("bytes.tif", GDT_Byte, 1, "");
    for (int i = 0; i < RASTER_ROWS * RASTER_COLUMNS; i++)
        raster_set(GDALGetRasterBand(raster, 1), i, i % (highest + 1));
    assert_gdal(GDALSetGeoTransform(raster, (double[]){west, 1, 0, 500, 0, -1}));
    GDALClose(raster);
    translate(options, "bytes.tif", path);
}

/* As in "1 CCITTFAX4 0", where 0 is the TIFF's code for min-is-white. */
static const char *packing_of(const char *path)
{
    GDALDatasetH raster = raster_open(path);
    const char *bits =
        GDALGetMetadataItem(GDALGetRasterBand(raster, 1), "NBITS", "IMAGE_STRUCTURE");
    const char *colours = GDALGetMetadataItem(raster, "TIFFTAG_PHOTOMETRIC", "_DEBUG_");
    if (GDALGetMetadataItem(raster, "MINISWHITE", "IMAGE_STRUCTURE"))
        colours = "0"; /* GDAL itself counts it as a palette. */
    const char *text = test_format("%s %s %s", bits ? bits : "8", structure(raster, "COMPRESSION"),
                                   colours ? colours : "-");
    GDALClose(raster);
    return text;
}

static const struct {
    const char *name, *options;
    int highest;
    const char *packing;
} packed[] = {
    {"a.tif", "-co NBITS=1 -co COMPRESS=DEFLATE", 1, "1 DEFLATE 1"},
    {"b.tif", "-co NBITS=1 -co PHOTOMETRIC=MINISWHITE -co COMPRESS=CCITTFAX4", 1, "1 CCITTFAX4 0"},
    {"c.tif", "-co NBITS=4", 15, "4 NONE 1"},
    {"d.png", "-co NBITS=1", 1, "1 NONE -"}};

START_TEST(packed_bits_stay_packed)
{
    make_folder("in");
    for (size_t i = 0; i < CLP_COUNT(packed); i++)
        create_packed(test_format("in/%s", packed[i].name), packed[i].options, packed[i].highest,
                      0);
    GDALDatasetH ome = raster_create("in/ome.tif", GDT_Byte, 1, "NBITS=1");
    assert_gdal(GDALSetMetadataItem(ome, "TIFFTAG_IMAGEDESCRIPTION",
                                    "<OME xmlns='openmicroscopy.org'><Image><Pixels Type='bit' "
                                    "DimensionOrder='XYZCT'/></Image></OME>",
                                    NULL));
    GDALClose(ome);
    run_silently(COPY "--context none --output-dir out in");
    ome = raster_open("out/ome.tif");
    assert_contains(GDALGetMetadataItem(ome, "TIFFTAG_IMAGEDESCRIPTION", NULL), "Type=\"bit\"");
    GDALClose(ome);
    for (size_t i = 0; i < CLP_COUNT(packed); i++) {
        const char *output = test_format("out/%s", packed[i].name);
        ck_assert_str_eq(packing_of(output), packed[i].packing);
        assert_same_raster(output, test_format("in/%s", packed[i].name));
    }
}
END_TEST

static int highest_of(const char *path)
{
    double range[2] = {0};
    GDALDatasetH raster = raster_open(path);
    (void)GDALComputeRasterMinMax(GDALGetRasterBand(raster, 1), false, range);
    GDALClose(raster);
    return (int)range[1];
}

START_TEST(results_that_may_need_more_bits_get_bytes)
{
    create_packed("a.tif", "-co NBITS=4", 15, 0);
    create_packed("b.tif", "", 33, -RASTER_COLUMNS);
    run_silently(MAXIMUM "--mode constant --cval 99 a.tif padded.tif");
    ck_assert_int_eq(highest_of("padded.tif"), 99);
    run_folder(MAXIMUM "--output-dir out a.tif b.tif", "out/a.tif out/b.tif||");
    ck_assert_int_eq(highest_of("out/a.tif"), 33);
}
END_TEST

START_TEST(inks_stay_inks_on_every_page)
{
    GDALClose(raster_create("in.tif", GDT_Byte, 4, "PHOTOMETRIC=CMYK"));
    GDALClose(raster_create("in.tif", GDT_Byte, 4, "PHOTOMETRIC=CMYK APPEND_SUBDATASET=YES"));
    run_silently(COPY "in.tif out.tif");
    for (int page = 1; page <= 2; page++) {
        GDALDatasetH input = raster_open(test_format("GTIFF_RAW:GTIFF_DIR:%d:in.tif", page));
        GDALDatasetH output = raster_open(test_format("GTIFF_RAW:GTIFF_DIR:%d:out.tif", page));
        ck_assert_int_eq(GDALGetRasterColorInterpretation(GDALGetRasterBand(output, 4)),
                         GCI_BlackBand);
        for (int band = 1; band <= 4; band++)
            assert_same_array(raster_band(output, band), raster_band(input, band));
        GDALClose(output);
        GDALClose(input);
    }
}
END_TEST

START_TEST(an_output_in_rgb_is_stale_once_inks_can_be_kept)
{
    GDALClose(raster_create("in.tif", GDT_Byte, 4, "PHOTOMETRIC=CMYK"));
    const char *alone = COPY "--name low --update --output-dir out in.tif";
    run_folder(COPY
               "--name low + minimum --size 1 --stretch 0,9 --name shown --output-dir out in.tif",
               "out/low/in.tif out/shown/in.tif||");
    run_folder(alone, "out/low/in.tif||");
    GDALDatasetH files[] = {raster_open("GTIFF_RAW:out/low/in.tif"),
                            raster_open("GTIFF_RAW:in.tif")};
    assert_same_array(raster_band(files[0], 4), raster_band(files[1], 4));
    GDALClose(files[0]);
    GDALClose(files[1]);
    run_folder(alone, "|out/low/in.tif|");
}
END_TEST

START_TEST(the_name_of_an_envi_band_does_not_grow)
{
    write_text("a.hdr", "ENVI\nsamples = 2\nlines = 2\nbands = 1\ndata type = 1\ninterleave = bsq\n"
                        "band names = {blue}\nwavelength = {450}\n");
    write_text("a.dat", "abcd");
    run_silently("filter minimum --size 1 a.dat b.dat");
    assert_contains(test_read_file("b.hdr", NULL), "blue}");
    assert_contains(test_read_file("b.hdr", NULL), "wavelength = {450}");
}
END_TEST

START_TEST(what_cannot_be_like_its_input_is_named)
{
    make_whole(1, NULL);
    translate("-ot Byte -b 1 -b 1 -b 1 -b 1 -co PHOTOMETRIC=CMYK", "whole.tif", "print.tif");
    assert_contains(run_clplace("filter minimum --size 1 print.tif out.png").err, "CMYK");
    if (GDALGetDriverByName("Zarr"))
        assert_contains(
            run_clplace("filter minimum --size 1 --format Zarr --output-dir o whole.tif").err,
            "its format makes a folder");
}
END_TEST

/* The arrays of in.tif are its own page, and those of apart.tif another file. */
START_TEST(geolocation_stays_only_if_it_lies_apart_from_the_input)
{
    GDALClose(raster_create("places.tif", GDT_Float32, 2, ""));
    for (int is_apart = 0; is_apart < 2; is_apart++) {
        GDALDatasetH raster = raster_create(is_apart ? "apart.tif" : "in.tif", GDT_Int16, 1, "");
        const char *arrays = is_apart ? "places.tif" : "GTIFF_DIR:1:in.tif";
        assert_gdal(GDALSetMetadataItem(raster, "X_DATASET", arrays, "GEOLOCATION"));
        assert_gdal(GDALSetMetadataItem(raster, "Y_DATASET", arrays, "GEOLOCATION"));
        GDALClose(raster);
    }
    const test_process run = run_clplace(COPY "--context none --output-dir out in.tif apart.tif");
    assert_contains(run.err, "in.tif: GTiff has not kept these metadata: the arrays of longitudes");
    GDALDatasetH files[] = {raster_open("out/in.tif"), raster_open("out/apart.tif")};
    ck_assert_ptr_null(GDALGetMetadata(files[0], "GEOLOCATION"));
    ck_assert_pstr_eq(GDALGetMetadataItem(files[1], "X_DATASET", "GEOLOCATION"), "places.tif");
    GDALClose(files[0]);
    GDALClose(files[1]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_raster_test, NULL);
    tcase_add_test(tests, a_tiff_is_stored_as_its_input_is);
    tcase_add_test(tests, strips_are_written_once_under_a_wide_halo);
    tcase_add_test(tests, a_folder_keeps_the_driver_of_each_input);
    tcase_add_test(tests, a_misnamed_input_does_not_choose_the_format_of_another_name);
    tcase_add_test(tests, text_grids_come_back_as_text_with_their_holes);
    tcase_add_test(tests, a_table_takes_its_coordinate_system_from_its_sidecar);
    tcase_add_test(tests, zero_stays_white_and_no_place_is_invented);
    tcase_add_test(tests, packed_bits_stay_packed);
    tcase_add_test(tests, results_that_may_need_more_bits_get_bytes);
    tcase_add_test(tests, inks_stay_inks_on_every_page);
    tcase_add_test(tests, an_output_in_rgb_is_stale_once_inks_can_be_kept);
    tcase_add_test(tests, the_orientation_survives);
    tcase_add_test(tests, an_envi_header_survives_without_its_stale_parts);
    tcase_add_test(tests, an_isce_file_does_not_name_its_input);
    tcase_add_test(tests, each_domain_survives_or_is_named);
    tcase_add_test(tests, the_name_of_an_envi_band_does_not_grow);
    tcase_add_test(tests, what_cannot_be_like_its_input_is_named);
    tcase_add_test(tests, geolocation_stays_only_if_it_lies_apart_from_the_input);
}
