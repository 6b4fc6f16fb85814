#include "cli/pictures.h"

#include <math.h>

void make_hills(void)
{
    make_whole(1, NULL);
    translate("-ot Float32 -a_nodata -9999", "whole.tif", "dem.tif");
    GDALDatasetH raster = GDALOpen("dem.tif", GA_Update);
    float *heights = test_alloc(sizeof(float) * WIDE_ROWS * WIDE_COLUMNS);
    for (int row = 0; row < WIDE_ROWS; row++) {
        for (int column = 0; column < WIDE_COLUMNS; column++) {
            const double waves = (2 + column / 20.0) * sin(row / 9.0) * cos(column / 7.0);
            const bool is_hole = hypot(row - 60, column - 95) < 12;
            heights[row * WIDE_COLUMNS + column] =
                is_hole ? -9999 : (float)(300 + 0.3 * column + waves);
        }
    }
    assert_gdal(GDALRasterIO(GDALGetRasterBand(raster, 1), GF_Write, 0, 0, WIDE_COLUMNS, WIDE_ROWS,
                             heights, WIDE_COLUMNS, WIDE_ROWS, GDT_Float32, 0, 0));
    GDALClose(raster);
}

stretch noted_range(const char *messages, const char *origin)
{
    const char *note = strstr(messages, "is stretched from ");
    ck_assert_msg(note, "no note in: %.2000s", messages);
    char *rest;
    const double low = strtod(note + strlen("is stretched from "), &rest);
    const double high = strtod(rest + strlen(" to "), &rest);
    assert_contains(test_format("%.*s", (int)strcspn(rest, "\n"), rest), origin);
    return (stretch){low, high};
}

stretch run_noted(const char *line, const char *origin)
{
    const test_process run = run_clplace(line);
    ck_assert_msg(run.status == 0, "%s: %.2000s", line, run.err);
    return noted_range(run.err, origin);
}

static void assert_band_shows(GDALDatasetH picture, GDALDatasetH values, int band, stretch range)
{
    const array bytes = raster_band(picture, band);
    const array shown = raster_band(values, band);
    const uint8_t *holes = raster_holes(values, band);
    GDALRasterBandH source = GDALGetRasterBand(values, band);
    ck_assert_int_eq(bytes.type, CLPLACE_UINT8);
    assert_same_bytes(raster_holes(picture, band), holes, (size_t)array_count(bytes));
    long double worst = 0;
    for (int64_t i = 0; i < array_count(bytes); i++) {
        const long double value = array_get(shown, i) * GDALGetRasterScale(source, NULL) +
                                  GDALGetRasterOffset(source, NULL);
        const long double part = (value - range.low) / (range.high - range.low);
        const long double exact = holes[i] ? 0 : 1 + 254 * fminl(fmaxl(part, 0), 1);
        worst = fmaxl(worst, fabsl(array_get(bytes, i) - exact));
    }
    /* Beside the rounding to a byte, float32 holds the range's ends to 1e-3 of a step. */
    ck_assert_ldouble_le(worst, 0.501);
}

void assert_picture_of(const char *picture, const char *values, stretch range)
{
    GDALDatasetH files[] = {raster_open(picture), raster_open(values)};
    ck_assert_int_eq(GDALGetRasterCount(files[0]), GDALGetRasterCount(files[1]));
    assert_same_georeferencing(files[0], files[1]);
    for (int band = 1; band <= GDALGetRasterCount(files[0]); band++)
        assert_band_shows(files[0], files[1], band, range);
    GDALClose(files[0]);
    GDALClose(files[1]);
}
