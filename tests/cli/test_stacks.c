/* TIFF files of several pages: their axes, their descriptions and their cost. */
#include "cli/rasters.h"
#include "formats/format.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    ROWS = 5,
    COLUMNS = 6,
    CELLS = ROWS * COLUMNS
};

#define OME(images)                                                                              \
    "<OME xmlns='http://www.openmicroscopy.org/Schemas/OME/2016-06' UUID='urn:own'>" images "</" \
    "OME>"
#define IMAGE(order, z, c, t, data)                                                           \
    "<Image><Pixels DimensionOrder='XY" order "' Type='uint8' SignificantBits='7' SizeZ='" #z \
    "' SizeC='" #c "' SizeT='" #t "'>" data "</Pixels></Image>"
#define PLANE(z, directory, file) \
    "<TiffData FirstZ='" #z "' IFD='" #directory "'>" file "</TiffData>"
#define OWN_FILE "<UUID FileName='old.tif'>urn:own</UUID>"
#define MINIMUM "filter minimum --size 3 "

/* The host's byte order is the file's. */
static void put_entry(FILE *file, uint16_t tag, uint16_t type, size_t count, size_t value)
{
    const struct {
        uint16_t tag, type;
        uint32_t count, value;
    } entry = {tag, type, (uint32_t)count, (uint32_t)value};
    ck_assert_uint_eq(fwrite(&entry, sizeof entry, 1, file), 1);
}

static void put_directory(FILE *file, char kind, size_t cells, size_t text, size_t text_size,
                          bool is_last)
{
    const uint16_t count = (uint16_t)(8 + (text_size > 0) + (kind == 'm' || kind == 'l'));
    const uint32_t next = is_last ? 0 : (uint32_t)ftell(file) + 2 + 12U * count + 4;
    ck_assert_uint_eq(fwrite(&count, 2, 1, file), 1);
    put_entry(file, 254, 4, 1, kind == 't');
    put_entry(file, 256, 4, 1, kind == 't' ? 2 : COLUMNS);
    put_entry(file, 257, 4, 1, ROWS);
    put_entry(file, 258, 4, 1, 8);
    put_entry(file, 262, 4, 1, 1);
    if (text_size)
        put_entry(file, 270, 2, text_size, text);
    put_entry(file, 273, 4, 1, cells);
    put_entry(file, 278, 4, 1, ROWS);
    put_entry(file, 279, 4, 1, kind == 't' ? 2 * ROWS : CELLS);
    if (kind == 'm')
        put_entry(file, 33629, 5, 3, 8);
    if (kind == 'l')
        put_entry(file, 50839, 1, 4, 0);
    ck_assert_uint_eq(fwrite(&next, 4, 1, file), 1);
}

/*
 * Writes in.tif. `kinds` has p for a page, t for a thumbnail, m for MetaMorph's directory of three
 * planes, l for a page with ImageJ's labels, and - for a plane without a directory.
 */
static array write_stack(const char *kinds, const char *description)
{
    array planes = {CLPLACE_UINT8, 3, {0, ROWS, COLUMNS}, NULL};
    for (const char *kind = kinds; *kind; kind++)
        planes.shape[0] += *kind != 't';
    planes = array_filled(planes, 0);
    const size_t text = 8 + array_bytes(planes);
    size_t text_size = *description ? strlen(description) + 1 : 0;
    const uint16_t mark[] = {__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? 0x4949 : 0x4d4d, 42};
    const uint32_t first = (uint32_t)(text + text_size);
    FILE *file = fopen("in.tif", "wbe");
    ck_assert(file && fwrite(mark, 4, 1, file) && fwrite(&first, 4, 1, file));
    ck_assert(fwrite(planes.cells, array_bytes(planes), 1, file));
    ck_assert_uint_eq(fwrite(description, 1, text_size, file), text_size);
    for (size_t cells = 8; *kinds && *kinds != '-'; cells += *kinds++ == 'p' ? CELLS : 0) {
        put_directory(file, *kinds, *kinds == 't' ? 8 : cells, text, *kinds == 'p' ? text_size : 0,
                      !kinds[1] || kinds[1] == '-');
        text_size = *kinds == 'p' ? 0 : text_size;
    }
    ck_assert_int_eq(fclose(file), 0);
    return planes;
}

static cli_source *open_source(const char *path)
{
    cli_source *source;
    ck_assert_msg(cli_source_open(path, &source) == CLPLACE_OK, "%s", clplace_error_message());
    return source;
}

/* Such as "02 13": the pages of each volume, after a - if those are not filtered together. */
static const char *list_volumes(const cli_axes *axes)
{
    const char *text = axes->is_unclear ? "?" : axes->apart & 1 ? "-" : "";
    for (const cli_volumes *group = axes->groups; group < axes->groups + axes->group_count;
         group++) {
        for (int64_t i = 0; i < group->count * group->depth; i++)
            text = test_format("%s%s%d", text, i % group->depth || !*text ? "" : " ",
                               (int)group->pages[i]);
    }
    return text;
}

static const struct {
    const char *kinds, *description, *volumes;
} stacks[] = {
    {"ppp", "", ""},
    {"ptptpt", "", ""},
    {"tppp", "", ""},
    {"m--", "", "?"},
    {"ppp", "ImageJ=1\nimages=3\n", "012"},
    {"ppp", "ImageJ=1\nunit=micron\n", ""},
    {"ppp", "ImageJ=1\r\nimages=3\r\nframes=3\r\n", "- 012"},
    {"pppppp", "ImageJ=1\nimages=6\nchannels=2\nslices=3\n", "024 135"},
    {"pppppp", "ImageJ=1\nimages=6\nchannels=2\nslices=3\norder=zct\n", "012 345"},
    {"pppppp", "ImageJ=1\nimages=6\nchannels=2\nframes=3\n", "- 024 135"},
    {"p-----", "ImageJ=1\nimages=6\nslices=2\nframes=3\n", "01 23 45"},
    {"pppppp", "ImageJ=1\nimages=6\nchannels=4\n", "? 012345"},
    {"pppppp", "ImageJ=1\nimages=4\n", "?"},
    {"pppp", "{\"shape\": [4, 5, 6]}", "0123"},
    {"pppp", "{\"shape\": [2, 2, 5, 6]}", "?"},
    {"pppp", "{\"shape\": [4, 5, 6], \"gain\": NaN}", "?"},
    {"pppp", "{\"shape\": [2, 2, 5, 6, 1], \"axes\": \"ZCYXS\"}", "02 13"},
    {"p---", "{\"shape\": [2, 2, 5, 6], \"axes\": \"TZYX\", \"truncated\": true}", "01 23"},
    {"pppp", "{\"shape\": [4, 50, 60], \"axes\": \"CYX\"}", ""},
    {"pppppp", OME(IMAGE("CZT", 3, 2, 1, "<TiffData/>")), "024 135"},
    {"pppppp", OME(IMAGE("ZTC", 3, 2, 1, "")), "012 345"},
    {"pppppppp", OME(IMAGE("TZC", 2, 2, 2, "<TiffData/>")), "02 13 46 57"},
    {"pp", OME(IMAGE("ZCT", 1, 2, 1, "<TiffData/>")), "- 01"},
    {"ppppp", OME(IMAGE("ZCT", 2, 1, 1, "") IMAGE("ZCT", 3, 1, 1, "")), "01 234"},
    {"ptpt", OME(IMAGE("ZCT", 2, 1, 1, PLANE(0, 2, OWN_FILE) PLANE(1, 0, OWN_FILE))), "10"},
    {"ppt", OME(IMAGE("ZCT", 2, 1, 1, "") IMAGE("ZCT", 1, 1, 1, PLANE(0, 2, ""))), "01"},
};

START_TEST(a_description_sorts_the_pages_into_volumes)
{
    const array planes = write_stack(stacks[_i].kinds, stacks[_i].description);
    cli_source *source = open_source("in.tif");
    ck_assert_str_eq(list_volumes(&source->raster.axes), stacks[_i].volumes);
    ck_assert_int_eq(source->raster.shape[0], planes.shape[0]);
    const cli_box whole = cli_raster_whole(&source->raster);
    void *cells = test_alloc(array_bytes(planes));
    ck_assert_int_eq(source->format->read(source, 0, &whole, CLPLACE_UINT8, cells), CLPLACE_OK);
    ck_assert(test_same_bytes(cells, planes.cells, array_bytes(planes)));
    cli_source_close(source);
}
END_TEST

static const struct {
    const char *kinds, *description, *cause;
} partial_stacks[] = {
    {"p-", "ImageJ=1\nimages=3\n", "describes 3 planes but has 1"},
    {"pp", "ImageJ=1\nimages=3\n", "describes 3 planes but has 2"},
    {"p", "{\"shape\": [9, 5, 6]}", "describes 9 planes"},
    {"pp", OME(IMAGE("ZCT", 3, 1, 1, "<TiffData/>")), "in none of its 2 pages"},
    {"pp", OME(IMAGE("ZCT", 2, 1, 1, PLANE(0, 0, "") PLANE(1, 0, ""))), "in none of its 2 pages"},
    {"p", OME(IMAGE("ZCT", 2, 1, 1, PLANE(1, 0, "<UUID FileName='b.tif'>urn:b</UUID>"))),
     "'b.tif'"},
    {"p", OME("<BinaryOnly MetadataFile='set.ome'/>"), "'set.ome' describes"},
    {"pp", OME("<Image>"), "OME description is damaged"},
};

START_TEST(a_part_of_a_stack_is_refused)
{
    write_stack(partial_stacks[_i].kinds, partial_stacks[_i].description);
    cli_source *source;
    ck_assert_int_ne(cli_source_open("in.tif", &source), CLPLACE_OK);
    ck_assert_msg(strstr(clplace_error_message(), partial_stacks[_i].cause), "%s",
                  clplace_error_message());
    cli_source_close(open_source("GTIFF_DIR:1:in.tif"));
}
END_TEST

/* Each page's minimum over 3 by 3 cells of itself and of the pages that `reach` has as digits. */
static void assert_minima(array output, array input, const char *const *reach)
{
    for (int64_t i = 0; i < array_count(input); i++) {
        long double least = UINT8_MAX;
        for (const char *page = reach[i / CELLS]; *page; page++) {
            for (int64_t j = 0; j < CELLS; j++) {
                const long double value = array_get(input, (int64_t)(*page - '0') * CELLS + j);
                if (llabs(j / COLUMNS - i % CELLS / COLUMNS) <= 1 &&
                    llabs(j % COLUMNS - i % COLUMNS) <= 1 && value < least)
                    least = value;
            }
        }
        ck_assert(array_get(output, i) == least);
    }
}

static const char *const alone[] = {"0", "1", "2", "3"};

static const char *description_of(const char *path)
{
    GDALDatasetH raster = raster_open(path);
    const char *text = GDALGetMetadataItem(raster, "TIFFTAG_IMAGEDESCRIPTION", NULL);
    text = test_format("%s", text ? text : "");
    GDALClose(raster);
    return text;
}

START_TEST(channels_and_scenes_are_filtered_apart)
{
    const array input =
        write_stack("pppppppp", OME(IMAGE("CZT", 3, 2, 1, "") IMAGE("ZCT", 2, 1, 1, "")));
    run_silently(MINIMUM "in.tif out.tif");
    assert_minima(raster_stack("out.tif"), input,
                  (const char *[]){"02", "13", "024", "135", "24", "35", "67", "67"});
}
END_TEST

START_TEST(times_are_filtered_together_only_if_asked)
{
    const array input = write_stack("ppp", "ImageJ=1\nimages=3\nframes=3\n");
    run_silently(MINIMUM "+ minimum --size 3,3 + minimum --size 3,3,3 + minimum --size 3 "
                         "--axes 0,1,2 in.tif a.npy b.npy c.npy d.npy");
    assert_minima(npy_read("a.npy", input), input, alone);
    assert_minima(npy_read("b.npy", input), input, alone);
    assert_minima(npy_read("c.npy", input), input, (const char *[]){"01", "012", "12"});
    assert_minima(npy_read("d.npy", input), input, (const char *[]){"01", "012", "12"});
}
END_TEST

START_TEST(unknown_axes_must_be_named)
{
    const array input = write_stack("pppp", "{\"shape\": [2, 2, 5, 6]}");
    assert_refused(MINIMUM "in.tif out.npy", 2, "give --axes");
    run_silently(MINIMUM "--axes 1,2 in.tif out.npy");
    assert_minima(npy_read("out.npy", input), input, alone);
}
END_TEST

START_TEST(an_ome_description_is_true_of_the_output)
{
    write_stack("ptpt", OME(IMAGE("ZCT", 2, 1, 1, PLANE(0, 2, OWN_FILE) PLANE(1, 0, OWN_FILE))));
    run_silently(MINIMUM "--residual in.tif out.tif");
    const char *text = description_of("out.tif");
    ck_assert_msg(strstr(text, "Type=\"float\"") && strstr(text, "FirstZ=\"0\" IFD=\"1\""), "%s",
                  text);
    ck_assert_msg(!strstr(text, "urn:own") && !strstr(text, "old.tif") && !strstr(text, "Bits"),
                  "%s", text);
    assert_contains(run_clplace(MINIMUM "GTIFF_DIR:1:in.tif page.tif").err, "IMAGEDESCRIPTION");
    ck_assert_str_eq(description_of("page.tif"), "");
}
END_TEST

START_TEST(imagej_finds_its_planes_and_no_stale_range)
{
    const char *text = "ImageJ=1\nimages=3\nchannels=3\nmin=1\nmax=100\ncf=0\nc0=7\nunit=cm\n";
    const array input = write_stack("p--", text);
    run_silently("filter minimum --size 1 + minimum --size 3 --residual --co COMPRESS=NONE "
                 "--co TILED=NO in.tif same.tif relief.tif");
    ck_assert_str_eq(description_of("same.tif"), text);
    ck_assert_str_eq(description_of("relief.tif"), "ImageJ=1\nimages=3\nchannels=3\nunit=cm\n");
    assert_same_array(raster_stack("same.tif"), input);
    size_t size;
    const char *file = test_read_file("same.tif", &size);
    ck_assert_ptr_nonnull(memmem(file, size, input.cells, array_bytes(input)));
}
END_TEST

static const struct {
    int green_step, red_step;
    const char *description;
    bool is_palette;
} tables[] = {{1, 0, "", false}, {1, 77, "", true}, {1, 77, "ImageJ=1\n", false}, {0, 0, "", true}};

START_TEST(a_display_table_is_no_palette)
{
    GDALDatasetH raster = raster_create("in.tif", GDT_Byte, 1, "");
    GDALColorTableH table = GDALCreateColorTable(GPI_RGB);
    for (int i = 0; i <= UINT8_MAX; i++)
        GDALSetColorEntry(table, i,
                          &(GDALColorEntry){(short)(i * tables[_i].red_step % 256),
                                            (short)(i * tables[_i].green_step), 9, 255});
    assert_gdal(GDALSetRasterColorTable(GDALGetRasterBand(raster, 1), table));
    assert_gdal(
        GDALSetMetadataItem(raster, "TIFFTAG_IMAGEDESCRIPTION", tables[_i].description, NULL));
    GDALDestroyColorTable(table);
    GDALClose(raster);
    cli_source *source = open_source("in.tif");
    ck_assert(source->raster.is_palette == tables[_i].is_palette);
    cli_source_close(source);
}
END_TEST

static long bytes_read(void)
{
    char line[64];
    FILE *file = fopen("/proc/self/io", "re");
    ck_assert(file && fgets(line, sizeof line, file) && fclose(file) == 0);
    return strtol(line + strlen("rchar:"), NULL, 10);
}

/* The description grows with the pages, as OME's does. */
static long cost_of_copying(size_t pages)
{
    char *kinds = memset(test_alloc(pages + 1), 'p', pages);
    const array input = write_stack(kinds, memset(test_alloc(200 * pages + 1), 'x', 200 * pages));
    const long before = bytes_read();
    cli_source *source = open_source("in.tif");
    const cli_box whole = cli_raster_whole(&source->raster);
    void *cells = test_alloc(array_bytes(input));
    ck_assert_int_eq(source->format->read(source, 0, &whole, CLPLACE_UINT8, cells), CLPLACE_OK);
    const cli_sink_plan plan = {source, .type = CLPLACE_UINT8, .offset_gain = 1,
                                .options = (const char *[]){"TILED=NO", NULL}};
    cli_staging staging = {0};
    cli_sink *sink = NULL;
    ck_assert_int_eq(cli_staging_open(&staging, "out.tif", true), CLPLACE_OK);
    ck_assert_int_eq(source->format->create(&plan, &staging, &sink), CLPLACE_OK);
    ck_assert_int_eq(sink->format->write(sink, 0, &whole, cells), CLPLACE_OK);
    ck_assert_int_eq(sink->format->finish(sink), CLPLACE_OK);
    cli_sink_close(sink);
    cli_staging_close(&staging);
    cli_source_close(source);
    return bytes_read() - before;
}

/* Each further page costs as much in a long stack as in a short one, give or take a buffer. */
START_TEST(pages_are_read_in_proportion_to_their_number)
{
    (void)cost_of_copying(2); /* GDAL reads its own data once. */
    const long few = cost_of_copying(50);
    ck_assert_int_le(cost_of_copying(500), 12 * few);
}
END_TEST

START_TEST(the_loss_of_imagejs_labels_is_told)
{
    (void)write_stack("l", "");
    assert_contains(run_clplace(MINIMUM "in.tif out.tif").err,
                    "not kept these metadata: ImageJ's labels");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_raster_test, NULL);
    tcase_add_loop_test(tests, a_description_sorts_the_pages_into_volumes, 0, CLP_COUNT(stacks));
    tcase_add_loop_test(tests, a_part_of_a_stack_is_refused, 0, CLP_COUNT(partial_stacks));
    tcase_add_test(tests, channels_and_scenes_are_filtered_apart);
    tcase_add_test(tests, times_are_filtered_together_only_if_asked);
    tcase_add_test(tests, unknown_axes_must_be_named);
    tcase_add_test(tests, an_ome_description_is_true_of_the_output);
    tcase_add_test(tests, imagej_finds_its_planes_and_no_stale_range);
    tcase_add_loop_test(tests, a_display_table_is_no_palette, 0, CLP_COUNT(tables));
    tcase_add_test(tests, pages_are_read_in_proportion_to_their_number);
    tcase_add_test(tests, the_loss_of_imagejs_labels_is_told);
}
