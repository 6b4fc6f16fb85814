#include "formats/gdal/vrt_background.h"

#include "base/error.h"
#include "formats/gdal/vrt.h"

#include <math.h>
#include <stdlib.h>

#define BACKGROUND "101" /* Every cell type can hold this value. */

enum {
    SQUARE_SIDE = 256,
    SQUARE_CELLS = SQUARE_SIDE * SQUARE_SIDE
};

/* A VRT whose XML is being edited. */
typedef struct edit {
    cli_vrt_nesting nesting;
    bool is_warped; /* This VRT, or one that contains it, is warped. */
    bool is_changed;
} edit;

static clplace_status edit_vrt(GDALDatasetH vrt, const edit *outer, edit *self, char **text);

static bool is_element(const CPLXMLNode *node, const char *name)
{
    return node->eType == CXT_Element && EQUAL(node->pszValue, name);
}

static void add_option(CPLXMLNode *list, const char *element, const char *attribute,
                       const char *key, const char *value)
{
    CPLAddXMLAttributeAndValue(CPLCreateXMLElementAndValue(list, element, value), attribute, key);
}

/* Puts the XML of a nested VRT in place of its name, if that VRT has to change. */
static clplace_status edit_source(edit *self, CPLXMLNode *source, const char *key)
{
    char name[PATH_MAX];
    cli_vrt_source_name(&self->nesting, source, key, name);
    GDALDatasetH nested = cli_may_be_vrt(name) ? cli_vrt_open_source(&self->nesting, name) : NULL;
    if (!nested)
        return CLPLACE_OK;
    edit inner;
    char *text;
    const clplace_status status = edit_vrt(nested, self, &inner, &text);
    if (text) {
        CPLXMLNode *old = CPLGetXMLNode(source, key);
        (void)CPLRemoveXMLChild(source, old);
        CPLDestroyXMLNode(old);
        (void)CPLCreateXMLElementAndValue(source, key, text);
        CPLXMLNode *options = CPLGetXMLNode(source, "OpenOptions");
        add_option(options ? options : CPLCreateXMLNode(source, CXT_Element, "OpenOptions"), "OOI",
                   "key", "ROOT_PATH", inner.nesting.folder);
        self->is_changed = true;
    }
    CPLFree(text);
    cli_gdal_discard(&nested);
    return status;
}

static clplace_status edit_mosaic_band(edit *self, CPLXMLNode *band)
{
    bool needs_background = self->is_warped; /* else rectangles give the gaps between tiles */
    for (CPLXMLNode *child = band->psChild; child; child = child->psNext) {
        needs_background |= CPLGetXMLNode(child, "NODATA") != NULL;
        if (CPLGetXMLNode(child, "SourceFilename"))
            CLP_TRY(edit_source(self, child, "SourceFilename"));
    }
    if (!needs_background || cli_vrt_has_nodata(band))
        return CLPLACE_OK;
    self->is_changed = true;
    return cli_gdal_check(CPLSetXMLValue(band, "NoDataValue", BACKGROUND) &&
                          CPLSetXMLValue(band, "HideNoDataValue", "1"));
}

static clplace_status edit_root(edit *self, CPLXMLNode *root)
{
    CPLXMLNode *warp = CPLGetXMLNode(root, "GDALWarpOptions");
    if (!warp) {
        for (CPLXMLNode *child = root->psChild; child; child = child->psNext) {
            if (is_element(child, "VRTRasterBand"))
                CLP_TRY(edit_mosaic_band(self, child));
        }
        return CLPLACE_OK;
    }
    self->is_warped = true;
    if (!CPLGetXMLNode(root, "VRTRasterBand.NoDataValue") && !CPLGetXMLNode(warp, "DstAlphaBand")) {
        add_option(warp, "Option", "name", "INIT_DEST", BACKGROUND); /* the last one counts */
        self->is_changed = true;
    }
    return edit_source(self, warp, "SourceDataset");
}

/* Gives the changed XML, to CPLFree(), or NULL if nothing has to change. */
static clplace_status edit_vrt(GDALDatasetH vrt, const edit *outer, edit *self, char **text)
{
    *self = (edit){.is_warped = outer && outer->is_warped};
    *text = NULL;
    CPLXMLNode *root;
    CLP_TRY(cli_vrt_parse(vrt, outer ? &outer->nesting : NULL, &self->nesting, &root));
    clplace_status status = root ? edit_root(self, root) : CLPLACE_OK;
    if (status == CLPLACE_OK && self->is_changed) {
        *text = CPLSerializeXMLTree(root);
        status = *text ? CLPLACE_OK : clp_fail_host_memory();
    }
    CPLDestroyXMLNode(root);
    return status;
}

clplace_status cli_vrt_open_copy(GDALDatasetH vrt, GDALDatasetH *copy)
{
    *copy = NULL;
    edit top;
    char *text;
    CLP_TRY(edit_vrt(vrt, NULL, &top, &text));
    if (!text)
        return CLPLACE_OK;
    char **options = CSLSetNameValue(NULL, "ROOT_PATH", top.nesting.folder);
    *copy = GDALOpenEx(text, GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR, NULL,
                       (const char *const *)options, NULL);
    CSLDestroy(options);
    CPLFree(text);
    return cli_gdal_check_leniently(*copy != NULL);
}

static clplace_status read_doubles(GDALDatasetH vrt, int band, cli_window window, double *cells)
{
    return cli_gdal_transfer(GDALGetRasterBand(vrt, band + 1), GF_Read, window, GDT_Float64, cells);
}

/* A whole row may cross more tiles than GDAL keeps open, so the two are compared in squares. */
clplace_status cli_vrt_mark_background(GDALDatasetH vrt, GDALDatasetH copy, int band,
                                       cli_window window, uint8_t *gaps)
{
    double *ours = calloc(SQUARE_CELLS, 2 * sizeof *ours);
    if (!ours)
        return clp_fail_host_memory();
    double *theirs = ours + SQUARE_CELLS;
    clplace_status status = CLPLACE_OK;
    for (int y = 0; y < window.height && status == CLPLACE_OK; y += SQUARE_SIDE) {
        for (int x = 0; x < window.width && status == CLPLACE_OK; x += SQUARE_SIDE) {
            const cli_window square = {window.x + x, window.y + y,
                                       MIN(window.width - x, SQUARE_SIDE),
                                       MIN(window.height - y, SQUARE_SIDE)};
            status = read_doubles(vrt, band, square, ours);
            if (status == CLPLACE_OK)
                status = read_doubles(copy, band, square, theirs);
            for (int i = 0; i < square.width * square.height; i++)
                gaps[(ptrdiff_t)(y + i / square.width) * window.width + x + i % square.width] |=
                    islessgreater(ours[i], theirs[i]);
        }
    }
    free(ours);
    return status;
}
