/* The cells that missing_value and the valid range of a variable call missing. */
#include "base/type.h"
#include "formats/gdal/netcdf_variable.h"
#include "message.h"

#include <math.h>

/* A bound in float32 may miss the packed value that it stands for by this many steps. */
#define PACKING_ERROR 0.05

typedef struct attribute_values {
    double values[CLI_NETCDF_MAX_MARKERS];
    size_t count;
    bool is_float;
} attribute_values;

/* Some writers give a number as text, and others a word, which no cell can equal. */
static void read_text(GDALAttributeH attribute, attribute_values *found)
{
    const char *text = GDALAttributeReadAsString(attribute);
    if (text && CPLGetValueType(text) != CPL_VALUE_STRING)
        found->values[found->count++] = CPLAtof(text);
}

static void read_numbers(GDALAttributeH attribute, attribute_values *found)
{
    double *values = GDALAttributeReadAsDoubleArray(attribute, &found->count);
    if (values && found->count <= CLI_NETCDF_MAX_MARKERS)
        memcpy(found->values, values, found->count * sizeof *values);
    CPLFree(values);
}

static clplace_status read_values(GDALMDArrayH array, const char *name, attribute_values *found)
{
    *found = (attribute_values){.count = 0};
    GDALAttributeH attribute = GDALMDArrayGetAttribute(array, name);
    if (!attribute)
        return CLPLACE_OK;
    GDALExtendedDataTypeH type = GDALAttributeGetDataType(attribute);
    found->is_float = GDALDataTypeIsFloating(GDALExtendedDataTypeGetNumericDataType(type));
    if (GDALExtendedDataTypeGetClass(type) == GEDTC_NUMERIC)
        read_numbers(attribute, found);
    else
        read_text(attribute, found);
    GDALExtendedDataTypeRelease(type);
    GDALAttributeRelease(attribute);
    if (found->count > CLI_NETCDF_MAX_MARKERS)
        return cli_fail("its %s has more than %d values", name, CLI_NETCDF_MAX_MARKERS);
    return cli_gdal_check(true);
}

typedef struct packing {
    GDALDataType type;
    double scale, offset;
} packing;

static bool is_packed(const packing *how)
{
    return GDALDataTypeIsInteger(how->type) && (how->scale != 1 || how->offset != 0);
}

static double pack(const packing *how, double value)
{
    const double steps = (value - how->offset) / how->scale;
    return fabs(steps - round(steps)) < PACKING_ERROR ? round(steps) : steps;
}

/* The attributes of an _Unsigned variable have the signed type, and doubles may describe floats. */
static double as_stored(const packing *how, double value, bool is_float)
{
    if (how->type == GDT_Float32)
        return GDALAdjustValueToDataType(GDT_Float32, value, NULL, NULL);
    const double span = ldexp(1, GDALGetDataTypeSizeBits(how->type));
    const bool wraps = !GDALDataTypeIsSigned(how->type) && !is_float && value >= -span / 2;
    return wraps && value < 0 ? value + span : value;
}

/* A marker that no packed cell can equal is taken for an unpacked one. */
static void add_markers(const packing *how, const attribute_values *given,
                        cli_netcdf_missing *missing)
{
    for (size_t i = 0; i < given->count; i++) {
        const double value = as_stored(how, given->values[i], given->is_float);
        const bool is_unpacked =
            is_packed(how) && GDALAdjustValueToDataType(how->type, value, NULL, NULL) != value;
        missing->markers[missing->marker_count++] = is_unpacked ? pack(how, value) : value;
    }
}

/* CF wants bounds in the packed type. Those in floats mean unpacked values, as in netCDF-Java. */
static void add_bound(const packing *how, const attribute_values *given, size_t index, bool is_low,
                      cli_netcdf_missing *missing)
{
    if (index >= given->count)
        return;
    const bool is_unpacked = is_packed(how) && given->is_float;
    const double value = is_unpacked ? pack(how, given->values[index])
                                     : as_stored(how, given->values[index], given->is_float);
    if (is_low != (is_unpacked && how->scale < 0))
        missing->low = value;
    else
        missing->high = value;
}

static bool fits(const packing *how, double value)
{
    return GDALAdjustValueToDataType(how->type, value, NULL, NULL) == value;
}

/*
 * Floats that fit the packed type as they stand, but not once they are packed, may be meant either
 * way. Then a cell is valid if it is so by either reading.
 */
static void add_range(const packing *how, const attribute_values *given,
                      cli_netcdf_missing *missing)
{
    add_bound(how, given, 0, true, missing);
    add_bound(how, given, 1, false, missing);
    if (!is_packed(how) || !fits(how, given->values[0]) || !fits(how, given->values[1]) ||
        (fits(how, round(missing->low)) && fits(how, round(missing->high))))
        return;
    missing->low = fmin(missing->low, given->values[0]);
    missing->high = fmax(missing->high, given->values[1]);
}

clplace_status cli_netcdf_find_missing(GDALMDArrayH array, GDALDataType type,
                                       cli_netcdf_missing *missing)
{
    int has_scale = 0;
    const double scale = GDALMDArrayGetScale(array, &has_scale);
    const packing how = {type, has_scale ? scale : 1, GDALMDArrayGetOffset(array, NULL)};
    *missing = (cli_netcdf_missing){.low = -INFINITY, .high = INFINITY};
    attribute_values given;
    CLP_TRY(read_values(array, "missing_value", &given));
    add_markers(&how, &given, missing);
    CLP_TRY(read_values(array, "valid_min", &given));
    add_bound(&how, &given, 0, true, missing);
    CLP_TRY(read_values(array, "valid_max", &given));
    add_bound(&how, &given, 0, false, missing);
    CLP_TRY(read_values(array, "valid_range", &given));
    if (given.count == 2)
        add_range(&how, &given, missing);
    return missing->low > missing->high
               ? cli_fail("its valid range is empty, from %g to %g", missing->low, missing->high)
               : CLPLACE_OK;
}

static bool is_missing(const cli_netcdf_missing *missing, double value)
{
    bool is_marker = false;
    for (size_t i = 0; i < missing->marker_count; i++)
        is_marker |= value == missing->markers[i];
    return is_marker || value < missing->low || value > missing->high;
}

cli_number cli_netcdf_spare_value(const cli_netcdf_missing *missing, clplace_type type)
{
    const double candidates[] = {missing->marker_count ? missing->markers[0] : -INFINITY,
                                 floor(missing->high) + 1, ceil(missing->low) - 1};
    for (size_t i = 0; i < CLP_COUNT(candidates); i++) {
        if (isfinite(candidates[i]) && clp_type_is_float(type))
            return cli_number_of(NAN);
        if (isfinite(candidates[i]) && clp_number_fits(candidates[i], type))
            return cli_number_of(candidates[i]);
    }
    return (cli_number){0};
}

/* Most variables have only one marker, and that is their nodata. */
static bool adds_holes(const cli_netcdf_missing *missing, cli_number nodata)
{
    return missing->low > -INFINITY || missing->high < INFINITY || missing->marker_count > 1 ||
           (missing->marker_count == 1 &&
            !cli_number_equals(cli_number_of(missing->markers[0]), nodata));
}

void cli_netcdf_mark_missing(const cli_netcdf *netcdf, const cli_nodata *nodata, void *cells,
                             size_t count)
{
    if (!netcdf || !nodata->value.is_set || !adds_holes(&netcdf->missing, nodata->value))
        return;
    const cli_cell hole = cli_number_cell(nodata->value, nodata->type);
    const size_t size = clplace_type_size(nodata->type);
    for (char *cell = cells; count > 0; count--, cell += size) {
        if (is_missing(&netcdf->missing, clp_type_read(nodata->type, cell)))
            memcpy(cell, &hole, size);
    }
}
