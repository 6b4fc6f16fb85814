#include "formats/gdal/quantities.h"

#include "base/error.h"
#include "base/text.h"
#include "formats/gdal/inspect.h"
#include "formats/gdal/source.h"
#include "message.h"

#include <math.h>
#include <ogr_srs_api.h>
#include <search.h>
#include <stdlib.h>

/* A VRT holds the factors of a conversion with six digits. */
#define SAME_FACTOR 1e-5

/* What is kept of a file, so that it is opened only once. One that does not open has no bands. */
typedef struct header {
    const char *name;
    cli_rectangle whole;
    int band_count;
    cli_quantity *bands;
    char vertical_unit[32];
    bool hides_sign, is_netcdf;
    const cli_vrt *vrt;
    cli_vrt nested; /* `vrt` points here, except for the outermost file. */
    bool is_being_listed;
} header;

/* One band of a file, and the chain of VRTs through which it is reached. */
typedef struct level {
    const struct level *outer;    /* It is NULL for the outermost file, */
    const cli_vrt_source *source; /* and so is this, which is a source of `outer`. */
    header *file;
    int band;
    cli_vrt_nesting nesting;
} level;

typedef struct listing {
    void **headers; /* This is a tree of tsearch(), by name. */
    const cli_rectangle *areas;
    int area_count;
    cli_tile_quantities *list;
} listing;

static clplace_status list_band(const listing *self, const level *at);

static void copy_unit(char unit[32], const char *name)
{
    static const char *const no_units[] = {"unknown", "unspecified", "none"};
    const bool is_named = name && clp_text_find(name, no_units, CLP_COUNT(no_units)) < 0;
    *unit = '\0';
    clp_text_append(unit, 32, "%s", is_named ? name : "");
}

static clplace_status read_header(GDALDatasetH dataset, header *file)
{
    file->whole = (cli_rectangle){0, 0, GDALGetRasterYSize(dataset), GDALGetRasterXSize(dataset)};
    file->bands = calloc((size_t)GDALGetRasterCount(dataset) + 1, sizeof *file->bands);
    if (!file->bands)
        return clp_fail_host_memory();
    file->band_count = GDALGetRasterCount(dataset);
    file->hides_sign = cli_gdal_hides_sign(dataset);
    file->is_netcdf = cli_gdal_is_driver(GDALGetDatasetDriver(dataset), "netCDF");
    for (int i = 0; i < file->band_count; i++) {
        GDALRasterBandH band = GDALGetRasterBand(dataset, i + 1);
        file->bands[i].scale = GDALGetRasterScale(band, NULL);
        file->bands[i].offset = GDALGetRasterOffset(band, NULL);
        copy_unit(file->bands[i].unit, GDALGetRasterUnitType(band));
    }
    OGRSpatialReferenceH system = GDALGetSpatialRef(dataset);
    char *unit = NULL;
    if (system && OSRIsVertical(system) && OSRGetTargetLinearUnits(system, "VERT_CS", &unit) > 0)
        copy_unit(file->vertical_unit, unit);
    return CLPLACE_OK;
}

static int compare_names(const void *first, const void *second)
{
    return strcmp(((const header *)first)->name, ((const header *)second)->name);
}

static void free_header(void *item)
{
    header *file = item;
    free(file->bands);
    cli_vrt_clear(&file->nested);
    free(file);
}

void cli_gdal_forget_quantities(void *tree)
{
    tdestroy(tree, free_header);
}

/* A file that is asked for the first time gets an empty header, whose `vrt` is NULL. */
static header *find_header(const listing *self, const char *name)
{
    header *const *known =
        (header *const *)tfind(&(header){.name = name}, self->headers, compare_names);
    if (known)
        return *known;
    header *file = calloc(1, sizeof *file);
    if (!file)
        return NULL;
    file->name = name;
    if (tsearch(file, self->headers, compare_names))
        return file;
    free(file);
    return NULL;
}

static clplace_status open_tile(const level *outer, header *file)
{
    GDALDatasetH dataset = cli_vrt_open_source(&outer->nesting, file->name);
    clplace_status status = dataset ? cli_vrt_read(dataset, &file->nested) : CLPLACE_OK;
    if (dataset && status == CLPLACE_OK)
        status = read_header(dataset, file);
    cli_gdal_discard(&dataset);
    /* A mosaic serves many inputs, and each that reaches this tile must meet the same failure. */
    if (status == CLPLACE_OK)
        file->vrt = &file->nested;
    else
        cli_vrt_clear(&file->nested);
    return status;
}

/* Converts an area of the file at this level to one of the outermost file. */
static cli_rectangle outermost_area(const level *at, cli_rectangle area)
{
    area = cli_rectangle_overlap(area, at->file->whole);
    if (!at->outer || cli_rectangle_is_empty(area))
        return area;
    return outermost_area(at->outer, cli_vrt_source_area(at->source, area));
}

static bool is_asked_for(const listing *self, cli_rectangle area)
{
    for (int i = 0; i < self->area_count; i++) {
        if (cli_rectangles_meet(self->areas[i], area))
            return true;
    }
    return false;
}

static bool agree_from(const cli_tile_quantities *list, size_t first)
{
    if (first == list->count)
        return true;
    const cli_tile_quantity *reference =
        cli_tile_quantities_reference(list->items + first, list->count - first);
    for (size_t i = first; i < list->count; i++) {
        if (*cli_quantity_compare(&reference->quantity, &list->items[i].quantity).text)
            return false;
    }
    return true;
}

static bool all_name_a_unit_from(const cli_tile_quantities *list, size_t first)
{
    for (size_t i = first; i < list->count; i++) {
        if (!*list->items[i].quantity.unit)
            return false;
    }
    return true;
}

static bool is_same_factor(double a, double b)
{
    return fabs(a - b) <= SAME_FACTOR * fabs(a);
}

/*
 * A source that applies its file's own scale and offset gives plain values in the file's unit. What
 * any other conversion gives is known only to the VRT's author, so those tiles leave the list.
 */
static void convert_from(cli_tile_quantities *list, size_t first, const cli_vrt_source *source)
{
    for (size_t i = first; i < list->count; i++) {
        cli_quantity *quantity = &list->items[i].quantity;
        if (source->is_computed || !is_same_factor(quantity->scale, source->ratio) ||
            !is_same_factor(quantity->offset, source->offset)) {
            list->count = first;
            return;
        }
        quantity->scale = 1;
        quantity->offset = 0;
    }
}

/* A netCDF tile is never just copied, since its holes are marked on the way. */
static clplace_status check_sign(const cli_vrt_source *source, const header *file)
{
    if (!file->hides_sign || (source->keeps_sign && !file->is_netcdf))
        return CLPLACE_OK;
    return cli_fail("its tile '%s': a VRT misreads signed bytes before GDAL 3.7; filter the tiles "
                    "themselves, with --output-dir",
                    source->name);
}

static clplace_status list_source(const listing *self, const level *outer,
                                  const cli_vrt_source *source)
{
    const cli_rectangle area = cli_vrt_source_area(source, CLI_VRT_EVERYWHERE);
    if (!is_asked_for(self, outermost_area(outer, area)))
        return CLPLACE_OK;
    header *file = find_header(self, source->name);
    if (!file)
        return clp_fail_host_memory();
    if (!file->vrt)
        CLP_TRY(open_tile(outer, file));
    if (file->is_being_listed || source->band < 0 || source->band >= file->band_count)
        return CLPLACE_OK;
    CLP_TRY(check_sign(source, file));
    const size_t first = self->list->count;
    CLP_TRY(list_band(self, &(level){outer, source, file, source->band,
                                     .nesting = {&outer->nesting, file->name, ""}}));
    /* Tiles that differ still differ after one conversion of them all. */
    if ((source->is_computed || source->ratio != 1 || source->offset != 0) &&
        agree_from(self->list, first))
        convert_from(self->list, first, source);
    return CLPLACE_OK;
}

/*
 * What a VRT states replaces what its tiles agree on. If they differ, it was probably copied from
 * one of them, and so only names the unit of those that name none.
 */
static void restate_from(cli_tile_quantities *list, size_t first, const level *at)
{
    const cli_quantity *stated = &at->file->bands[at->band];
    const bool replaces_scale = cli_quantity_is_scaled(stated) && agree_from(list, first);
    const bool replaces_unit = agree_from(list, first) && all_name_a_unit_from(list, first);
    for (size_t i = first; i < list->count; i++) {
        cli_quantity *quantity = &list->items[i].quantity;
        if (replaces_scale) {
            quantity->scale = stated->scale;
            quantity->offset = stated->offset;
        }
        if (*stated->unit && (replaces_unit || !*quantity->unit))
            copy_unit(quantity->unit, stated->unit);
        if (!*quantity->unit)
            copy_unit(quantity->unit, at->file->vertical_unit);
    }
}

static clplace_status list_sources(const listing *self, const level *at)
{
    const cli_vrt_band *band = &at->file->vrt->bands[at->band];
    clplace_status status = CLPLACE_OK;
    at->file->is_being_listed = true;
    for (size_t i = 0; i < band->source_count && status == CLPLACE_OK; i++)
        status = list_source(self, at, &band->sources[i]);
    at->file->is_being_listed = false;
    return status;
}

static clplace_status list_band(const listing *self, const level *at)
{
    const header *file = at->file;
    const cli_quantity *stated = &file->bands[at->band];
    const size_t first = self->list->count;
    const bool is_vrt = at->band < file->vrt->band_count;
    if (is_vrt)
        CLP_TRY(list_sources(self, at));
    const cli_tile tile = {file->name, outermost_area(at, file->whole)};
    const bool is_silent = !cli_quantity_is_scaled(stated) && !*stated->unit;
    if (self->list->count == first && !(is_vrt && is_silent) && is_asked_for(self, tile.area))
        CLP_TRY(cli_tile_quantities_add(self->list, (cli_tile_quantity){tile, *stated}));
    restate_from(self->list, first, at);
    return CLPLACE_OK;
}

clplace_status cli_gdal_list_quantities(cli_source *source, int band, const cli_rectangle *areas,
                                        int area_count, cli_tile_quantities *list)
{
    cli_gdal_source *gdal = (cli_gdal_source *)source;
    const listing self = {&gdal->headers, areas, area_count, list};
    header *file = find_header(&self, source->path);
    if (!file)
        return clp_fail_host_memory();
    if (!file->vrt) {
        CLP_TRY(read_header(gdal->dataset, file));
        file->vrt = &gdal->vrt;
        CLP_TRY(cli_gdal_check_leniently(true));
    }
    CPLPushErrorHandler(CPLQuietErrorHandler); /* A bad tile is reported once it is read. */
    const clplace_status status =
        list_band(&self, &(level){.file = file, .band = band, .nesting.name = file->name});
    CPLPopErrorHandler();
    return status;
}

clplace_status cli_gdal_check_signs(cli_source *source, int band, const cli_box *box)
{
    if (CLI_GDAL_HAS_INT8 || ((const cli_gdal_source *)source)->vrt.band_count == 0)
        return CLPLACE_OK;
    cli_gdal_start();
    const cli_rectangle area = cli_box_rectangle(box);
    cli_tile_quantities list = {0};
    const clplace_status status = cli_gdal_list_quantities(source, band, &area, 1, &list);
    free(list.items);
    return status;
}
