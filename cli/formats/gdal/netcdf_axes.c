/* Finds the two axes of a variable that lie in space, by CF's attributes or else by their names. */
#include "base/text.h"
#include "formats/gdal/netcdf_variable.h"

/* A later kind is a better axis of a raster. */
typedef enum axis_kind {
    KIND_SERIES,
    KIND_VERTICAL,
    KIND_UNKNOWN,
    KIND_X,
    KIND_Y
} axis_kind;

char *cli_netcdf_text(GDALMDArrayH array, const char *name)
{
    GDALAttributeH attribute = GDALMDArrayGetAttribute(array, name);
    char *text = CPLStrdup(attribute ? GDALAttributeReadAsString(attribute) : NULL);
    GDALAttributeRelease(attribute);
    return text;
}

static axis_kind kind_of_name(const char *name)
{
    static const char *const words[] = {
        [KIND_SERIES] = "t time times valid_time step day month year c band bands channel "
                        "wavelength member number ensemble realization scene",
        [KIND_VERTICAL] = "z lev level plev depth height altitude",
        [KIND_UNKNOWN] = "",
        [KIND_X] = "x lon long longitude rlon grid_longitude easting projection_x_coordinate "
                   "west_east degrees_east degree_east degrees_e degree_e",
        [KIND_Y] = "y lat latitude rlat grid_latitude northing projection_y_coordinate "
                   "south_north degrees_north degree_north degrees_n degree_n"};
    axis_kind found = KIND_UNKNOWN;
    for (size_t kind = 0; kind < CLP_COUNT(words); kind++) {
        char **list = CSLTokenizeString(words[kind]);
        found = CSLFindString(list, name) >= 0 ? (axis_kind)kind : found;
        CSLDestroy(list);
    }
    return found;
}

static axis_kind kind_of_coordinates(GDALMDArrayH coordinates)
{
    static const char *const attributes[] = {"axis", "standard_name", "units"};
    axis_kind kind = KIND_UNKNOWN;
    for (size_t i = 0; i < CLP_COUNT(attributes) && kind == KIND_UNKNOWN; i++) {
        char *text = cli_netcdf_text(coordinates, attributes[i]);
        kind = strstr(text, " since ") ? KIND_SERIES : kind_of_name(text);
        CPLFree(text);
    }
    return kind;
}

static axis_kind kind_of(GDALDimensionH dimension)
{
    GDALMDArrayH coordinates = GDALDimensionGetIndexingVariable(dimension);
    const axis_kind kind = coordinates ? kind_of_coordinates(coordinates) : KIND_UNKNOWN;
    GDALMDArrayRelease(coordinates);
    return kind != KIND_UNKNOWN ? kind : kind_of_name(GDALDimensionGetName(dimension));
}

bool cli_netcdf_is_y(GDALDimensionH dimension)
{
    return EQUAL(GDALDimensionGetType(dimension), GDAL_DIM_TYPE_HORIZONTAL_Y);
}

/* Of equal axes this gives the last. */
static size_t find_best(const axis_kind *kinds, size_t rank, size_t taken)
{
    size_t best = taken == 0;
    for (size_t axis = 0; axis < rank; axis++) {
        if (axis != taken && kinds[axis] >= kinds[best])
            best = axis;
    }
    return best;
}

void cli_netcdf_find_axes(cli_netcdf *netcdf)
{
    axis_kind kinds[CLI_NETCDF_MAX_RANK] = {0};
    for (size_t axis = 0; axis < netcdf->rank; axis++)
        kinds[axis] = kind_of(netcdf->dimensions[axis]);
    const size_t best = find_best(kinds, netcdf->rank, SIZE_MAX);
    const size_t second = find_best(kinds, netcdf->rank, best);
    netcdf->row_axis = best < second ? best : second;
    netcdf->column_axis = best < second ? second : best;
    const axis_kind row = kinds[netcdf->row_axis];
    const axis_kind column = kinds[netcdf->column_axis];
    netcdf->is_transposed = row == KIND_X && column == KIND_Y;
    netcdf->apart = (row == KIND_SERIES ? 1U : 0) | (column == KIND_SERIES ? 2U : 0);
}

/* The bands count through the other axes, the last one fastest. */
cli_netcdf_slab cli_netcdf_locate(const cli_netcdf *netcdf, int band, const cli_box *box)
{
    cli_netcdf_slab found = {{0}, {0}};
    GUInt64 rest = (GUInt64)band;
    for (size_t axis = netcdf->rank; axis-- > 0;) {
        const bool is_column = axis == netcdf->column_axis;
        const bool is_in_box = is_column || axis == netcdf->row_axis;
        const GUInt64 size = GDALDimensionGetSize(netcdf->dimensions[axis]);
        found.start[axis] = is_in_box ? (GUInt64)box->start[is_column] : rest % size;
        found.extent[axis] = is_in_box ? (size_t)box->extent[is_column] : 1;
        rest /= is_in_box ? 1 : size;
    }
    return found;
}
