/* netCDF variables: their axes in any order, their coordinates, and their missing cells. */
#include "cli/cubes.h"
#include "formats/gdal/netcdf_variable.h"
#include "formats/gdal/source.h"

#include <math.h>
#include <stdlib.h>

#define MINIMUM "filter minimum --size 3 "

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

START_TEST(the_terms_of_a_formula_come_along)
{
    const cube made = start_cube("ab", GDT_Float32);
    add_field(made, "ps", "Pa");
    GDALMDArrayH level = add_variable(made.root, "level", 0, NULL, GDT_Float32);
    add_text(level, "formula_terms", "sigma: level ps: ps");
    GDALMDArrayRelease(level);
    add_text(made.array, "coordinates", "level");
    finish_cube(made, cells_for("ab"));
    run_silently(MINIMUM "NETCDF:in.nc:v out.nc");
    assert_variable("ps", GDT_Float32, cells_for("ab"));
}
END_TEST

START_TEST(flags_describe_picked_cells_but_no_difference)
{
    static const char *const names[] = {"flag_masks", "flag_values", "flag_meanings"};
    const cube made = start_cube("yx", GDT_Int16);
    add_attribute(made.array, names[0], GDT_Int16, (double[]){1, 2}, 2);
    add_attribute(made.array, names[1], GDT_Int16, (double[]){1, 2}, 2);
    add_text(made.array, names[2], "cloud snow");
    finish_cube(made, cells_for("yx"));
    run_silently(MINIMUM "+ maximum --size 3 --residual in.nc picked.nc difference.nc");
    for (int is_kept = 0; is_kept < 2; is_kept++) {
        const cube output = open_cube(is_kept ? "picked.nc" : "difference.nc", "v");
        for (size_t i = 0; i < CLP_COUNT(names); i++)
            ck_assert_int_eq(has_attribute(output.array, names[i]), is_kept);
        close_cube(output);
    }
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
    tcase_add_test(tests, the_default_fill_is_a_hole_and_declares_no_other);
    tcase_add_test(tests, one_of_several_variables_is_named);
    tcase_add_test(tests, times_of_64_bits_pass_through_a_tiff);
    tcase_add_test(tests, the_picture_of_a_swath_has_its_arrays_and_a_tiff_names_none);
    tcase_add_test(tests, the_terms_of_a_formula_come_along);
    tcase_add_test(tests, flags_describe_picked_cells_but_no_difference);
    tcase_add_test(tests, a_picture_keeps_the_unit_of_its_times);
    tcase_add_loop_test(tests, an_unlimited_axis_stays_so, 0, 2);
}
