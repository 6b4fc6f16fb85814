/* Writes a netCDF variable with the axes, coordinates and attributes of the input's. */
#include "base/region.h"
#include "base/text.h"
#include "formats/gdal/gdal_format.h"
#include "formats/gdal/netcdf_copy.h"
#include "formats/gdal/source.h"
#include "message.h"

#include <math.h>
#include <stdlib.h>

enum {
    CHUNK_SIDE = 256,
    SAMPLE_CELLS = 64
};

typedef struct netcdf_sink {
    cli_sink base;
    const cli_netcdf *input;
    GDALDatasetH file;
    GDALGroupH root;
    GDALMDArrayH array;
    GDALExtendedDataTypeH type;
    cli_netcdf_slab
        sampled; /* The last box starts with these cells. The finished file must have them. */
    cli_cell sample[SAMPLE_CELLS];
} netcdf_sink;

static clplace_status write_box(cli_sink *base, int band, const cli_box *box, const void *cells)
{
    cli_gdal_start();
    netcdf_sink *sink = (netcdf_sink *)base;
    const cli_box first = {{box->start[0], box->start[1]},
                           {1, clp_min(box->extent[1], SAMPLE_CELLS)}};
    sink->sampled = cli_netcdf_locate(sink->input, band, &first);
    memcpy(sink->sample, cells, (size_t)first.extent[1] * GDALExtendedDataTypeGetSize(sink->type));
    const cli_netcdf_slab whole = cli_netcdf_locate(sink->input, band, box);
    return cli_gdal_require(GDALMDArrayWrite(sink->array, whole.start, whole.extent, NULL, NULL,
                                             sink->type, cells, NULL, 0),
                            "write its cells");
}

/* The file stays open for as long as anything in it does. */
static void release_contents(netcdf_sink *sink)
{
    GDALMDArrayRelease(sink->array);
    GDALGroupRelease(sink->root);
    sink->array = NULL;
    sink->root = NULL;
}

static bool holds_sample(const netcdf_sink *sink)
{
    const cli_netcdf_slab *place = &sink->sampled;
    cli_cell cells[SAMPLE_CELLS];
    return GDALMDArrayGetTotalElementsCount(sink->array) ==
               GDALMDArrayGetTotalElementsCount(sink->input->array) &&
           GDALMDArrayRead(sink->array, place->start, place->extent, NULL, NULL, sink->type, cells,
                           NULL, 0) &&
           memcmp(cells, sink->sample,
                  place->extent[sink->input->column_axis] *
                      GDALExtendedDataTypeGetSize(sink->type)) == 0;
}

static double scale_of(GDALMDArrayH array)
{
    int is_set = 0;
    const double scale = GDALMDArrayGetScale(array, &is_set);
    return is_set ? scale : 1;
}

static double planned_scale(const netcdf_sink *sink)
{
    const double own = scale_of(sink->input->array);
    return sink->base.plan.is_plain ? 1 : sink->base.plan.is_deviation ? fabs(own) : own;
}

static double planned_offset(const netcdf_sink *sink)
{
    const cli_sink_plan *plan = &sink->base.plan;
    return plan->is_plain ? 0 : plan->offset_gain * GDALMDArrayGetOffset(sink->input->array, NULL);
}

static bool holds_encoding(const netcdf_sink *sink)
{
    GDALExtendedDataTypeH type = GDALMDArrayGetDataType(sink->array);
    const bool has_type = GDALExtendedDataTypeEquals(type, sink->type);
    GDALExtendedDataTypeRelease(type);
    const cli_sink_plan *plan = &sink->base.plan;
    const cli_cell nodata = cli_number_cell(plan->nodata, plan->type);
    const void *fill = GDALMDArrayGetRawNoDataValue(sink->array);
    return has_type && scale_of(sink->array) == planned_scale(sink) &&
           GDALMDArrayGetOffset(sink->array, NULL) == planned_offset(sink) &&
           (!plan->nodata.is_set ||
            (fill && memcmp(fill, &nodata, clplace_type_size(plan->type)) == 0));
}

static clplace_status verify(netcdf_sink *sink)
{
    sink->file =
        GDALOpenEx(sink->base.staging->path, GDAL_OF_MULTIDIM_RASTER | GDAL_OF_VERBOSE_ERROR,
                   (const char *[]){"netCDF", NULL}, NULL, NULL);
    sink->root = sink->file ? GDALDatasetGetRootGroup(sink->file) : NULL;
    CLP_TRY(cli_gdal_require(sink->root != NULL, "open what it has written"));
    sink->array = GDALGroupOpenMDArray(sink->root, GDALMDArrayGetName(sink->input->array), NULL);
    if (!sink->array || !holds_sample(sink))
        return cli_fail("it does not hold the cells that were written; the disk may be full");
    if (!holds_encoding(sink))
        return cli_fail(
            "netCDF has not kept its type, scale or nodata; write another format, such as .tif");
    char *others = cli_netcdf_text(sink->input->array, "ancillary_variables");
    if (*others)
        cli_warn("netCDF has not kept the ancillary variables of the unfiltered cells: %s", others);
    CPLFree(others);
    release_contents(sink);
    return cli_gdal_close(&sink->file);
}

static clplace_status finish(cli_sink *base)
{
    cli_gdal_start();
    netcdf_sink *sink = (netcdf_sink *)base;
    release_contents(sink);
    CLP_TRY(cli_gdal_close(&sink->file));
    return verify(sink);
}

static void close_sink(cli_sink *base)
{
    netcdf_sink *sink = (netcdf_sink *)base;
    release_contents(sink);
    cli_gdal_discard(&sink->file);
    GDALExtendedDataTypeRelease(sink->type);
    free(sink);
}

/* A classic file stays one if it can, because some readers know no other. */
static const char *choose_version(const netcdf_sink *sink, char **given)
{
    const clplace_type type = sink->base.plan.type;
    const bool is_classic_type = type == CLPLACE_INT16 || type == CLPLACE_INT32 ||
                                 type == CLPLACE_FLOAT32 || type == CLPLACE_FLOAT64;
    char magic[5] = "";
    VSILFILE *file = VSIFOpenL(sink->input->path, "rb");
    const bool is_read = file && VSIFReadL(magic, 4, 1, file) == 1;
    if (file)
        (void)VSIFCloseL(file);
    const bool is_compressed = !EQUAL(CSLFetchNameValueDef(given, "COMPRESS", "NONE"), "NONE");
    const char *version = "NC4";
    if (is_read && is_classic_type && !is_compressed && STARTS_WITH(magic, "CDF") && magic[3] <= 2)
        version = magic[3] == 1 ? "NC" : "NC2";
    return CSLFetchNameValueDef(given, "FORMAT", version);
}

/* A chunk lies within one band, so that each is written once. */
static char **with_chunks(char **options, netcdf_sink *sink)
{
    const cli_netcdf *input = sink->input;
    int64_t *block = sink->base.block;
    const int64_t *shape = sink->base.plan.source->raster.shape;
    block[0] = clp_min(shape[0], CHUNK_SIDE);
    block[1] = clp_min(shape[1], CHUNK_SIDE);
    char sides[4 * CLI_NETCDF_MAX_RANK + 8] = "";
    for (size_t axis = 0; axis < input->rank; axis++) {
        const bool is_column = axis == input->column_axis;
        clp_text_append(sides, sizeof sides, "%s%d", axis ? "," : "",
                        is_column || axis == input->row_axis ? (int)block[is_column] : 1);
    }
    return CSLSetNameValue(options, "BLOCKSIZE", sides);
}

static char **array_options(netcdf_sink *sink, char **given)
{
    const char *own =
        CSLFetchNameValue((char **)GDALMDArrayGetStructuralInfo(sink->input->array), "COMPRESS");
    const bool is_compressed =
        !EQUAL(CSLFetchNameValueDef(given, "COMPRESS", own ? own : "NONE"), "NONE");
    char **options = NULL;
    if (is_compressed) {
        options = CSLSetNameValue(options, "COMPRESS", "DEFLATE");
        options = CSLSetNameValue(options, "ZLEVEL", CSLFetchNameValueDef(given, "ZLEVEL", "1"));
    }
    const bool is_interleaved = sink->base.plan.source->raster.is_interleaved;
    return is_compressed || is_interleaved || sink->input->is_unlimited ? with_chunks(options, sink)
                                                                        : options;
}

/* Every hole has the output's nodata, and a result outside the input's valid range is no hole. */
static char **stale_attributes(const netcdf_sink *sink)
{
    const cli_sink_plan *plan = &sink->base.plan;
    char **names = CSLTokenizeString("_FillValue missing_value valid_range valid_min valid_max "
                                     "unpacked_valid_range actual_range _Unsigned "
                                     "ancillary_variables");
    if (plan->is_plain || planned_scale(sink) != scale_of(sink->input->array))
        names = CSLAddString(names, "scale_factor");
    if (plan->is_plain || plan->offset_gain != 1)
        names = CSLAddString(names, "add_offset");
    if (plan->is_difference)
        names = CSLAddString(CSLAddString(CSLAddString(names, "flag_values"), "flag_masks"),
                             "flag_meanings");
    if (plan->has_other_unit)
        names =
            CSLAddString(CSLAddString(CSLAddString(names, "units"), "standard_name"), "long_name");
    return names;
}

static bool set_attribute(const netcdf_sink *sink, const char *name, const cli_cell *value)
{
    GDALAttributeH attribute =
        GDALMDArrayCreateAttribute(sink->array, name, 0, NULL, sink->type, NULL);
    const bool is_set = attribute && GDALAttributeWriteRaw(attribute, value,
                                                           GDALExtendedDataTypeGetSize(sink->type));
    GDALAttributeRelease(attribute);
    return is_set;
}

static clplace_status describe_values(const netcdf_sink *sink)
{
    const cli_sink_plan *plan = &sink->base.plan;
    if (!plan->is_plain && planned_scale(sink) != scale_of(sink->input->array))
        CLP_TRY(cli_gdal_require(GDALMDArraySetScale(sink->array, planned_scale(sink)),
                                 "store its scale"));
    if (plan->offset_gain != 1 && planned_offset(sink) != 0)
        CLP_TRY(cli_gdal_require(GDALMDArraySetOffset(sink->array, planned_offset(sink)),
                                 "store its offset"));
    if (plan->has_other_unit && plan->unit)
        CLP_TRY(cli_gdal_require(GDALMDArraySetUnit(sink->array, plan->unit), "store its unit"));
    if (!plan->nodata.is_set)
        return CLPLACE_OK;
    const cli_cell nodata = cli_number_cell(plan->nodata, plan->type);
    return cli_gdal_require(set_attribute(sink, "_FillValue", &nodata) &&
                                (sink->input->missing.marker_count == 0 ||
                                 set_attribute(sink, "missing_value", &nodata)),
                            "store its nodata");
}

static clplace_status create_file(netcdf_sink *sink, GDALDriverH driver, char **given)
{
    const char *version = choose_version(sink, given);
    char **options = CSLSetNameValue(CSLSetNameValue(NULL, "FORMAT", version), "CONVENTIONS", "");
    sink->file = GDALCreateMultiDimensional(driver, sink->base.staging->path, NULL, options);
    CSLDestroy(options);
    sink->root = sink->file ? GDALDatasetGetRootGroup(sink->file) : NULL;
    CLP_TRY(cli_gdal_require(sink->root != NULL, "create a netCDF file"));
    options = STARTS_WITH_CI(version, "NC4") ? array_options(sink, given) : NULL;
    char **omitted = stale_attributes(sink);
    const clplace_status status =
        cli_netcdf_copy_frame(sink->input, sink->root, cli_gdal_type(sink->base.plan.type), options,
                              omitted, &sink->array);
    CSLDestroy(omitted);
    CSLDestroy(options);
    CLP_TRY(status);
    return describe_values(sink);
}

/* Other options, such as WRITE_BOTTOMUP, ask for the file that GDAL makes of a raster. */
static bool takes_options(const cli_sink_plan *plan)
{
    bool takes = true;
    for (const char *const *option = plan->options; *option; option++)
        takes &= STARTS_WITH_CI(*option, "FORMAT=") || STARTS_WITH_CI(*option, "COMPRESS=") ||
                 STARTS_WITH_CI(*option, "ZLEVEL=");
    return takes;
}

clplace_status cli_netcdf_create(GDALDriverH driver, const cli_sink_plan *plan,
                                 cli_staging *staging, cli_sink **sink)
{
    *sink = NULL;
    static const cli_format format = {
        .write = write_box, .finish = finish, .close_sink = close_sink, .declares_nodata = true};
    const cli_netcdf *input = plan->source->format == &cli_gdal_format
                                  ? ((const cli_gdal_source *)plan->source)->netcdf
                                  : NULL;
    if (!input || input->rank < 2 || !cli_gdal_is_driver(driver, "netCDF") ||
        cli_sink_band_count(plan) != plan->source->raster.band_count || plan->palette ||
        plan->has_mask || !takes_options(plan))
        return CLPLACE_OK;
    netcdf_sink *own = calloc(1, sizeof *own);
    if (!own)
        return clp_fail_host_memory();
    *own = (netcdf_sink){
        {.format = &format, .plan = *plan, .staging = staging, .flips_rows = input->is_flipped},
        input,
        .type = GDALExtendedDataTypeCreate(cli_gdal_type(plan->type))};
    *sink = &own->base;
    char **given = cli_gdal_options(plan);
    const clplace_status status = create_file(own, driver, given);
    CSLDestroy(given);
    return status;
}
