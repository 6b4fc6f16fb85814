#include "formats/nodata.h"

#include "base/type.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    SCAN_CELLS = 64 /* a loop of fixed length is vectorized */
};

#define FLOAT16_MAX 65504.0

/* This is GDAL's own test. Near the type's limit the sum overflows, so -3.4e38 matches -FLT_MAX. */
static bool are_near_floats(float a, float b)
{
    return fabsf(a - b) < FLT_EPSILON * fabsf(a + b) * 2;
}

static bool are_near_doubles(double a, double b)
{
    return fabs(a - b) < FLT_EPSILON * fabs(a + b) * 2;
}

/* The distance between 16-bit floats of this magnitude. */
static double float16_step(double value)
{
    return ldexp(1, ilogb(fmax(fabs(value), 0x1p-14)) - 10);
}

bool cli_is_float16(double value)
{
    return !isfinite(value) ||
           (fabs(value) <= FLOAT16_MAX && fmod(value, float16_step(value)) == 0);
}

/* Writers round or cut off, so 16 bits hold -9999 as -10000 or as -9992, and -99999 as -inf. */
static bool is_near_float16(double cell, double nodata)
{
    if (fabs(nodata) > FLOAT16_MAX)
        return cell == copysign(INFINITY, nodata) ||
               (fabs(nodata) < 0x1p16 && cell == copysign(FLOAT16_MAX, nodata));
    return fabs(cell - nodata) < float16_step(fmin(fabs(cell), fabs(nodata)));
}

static double real_of(const cli_nodata *nodata)
{
    return (double)nodata->value.exact;
}

/* `value` is real_of(nodata), which a loop converts only once. */
static bool is_near(const cli_nodata *nodata, double value, double cell)
{
    if (nodata->is_float16 && is_near_float16(cell, value))
        return true;
    return nodata->type == CLPLACE_FLOAT32 ? are_near_floats((float)cell, (float)value)
                                           : are_near_doubles(cell, value);
}

static double read_real(const cli_nodata *nodata, const void *cells, size_t i)
{
    return nodata->type == CLPLACE_FLOAT32 ? ((const float *)cells)[i] : ((const double *)cells)[i];
}

static void write_real(const cli_nodata *nodata, void *cells, size_t i, double value)
{
    if (nodata->type == CLPLACE_FLOAT32)
        ((float *)cells)[i] = (float)value;
    else
        ((double *)cells)[i] = value;
}

void cli_nodata_mark(const cli_nodata *nodata, const void *cells, size_t count, uint8_t *holes)
{
    const bool is_set = nodata->value.is_set;
    if (clp_type_is_float(nodata->type)) {
        const double real = real_of(nodata);
        for (size_t i = 0; i < count; i++) {
            const double cell = read_real(nodata, cells, i);
            if (isnan(cell) || (is_set && (cell == real || is_near(nodata, real, cell))))
                holes[i] = 1;
        }
        return;
    }
    const size_t size = clplace_type_size(nodata->type);
    const cli_cell value = cli_number_cell(nodata->value, nodata->type);
    for (size_t i = 0; is_set && i < count; i++) {
        if (memcmp((const char *)cells + i * size, &value, size) == 0)
            holes[i] = 1;
    }
}

void cli_nodata_fill(const cli_nodata *nodata, void *cells, size_t count, const uint8_t *holes)
{
    const size_t size = clplace_type_size(nodata->type);
    const bool takes_nan = !nodata->value.is_set && clp_type_is_float(nodata->type);
    const cli_cell value =
        cli_number_cell(takes_nan ? cli_number_of(NAN) : nodata->value, nodata->type);
    for (size_t i = 0; i < count; i++) {
        if (holes[i])
            memcpy((char *)cells + i * size, &value, size);
    }
}

static bool scan_floats(const float *cells, float value)
{
    int found = 0;
    for (int i = 0; i < SCAN_CELLS; i++)
        found |= (int)(cells[i] != value) & (int)are_near_floats(cells[i], value);
    return found;
}

static bool scan_doubles(const double *cells, double value)
{
    int found = 0;
    for (int i = 0; i < SCAN_CELLS; i++)
        found |= (int)(cells[i] != value) & (int)are_near_doubles(cells[i], value);
    return found;
}

/* The first index from `i` on whose cell is near the nodata but not equal to it; else `count`. */
static size_t find_near(const cli_nodata *nodata, const void *cells, size_t i, size_t count)
{
    const double value = real_of(nodata);
    if (!nodata->value.is_set || !clp_type_is_float(nodata->type) || isnan(value))
        return count;
    while (!nodata->is_float16 && i + SCAN_CELLS <= count &&
           !(nodata->type == CLPLACE_FLOAT32 ? scan_floats((const float *)cells + i, (float)value)
                                             : scan_doubles((const double *)cells + i, value)))
        i += SCAN_CELLS;
    for (; i < count; i++) {
        const double cell = read_real(nodata, cells, i);
        if (cell != value && is_near(nodata, value, cell))
            break;
    }
    return i;
}

bool cli_nodata_has_near(const cli_nodata *nodata, const void *cells, size_t count)
{
    return find_near(nodata, cells, 0, count) < count;
}

void cli_nodata_snap(const cli_nodata *nodata, void *cells, size_t count)
{
    for (size_t i = 0; (i = find_near(nodata, cells, i, count)) < count; i++)
        write_real(nodata, cells, i, real_of(nodata));
}

/* Bisects between the cell and a value that is not near: 0, unless that is the nodata itself. */
static double nearest_valid(const cli_nodata *nodata, double cell)
{
    const double value = real_of(nodata);
    double valid = value == 0 ? copysign(1, cell) : 0;
    double near = isinf(cell) ? copysign(FLT_MAX, cell) : cell;
    for (;;) {
        double middle = valid + (near - valid) / 2;
        middle = nodata->type == CLPLACE_FLOAT32 ? (float)middle : middle;
        if (middle == valid || middle == near)
            return valid;
        if (middle == value || is_near(nodata, value, middle))
            near = middle;
        else
            valid = middle;
    }
}

void cli_nodata_avoid(const cli_nodata *nodata, void *cells, size_t count)
{
    double last = NAN;
    double moved = NAN;
    for (size_t i = 0; (i = find_near(nodata, cells, i, count)) < count; i++) {
        const double cell = read_real(nodata, cells, i);
        moved = cell == last ? moved : nearest_valid(nodata, cell);
        last = cell;
        write_real(nodata, cells, i, moved);
    }
}
