/* netCDF variables: their axes in any order, their coordinates, and their missing cells. */
#include "cli/folders.h"
#include "cli/mosaics.h"
#include "cli/opens.h"
#include "formats/gdal/netcdf_variable.h"
#include "formats/gdal/source.h"

#include <math.h>
#include <stdlib.h>

#define MINIMUM "filter minimum --size 3 "
#define FIRST_TIME INT64_C(1600000000123456789) /* A double would round it. */

/* An axis is a letter: t for time, x, y northwards, s for y southwards, or a and b without values.
 * The axes m, n and w are longer ones for time, y and x.
 */
static const struct axis {
    const char *name, *unit;
    int64_t size, first, step;
} axes[] = {['t'] = {"time", "nanoseconds since 1970-01-01", 2, FIRST_TIME, 1},
            ['x'] = {"lon", "degrees_east", 5, 5, 1},
            ['y'] = {"lat", "degrees_north", 4, 40, 1},
            ['s'] = {"lat", "degrees_north", 4, 43, -1},
            ['m'] = {"time", "days since 2000-01-01", 12, 0, 1},
            ['n'] = {"lat", "degrees_north", 270, -135, 1},
            ['w'] = {"lon", "degrees_east", 300, -150, 1},
            ['a'] = {"a", NULL, 4, 0, 0},
            ['b'] = {"b", NULL, 5, 0, 0}};

typedef struct cube {
    GDALDatasetH file;
    GDALGroupH root;
    GDALMDArrayH array;
} cube;

static void transfer(GDALMDArrayH variable, GDALRWFlag direction, GDALDataType type, array values)
{
    const GUInt64 start[CLPLACE_MAX_RANK] = {0};
    size_t count[CLPLACE_MAX_RANK];
    for (int axis = 0; axis < values.rank; axis++)
        count[axis] = (size_t)values.shape[axis];
    GDALExtendedDataTypeH cell = GDALExtendedDataTypeCreate(type);
    ck_assert(
        direction == GF_Write
            ? GDALMDArrayWrite(variable, start, count, NULL, NULL, cell, values.cells, NULL, 0)
            : GDALMDArrayRead(variable, start, count, NULL, NULL, cell, values.cells, NULL, 0));
    GDALExtendedDataTypeRelease(cell);
}

static GDALMDArrayH add_variable(GDALGroupH root, const char *name, int rank,
                                 GDALDimensionH *dimensions, GDALDataType type)
{
    GDALExtendedDataTypeH cell = GDALExtendedDataTypeCreate(type);
    GDALMDArrayH variable =
        GDALGroupCreateMDArray(root, name, (size_t)rank, dimensions, cell, NULL);
    GDALExtendedDataTypeRelease(cell);
    ck_assert_ptr_nonnull(variable);
    return variable;
}

static void add_attribute(GDALMDArrayH variable, const char *name, GDALDataType type,
                          const double *values, GUInt64 count)
{
    GDALExtendedDataTypeH cell = GDALExtendedDataTypeCreate(type);
    GDALAttributeH attribute = GDALMDArrayCreateAttribute(variable, name, 1, &count, cell, NULL);
    ck_assert(attribute && GDALAttributeWriteDoubleArray(attribute, values, (size_t)count));
    GDALAttributeRelease(attribute);
    GDALExtendedDataTypeRelease(cell);
}

static void add_text(GDALMDArrayH variable, const char *name, const char *text)
{
    GDALExtendedDataTypeH cell = GDALExtendedDataTypeCreateString(0);
    GDALAttributeH attribute = GDALMDArrayCreateAttribute(variable, name, 0, NULL, cell, NULL);
    ck_assert(attribute && GDALAttributeWriteString(attribute, text));
    GDALAttributeRelease(attribute);
    GDALExtendedDataTypeRelease(cell);
}

static array coordinates_of(const struct axis *axis)
{
    int64_t *values = test_alloc((size_t)axis->size * sizeof *values);
    for (int64_t i = 0; i < axis->size; i++)
        values[i] = axis->first + i * axis->step;
    return (array){CLPLACE_INT64, 1, {axis->size}, values};
}

static GDALDimensionH add_axis_with(GDALGroupH root, const struct axis *axis, const char *option)
{
    const char *options[] = {option, NULL};
    GDALDimensionH dimension = GDALGroupCreateDimension(root, axis->name, NULL, NULL,
                                                        (GUInt64)axis->size, (CSLConstList)options);
    if (!axis->unit)
        return dimension;
    GDALMDArrayH values =
        add_variable(root, axis->name, 1, &dimension, axis == &axes['t'] ? GDT_Int64 : GDT_Float64);
    add_text(values, "units", axis->unit);
    transfer(values, GF_Write, GDT_Int64, coordinates_of(axis));
    GDALMDArrayRelease(values);
    return dimension;
}

static GDALDimensionH add_axis(GDALGroupH root, const struct axis *axis)
{
    return add_axis_with(root, axis, NULL);
}

static array cells_for(const char *order)
{
    array layout = {CLPLACE_FLOAT32, (int)strlen(order), {0}, NULL};
    for (int i = 0; i < layout.rank; i++)
        layout.shape[i] = axes[(int)order[i]].size;
    return array_filled(layout, 0);
}

/* Starts in.nc, with the variable v. */
static cube start_cube(const char *order, GDALDataType type)
{
    cube made = {
        .file = GDALCreateMultiDimensional(GDALGetDriverByName("netCDF"), "in.nc", NULL, NULL)};
    made.root = GDALDatasetGetRootGroup(made.file);
    GDALDimensionH dimensions[CLPLACE_MAX_RANK];
    const int rank = (int)strlen(order);
    for (int i = 0; i < rank; i++)
        dimensions[i] = add_axis(made.root, &axes[(int)order[i]]);
    made.array = add_variable(made.root, "v", rank, dimensions, type);
    for (int i = 0; i < rank; i++)
        GDALDimensionRelease(dimensions[i]);
    return made;
}

static void close_cube(cube open)
{
    GDALMDArrayRelease(open.array);
    GDALGroupRelease(open.root);
    GDALClose(open.file);
}

static void finish_cube(cube made, array cells)
{
    transfer(made.array, GF_Write, GDT_Float32, cells);
    close_cube(made);
}

static cube open_cube(const char *path, const char *name)
{
    cube open = {.file = GDALOpenEx(path, GDAL_OF_MULTIDIM_RASTER, NULL, NULL, NULL)};
    open.root = GDALDatasetGetRootGroup(open.file);
    open.array = GDALGroupOpenMDArray(open.root, name, NULL);
    ck_assert_msg(open.array, "%s has no %s", path, name);
    return open;
}

static void assert_variable(const char *name, GDALDataType type, array expected)
{
    const cube output = open_cube("out.nc", name);
    array actual = expected;
    actual.cells = test_alloc(array_bytes(expected));
    ck_assert_uint_eq(GDALMDArrayGetDimensionCount(output.array), (size_t)expected.rank);
    transfer(output.array, GF_Read, type, actual);
    assert_same_array(actual, expected);
    close_cube(output);
}

/* The place of a cell along the axis with one of these letters, or 0 if there is none. */
static int64_t place_along(const char *order, const char *letters, int64_t cell)
{
    for (size_t i = strlen(order); i-- > 0; cell /= axes[(int)order[i]].size) {
        if (strchr(letters, order[i]))
            return cell % axes[(int)order[i]].size;
    }
    return 0;
}

static array minima_in_space(const char *order, array input)
{
    const array minima = cells_for(order);
    for (int64_t i = 0; i < array_count(input); i++) {
        for (int64_t j = 0; j < array_count(input); j++) {
            if (place_along(order, "t", i) == place_along(order, "t", j) &&
                llabs(place_along(order, "ysa", i) - place_along(order, "ysa", j)) <= 1 &&
                llabs(place_along(order, "xb", i) - place_along(order, "xb", j)) <= 1)
                array_set(minima, i, fminl(array_get(minima, i), array_get(input, j)));
        }
    }
    return minima;
}

/* Each cell of out.tif lies where its coordinates say, in the band of its time. */
static void assert_in_place(const char *order, array expected)
{
    GDALDatasetH raster = raster_open("out.tif");
    double transform[6];
    double inverse[6];
    assert_gdal(GDALGetGeoTransform(raster, transform));
    ck_assert(GDALInvGeoTransform(transform, inverse));
    const struct axis *y = &axes[strchr(order, 's') ? 's' : 'y'];
    for (int64_t i = 0; i < array_count(expected); i++) {
        double column;
        double row;
        GDALApplyGeoTransform(inverse, (double)(axes['x'].first + place_along(order, "x", i)),
                              (double)(y->first + y->step * place_along(order, "ys", i)), &column,
                              &row);
        const array band = raster_band(raster, 1 + (int)place_along(order, "t", i));
        ck_assert(array_get(band, (int64_t)row * band.shape[1] + (int64_t)column) ==
                  array_get(expected, i));
    }
    GDALClose(raster);
}

static const char *const orders[] = {"tyx", "tsx", "txy", "yxt", "xts", "ab", "ty"};

START_TEST(only_space_is_filtered_and_all_axes_survive)
{
    const char *order = orders[_i];
    const array input = cells_for(order);
    finish_cube(start_cube(order, GDT_Float32), input);
    run_silently(MINIMUM "+ minimum --size 3 + minimum --size 3 in.nc out.nc out.npy out.tif");
    const array expected = minima_in_space(order, input);
    assert_variable("v", GDT_Float32, expected);
    for (const char *letter = order; *letter && axes[(int)*letter].unit; letter++)
        assert_variable(axes[(int)*letter].name, GDT_Int64, coordinates_of(&axes[(int)*letter]));
    if (!strchr(order + 1, 't'))
        assert_same_array(npy_read("out.npy", input), expected);
    if (strchr(order, 'x'))
        assert_in_place(order, expected);
}
END_TEST

START_TEST(an_array_comes_back_as_it_was)
{
    const array input = cells_for("ab");
    npy_write("in.npy", input);
    run_silently("filter minimum --size 1 in.npy a.nc");
    run_silently("filter minimum --size 1 a.nc out.npy");
    assert_same_array(npy_read("out.npy", input), input);
}
END_TEST

/* The first two cells are missing, and the next two are not. A scale comes with an offset of 200.
 */
static const struct {
    const char *name;
    GDALDataType type, attribute_type;
    double values[2];
    GUInt64 count;
    double scale;
    float cells[4];
    bool has_fill;
} markings[] = {
    {"missing_value", GDT_Float32, GDT_Float32, {-999}, 1, 0, {-999, -9, -998, 0}, true},
    {"missing_value", GDT_Float32, GDT_Float64, {1e20}, 1, 0, {1e20F, -9, 1e19F, 0}, true},
    {"missing_value", GDT_Int16, GDT_Int16, {-1, -2}, 2, 0.1, {-1, -2, -3, 0}, false},
    {"valid_min", GDT_Float32, GDT_Float64, {0.7}, 1, 0, {0.69F, -5, 0.7F, 1e9F}, false},
    {"valid_max", GDT_Byte, GDT_Byte, {250}, 1, 0, {251, 255, 250, 0}, false},
    {"valid_range", GDT_Int16, GDT_Int16, {0, 300}, 2, 0.1, {-1, 301, 0, 300}, true},
    {"valid_range", GDT_Int16, GDT_Float32, {200, 230.1}, 2, 0.1, {-1, 302, 0, 301}, true},
    {"valid_range", GDT_Int16, GDT_Float32, {170, 200}, 2, -0.1, {-1, 301, 0, 300}, false},
    {"valid_range", GDT_Int16, GDT_Float32, {1, 4000}, 2, 0.01, {-19901, -9, -19900, 1}, true},
    {"valid_range", GDT_Int16, GDT_Float32, {-2000, 150}, 2, 0.01, {151, -9, 150, -30000}, true},
};

static cube start_encoded(int row)
{
    const cube made = start_cube("sx", markings[row].type);
    if (markings[row].has_fill)
        ck_assert(GDALMDArraySetNoDataValueAsDouble(made.array, -9));
    if (markings[row].scale != 0)
        ck_assert(GDALMDArraySetScale(made.array, markings[row].scale) &&
                  GDALMDArraySetOffset(made.array, 200));
    return made;
}

static void make_marked(int row)
{
    const cube made = start_encoded(row);
    add_attribute(made.array, markings[row].name, markings[row].attribute_type,
                  markings[row].values, markings[row].count);
    const array input = cells_for("sx");
    memcpy(input.cells, markings[row].cells, sizeof markings[row].cells);
    finish_cube(made, input);
}

START_TEST(missing_values_and_invalid_ones_are_holes)
{
    make_marked(_i);
    cli_source *source;
    ck_assert_int_eq(cli_source_open("in.nc", &source), CLPLACE_OK);
    float cells[5];
    uint8_t holes[5];
    ck_assert_int_eq(
        cli_source_read_with_holes(source, 0, &(cli_box){{0, 0}, {1, 5}}, NULL, cells, holes),
        CLPLACE_OK);
    ck_assert(test_same_bytes(holes, (uint8_t[]){1, 1, 0, 0, 0}, sizeof holes));
    cli_source_close(source);
}
END_TEST

static bool has_attribute(GDALMDArrayH variable, const char *name)
{
    GDALAttributeH attribute = GDALMDArrayGetAttribute(variable, name);
    const bool is_there = attribute != NULL;
    GDALAttributeRelease(attribute);
    return is_there;
}

START_TEST(a_residual_keeps_its_coordinates_and_nothing_stale)
{
    const cube made = start_cube("tyx", GDT_Int16);
    const array height = array_filled((array){CLPLACE_FLOAT32, 0, {0}, NULL}, 0);
    GDALMDArrayH scalar = add_variable(made.root, "height", 0, NULL, GDT_Float32);
    transfer(scalar, GF_Write, GDT_Float32, height);
    GDALMDArrayRelease(scalar);
    add_text(made.array, "coordinates", "height");
    add_text(made.array, "units", "K");
    add_attribute(made.array, "valid_min", GDT_Int16, &(double){1}, 1);
    ck_assert(GDALMDArraySetScale(made.array, 0.5) && GDALMDArraySetOffset(made.array, 200));
    finish_cube(made, cells_for("tyx"));
    run_silently(MINIMUM "in.nc out.nc");
    run_silently(MINIMUM "--residual --overwrite NETCDF:in.nc:v out.nc");
    assert_variable("height", GDT_Float32, height);
    const cube output = open_cube("out.nc", "v");
    ck_assert_str_eq(GDALMDArrayGetUnit(output.array), "K");
    ck_assert(GDALMDArrayGetScale(output.array, NULL) == 0.5);
    ck_assert(isnan(GDALMDArrayGetNoDataValueAsDouble(output.array, NULL)));
    ck_assert(!has_attribute(output.array, "add_offset") &&
              !has_attribute(output.array, "valid_min"));
    close_cube(output);
}
END_TEST

START_TEST(a_deviation_is_positive_under_a_negative_scale)
{
    const cube made = start_cube("yx", GDT_Int16);
    ck_assert(GDALMDArraySetScale(made.array, -0.5) && GDALMDArraySetOffset(made.array, 200));
    add_text(made.array, "ancillary_variables", "flags");
    finish_cube(made, cells_for("yx"));
    assert_contains(run_clplace("filter std --size 3 in.nc out.nc").err, "ancillary variables");
    const cube output = open_cube("out.nc", "v");
    ck_assert(GDALMDArrayGetScale(output.array, NULL) == 0.5);
    ck_assert(!has_attribute(output.array, "add_offset"));
    close_cube(output);
}
END_TEST

static clplace_status status_of_opening(const char *path)
{
    cli_source *source;
    const clplace_status status = cli_source_open(path, &source);
    cli_source_close(source);
    return status;
}

/* Both files end with their last cell. In the second, the rows are records. */
START_TEST(a_classic_file_that_lacks_one_byte_is_refused)
{
    char *options[] = {_i ? "FORMAT=NC2" : "FORMAT=NC", NULL};
    cube made = {
        .file = GDALCreateMultiDimensional(GDALGetDriverByName("netCDF"), "in.nc", NULL, options)};
    made.root = GDALDatasetGetRootGroup(made.file);
    char *unlimited[] = {_i ? "UNLIMITED=YES" : NULL, NULL};
    GDALDimensionH dimensions[] = {
        GDALGroupCreateDimension(made.root, "a", NULL, NULL, 4, unlimited),
        add_axis(made.root, &axes['x'])};
    made.array = add_variable(made.root, "v", 2, dimensions, GDT_Float32);
    GDALDimensionRelease(dimensions[0]);
    GDALDimensionRelease(dimensions[1]);
    finish_cube(made, cells_for("ax"));
    assert_ok(status_of_opening("in.nc"));
    ck_assert_int_eq(TEST_RUN("truncate", "--size=-1", "in.nc").status, 0);
    ck_assert_int_ne(status_of_opening("in.nc"), CLPLACE_OK);
    assert_contains(clplace_error_message(), "the file is cut off");
}
END_TEST

START_TEST(a_cell_that_was_never_written_is_a_hole_in_any_order_of_axes)
{
    const char *order = _i ? "yxt" : "tyx";
    close_cube(start_cube(order, GDT_Float32));
    cli_source *source;
    assert_ok(cli_source_open("in.nc", &source));
    float cell;
    uint8_t is_hole;
    assert_ok(
        cli_source_read_with_holes(source, 1, &(cli_box){{0, 0}, {1, 1}}, NULL, &cell, &is_hole));
    ck_assert(is_hole);
    cli_source_close(source);
}
END_TEST

/* Gives the cells of the last band as floats, with NaN at the holes. */
static array read_last_band(const char *path)
{
    cli_source *source;
    assert_ok(cli_source_open(path, &source));
    const cli_raster *raster = &source->raster;
    const array stored =
        array_filled((array){raster->type, 2, {raster->shape[0], raster->shape[1]}, NULL}, 0);
    const array cells =
        array_filled((array){CLPLACE_FLOAT32, 2, {raster->shape[0], raster->shape[1]}, NULL}, 0);
    uint8_t *holes = test_alloc((size_t)array_count(cells));
    const cli_box whole = cli_raster_whole(raster);
    assert_ok(cli_source_read_with_holes(source, raster->band_count - 1, &whole, NULL, stored.cells,
                                         holes));
    for (int64_t i = 0; i < array_count(cells); i++)
        array_set(cells, i, holes[i] ? NAN : array_get(stored, i));
    cli_source_close(source);
    return cells;
}

/* The marked tile comes second, and covers the first only where it has cells of its own. */
START_TEST(a_tile_of_a_vrt_has_the_same_holes)
{
    make_marked(_i);
    const array alone = read_last_band("in.nc");
    make_folder("sub");
    ck_assert_int_eq(rename("in.nc", "sub/marked.cdf"), 0);
    translate("-of VRT", "sub/marked.cdf", "copy.vrt");
    assert_same_array(read_last_band("copy.vrt"), alone);
    warp("-of VRT -to SRC_METHOD=GEOTRANSFORM", "sub/marked.cdf", "warped.vrt");
    assert_same_array(read_last_band("warped.vrt"), alone);

    const array mosaic = cells_for("sx");
    finish_cube(start_encoded(_i), mosaic);
    build_vrt("", "in.nc NETCDF:sub/marked.cdf:v", "both.vrt");
    for (int64_t i = 2; i < array_count(mosaic); i++)
        array_set(mosaic, i, array_get(alone, i));
    assert_same_array(read_last_band("both.vrt"), mosaic);
}
END_TEST

START_TEST(a_vrt_that_averages_a_tile_leaves_out_its_holes)
{
    const cube made = start_cube("sx", GDT_Int16);
    ck_assert(GDALMDArraySetNoDataValueAsDouble(made.array, -900));
    const array cells = cells_for("sx");
    for (int64_t i = 0; i < array_count(cells); i++)
        array_set(cells, i, i == 0 ? -900 : 40);
    finish_cube(made, cells);
    translate("-of VRT -r average -outsize 5 2", "in.nc", "half.vrt");
    const array half = read_last_band("half.vrt");
    for (int64_t i = 0; i < array_count(half); i++)
        ck_assert(array_get(half, i) == 40);
}
END_TEST

/* signed.tif has a hole and then -1. plain.tif has unsigned bytes, and lies to the west of it. */
static void make_signed_bytes(void)
{
    make_whole(1, NULL);
    translate("-ot Byte -srcwin 0 0 4 2", "whole.tif", "plain.tif");
    translate(CLI_GDAL_HAS_INT8
                  ? "-ot Int8 -a_nodata -128 -srcwin 4 0 4 2"
                  : "-ot Byte -co PIXELTYPE=SIGNEDBYTE -a_nodata -128 -srcwin 4 0 4 2",
              "whole.tif", "signed.tif");
    GDALDatasetH raster = GDALOpen("signed.tif", GA_Update);
    assert_gdal(GDALRasterIO(GDALGetRasterBand(raster, 1), GF_Write, 0, 0, 2, 1,
                             (int8_t[]){-128, -1}, 2, 1, cli_gdal_type(CLPLACE_INT8), 0, 0));
    GDALClose(raster);
}

START_TEST(a_vrt_of_signed_bytes_is_read_right_or_refused)
{
    make_signed_bytes();
    const array alone = read_last_band("signed.tif");
    ck_assert(isnan(array_get(alone, 0)) && array_get(alone, 1) == -1);
    translate("-of VRT", "signed.tif", "copy.vrt");
    assert_same_array(read_last_band("copy.vrt"), alone);

    translate(CLI_GDAL_HAS_INT8 ? "-of netCDF" : "-of netCDF -co PIXELTYPE=SIGNEDBYTE",
              "signed.tif", "signed.nc");
    build_vrt("", "signed.tif", "a.vrt");
    warp("-of VRT", "signed.tif", "b.vrt");
    build_vrt("", "signed.nc", "c.vrt");
    build_vrt("", "NETCDF:signed.nc:Band1", "d.vrt");
    for (char name[] = "a.vrt"; *name <= 'd'; ++*name) {
        if (CLI_GDAL_HAS_INT8)
            assert_same_array(read_last_band(name), alone);
        else
            assert_refused(test_format("filter minimum --size 1 %s out.tif", name), 1,
                           "a VRT misreads signed bytes");
    }
    if (!CLI_GDAL_HAS_INT8) {
        build_vrt("", "plain.tif signed.tif", "mixed.vrt");
        assert_refused(MINIMUM "mixed.vrt out.tif", 1, "signed.tif': a VRT misreads signed bytes");
        assert_refused("filter minimum --size 1 mixed.vrt out.tif", 1, "misreads signed bytes");
    }
}
END_TEST

/* The variable has several blocks and bands, and its rows run northwards. */
START_TEST(a_large_tile_keeps_its_cells_and_is_opened_only_when_needed)
{
    const cube made = start_cube("mnw", GDT_Int16);
    ck_assert(GDALMDArraySetNoDataValueAsDouble(made.array, -9));
    add_attribute(made.array, "valid_max", GDT_Int16, &(double){90}, 1);
    finish_cube(made, cells_for("mnw"));
    make_folder("sub");
    ck_assert_int_eq(rename("in.nc", "sub/a.nc"), 0);
    build_vrt("", "NETCDF:\"sub/a.nc\":v", "sub/a.vrt");
    assert_same_array(read_last_band("sub/a.vrt"), read_last_band("sub/a.nc"));

    const int watch = opens_watch("sub/a.nc");
    assert_ok(status_of_opening("sub/a.vrt"));
    ck_assert_int_eq(opens_count(watch), 0);
}
END_TEST

START_TEST(the_default_fill_is_a_hole_and_declares_no_other)
{
    const array cells = cells_for("yx");
    float *values = cells.cells;
    for (int i = 0; i < 20; i++)
        values[i] = i == 3 ? 9.9692099683868690e36F : 200;
    finish_cube(start_cube("yx", GDT_Float32), cells);
    run_silently(MINIMUM "in.nc out.nc");
    values[7] = -9999;
    finish_cube(start_cube("yx", GDT_Float32), cells);
    assert_refused(MINIMUM "in.nc void.nc", 1, "give --nodata -9999");
}
END_TEST

START_TEST(one_of_several_variables_is_named)
{
    const cube made = start_cube("yx", GDT_Float32);
    size_t rank;
    GDALDimensionH *dimensions = GDALMDArrayGetDimensions(made.array, &rank);
    GDALMDArrayRelease(add_variable(made.root, "w", (int)rank, dimensions, GDT_Float32));
    GDALReleaseDimensions(dimensions, rank);
    finish_cube(made, cells_for("yx"));
    assert_refused(MINIMUM "in.nc out.nc", 1, "name one, as in 'NETCDF:\"in.nc\":v'");
    run_silently(MINIMUM "--output-dir out NETCDF:in.nc:v");
    run_silently(MINIMUM "--format NPY --output-dir out NETCDF:in.nc:v");
    ck_assert(test_file_exists("out/in.npy"));
    const cube output = open_cube("out/in.nc", "v");
    ck_assert_ptr_nonnull(output.array);
    close_cube(output);
}
END_TEST

START_TEST(times_of_64_bits_pass_through_a_tiff)
{
    finish_cube(start_cube("tyx", GDT_Float32), cells_for("tyx"));
    ck_assert_int_eq(run_clplace(MINIMUM "in.nc a.tif").status, 0);
    const test_process run = run_clplace(MINIMUM "a.tif out.nc");
    ck_assert_msg(run.status == 0, "%s", run.err);
    const cube output = open_cube("out.nc", "time");
    ck_assert_uint_eq(GDALMDArrayGetTotalElementsCount(output.array), 2);
    close_cube(output);
}
END_TEST

static void add_field(cube made, const char *name, const char *unit)
{
    size_t rank;
    GDALDimensionH *dimensions = GDALMDArrayGetDimensions(made.array, &rank);
    GDALMDArrayH field = add_variable(made.root, name, 2, dimensions, GDT_Float32);
    GDALReleaseDimensions(dimensions, rank);
    add_text(field, "units", unit);
    transfer(field, GF_Write, GDT_Float32, cells_for("ab"));
    GDALMDArrayRelease(field);
}

START_TEST(the_picture_of_a_swath_has_its_arrays_and_a_tiff_names_none)
{
    const cube made = start_cube("ab", GDT_Float32);
    add_field(made, "lon", "degrees_east");
    add_field(made, "lat", "degrees_north");
    add_field(made, "cell_area", "m2");
    add_text(made.array, "coordinates", "lon lat");
    add_text(made.array, "cell_measures", "area: cell_area");
    finish_cube(made, cells_for("ab"));
    const test_process run =
        run_clplace(MINIMUM "--stretch 0,100 + minimum --size 3 NETCDF:in.nc:v out.nc out.tif");
    assert_contains(run.err, "GTiff has not kept these metadata: the arrays of longitudes");
    assert_variable("lon", GDT_Float32, cells_for("ab"));
    assert_variable("cell_area", GDT_Float32, cells_for("ab"));
    size_t size = 0;
    const char *bytes = test_read_file("out.tif", &size);
    ck_assert_ptr_null(memmem(bytes, size, "in.nc", strlen("in.nc")));
}
END_TEST

START_TEST(a_picture_keeps_the_unit_of_its_times)
{
    const cube made = start_cube("tyx", GDT_Float32);
    add_text(made.array, "units", "K");
    finish_cube(made, cells_for("tyx"));
    run_silently(MINIMUM "--stretch 0,100 + minimum --size 3 --stretch 0,100 in.nc out.nc out.tif");
    assert_variable("time", GDT_Int64, coordinates_of(&axes['t']));
    GDALDatasetH raster = raster_open("out.tif");
    ck_assert_pstr_eq(GDALGetMetadataItem(raster, "time#units", NULL), axes['t'].unit);
    ck_assert_ptr_null(GDALGetMetadataItem(raster, "v#units", NULL));
    GDALClose(raster);
}
END_TEST

static bool is_unlimited(const char *path)
{
    cli_source *source;
    assert_ok(cli_source_open(path, &source));
    const bool is_it = ((cli_gdal_source *)source)->netcdf->is_unlimited;
    cli_source_close(source);
    return is_it;
}

START_TEST(an_unlimited_axis_stays_so)
{
    finish_cube(start_cube("yx", GDT_Float32), cells_for("yx"));
    ck_assert(!is_unlimited("in.nc"));
    char *options[] = {_i ? "FORMAT=NC4" : "FORMAT=NC", NULL};
    cube made = {
        .file = GDALCreateMultiDimensional(GDALGetDriverByName("netCDF"), "in.nc", NULL, options)};
    made.root = GDALDatasetGetRootGroup(made.file);
    GDALDimensionH dimensions[] = {add_axis_with(made.root, &axes['m'], "UNLIMITED=YES"),
                                   add_axis(made.root, &axes['y']),
                                   add_axis(made.root, &axes['x'])};
    made.array = add_variable(made.root, "v", 3, dimensions, GDT_Float32);
    for (size_t i = 0; i < CLP_COUNT(dimensions); i++)
        GDALDimensionRelease(dimensions[i]);
    finish_cube(made, cells_for("myx"));
    run_silently("filter minimum --size 1 in.nc out.nc");
    ck_assert(is_unlimited("out.nc"));
    assert_variable("v", GDT_Float32, cells_for("myx"));
    assert_variable("time", GDT_Int64, coordinates_of(&axes['m']));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_raster_test, NULL);
    tcase_add_loop_test(tests, only_space_is_filtered_and_all_axes_survive, 0, CLP_COUNT(orders));
    tcase_add_test(tests, an_array_comes_back_as_it_was);
    tcase_add_loop_test(tests, missing_values_and_invalid_ones_are_holes, 0, CLP_COUNT(markings));
    tcase_add_test(tests, a_residual_keeps_its_coordinates_and_nothing_stale);
    tcase_add_test(tests, a_deviation_is_positive_under_a_negative_scale);
    tcase_add_loop_test(tests, a_classic_file_that_lacks_one_byte_is_refused, 0, 2);
    tcase_add_loop_test(tests, a_cell_that_was_never_written_is_a_hole_in_any_order_of_axes, 0, 2);
    add_table_test(tests, a_tile_of_a_vrt_has_the_same_holes, markings);
    tcase_add_test(tests, a_vrt_that_averages_a_tile_leaves_out_its_holes);
    tcase_add_test(tests, a_vrt_of_signed_bytes_is_read_right_or_refused);
    tcase_add_test(tests, a_large_tile_keeps_its_cells_and_is_opened_only_when_needed);
    tcase_add_test(tests, the_default_fill_is_a_hole_and_declares_no_other);
    tcase_add_test(tests, one_of_several_variables_is_named);
    tcase_add_test(tests, times_of_64_bits_pass_through_a_tiff);
    tcase_add_test(tests, the_picture_of_a_swath_has_its_arrays_and_a_tiff_names_none);
    tcase_add_test(tests, a_picture_keeps_the_unit_of_its_times);
    tcase_add_loop_test(tests, an_unlimited_axis_stays_so, 0, 2);
}
