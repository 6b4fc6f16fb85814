#include "cli/cubes.h"

#include "formats/format.h"

#define FIRST_TIME INT64_C(1600000000123456789) /* A double would round it. */

const struct axis axes[] = {['t'] = {"time", "nanoseconds since 1970-01-01", 2, FIRST_TIME, 1},
                            ['x'] = {"lon", "degrees_east", 5, 5, 1},
                            ['y'] = {"lat", "degrees_north", 4, 40, 1},
                            ['s'] = {"lat", "degrees_north", 4, 43, -1},
                            ['m'] = {"time", "days since 2000-01-01", 12, 0, 1},
                            ['n'] = {"lat", "degrees_north", 270, -135, 1},
                            ['w'] = {"lon", "degrees_east", 300, -150, 1},
                            ['a'] = {"a", NULL, 4, 0, 0},
                            ['b'] = {"b", NULL, 5, 0, 0}};

void transfer(GDALMDArrayH variable, GDALRWFlag direction, GDALDataType type, array values)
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

GDALMDArrayH add_variable(GDALGroupH root, const char *name, int rank, GDALDimensionH *dimensions,
                          GDALDataType type)
{
    GDALExtendedDataTypeH cell = GDALExtendedDataTypeCreate(type);
    GDALMDArrayH variable =
        GDALGroupCreateMDArray(root, name, (size_t)rank, dimensions, cell, NULL);
    GDALExtendedDataTypeRelease(cell);
    ck_assert_ptr_nonnull(variable);
    return variable;
}

void add_attribute(GDALMDArrayH variable, const char *name, GDALDataType type, const double *values,
                   GUInt64 count)
{
    GDALExtendedDataTypeH cell = GDALExtendedDataTypeCreate(type);
    GDALAttributeH attribute = GDALMDArrayCreateAttribute(variable, name, 1, &count, cell, NULL);
    ck_assert(attribute && GDALAttributeWriteDoubleArray(attribute, values, (size_t)count));
    GDALAttributeRelease(attribute);
    GDALExtendedDataTypeRelease(cell);
}

void add_text(GDALMDArrayH variable, const char *name, const char *text)
{
    GDALExtendedDataTypeH cell = GDALExtendedDataTypeCreateString(0);
    GDALAttributeH attribute = GDALMDArrayCreateAttribute(variable, name, 0, NULL, cell, NULL);
    ck_assert(attribute && GDALAttributeWriteString(attribute, text));
    GDALAttributeRelease(attribute);
    GDALExtendedDataTypeRelease(cell);
}

array coordinates_of(const struct axis *axis)
{
    int64_t *values = test_alloc((size_t)axis->size * sizeof *values);
    for (int64_t i = 0; i < axis->size; i++)
        values[i] = axis->first + i * axis->step;
    return (array){CLPLACE_INT64, 1, {axis->size}, values};
}

GDALDimensionH add_axis_with(GDALGroupH root, const struct axis *axis, const char *option)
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

GDALDimensionH add_axis(GDALGroupH root, const struct axis *axis)
{
    return add_axis_with(root, axis, NULL);
}

array cells_for(const char *order)
{
    array layout = {CLPLACE_FLOAT32, (int)strlen(order), {0}, NULL};
    for (int i = 0; i < layout.rank; i++)
        layout.shape[i] = axes[(int)order[i]].size;
    return array_filled(layout, 0);
}

/* Starts in.nc, with the variable v. */
cube start_cube(const char *order, GDALDataType type)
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

void close_cube(cube open)
{
    GDALMDArrayRelease(open.array);
    GDALGroupRelease(open.root);
    GDALClose(open.file);
}

void finish_cube(cube made, array cells)
{
    transfer(made.array, GF_Write, GDT_Float32, cells);
    close_cube(made);
}

cube open_cube(const char *path, const char *name)
{
    cube open = {.file = GDALOpenEx(path, GDAL_OF_MULTIDIM_RASTER, NULL, NULL, NULL)};
    open.root = GDALDatasetGetRootGroup(open.file);
    open.array = GDALGroupOpenMDArray(open.root, name, NULL);
    ck_assert_msg(open.array, "%s has no %s", path, name);
    return open;
}

const marking markings[MARKING_COUNT] = {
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

cube start_encoded(int row)
{
    const cube made = start_cube("sx", markings[row].type);
    if (markings[row].has_fill)
        ck_assert(GDALMDArraySetNoDataValueAsDouble(made.array, -9));
    if (markings[row].scale != 0)
        ck_assert(GDALMDArraySetScale(made.array, markings[row].scale) &&
                  GDALMDArraySetOffset(made.array, 200));
    return made;
}

void make_marked(int row)
{
    const cube made = start_encoded(row);
    add_attribute(made.array, markings[row].name, markings[row].attribute_type,
                  markings[row].values, markings[row].count);
    const array input = cells_for("sx");
    memcpy(input.cells, markings[row].cells, sizeof markings[row].cells);
    finish_cube(made, input);
}

clplace_status status_of_opening(const char *path)
{
    cli_source *source;
    const clplace_status status = cli_source_open(path, &source);
    cli_source_close(source);
    return status;
}
