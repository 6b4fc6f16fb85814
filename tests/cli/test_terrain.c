/* Cell sizes and heights as files give them, checked through slope and calc. */
#include "cli/mosaics.h"

#include <gdal_utils.h>
#include <math.h>
#include <ogr_srs_api.h>

#define FOOT 0.3048
#define US_FOOT (1200.0 / 3937)

static void gdal_slope(const char *from, const char *to, const char *options)
{
    char **words = CSLTokenizeString(options);
    GDALDEMProcessingOptions *parsed = GDALDEMProcessingOptionsNew(words, NULL);
    GDALDatasetH source = raster_open(from);
    GDALDatasetH made = GDALDEMProcessing(to, source, "slope", NULL, parsed, NULL);
    ck_assert_msg(made, "%s", CPLGetLastErrorMsg());
    GDALClose(made);
    GDALClose(source);
    GDALDEMProcessingOptionsFree(parsed);
    CSLDestroy(words);
}

/* GDAL leaves out the cells beside holes and borders. `tolerance` is in degrees. */
static void assert_slope_is_gdals(const char *input, const char *gdal_input, int method,
                                  double tolerance)
{
    run_silently(test_format("filter slope --method %s '%s' ours.tif",
                             method ? "zevenbergen-thorne" : "horn", input));
    gdal_slope(gdal_input, "theirs.tif", method ? "-s 1 -alg ZevenbergenThorne" : "-s 1 -alg Horn");
    GDALDatasetH files[] = {raster_open("ours.tif"), raster_open("theirs.tif"), raster_open(input)};
    const array ours = raster_band(files[0], 1);
    const array theirs = raster_band(files[1], 1);
    const uint8_t *left_out = raster_holes(files[1], 1);
    int64_t compared = 0;
    long double worst = 0;
    for (int64_t i = 0; i < array_count(ours); i++) {
        compared += !left_out[i];
        worst =
            left_out[i] ? worst : fmaxl(worst, fabsl(array_get(ours, i) - array_get(theirs, i)));
    }
    ck_assert_ldouble_le(worst, tolerance);
    ck_assert_int_gt(compared, array_count(ours) / 2);
    ck_assert_int_eq(ours.type, CLPLACE_FLOAT32);
    assert_same_bytes(raster_holes(files[0], 1), raster_holes(files[2], 1),
                      (size_t)array_count(ours));
    assert_same_georeferencing(files[0], files[2]);
    for (size_t i = 0; i < CLP_COUNT(files); i++)
        GDALClose(files[i]);
}

START_TEST(slope_is_gdals_in_metres_and_feet)
{
    make_whole(1, "50");
    translate(test_format("-a_srs EPSG:%d -a_ullr 0 4500 4200 0", _i & 2 ? 2263 : 32633),
              "whole.tif", "in.tif");
    assert_slope_is_gdals("in.tif", "in.tif", _i & 1, 1e-4);
}
END_TEST

/*
 * GDAL sums eight heights in float32 before it takes a difference. Below 512 m, each sum is off by
 * up to 3e-4 m, and so a slope over cells of 1 m by up to 0.006 degrees. Integers are exact.
 */
static const struct {
    const char *name;
    const char *crs;
    double tolerance;
} terrains[] = {
    {"mt_hood_30m_int16", NULL, 1e-4},
    {"slovenia_1m_holes", NULL, 0.006},
    {"utm15_1m", NULL, 0.006},
    {"mt_hood_30m_int16", "EPSG:2263", 1e-4},
};

START_TEST(slope_is_gdals_on_real_terrain)
{
    const char *path = test_data_path(test_format("dem/%s.tif", terrains[_i].name));
    translate(terrains[_i].crs ? test_format("-a_srs %s", terrains[_i].crs) : "", path, "in.tif");
    assert_slope_is_gdals("in.tif", "in.tif", 0, terrains[_i].tolerance);
}
END_TEST

/* GDAL gets the cells in metres, from the usual series for the length of a degree on WGS 84. */
START_TEST(slope_is_gdals_in_degrees)
{
    const char *path = "degrees.tif";
    translate("-a_srs EPSG:4326", test_data_path("dem/hills_geographic.tif"), path);
    GDALDatasetH raster = raster_open(path);
    double t[6];
    assert_gdal(GDALGetGeoTransform(raster, t));
    const double width = t[1] * GDALGetRasterXSize(raster);
    const double height = -t[5] * GDALGetRasterYSize(raster);
    GDALClose(raster);
    const double f = (t[3] - height / 2) * M_PI / 180;
    translate(test_format("-a_srs EPSG:32616 -a_ullr 0 %f %f 0",
                          height * (111132.92 - 559.82 * cos(2 * f) + 1.175 * cos(4 * f)),
                          width * (111412.84 * cos(f) - 93.5 * cos(3 * f) + 0.118 * cos(5 * f))),
              path, "metres.tif");
    assert_slope_is_gdals(path, "metres.tif", 0, 1e-3);
}
END_TEST

typedef struct plane {
    const char *crs;
    double transform[6];
    const char *unit;
    double scale; /* 0 stands for 1. */
} plane;

/* Its elements rise by 3 in each row, and by 4 in each column. It has one hole. */
static void write_plane(const plane *made)
{
    GDALDatasetH raster = raster_create("in.tif", GDT_Int16, 1, "");
    GDALRasterBandH band = GDALGetRasterBand(raster, 1);
    for (int i = 0; i < RASTER_ROWS * RASTER_COLUMNS; i++) {
        const int height = 3 * (i / RASTER_COLUMNS) + 4 * (i % RASTER_COLUMNS);
        raster_set(band, i, i == 200 ? -1 : height);
    }
    assert_gdal(GDALSetRasterNoDataValue(band, -1));
    assert_gdal(GDALSetGeoTransform(raster, (double *)made->transform));
    OGRSpatialReferenceH crs = OSRNewSpatialReference(NULL);
    if (made->crs) {
        ck_assert_int_eq(OSRSetFromUserInput(crs, made->crs), OGRERR_NONE);
        assert_gdal(GDALSetSpatialRef(raster, crs));
    }
    OSRDestroySpatialReference(crs);
    if (made->unit)
        assert_gdal(GDALSetRasterUnitType(band, made->unit));
    if (made->scale != 0) {
        assert_gdal(GDALSetRasterScale(band, made->scale));
        assert_gdal(GDALSetRasterOffset(band, 1000));
    }
    GDALClose(raster);
}

#define UTM "EPSG:32633"
#define NORTH_UP(dy, dx) .transform = {500, dx, 0, 900, 0, -(dy)}
/* At 60 degrees north on WGS 84, a degree has 111,412.3 m along a meridian and 55,800.0 m across.
 */
#define MERCATOR_Y_OF_60 8399737.89
#define METRES_PER_MERCATOR_DEGREE 111319.49

static const struct {
    plane file;
    const char *options;
    double down, across, up; /* These are the metres in a row, a column and an element. */
} planes[] = {
    {{UTM, NORTH_UP(2, 5)}, "", 2, 5, 1},
    {{NULL, NORTH_UP(2, 5)}, "", 2, 5, 1},
    {{UTM, .transform = {500, -5, 0, 900, 0, 2}}, "", 2, 5, 1},
    {{UTM, .transform = {500, 0, 2, 900, -5, 0}}, "", 2, 5, 1},
    {{UTM, .transform = {500, 0, 2, 900, -5, 0}}, "--cell-size 7,3", 3, 7, 1},
    {{UTM, .transform = {500, 2, 1, 900, 1, -2}}, "--cell-size 7,3", 7, 3, 1},
    {{UTM, NORTH_UP(2, 5), .scale = 0.01}, "--z-factor 3", 2, 5, 0.03},
    {{UTM, NORTH_UP(2, 5), .unit = "ft"}, "", 2, 5, FOOT},
    {{UTM, NORTH_UP(2, 5), .unit = "fathom"}, "--z-factor 1.8288", 2, 5, 1.8288},
    {{UTM "+6360", NORTH_UP(2, 5)}, "", 2, 5, US_FOOT},
    {{"EPSG:2263", NORTH_UP(2, 5)}, "", 2 * US_FOOT, 5 * US_FOOT, US_FOOT},
    {{"EPSG:2263", NORTH_UP(2, 5), .unit = "m"}, "", 2 * US_FOOT, 5 * US_FOOT, 1},
    {{"EPSG:2263+5703", NORTH_UP(2, 5)}, "", 2 * US_FOOT, 5 * US_FOOT, 1},
    {{"EPSG:4326", .transform = {5, 1e-4, 0, 60.00105, 0, -1e-4}}, "", 11.14123, 5.58, 1},
    {{"EPSG:3857", .transform = {0, 10, 0, MERCATOR_Y_OF_60 + 105, 0, -10}},
     "",
     10 * 111412.3 / 2 / METRES_PER_MERCATOR_DEGREE,
     10 * 55800.0 / METRES_PER_MERCATOR_DEGREE,
     1},
};

static void assert_is_plain(GDALRasterBandH band)
{
    ck_assert_int_eq(GDALGetRasterDataType(band), GDT_Float32);
    ck_assert_double_nan(GDALGetRasterNoDataValue(band, NULL));
    ck_assert(GDALGetRasterScale(band, NULL) == 1 && GDALGetRasterOffset(band, NULL) == 0);
    ck_assert_str_eq(GDALGetRasterUnitType(band), "");
    ck_assert_ptr_null(GDALGetRasterColorTable(band));
}

START_TEST(a_plane_has_its_true_slope)
{
    write_plane(&planes[_i].file);
    run_silently(test_format("filter slope --units percent %s in.tif out.tif", planes[_i].options));
    const double expected = 100 * planes[_i].up * hypot(3 / planes[_i].down, 4 / planes[_i].across);
    GDALDatasetH output = raster_open("out.tif");
    assert_is_plain(GDALGetRasterBand(output, 1));
    const array slopes = raster_band(output, 1);
    for (int64_t i = 0; i < array_count(slopes); i++) {
        if (i == 200)
            ck_assert(isnan(array_get(slopes, i)));
        else
            ck_assert_ldouble_eq_tol(array_get(slopes, i), expected, 1e-6 * expected);
    }
    GDALClose(output);
}
END_TEST

static long double first_cell(const char *path)
{
    GDALDatasetH raster = raster_open(path);
    const long double value = array_get(raster_band(raster, 1), 0);
    GDALClose(raster);
    return value;
}

/* Each is centred at 60 degrees north, or for the polar one at 50. */
static const struct {
    plane file;
    double down, across; /* These are the metres on the ground in one of the map. */
} stretched[] = {
    {{"EPSG:3395", .transform = {0, 1, 0, 8362698, 0, -1}}, 0.50126, 0.50126},
    {{"+proj=merc +a=6378137 +b=6378137", .transform = {0, 1, 0, MERCATOR_Y_OF_60, 0, -1}},
     111412.3 / 2 / METRES_PER_MERCATOR_DEGREE,
     55800.0 / METRES_PER_MERCATOR_DEGREE},
    {{"+proj=merc +ellps=WGS84 +y_0=-8362698", .transform = {0, 1, 0, 0, 0, -1}}, 0.50126, 0.50126},
    {{"+proj=merc +R=6378137 +y_0=-8399738", .transform = {0, 1, 0, 0, 0, -1}}, 0.5, 0.5},
    {{"EPSG:4087", .transform = {0, 1, 0, 6679169, 0, -1}}, 1.00083, 0.50126},
    {{"EPSG:4087", .transform = {0, 0, 1, 6679169, -1, 0}}, 0.50126, 1.00083},
    {{"EPSG:3413", .transform = {0, 1, 0, -4510999, 0, -1}}, 0.91063, 0.91063},
    /* These two are stretched by 3% and by 0.04%, and so count as they are. */
    {{"EPSG:3413", .transform = {-10, 1, 0, 10, 0, -1}}, 1, 1},
    {{UTM, .transform = {500000, 1, 0, 6651411, 0, -1}}, 1, 1},
};

START_TEST(a_projection_that_stretches_the_ground_gives_true_slopes)
{
    write_plane(&stretched[_i].file);
    run_silently("filter slope --units percent in.tif out.tif");
    const double expected = 100 * hypot(3 / stretched[_i].down, 4 / stretched[_i].across);
    const bool is_plain = stretched[_i].down == 1;
    ck_assert_ldouble_eq_tol(first_cell("out.tif"), expected, (is_plain ? 1e-6 : 1e-3) * expected);
}
END_TEST

static const plane in_other_units[] = {{UTM, NORTH_UP(2, 5), .unit = "ft"},
                                       {UTM "+6360", NORTH_UP(2, 5)},
                                       {"EPSG:2263", NORTH_UP(2, 5)},
                                       {"EPSG:2263+5703", NORTH_UP(2, 5)}};

START_TEST(a_formula_that_picks_or_averages_heights_keeps_their_unit)
{
    write_plane(&in_other_units[_i]);
    run_silently("filter slope in.tif direct.tif");
    run_silently("filter maximum --size 1 ! calc --expr 'where(x > 9, (x + input) / 2, x) + 5' "
                 "in.tif heights.tif");
    run_silently("filter slope heights.tif later.tif");
    ck_assert_ldouble_eq(first_cell("later.tif"), first_cell("direct.tif"));
}
END_TEST

START_TEST(what_a_formula_may_have_converted_needs_a_factor)
{
    write_plane(&in_other_units[_i]);
    run_silently("filter calc --expr x*0.3048 in.tif metres.tif");
    assert_refused("filter slope metres.tif later.tif", 2, "unknown after a formula");
    run_silently("filter calc --expr x+1 metres.tif raised.tif");
    assert_refused("filter slope raised.tif later.tif", 2, "unknown after a formula");
    run_silently("filter slope --z-factor 1 metres.tif later.tif");
}
END_TEST

START_TEST(feet_are_converted_only_once)
{
    write_plane(&in_other_units[0]);
    run_silently("filter slope in.tif direct.tif");
    assert_refused("filter calc --expr x*0.3048 ! median --size 3 ! slope in.tif twice.tif", 2,
                   "may have converted them already");
    run_silently("filter calc --expr x*2 ! slope --z-factor 0.5 in.tif halved.tif");
    ck_assert_ldouble_eq_tol(first_cell("halved.tif"), first_cell("direct.tif"), 1e-4);
}
END_TEST

static const char *const without_unit[] = {"slope", "slope ! calc --expr x*2",
                                           "slope ! calc --expr 'where(input > 9, x, 0)'",
                                           "calc --expr x>40"};

START_TEST(the_heights_unit_does_not_apply_to_other_results)
{
    write_plane(&in_other_units[0]);
    run_silently(
        test_format("filter maximum --size 9 ! %s ! slope in.tif chain.tif", without_unit[_i]));
    run_silently(test_format("filter maximum --size 9 ! %s in.tif first.tif", without_unit[_i]));
    run_silently("filter slope first.tif second.tif");
    assert_same_raster("chain.tif", "second.tif");
    assert_refused("filter calc --expr x>40 ! slope --z-factor 2 in.tif out.tif", 2, "--z-factor");
}
END_TEST

START_TEST(an_output_names_the_unit_that_only_a_mosaics_tiles_name)
{
    write_plane(&in_other_units[0]);
    GDALClose(GDALBuildVRT("in.vrt", 1, NULL, (const char *[]){"in.tif", NULL}, NULL, NULL));
    run_silently("filter median --size 3 in.vrt out.tif");
    GDALDatasetH output = raster_open("out.tif");
    ck_assert_str_eq(GDALGetRasterUnitType(GDALGetRasterBand(output, 1)), "ft");
    GDALClose(output);
}
END_TEST

START_TEST(a_formula_keeps_no_unit_that_a_constant_could_change)
{
    write_plane(&(plane){UTM, NORTH_UP(2, 5), .unit = "K"});
    run_silently("filter calc --expr x-273.15 in.tif out.tif");
    GDALDatasetH output = raster_open("out.tif");
    assert_is_plain(GDALGetRasterBand(output, 1));
    GDALClose(output);
}
END_TEST

START_TEST(a_format_that_calls_feet_metres_gets_a_warning)
{
    write_plane(&(plane){UTM, NORTH_UP(2, 2), .unit = "US survey foot"});
    assert_contains(run_clplace("filter maximum --size 3 in.tif out.bt").err, "the unit");
}
END_TEST

START_TEST(metres_follow_the_axes_of_a_transposed_raster)
{
    write_plane(&(plane){UTM, .transform = {500, 0, 2, 900, -5, 0}});
    run_silently("filter maximum --size 14m + maximum --size 7,3 in.tif metres.tif cells.tif");
    assert_same_raster("metres.tif", "cells.tif");
}
END_TEST

static const struct {
    plane file;
    const char *message;
} unclear[] = {
    {{UTM, .transform = {500, 2, 1, 900, 1, -2}}, "its grid is rotated"},
    {{UTM, .transform = {500, 2, 1, 900, 0, -2}}, "its grid is sheared"},
    {{"ESRI:54008", .transform = {6e6, 2, 0, 6e6, 0, -2}}, "its projection shears the ground by"},
    {{"EPSG:4326", NORTH_UP(2, 2)}, "is no latitude"},
    {{NULL, .transform = {5, 1e-4, 0, 60, 0, -1e-4}}, "could be degrees or metres"},
    {{UTM, NORTH_UP(2, 2), .unit = "kelvin"}, "its unit, 'kelvin', is no length"},
};

START_TEST(unclear_geometry_is_refused_only_where_it_matters)
{
    write_plane(&unclear[_i].file);
    assert_refused("filter slope in.tif out.tif", 2, unclear[_i].message);
    run_silently("filter median --size 3 ! calc --expr x in.tif out.tif");
}
END_TEST

START_TEST(a_rotated_raster_is_refused_unless_it_needs_no_direction)
{
    write_plane(&(plane){UTM, .transform = {500, 2, 1, 900, 1, -2}});
    assert_refused("filter tri + hillshade in.tif a.tif b.png", 2, "its grid is rotated");
    run_silently("filter tri in.tif rotated.tif");
    write_plane(&(plane){UTM, NORTH_UP(2, 2)});
    run_silently("filter tri in.tif straight.tif");
    GDALDatasetH files[] = {raster_open("rotated.tif"), raster_open("straight.tif")};
    assert_same_array(raster_band(files[0], 1), raster_band(files[1], 1));
    GDALClose(files[0]);
    GDALClose(files[1]);
}
END_TEST

START_TEST(a_cell_size_that_varies_gets_a_warning)
{
    write_plane(&(plane){"EPSG:4326", .transform = {5, 0.1, 0, 60, 0, -0.1}});
    assert_contains(run_clplace("filter slope in.tif a.tif").err, "varies by 6.1%");
    run_silently("filter slope --cell-size 5000 in.tif b.tif");
    write_plane(&(plane){"EPSG:3395", .transform = {0, 2e5, 0, 3e6, 0, -2e5}});
    assert_contains(run_clplace("filter slope in.tif c.tif").err, "under this projection");
    write_plane(&(plane){"ESRI:54008", .transform = {-1e6, 2e6 / RASTER_COLUMNS, 0, 7e6, 0, -1e4}});
    assert_contains(run_clplace("filter slope in.tif d.tif").err, "under this projection");
}
END_TEST

START_TEST(each_band_takes_its_own_scale)
{
    GDALDatasetH raster = raster_create("in.tif", GDT_Int16, 3, "");
    static const double scales[] = {0.5, 0.5, 1};
    for (int band = 1; band <= 3; band++) {
        assert_gdal(GDALSetRasterScale(GDALGetRasterBand(raster, band), scales[band - 1]));
        assert_gdal(GDALSetRasterOffset(GDALGetRasterBand(raster, band), 100));
        assert_gdal(GDALSetRasterUnitType(GDALGetRasterBand(raster, band), "m"));
    }
    GDALClose(raster);
    raster = raster_open("in.tif");
    run_silently("filter calc --expr x/4 --residual + maximum --size 1 in.tif rest.tif same.tif");
    GDALDatasetH rest = raster_open("rest.tif");
    GDALDatasetH same = raster_open("same.tif");
    for (int band = 1; band <= 3; band++) {
        const array stored = raster_band(raster, band);
        const array actual = raster_band(rest, band);
        assert_is_plain(GDALGetRasterBand(rest, band));
        for (int64_t i = 0; i < array_count(stored); i++)
            ck_assert(array_get(actual, i) ==
                      (array_get(stored, i) * scales[band - 1] + 100) * 0.75);
        assert_same_array(raster_band(same, band), stored);
        ck_assert(GDALGetRasterScale(GDALGetRasterBand(same, band), NULL) == scales[band - 1]);
        ck_assert_str_eq(GDALGetRasterUnitType(GDALGetRasterBand(same, band)), "m");
    }
    GDALClose(same);
    GDALClose(rest);
    GDALClose(raster);
}
END_TEST

static void name_unit(const char *path, const char *unit)
{
    GDALDatasetH raster = GDALOpen(path, GA_Update);
    assert_gdal(GDALSetRasterUnitType(GDALGetRasterBand(raster, 1), unit));
    GDALClose(raster);
}

START_TEST(tiles_take_their_heights_in_one_unit)
{
    make_whole(1, NULL);
    translate("-srcwin 0 0 100 150", "whole.tif", "a.tif");
    translate("-srcwin 100 0 110 150", "whole.tif", "b.tif");
    name_unit("a.tif", "ft");
    assert_refused("filter slope --output-dir out a.tif b.tif", 2, "unit (ft and none;");
    run_silently("filter roughness --quiet --output-dir rough a.tif b.tif");
    name_unit("a.tif", "m");
    run_silently("filter slope --quiet --output-dir out a.tif b.tif");

    name_unit("whole.tif", "ft");
    assert_refused("filter slope --context whole.tif b.tif slope.tif", 1, "unit (ft and none;");
    name_unit("whole.tif", "m");
    run_silently("filter slope --context whole.tif b.tif slope.tif");
    assert_same_raster("slope.tif", "out/b.tif");
}
END_TEST

START_TEST(pages_with_different_scales_take_only_filters)
{
    GDALClose(raster_create("in.tif", GDT_Int16, 1, ""));
    GDALDatasetH page = raster_create("in.tif", GDT_Int16, 1, "APPEND_SUBDATASET=YES");
    assert_gdal(GDALSetRasterScale(GDALGetRasterBand(page, 1), 2));
    GDALClose(page);
    assert_refused("filter calc --expr x in.tif out.npy", 1, "in scale or offset");
    run_silently("filter maximum --size 3 in.tif out.tif");
}
END_TEST

START_TEST(a_formula_picks_classes_out_of_a_palette)
{
    GDALDatasetH raster = raster_create("in.tif", GDT_Byte, 1, "");
    GDALColorTableH table = GDALCreateColorTable(GPI_RGB);
    GDALSetColorEntry(table, 1, &(GDALColorEntry){200, 10, 30, 255});
    assert_gdal(GDALSetRasterColorTable(GDALGetRasterBand(raster, 1), table));
    GDALDestroyColorTable(table);
    GDALClose(raster);
    assert_refused("filter slope --cell-size 1 in.tif out.tif", 1, "indices into a palette");
    run_silently("filter calc --expr x==1 ! uniform --size 3 in.tif out.tif");
    raster = raster_open("out.tif");
    assert_is_plain(GDALGetRasterBand(raster, 1));
    GDALClose(raster);
}
END_TEST

START_TEST(a_mask_follows_the_holes_that_a_formula_fills)
{
    make_whole(1, "50");
    translate("-a_nodata none -mask mask,1", "whole.tif", "in.tif");
    run_silently("filter calc --expr where(isnan(x),0,x) + slope in.tif filled.tif slope.tif");
    GDALDatasetH files[] = {raster_open("in.tif"), raster_open("filled.tif"),
                            raster_open("slope.tif")};
    const size_t count = (size_t)WIDE_ROWS * WIDE_COLUMNS;
    ck_assert_ptr_nonnull(memchr(raster_holes(files[0], 1), 1, count));
    ck_assert_ptr_null(memchr(raster_holes(files[1], 1), 1, count));
    assert_same_bytes(raster_holes(files[2], 1), raster_holes(files[0], 1), count);
    for (size_t i = 0; i < CLP_COUNT(files); i++)
        GDALClose(files[i]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, start_raster_test, NULL);
    tcase_add_loop_test(tests, slope_is_gdals_in_metres_and_feet, 0, 4);
    add_table_test(tests, slope_is_gdals_on_real_terrain, terrains);
    tcase_add_test(tests, slope_is_gdals_in_degrees);
    add_table_test(tests, a_plane_has_its_true_slope, planes);
    add_table_test(tests, a_projection_that_stretches_the_ground_gives_true_slopes, stretched);
    add_table_test(tests, a_formula_that_picks_or_averages_heights_keeps_their_unit,
                   in_other_units);
    tcase_add_test(tests, feet_are_converted_only_once);
    add_table_test(tests, what_a_formula_may_have_converted_needs_a_factor, in_other_units);
    add_table_test(tests, the_heights_unit_does_not_apply_to_other_results, without_unit);
    tcase_add_test(tests, an_output_names_the_unit_that_only_a_mosaics_tiles_name);
    tcase_add_test(tests, a_formula_keeps_no_unit_that_a_constant_could_change);
    tcase_add_test(tests, a_format_that_calls_feet_metres_gets_a_warning);
    tcase_add_test(tests, metres_follow_the_axes_of_a_transposed_raster);
    add_table_test(tests, unclear_geometry_is_refused_only_where_it_matters, unclear);
    tcase_add_test(tests, a_rotated_raster_is_refused_unless_it_needs_no_direction);
    tcase_add_test(tests, a_cell_size_that_varies_gets_a_warning);
    tcase_add_test(tests, each_band_takes_its_own_scale);
    tcase_add_test(tests, tiles_take_their_heights_in_one_unit);
    tcase_add_test(tests, pages_with_different_scales_take_only_filters);
    tcase_add_test(tests, a_formula_picks_classes_out_of_a_palette);
    tcase_add_test(tests, a_mask_follows_the_holes_that_a_formula_fills);
}
