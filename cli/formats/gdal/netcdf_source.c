/* Shows a netCDF variable as a raster. */
#include "formats/gdal/netcdf_size.h"
#include "formats/gdal/netcdf_variable.h"
#include "message.h"

#include <ogr_srs_api.h>
#include <stdlib.h>

/*
 * GDAL's own test of the valid range overlooks a single bound, and misreads an unpacked one. The @
 * keeps other drivers from warning of the option.
 */
GDALDatasetH cli_gdal_open_raster(const char *name, const char *const *options)
{
    static const char *const usual[] = {"@HONOUR_VALID_RANGE=NO", NULL};
    CPLSetThreadLocalConfigOption("GDAL_NETCDF_VERIFY_DIMS", "NO");
    GDALDatasetH raster = GDALOpenEx(name, GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR, NULL,
                                     options ? options : usual, NULL);
    CPLSetThreadLocalConfigOption("GDAL_NETCDF_VERIFY_DIMS", NULL);
    return raster;
}

/* GDAL does not tell of an unlimited axis, but no other may be shorter than its chunks. */
static bool has_overlong_chunks(GDALDimensionH axis)
{
    GDALMDArrayH coordinates = GDALDimensionGetIndexingVariable(axis);
    size_t rank = 0;
    GUInt64 *chunk = coordinates ? GDALMDArrayGetBlockSize(coordinates, &rank) : NULL;
    const bool is_overlong = rank == 1 && chunk[0] > GDALDimensionGetSize(axis);
    CPLFree(chunk);
    GDALMDArrayRelease(coordinates);
    return is_overlong;
}

/* Only a name such as NETCDF:a.nc:/group/z tells the group. Otherwise there is one variable. */
static clplace_status open_variable(cli_netcdf *netcdf, GDALDatasetH dataset, const char *variable)
{
    static const char *const drivers[] = {"netCDF", NULL};
    const char *name = GDALGetDescription(dataset);
    const char *given = STARTS_WITH_CI(name, "NETCDF:") ? strrchr(name, ':') + 1 : "";
    char **files = GDALGetFileList(dataset);
    netcdf->path = CPLStrdup(files && *files ? *files : name);
    CSLDestroy(files);
    cli_netcdf_name records;
    CLP_TRY(cli_netcdf_check_size(netcdf->path, &records));
    netcdf->file = GDALOpenEx(netcdf->path, GDAL_OF_MULTIDIM_RASTER | GDAL_OF_VERBOSE_ERROR,
                              drivers, NULL, NULL);
    netcdf->root = netcdf->file ? GDALDatasetGetRootGroup(netcdf->file) : NULL;
    CLP_TRY(cli_gdal_check_leniently(netcdf->root != NULL));
    const char *full_name = strchr(given, '/') ? CPLSPrintf("/%s", given + (*given == '/')) : NULL;
    netcdf->array =
        GDALGroupResolveMDArray(netcdf->root, full_name ? full_name : variable, "/", NULL);
    if (!netcdf->array)
        return cli_fail("its variable %s cannot be read", variable);
    netcdf->dimensions = GDALMDArrayGetDimensions(netcdf->array, &netcdf->rank);
    if (netcdf->rank > CLI_NETCDF_MAX_RANK)
        return cli_fail("it has more than %d axes", CLI_NETCDF_MAX_RANK);
    netcdf->is_unlimited = netcdf->rank > 0 && (strcmp(GDALDimensionGetName(netcdf->dimensions[0]),
                                                       records.text) == 0 ||
                                                has_overlong_chunks(netcdf->dimensions[0]));
    GDALAttributeH version = GDALGroupGetAttribute(netcdf->root, "GDAL");
    netcdf->is_from_raster = version != NULL;
    GDALAttributeRelease(version);
    return cli_gdal_check_leniently(true);
}

static bool has_transform(GDALDatasetH dataset)
{
    double transform[6];
    return GDALGetGeoTransform(dataset, transform) == CE_None;
}

static bool read_coordinate(GDALMDArrayH coordinates, GUInt64 index, double *value)
{
    GDALExtendedDataTypeH type = GDALExtendedDataTypeCreate(GDT_Float64);
    const bool is_read =
        GDALMDArrayRead(coordinates, &index, &(size_t){1}, NULL, NULL, type, value, NULL, 0);
    GDALExtendedDataTypeRelease(type);
    return is_read;
}

/* Rows are flipped only if the file tells that they run northwards. */
static clplace_status find_flip(cli_netcdf *netcdf, bool is_georeferenced)
{
    GDALDimensionH rows = netcdf->dimensions[netcdf->row_axis];
    GDALMDArrayH coordinates = GDALDimensionGetIndexingVariable(rows);
    netcdf->is_flipped = is_georeferenced || netcdf->is_from_raster || cli_netcdf_is_y(rows);
    bool is_read = true;
    if (netcdf->is_flipped && coordinates && GDALMDArrayGetDimensionCount(coordinates) == 1) {
        double first = 0;
        double last = 0;
        is_read = read_coordinate(coordinates, 0, &first) &&
                  read_coordinate(coordinates, GDALDimensionGetSize(rows) - 1, &last);
        netcdf->is_flipped = first < last;
    }
    GDALMDArrayRelease(coordinates);
    return cli_gdal_check(is_read);
}

/* GDAL takes the direction of the rows only when it opens the file. */
static clplace_status reopen(const cli_netcdf *netcdf, GDALDatasetH *dataset)
{
    CPLSetThreadLocalConfigOption("GDAL_NETCDF_BOTTOMUP", netcdf->is_flipped ? "YES" : "NO");
    GDALDatasetH again = cli_gdal_open_raster(GDALGetDescription(*dataset), NULL);
    CPLSetThreadLocalConfigOption("GDAL_NETCDF_BOTTOMUP", NULL);
    const clplace_status status = cli_gdal_check_leniently(again != NULL);
    cli_gdal_discard(dataset);
    *dataset = again;
    return status;
}

static GDALDataType type_of(GDALDatasetH dataset)
{
    return GDALGetRasterDataType(GDALGetRasterBand(dataset, 1));
}

static bool place_on_ground(const cli_netcdf *netcdf, GDALDatasetH raster, OGRSpatialReferenceH crs)
{
    double t[6];
    if (GDALSetSpatialRef(raster, crs) != CE_None)
        return false;
    return !netcdf->is_transposed || GDALGetGeoTransform(netcdf->view, t) != CE_None ||
           GDALSetGeoTransform(raster, (double[]){t[3], 0, t[5], t[0], t[1], 0}) == CE_None;
}

/* Only the raster driver knows the value of cells that were never written. */
static bool inherit_nodata(GDALDatasetH raster, GDALDatasetH from)
{
    int is_set = 0;
    const double nodata = GDALGetRasterNoDataValue(GDALGetRasterBand(from, 1), &is_set);
    int has_own = 0;
    (void)GDALGetRasterNoDataValue(GDALGetRasterBand(raster, 1), &has_own);
    bool is_ok = true;
    for (int i = 1;
         is_set && !has_own && type_of(raster) == type_of(from) && i <= GDALGetRasterCount(raster);
         i++)
        is_ok &= GDALSetRasterNoDataValue(GDALGetRasterBand(raster, i), nodata) == CE_None;
    return is_ok;
}

/* The view itself takes no other transform, so a VRT of it stands in. */
static clplace_status use_view(const cli_netcdf *netcdf, GDALDatasetH *dataset)
{
    if (type_of(*dataset) == GDT_UInt16 && type_of(netcdf->view) != GDT_UInt16)
        return cli_fail("GDAL reads _Unsigned values only if y and x are the last axes; reorder "
                        "them (ncpdq)");
    GDALDatasetH raster =
        GDALCreateCopy(GDALGetDriverByName("VRT"), "", netcdf->view, FALSE, NULL, NULL, NULL);
    const clplace_status status = cli_gdal_check_leniently(
        raster && place_on_ground(netcdf, raster, GDALGetSpatialRef(*dataset)) &&
        inherit_nodata(raster, *dataset));
    cli_gdal_discard(dataset);
    *dataset = raster;
    return status;
}

/* The raster driver is kept where it is right, since it knows the most coordinate systems. */
static clplace_status choose_raster(cli_netcdf *netcdf, GDALDatasetH *dataset)
{
    const bool is_usual = netcdf->row_axis == netcdf->rank - 2 && !netcdf->is_transposed;
    const bool is_georeferenced = has_transform(*dataset);
    if (!is_usual || (!is_georeferenced && !netcdf->apart)) {
        netcdf->view =
            GDALMDArrayAsClassicDataset(netcdf->array, netcdf->column_axis, netcdf->row_axis);
        CLP_TRY(cli_gdal_check_leniently(netcdf->view != NULL));
        if (!is_usual || has_transform(netcdf->view))
            return use_view(netcdf, dataset);
        cli_gdal_discard(&netcdf->view);
    }
    CLP_TRY(find_flip(netcdf, is_georeferenced));
    return reopen(netcdf, dataset);
}

/* Before release 3.7, GDAL calls signed bytes Byte too. */
static GDALDataType stored_type(GDALDatasetH dataset)
{
    if (CLI_GDAL_HAS_INT8)
        return type_of(dataset);
    const char *kind =
        GDALGetMetadataItem(GDALGetRasterBand(dataset, 1), "PIXELTYPE", "IMAGE_STRUCTURE");
    return kind && EQUAL(kind, "SIGNEDBYTE") ? GDT_Int16 : type_of(dataset);
}

clplace_status cli_netcdf_open(GDALDatasetH *dataset, bool keeps_raster, cli_netcdf **netcdf)
{
    if (!cli_gdal_is_driver(GDALGetDatasetDriver(*dataset), "netCDF") ||
        GDALGetRasterCount(*dataset) < 1)
        return CLPLACE_OK;
    const char *variable =
        GDALGetMetadataItem(GDALGetRasterBand(*dataset, 1), "NETCDF_VARNAME", NULL);
    if (!variable)
        return CLPLACE_OK;
    *netcdf = calloc(1, sizeof **netcdf);
    if (!*netcdf)
        return clp_fail_host_memory();
    CLP_TRY(open_variable(*netcdf, *dataset, variable));
    if ((*netcdf)->rank >= 2 && keeps_raster) {
        (*netcdf)->row_axis = (*netcdf)->rank - 2;
        (*netcdf)->column_axis = (*netcdf)->rank - 1;
    } else if ((*netcdf)->rank >= 2) {
        cli_netcdf_find_axes(*netcdf);
        CLP_TRY(choose_raster(*netcdf, dataset));
    }
    return cli_netcdf_find_missing((*netcdf)->array, stored_type(*dataset), &(*netcdf)->missing);
}

void cli_netcdf_inspect(const cli_netcdf *netcdf, cli_raster *raster)
{
    raster->axes.apart = netcdf->apart;
    /* GDAL has flipped the rows of a raster to store them, so their own order is north first. */
    raster->axes.is_flipped = netcdf->is_flipped && !netcdf->is_from_raster;
    raster->is_interleaved = raster->band_count > 1 && netcdf->row_axis + 2 < netcdf->rank;
    for (cli_band *band = raster->bands; band < raster->bands + raster->band_count; band++) {
        band->is_implied = band->nodata.is_set && !GDALMDArrayGetRawNoDataValue(netcdf->array);
        if (!band->nodata.is_set)
            band->nodata = cli_netcdf_spare_value(&netcdf->missing, raster->type);
    }
}

void cli_netcdf_close(cli_netcdf *netcdf)
{
    if (!netcdf)
        return;
    cli_gdal_discard(&netcdf->view);
    GDALReleaseDimensions(netcdf->dimensions, netcdf->rank);
    GDALMDArrayRelease(netcdf->array);
    GDALGroupRelease(netcdf->root);
    cli_gdal_discard(&netcdf->file);
    free(netcdf->series.cells);
    CPLFree(netcdf->path);
    free(netcdf);
}
