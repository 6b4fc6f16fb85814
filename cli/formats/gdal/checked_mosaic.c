#include "formats/gdal/checked_mosaic.h"

#include "base/error.h"
#include "base/text.h"
#include "formats/gdal/checked_tile.h"
#include "formats/gdal/text_grid.h"

#include <math.h>
#include <stdlib.h>

enum {
    COPY_NAME_SIZE = 128
};

/* A VRT whose XML is being edited. */
typedef struct edit {
    cli_gdal_source *source;
    int *copy_count;
    cli_vrt_nesting nesting;
    bool is_changed;
    clplace_type type; /* of the first band */
} edit;

static clplace_status copy_vrt(GDALDatasetH vrt, const edit *outer, char name[COPY_NAME_SIZE]);

/* The usual tiles need not be opened, nor any on a server unless its name suggests text. */
static bool may_be_text(const char *name)
{
    static const char *const texts[] = {"asc", "csv", "gz", "tsv", "txt", "xyz"};
    static const char *const others[] = {"tif", "tiff", "vrt", "jp2", "img", "png", "jpg", "hgt"};
    const char *extension = cli_path_extension(name);
    if (clp_text_find(extension, others, CLP_COUNT(others)) >= 0)
        return false;
    char file[PATH_MAX];
    cli_path_find_local_file(file, "", name);
    return *file || clp_text_find(extension, texts, CLP_COUNT(texts)) >= 0;
}

static bool is_named_netcdf(const char *name)
{
    return STARTS_WITH_CI(name, "NETCDF:") || clp_text_matches(cli_path_extension(name), "nc");
}

/* A source with open options, or one that takes raw bytes or an array, asks for GDAL's reading. */
static bool takes_netcdf_raster(CPLXMLNode *node, const char *name)
{
    static const char *const drivers[] = {"netCDF", "HDF5", NULL};
    if (!CLI_GDAL_HAS_NETCDF_AXES || CPLGetXMLNode(node, "OpenOptions.OOI") ||
        CPLGetXMLNode(node, "SourceArray") || EQUAL(node->pszValue, "VRTRasterBand"))
        return false;
    return is_named_netcdf(name) ||
           (may_be_text(name) &&
            cli_gdal_is_driver(GDALIdentifyDriverEx(name, GDAL_OF_RASTER, drivers, NULL),
                               "netCDF"));
}

static clplace_status set_name(CPLXMLNode *node, const char *key, const char *name)
{
    CPLXMLNode *old = CPLGetXMLNode(node, key);
    return cli_gdal_check(CPLSetXMLValue(old, "#relativeToVRT", "0") &&
                          CPLSetXMLValue(node, key, name));
}

static bool skip_nan_in_warp(CPLXMLNode *warp)
{
    bool is_set = CPLSetXMLValue(warp, "WorkingDataType", "Float64");
    const CPLXMLNode *list = CPLGetXMLNode(warp, "BandList");
    for (CPLXMLNode *band = list ? list->psChild : NULL; band; band = band->psNext)
        is_set &= band->eType != CXT_Element || CPLSetXMLValue(band, "SrcNoDataReal", "nan");
    return is_set;
}

/* A missing cell becomes the value that the source skips. If it skips none, it now skips NaN. */
static clplace_status find_marker(const edit *self, CPLXMLNode *node, double *marker)
{
    const bool is_warp = EQUAL(node->pszValue, "GDALWarpOptions");
    const char *key = is_warp ? "BandList.BandMapping.SrcNoDataReal" : "NODATA";
    const char *skipped = CPLGetXMLValue(node, key, NULL);
    *marker = skipped ? CPLAtofM(skipped) : NAN;
    if (skipped)
        return CLPLACE_OK;
    self->source->vrt.has_irregular_gaps = true;
    if (EQUAL(node->pszValue, "SimpleSource")) {
        CPLFree(node->pszValue);
        node->pszValue = CPLStrdup("ComplexSource");
    }
    return cli_gdal_check(is_warp ? skip_nan_in_warp(node) : CPLSetXMLValue(node, key, "nan"));
}

/*
 * GDAL gives a VRT of text int32 or float32, whatever the numbers are, and would clamp them. Any
 * other type, and any conversion, is the choice of the VRT's author.
 */
static clplace_type guessed_type(const edit *self, CPLXMLNode *node)
{
    const bool is_usual = self->type == CLPLACE_INT32 || self->type == CLPLACE_FLOAT32;
    return is_usual && !CPLGetXMLNode(node, "ScaleRatio") && !CPLGetXMLNode(node, "LUT")
               ? self->type
               : (clplace_type)0;
}

static clplace_status redirect(edit *self, CPLXMLNode *node, const char *key, const char *name)
{
    double marker = NAN;
    CLP_TRY(find_marker(self, node, &marker));
    /* What the VRT knows of the tile's type and blocks is not true of the TIFF. */
    static const char *const stale[] = {"SourceProperties", "OpenOptions"};
    for (size_t i = 0; i < CLP_COUNT(stale); i++) {
        CPLXMLNode *child = CPLGetXMLNode(node, stale[i]);
        if (child && CPLRemoveXMLChild(node, child))
            CPLDestroyXMLNode(child);
    }
    char *checked = cli_checked_tile_name(name, marker, guessed_type(self, node));
    const clplace_status status = checked ? set_name(node, key, checked) : clp_fail_host_memory();
    free(checked);
    self->is_changed = true;
    return status;
}

/* The copy lies elsewhere, so no name stays relative to the VRT. */
static clplace_status edit_source(edit *self, CPLXMLNode *node, const char *key)
{
    char name[PATH_MAX];
    cli_vrt_source_name(&self->nesting, node, key, name);
    const bool is_mask = STARTS_WITH_CI(CPLGetXMLValue(node, "SourceBand", ""), "mask");
    if (!is_mask && takes_netcdf_raster(node, name))
        return redirect(self, node, key, name);
    if (!is_mask && may_be_text(name) && cli_text_grid_kind(name) != CLI_TEXT_NONE) {
        self->source->base.raster.is_text = true;
        return redirect(self, node, key, name);
    }
    char copy[COPY_NAME_SIZE] = "";
    CPLPushErrorHandler(CPLQuietErrorHandler); /* A bad tile is reported once it is read. */
    GDALDatasetH nested = cli_may_be_vrt(name) ? cli_vrt_open_source(&self->nesting, name) : NULL;
    CPLPopErrorHandler();
    const clplace_status status = nested ? copy_vrt(nested, self, copy) : CLPLACE_OK;
    if (nested)
        (void)GDALClose(nested);
    CLP_TRY(status);
    self->is_changed |= *copy != '\0';
    return set_name(node, key, *copy ? copy : name);
}

static clplace_status edit_children(edit *self, const CPLXMLNode *parent)
{
    for (CPLXMLNode *node = parent->psChild; node; node = node->psNext) {
        if (node->eType != CXT_Element)
            continue;
        const char *key = CPLGetXMLNode(node, "SourceDataset") ? "SourceDataset" : "SourceFilename";
        if (CPLGetXMLNode(node, key))
            CLP_TRY(edit_source(self, node, key));
        else
            CLP_TRY(edit_children(self, node));
    }
    return CLPLACE_OK;
}

static clplace_status save(const edit *self, const CPLXMLNode *root, char name[COPY_NAME_SIZE])
{
    cli_gdal_source *source = self->source;
    if (!*source->memory_folder)
        clp_text_append(source->memory_folder, sizeof source->memory_folder, "/vsimem/%p",
                        (void *)source);
    clp_text_append(name, COPY_NAME_SIZE, "%s/%d.vrt", source->memory_folder, ++*self->copy_count);
    CLP_TRY(cli_gdal_check(CPLSerializeXMLTreeToFile(root, name)));
    return cli_text_copy_sidecar(self->nesting.name, ".msk", name);
}

/* `name` stays empty if the VRT has no such tile, at any depth. */
static clplace_status copy_vrt(GDALDatasetH vrt, const edit *outer, char name[COPY_NAME_SIZE])
{
    edit self = {outer->source, .copy_count = outer->copy_count};
    if (GDALGetRasterCount(vrt) > 0)
        self.type = cli_type_of_gdal(GDALGetRasterDataType(GDALGetRasterBand(vrt, 1)));
    CPLXMLNode *root;
    CLP_TRY(cli_vrt_parse(vrt, outer->nesting.name ? &outer->nesting : NULL, &self.nesting, &root));
    clplace_status status = root ? edit_children(&self, root) : CLPLACE_OK;
    if (status == CLPLACE_OK && self.is_changed)
        status = save(&self, root, name);
    CPLDestroyXMLNode(root);
    return status;
}

static bool may_need_checks(const cli_vrt *vrt)
{
    for (void *at = json_object_iter(vrt->names); at; at = json_object_iter_next(vrt->names, at)) {
        const char *name = json_object_iter_key(at);
        if (is_named_netcdf(name) || may_be_text(name) || cli_may_be_vrt(name))
            return true;
    }
    return false;
}

clplace_status cli_checked_mosaic_redirect(cli_gdal_source *source)
{
    if (!may_need_checks(&source->vrt))
        return CLPLACE_OK;
    int copy_count = 0;
    char name[COPY_NAME_SIZE] = "";
    CLP_TRY(copy_vrt(source->dataset, &(edit){source, .copy_count = &copy_count}, name));
    if (!*name)
        return CLPLACE_OK;
    cli_gdal_discard(&source->dataset);
    source->dataset = GDALOpenEx(name, GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR, NULL, NULL, NULL);
    return cli_gdal_check_leniently(source->dataset != NULL);
}
