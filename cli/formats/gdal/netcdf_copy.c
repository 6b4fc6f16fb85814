#include "formats/gdal/netcdf_copy.h"

#include "message.h"

#include <stdlib.h>

/* GDAL would hide the attributes that it interprets, such as the unit. */
static const char *const show_all[] = {"SHOW_ALL=YES", NULL};

typedef struct frame_copy {
    const cli_netcdf *from;
    GDALGroupH to;
    char **names; /* These variables have been met, in this order. */
    /* Only the handle that has created an unlimited axis knows the size that it will have. */
    GDALDimensionH *dimensions;
    size_t dimension_count;
} frame_copy;

char **cli_netcdf_add_companions(char **names, GDALMDArrayH array)
{
    static const char *const attributes[] = {"coordinates",  "bounds",        "climatology",
                                             "grid_mapping", "cell_measures", "formula_terms"};
    for (size_t i = 0; i < CLP_COUNT(attributes); i++) {
        char *text = cli_netcdf_text(array, attributes[i]);
        char **words = CSLTokenizeString2(text, " :", 0);
        for (char **word = words; *word; word++)
            names = cli_gdal_with_name(names, *word);
        CSLDestroy(words);
        CPLFree(text);
    }
    return names;
}

/* The attribute goes to `array`, or to `group` if that is NULL. */
static bool copy_attribute(GDALAttributeH from, GDALGroupH group, GDALMDArrayH array)
{
    const char *name = GDALAttributeGetName(from);
    const GUInt64 count = GDALAttributeGetTotalElementsCount(from);
    if (count == 0)
        return true;
    GDALExtendedDataTypeH type = GDALAttributeGetDataType(from);
    GDALAttributeH to = array
                            ? GDALMDArrayCreateAttribute(array, name, count > 1, &count, type, NULL)
                            : GDALGroupCreateAttribute(group, name, count > 1, &count, type, NULL);
    size_t size = 0;
    GByte *values = GDALAttributeReadAsRaw(from, &size);
    const bool is_copied = to && values && GDALAttributeWriteRaw(to, values, size);
    GDALAttributeFreeRawResult(from, values, size);
    GDALAttributeRelease(to);
    GDALExtendedDataTypeRelease(type);
    return is_copied;
}

/* Releases the attributes. */
static clplace_status copy_attributes(GDALAttributeH *attributes, size_t count, char **omitted,
                                      GDALGroupH group, GDALMDArrayH array)
{
    bool is_copied = true;
    for (size_t i = 0; i < count && is_copied; i++)
        is_copied = CSLFindStringCaseSensitive(omitted, GDALAttributeGetName(attributes[i])) >= 0 ||
                    copy_attribute(attributes[i], group, array);
    GDALReleaseAttributes(attributes, count);
    return cli_gdal_require(is_copied, "copy the attributes");
}

/* Gives the new file's dimension of the same name, which `copy` owns. It is created at its first
 * use. */
static GDALDimensionH find_dimension(frame_copy *copy, GDALDimensionH like)
{
    const char *name = GDALDimensionGetName(like);
    for (size_t i = 0; i < copy->dimension_count; i++) {
        if (strcmp(GDALDimensionGetName(copy->dimensions[i]), name) == 0)
            return copy->dimensions[i];
    }
    static const char *const unlimited[] = {"UNLIMITED=YES", NULL};
    const bool is_unlimited = copy->from->is_unlimited && copy->dimension_count == 0;
    GDALDimensionH made =
        GDALGroupCreateDimension(copy->to, name, NULL, NULL, GDALDimensionGetSize(like),
                                 is_unlimited ? (CSLConstList)unlimited : NULL);
    if (made) {
        copy->dimensions =
            CPLRealloc(copy->dimensions, (copy->dimension_count + 1) * sizeof(GDALDimensionH));
        copy->dimensions[copy->dimension_count++] = made;
    }
    copy->names = cli_gdal_with_name(copy->names, name);
    return made;
}

static clplace_status create_like(frame_copy *copy, GDALMDArrayH from, GDALExtendedDataTypeH type,
                                  char **options, char **omitted, GDALMDArrayH *to)
{
    size_t rank = 0;
    GDALDimensionH *dimensions = GDALMDArrayGetDimensions(from, &rank);
    bool has_dimensions = true;
    for (size_t i = 0; i < rank; i++) {
        GDALDimensionH like = dimensions[i];
        dimensions[i] = find_dimension(copy, like);
        has_dimensions &= dimensions[i] != NULL;
        GDALDimensionRelease(like);
    }
    *to = has_dimensions ? GDALGroupCreateMDArray(copy->to, GDALMDArrayGetName(from), rank,
                                                  dimensions, type, options)
                         : NULL;
    CPLFree(dimensions);
    CLP_TRY(cli_gdal_require(*to != NULL, "create a variable"));
    copy->names = cli_netcdf_add_companions(copy->names, from);
    size_t count = 0;
    GDALAttributeH *attributes = GDALMDArrayGetAttributes(from, &count, (CSLConstList)show_all);
    return copy_attributes(attributes, count, omitted, NULL, *to);
}

/* Coordinates may be as large as the raster, so they go one step of their first axis at a time. */
static clplace_status copy_values(GDALMDArrayH from, GDALMDArrayH to, GDALExtendedDataTypeH type)
{
    size_t rank = 0;
    GDALDimensionH *dimensions = GDALMDArrayGetDimensions(from, &rank);
    GUInt64 start[CLI_NETCDF_MAX_RANK] = {0};
    size_t extent[CLI_NETCDF_MAX_RANK] = {1};
    for (size_t i = 0; i < rank && i < CLI_NETCDF_MAX_RANK; i++)
        extent[i] = (size_t)GDALDimensionGetSize(dimensions[i]);
    GDALReleaseDimensions(dimensions, rank);
    const size_t steps = rank > 1 ? extent[0] : 1;
    const size_t count = steps ? (size_t)GDALMDArrayGetTotalElementsCount(from) / steps : 0;
    extent[0] = rank > 1 ? 1 : extent[0];
    void *values = calloc(count + 1, GDALExtendedDataTypeGetSize(type));
    if (!values)
        return clp_fail_host_memory();
    bool is_copied = rank <= CLI_NETCDF_MAX_RANK;
    for (; start[0] < steps && is_copied; start[0]++) {
        is_copied = GDALMDArrayRead(from, start, extent, NULL, NULL, type, values, NULL, 0) &&
                    GDALMDArrayWrite(to, start, extent, NULL, NULL, type, values, NULL, 0);
        for (size_t i = 0; GDALExtendedDataTypeGetClass(type) == GEDTC_STRING && i < count; i++) {
            CPLFree(((char **)values)[i]);
            ((char **)values)[i] = NULL;
        }
    }
    free(values);
    return cli_gdal_require(is_copied, "copy the coordinates");
}

/* A grid mapping has only attributes, and often the type char, which GDAL cannot create. */
static bool is_grid_mapping(const frame_copy *copy, GDALMDArrayH array)
{
    char *text = cli_netcdf_text(copy->from->array, "grid_mapping");
    const bool is_it =
        GDALMDArrayGetDimensionCount(array) == 0 && strstr(text, GDALMDArrayGetName(array)) != NULL;
    CPLFree(text);
    return is_it;
}

static clplace_status copy_companion(frame_copy *copy, GDALMDArrayH from)
{
    static const char *const fill[] = {"_FillValue", NULL};
    const bool is_empty = is_grid_mapping(copy, from);
    GDALExtendedDataTypeH type =
        is_empty ? GDALExtendedDataTypeCreate(GDT_Int32) : GDALMDArrayGetDataType(from);
    GDALMDArrayH to = NULL;
    clplace_status status =
        create_like(copy, from, type, NULL, is_empty ? (char **)fill : NULL, &to);
    if (status == CLPLACE_OK && !is_empty)
        status = copy_values(from, to, type);
    GDALMDArrayRelease(to);
    GDALExtendedDataTypeRelease(type);
    return status;
}

/* Each companion may name others. A dimension need not have a variable of its name. */
static clplace_status copy_companions(frame_copy *copy)
{
    const char *own = GDALMDArrayGetFullName(copy->from->array);
    char *group = CPLStrdup(CPLGetPath(own));
    clplace_status status = CLPLACE_OK;
    for (int i = 1; status == CLPLACE_OK && copy->names[i]; i++) {
        GDALMDArrayH from = GDALGroupResolveMDArray(copy->from->root, copy->names[i], group, NULL);
        if (from)
            status = copy_companion(copy, from);
        if (status != CLPLACE_OK)
            clp_error_prefix("its variable %s cannot be copied", copy->names[i]);
        GDALMDArrayRelease(from);
    }
    CPLFree(group);
    return status;
}

clplace_status cli_netcdf_copy_frame(const cli_netcdf *from, GDALGroupH to, GDALDataType type,
                                     char **options, char **omitted, GDALMDArrayH *array)
{
    size_t count = 0;
    GDALAttributeH *attributes = GDALGroupGetAttributes(from->root, &count, NULL);
    CLP_TRY(copy_attributes(attributes, count, NULL, to, NULL));
    frame_copy copy = {from, to, .names = CSLAddString(NULL, GDALMDArrayGetName(from->array))};
    for (size_t i = 0; i < from->rank; i++)
        (void)find_dimension(&copy, from->dimensions[i]);
    copy.names = cli_netcdf_add_companions(copy.names, from->array);
    /* The variable comes last, because a classic file moves its cells for each that is added. */
    clplace_status status = copy_companions(&copy);
    GDALExtendedDataTypeH cell = GDALExtendedDataTypeCreate(type);
    if (status == CLPLACE_OK)
        status = create_like(&copy, from->array, cell, options, omitted, array);
    GDALExtendedDataTypeRelease(cell);
    GDALReleaseDimensions(copy.dimensions, copy.dimension_count);
    CSLDestroy(copy.names);
    return status;
}
