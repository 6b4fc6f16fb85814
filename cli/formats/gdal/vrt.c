#include "formats/gdal/vrt.h"

#include "base/error.h"
#include "base/text.h"
#include "formats/gdal/inspect.h"

#include <math.h>
#include <stdlib.h>

/* GDAL counts a cell as covered if a source reaches this far into it. */
#define SLIVER 1e-3
/* From so many bands on, GDAL no longer caches the other bands of a block that it decodes. */
#define UNCACHED_BANDS 128

typedef struct reader {
    cli_vrt_nesting nesting;
    cli_vrt *vrt;
    bool hides_sign;
} reader;

static clplace_status read_vrt(GDALDatasetH dataset, const cli_vrt_nesting *outer, cli_vrt *vrt);

static double number_at(const CPLXMLNode *node, const char *key, double otherwise)
{
    const char *text = node ? CPLGetXMLValue(node, key, NULL) : NULL;
    return text ? CPLAtof(text) : otherwise;
}

static cli_vrt_window window_at(CPLXMLNode *node, const char *key)
{
    const CPLXMLNode *rectangle = CPLGetXMLNode(node, key);
    return (cli_vrt_window){number_at(rectangle, "xOff", 0), number_at(rectangle, "yOff", 0),
                            number_at(rectangle, "xSize", INT_MAX),
                            number_at(rectangle, "ySize", INT_MAX)};
}

static int64_t to_index(double position)
{
    return (int64_t)fmax(fmin(position, INT_MAX), 0);
}

cli_rectangle cli_vrt_source_area(const cli_vrt_source *source, cli_rectangle part)
{
    if (source->is_warped)
        return CLI_VRT_EVERYWHERE;
    const cli_vrt_window from = source->from;
    const cli_vrt_window to = source->to;
    const double x_scale = to.width / from.width;
    const double y_scale = to.height / from.height;
    const double top = to.y + fmax((double)part.top - from.y, 0) * y_scale;
    const double left = to.x + fmax((double)part.left - from.x, 0) * x_scale;
    const double bottom = to.y + fmin((double)part.bottom - from.y, from.height) * y_scale;
    const double right = to.x + fmin((double)part.right - from.x, from.width) * x_scale;
    return (cli_rectangle){to_index(top + SLIVER), to_index(left + SLIVER),
                           to_index(ceil(bottom - SLIVER)), to_index(ceil(right - SLIVER))};
}

/* Adds the cells to which the source takes the part `filled` of its raster. */
static clplace_status add_tile(cli_vrt_band *band, const cli_vrt_source *origin,
                               cli_rectangle filled)
{
    if (band->count == band->capacity) {
        cli_tile *grown = reallocarray(band->tiles, 2 * band->count + 8, sizeof *grown);
        if (!grown)
            return clp_fail_host_memory();
        band->tiles = grown;
        band->capacity = 2 * band->count + 8;
    }
    band->tiles[band->count++] = (cli_tile){origin->path, cli_vrt_source_area(origin, filled)};
    return CLPLACE_OK;
}

/* GDAL refuses a VRT that names itself once its cells are read. */
GDALDatasetH cli_vrt_open_source(const cli_vrt_nesting *nesting, const char *name)
{
    enum {
        MAX_NESTING = 32
    };
    int depth = 0;
    while (nesting && !cli_is_same_file(nesting->name, name) && depth++ < MAX_NESTING)
        nesting = nesting->outer;
    return nesting ? NULL : GDALOpenEx(name, GDAL_OF_RASTER, NULL, NULL, NULL);
}

bool cli_may_be_vrt(const char *name)
{
    static const char *const extensions[] = {"vrt", "xml", ""};
    return clp_text_find(cli_path_extension(name), extensions, CLP_COUNT(extensions)) >= 0;
}

bool cli_vrt_has_nodata(CPLXMLNode *band)
{
    return CPLGetXMLNode(band, "NoDataValue") &&
           !CPLTestBool(CPLGetXMLValue(band, "HideNoDataValue", "0"));
}

static const char *folder_of(const cli_vrt_nesting *nesting, CPLXMLNode *node, const char *key)
{
    const CPLXMLNode *name = CPLGetXMLNode(node, key);
    return name && CPLTestBool(CPLGetXMLValue(name, "relativeToVRT", "0")) ? nesting->folder : "";
}

static clplace_status add_raster(const reader *self, cli_vrt_band *band,
                                 const cli_vrt_source *origin, GDALDatasetH raster)
{
    const int number = origin->band + 1;
    cli_vrt nested;
    clplace_status status = read_vrt(raster, &self->nesting, &nested);
    self->vrt->has_irregular_gaps |= nested.has_irregular_gaps;
    if (GDALGetRasterCount(raster) >= UNCACHED_BANDS && cli_gdal_is_interleaved(raster))
        cli_gdal_block(raster, 2, self->vrt->packed_block);
    if (number >= 1 && number <= GDALGetRasterCount(raster))
        self->vrt->is_float16 |=
            nested.is_float16 || cli_gdal_is_float16(GDALGetRasterBand(raster, number));
    if (status == CLPLACE_OK && number >= 1 && number <= nested.band_count &&
        nested.bands[number - 1].has_gaps) {
        const cli_vrt_band *inner = &nested.bands[number - 1];
        for (size_t i = 0; i < inner->count && status == CLPLACE_OK; i++)
            status = add_tile(band, origin, inner->tiles[i].area);
    } else if (status == CLPLACE_OK) {
        const cli_rectangle whole = {0, 0, GDALGetRasterYSize(raster), GDALGetRasterXSize(raster)};
        status = add_tile(band, origin, whole);
    }
    cli_vrt_clear(&nested);
    return status;
}

/* In a name such as NETCDF:"a.nc":z, only the file is relative to the VRT's folder. */
static void join_within_name(char name[PATH_MAX], const char *written, const char *folder,
                             const char *path)
{
    const size_t length = strlen(folder);
    const bool is_relative = length > 0 && strncmp(path, folder, length) == 0 && path[length];
    const char *file = is_relative ? strstr(written, path + length + 1) : NULL;
    *name = '\0';
    if (file)
        clp_text_append(name, PATH_MAX, "%.*s%s/", (int)(file - written), written, folder);
    clp_text_append(name, PATH_MAX, "%s", file ? file : written);
}

/* Sets `path` to the local file that holds the raster. Returns whether GDAL's list lacks that. */
static bool resolve(const cli_vrt_nesting *nesting, CPLXMLNode *node, const char *key,
                    char name[PATH_MAX], char path[PATH_MAX])
{
    const char *written = CPLGetXMLValue(node, key, "");
    const char *folder = folder_of(nesting, node, key);
    *name = '\0';
    clp_text_append(name, PATH_MAX, "%s", CPLProjectRelativeFilename(folder, written));
    cli_staging_recover(name);
    cli_path_find_local_file(path, folder, written);
    const bool is_unlisted = *path && !cli_is_same_file(path, name) && !STARTS_WITH(name, "/vsi");
    if (is_unlisted)
        join_within_name(name, written, folder, path);
    return is_unlisted;
}

void cli_vrt_source_name(const cli_vrt_nesting *nesting, CPLXMLNode *node, const char *key,
                         char name[PATH_MAX])
{
    char path[PATH_MAX];
    (void)resolve(nesting, node, key, name, path);
}

/* Sets a key, and returns the object's own copy of it, or NULL. */
static const char *keep(json_t *object, const char *key, json_t *value)
{
    return json_object_set_new_nocheck(object, key, value) == 0
               ? json_object_iter_key(json_object_iter_at(object, key))
               : NULL;
}

static clplace_status find_path(const reader *self, CPLXMLNode *node, const char *key,
                                cli_vrt_source *origin)
{
    char name[PATH_MAX];
    char path[PATH_MAX];
    const bool is_unlisted = resolve(&self->nesting, node, key, name, path);
    origin->name = keep(self->vrt->names, name, json_null());
    origin->path = keep(self->vrt->paths, path, json_boolean(is_unlisted));
    if (!origin->name || !origin->path)
        return clp_fail_host_memory();
    return CLPLACE_OK;
}

static cli_vrt_source describe_source(CPLXMLNode *node, bool has_function)
{
    return (cli_vrt_source){
        .band = (int)to_index(number_at(node, "SourceBand", 1)) - 1,
        .from = window_at(node, "SrcRect"),
        .to = window_at(node, "DstRect"),
        .ratio = number_at(node, "ScaleRatio", 1),
        .offset = number_at(node, "ScaleOffset", 0),
        .is_computed = has_function || CPLGetXMLNode(node, "LUT") ||
                       CPLGetXMLNode(node, "Exponent") || CPLGetXMLNode(node, "Kernel") ||
                       CPLGetXMLNode(node, "ColorTableComponent"),
    };
}

/*
 * After the first tile, one is opened only if the VRT does not give its extent. A tile that fails
 * to open is not a gap.
 */
static clplace_status add_source(const reader *self, cli_vrt_band *band, CPLXMLNode *node,
                                 cli_vrt_source *origin)
{
    CLP_TRY(find_path(self, node, "SourceFilename", origin));
    const bool is_first = band == self->vrt->bands && band->count == 0;
    const bool must_open = cli_may_be_vrt(origin->name) || !CPLGetXMLNode(node, "DstRect") ||
                           (is_first && cli_is_regular_file(origin->name));
    GDALDatasetH raster = must_open ? cli_vrt_open_source(&self->nesting, origin->name) : NULL;
    if (!raster) {
        const int64_t rows = to_index(number_at(node, "SourceProperties.RasterYSize", INT_MAX));
        const int64_t columns = to_index(number_at(node, "SourceProperties.RasterXSize", INT_MAX));
        return add_tile(band, origin, (cli_rectangle){0, 0, rows, columns});
    }
    const clplace_status status = add_raster(self, band, origin, raster);
    (void)GDALClose(raster);
    return status;
}

static bool is_source(const CPLXMLNode *node)
{
    const char *word = node->eType == CXT_Element ? strstr(node->pszValue, "Source") : NULL;
    return word && word != node->pszValue && strcmp(word, "Source") == 0;
}

static bool only_copies(const cli_vrt_source *source, const CPLXMLNode *node)
{
    return !source->is_computed && source->ratio == 1 && source->offset == 0 &&
           !EQUAL(node->pszValue, "AveragedSource") &&
           STARTS_WITH_CI(CPLGetXMLValue(node, "resampling", "near"), "near");
}

static clplace_status read_band(const reader *self, cli_vrt_band *band, CPLXMLNode *node)
{
    size_t count = 0;
    for (const CPLXMLNode *child = node->psChild; child; child = child->psNext)
        count += is_source(child);
    band->sources = calloc(count + 1, sizeof *band->sources);
    if (!band->sources)
        return clp_fail_host_memory();
    const bool has_nodata = cli_vrt_has_nodata(node);
    const bool has_function = CPLGetXMLNode(node, "PixelFunctionType") != NULL;
    for (CPLXMLNode *child = node->psChild; child; child = child->psNext) {
        if (!is_source(child))
            continue;
        cli_vrt_source *origin = &band->sources[band->source_count];
        *origin = describe_source(child, has_function);
        origin->keeps_sign = self->hides_sign && only_copies(origin, child);
        CLP_TRY(add_source(self, band, child, origin));
        band->source_count++;
        self->vrt->has_irregular_gaps |= !has_nodata && CPLGetXMLNode(child, "NODATA");
    }
    return CLPLACE_OK;
}

static bool shifts_heights(const CPLXMLNode *warp)
{
    for (const CPLXMLNode *child = warp->psChild; child; child = child->psNext) {
        if (EQUAL(CPLGetXMLValue(child, "name", ""), "APPLY_VERTICAL_SHIFT"))
            return CPLTestBool(CPLGetXMLValue(child, "", "NO"));
    }
    return false;
}

static clplace_status read_warp(const reader *self, CPLXMLNode *warp)
{
    cli_vrt_source origin = {.is_warped = true, .ratio = 1, .is_computed = shifts_heights(warp)};
    CLP_TRY(find_path(self, warp, "SourceDataset", &origin));
    const CPLXMLNode *list = CPLGetXMLNode(warp, "BandList");
    for (const CPLXMLNode *pair = list ? list->psChild : NULL; pair; pair = pair->psNext) {
        const int64_t number = to_index(number_at(pair, "dst", 0));
        if (number < 1 || number > self->vrt->band_count || self->vrt->bands[number - 1].sources)
            continue;
        cli_vrt_band *band = &self->vrt->bands[number - 1];
        band->sources = malloc(sizeof *band->sources);
        if (!band->sources)
            return clp_fail_host_memory();
        origin.band = (int)to_index(number_at(pair, "src", 0)) - 1;
        band->sources[band->source_count++] = origin;
    }
    return CLPLACE_OK;
}

static clplace_status read_bands(const reader *self, CPLXMLNode *root, cli_rectangle whole)
{
    CPLXMLNode *warp = CPLGetXMLNode(root, "GDALWarpOptions");
    self->vrt->has_irregular_gaps = warp != NULL;
    if (warp)
        return read_warp(self, warp);
    cli_vrt_band *band = self->vrt->bands;
    const cli_vrt_band *end = band + self->vrt->band_count;
    for (CPLXMLNode *node = root->psChild; node && band < end; node = node->psNext) {
        if (node->eType != CXT_Element || !EQUAL(node->pszValue, "VRTRasterBand"))
            continue;
        CLP_TRY(read_band(self, band, node));
        cli_tiles_sort(band->tiles, band->count);
        band->has_gaps = band->count > 0 && !cli_tiles_cover(band->tiles, band->count, whole);
        band++;
    }
    return CLPLACE_OK;
}

clplace_status cli_vrt_parse(GDALDatasetH dataset, const cli_vrt_nesting *outer,
                             cli_vrt_nesting *nesting, CPLXMLNode **root)
{
    *root = NULL;
    *nesting = (cli_vrt_nesting){outer, GDALGetDescription(dataset), ""};
    if (!cli_gdal_is_driver(GDALGetDatasetDriver(dataset), "VRT"))
        return CLPLACE_OK;
    char real[PATH_MAX]; /* GDAL follows a link to the VRT before it looks for the tiles */
    clp_text_append(nesting->folder, sizeof nesting->folder, "%s",
                    CPLGetPath(realpath(nesting->name, real) ? real : nesting->name));
    char **text = GDALGetMetadata(dataset, "xml:VRT");
    *root = text && text[0] ? CPLParseXMLString(text[0]) : NULL;
    return *root ? CLPLACE_OK : cli_gdal_check(false);
}

static clplace_status read_vrt(GDALDatasetH dataset, const cli_vrt_nesting *outer, cli_vrt *vrt)
{
    *vrt = (cli_vrt){0};
    reader self = {.vrt = vrt, .hides_sign = cli_gdal_hides_sign(dataset)};
    CPLXMLNode *root;
    CLP_TRY(cli_vrt_parse(dataset, outer, &self.nesting, &root));
    if (!root)
        return CLPLACE_OK;
    vrt->bands = calloc((size_t)GDALGetRasterCount(dataset) + 1, sizeof *vrt->bands);
    vrt->band_count = vrt->bands ? GDALGetRasterCount(dataset) : 0;
    vrt->paths = json_object();
    vrt->names = json_object();
    const cli_rectangle whole = {0, 0, GDALGetRasterYSize(dataset), GDALGetRasterXSize(dataset)};
    const clplace_status status = vrt->bands && vrt->paths && vrt->names
                                      ? read_bands(&self, root, whole)
                                      : clp_fail_host_memory();
    CPLDestroyXMLNode(root);
    return status;
}

clplace_status cli_vrt_read(GDALDatasetH dataset, cli_vrt *vrt)
{
    CPLPushErrorHandler(CPLQuietErrorHandler); /* a bad tile is reported once it is needed */
    const clplace_status status = read_vrt(dataset, NULL, vrt);
    CPLPopErrorHandler();
    return status;
}

void cli_vrt_clear(cli_vrt *vrt)
{
    for (int i = 0; i < vrt->band_count; i++) {
        free(vrt->bands[i].tiles);
        free(vrt->bands[i].sources);
    }
    free(vrt->bands);
    json_decref(vrt->paths);
    json_decref(vrt->names);
    *vrt = (cli_vrt){0};
}

void cli_vrt_apply_blocks(const cli_vrt *vrt, cli_raster *raster)
{
    if (vrt->packed_block[0] == 0)
        return;
    raster->is_interleaved = true;
    memcpy(raster->block + raster->rank - 2, vrt->packed_block, sizeof vrt->packed_block);
}

bool cli_vrt_has_gaps(const cli_vrt *vrt)
{
    bool has_gaps = false;
    for (int i = 0; i < vrt->band_count; i++)
        has_gaps |= vrt->bands[i].has_gaps;
    return has_gaps;
}

bool cli_vrt_bands_agree(const cli_vrt *vrt)
{
    const cli_vrt_band *first = vrt->bands;
    for (const cli_vrt_band *band = first + 1; band < first + vrt->band_count; band++) {
        if (band->count != first->count)
            return false;
        for (size_t i = 0; i < first->count; i++) {
            if (memcmp(&band->tiles[i].area, &first->tiles[i].area, sizeof(cli_rectangle)) != 0)
                return false;
        }
    }
    return true;
}
