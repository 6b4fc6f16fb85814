#include "formats/gdal/verify.h"

#include "base/type.h"
#include "formats/gdal/container.h"
#include "formats/gdal/driver.h"
#include "formats/gdal/dropped.h"
#include "formats/gdal/lossy.h"
#include "formats/gdal/tiff_inks.h"
#include "message.h"

#include <float.h>
#include <math.h>
#include <ogr_srs_api.h>
#include <stdio.h>
#include <stdlib.h>

#define ADVICE "; write another format, such as .tif"

/* A place may be off by this part of a cell, because many headers keep few digits. */
#define PLACE_TOLERANCE 0.01

enum {
    MOST_DECODED_CELLS = 1 << 18
};

typedef struct reading {
    const cli_staging *staging;
    GDALDriverH driver;
    const char *name; /* of the driver */
    const cli_sample *sample;
    cli_finding *finding;
    GDALDatasetH file;
    int page; /* that `file` shows */
    bool flips_rows, flips_columns;
    bool is_lossy;
} reading;

/* Some drivers, such as that of PNG, take any fourth band for alpha. */
static bool is_alpha(GDALRasterBandH band)
{
    return GDALGetRasterColorInterpretation(band) == GCI_AlphaBand;
}

static clplace_status open_page(reading *self, int page)
{
    const char *path = self->staging->path;
    cli_gdal_discard(&self->file);
    self->file = GDALOpen(page ? CPLSPrintf("GTIFF_DIR:%d:%s", page + 1, path) : path, GA_ReadOnly);
    self->page = page;
    if (self->file)
        CLP_TRY(cli_tiff_reopen_with_inks(&self->file));
    const clplace_status status = cli_gdal_require_leniently(self->file != NULL, "open it");
    if (status != CLPLACE_OK)
        clp_error_prefix("what %s has written cannot be read", self->name);
    return status;
}

static clplace_status check_shape(const reading *self)
{
    const cli_sample *sample = self->sample;
    const int width = GDALGetRasterXSize(self->file);
    const int height = GDALGetRasterYSize(self->file);
    const int band_count = cli_sink_band_count(sample->plan);
    if (GDALGetRasterCount(self->file) < band_count)
        return clp_fail_argument("%s cannot hold %d bands" ADVICE, self->name, band_count);
    if (width != sample->width || height != sample->height)
        return clp_fail_argument("%s would resample its %d by %d cells to %d by %d" ADVICE,
                                 self->name, sample->width, sample->height, width, height);
    for (int i = 1; i <= band_count && !cli_gdal_is_text(self->driver); i++) {
        GDALRasterBandH band = GDALGetRasterBand(self->file, i);
        if (GDALDataTypeIsConversionLossy(cli_gdal_type(sample->plan->type),
                                          GDALGetRasterDataType(band)) &&
            !sample->plan->is_float16)
            return clp_fail_argument("%s cannot hold %s" ADVICE, self->name,
                                     clplace_type_name(sample->plan->type));
    }
    return CLPLACE_OK;
}

/* `inverse` leads from the ground to the file's cells. */
static bool keeps_corner(const reading *self, double *inverse, int right, int bottom)
{
    const cli_sample *sample = self->sample;
    double x;
    double y;
    GDALApplyGeoTransform((double *)sample->transform, right * sample->width,
                          bottom * sample->height, &x, &y);
    double column;
    double row;
    GDALApplyGeoTransform(inverse, x, y, &column, &row);
    return fabs(column - (right != self->flips_columns) * sample->width) <= PLACE_TOLERANCE &&
           fabs(row - (bottom != self->flips_rows) * sample->height) <= PLACE_TOLERANCE;
}

/* A driver may store the rows in the other order, as long as each cell stays where it lies. */
static bool keeps_transform(reading *self)
{
    const double *ours = self->sample->transform;
    double theirs[6];
    double inverse[6];
    /* GDAL gives its default transform where a file has none, and writes none for that one. */
    self->finding->has_transform = GDALGetGeoTransform(self->file, theirs) == CE_None;
    if (!GDALInvGeoTransform(theirs, inverse))
        return !GDALInvGeoTransform((double *)ours, inverse);
    self->flips_columns = ours[1] * theirs[1] + ours[4] * theirs[4] < 0;
    self->flips_rows = ours[2] * theirs[2] + ours[5] * theirs[5] < 0;
    return keeps_corner(self, inverse, 0, 0) && keeps_corner(self, inverse, 1, 0) &&
           keeps_corner(self, inverse, 0, 1);
}

/* Formats respell a coordinate system, so two count as one if they agree on the raster's corner. */
static bool moves_corner(const cli_sample *sample, OGRSpatialReferenceH theirs)
{
    OGRSpatialReferenceH systems[] = {OSRClone(sample->crs), OSRClone(theirs)};
    for (size_t i = 0; i < CLP_COUNT(systems); i++)
        OSRSetAxisMappingStrategy(systems[i], OAMS_TRADITIONAL_GIS_ORDER);
    const double *transform = sample->transform;
    double x = transform[0];
    double y = transform[3];
    CPLPushErrorHandler(CPLQuietErrorHandler);
    OGRCoordinateTransformationH way = OCTNewCoordinateTransformation(systems[0], systems[1]);
    const bool is_known = way && OCTTransform(way, 1, &x, &y, NULL);
    CPLPopErrorHandler();
    OCTDestroyCoordinateTransformation(way);
    for (size_t i = 0; i < CLP_COUNT(systems); i++)
        OSRRelease(systems[i]);
    return is_known &&
           hypot(x - transform[0], y - transform[3]) > hypot(transform[1], transform[4]);
}

static clplace_status check_crs(const reading *self)
{
    const cli_sample *sample = self->sample;
    /* A TIFF has had its system from GDAL's own keys, or keeps it in a sidecar. */
    if (!sample->crs || cli_gdal_is_tiff(self->driver))
        return CLPLACE_OK;
    OGRSpatialReferenceH crs = GDALGetSpatialRef(self->file);
    const bool is_lost = !crs || (OSRIsLocal(crs) && !OSRIsLocal(sample->crs));
    if (is_lost && !CPLTestBool(CPLGetConfigOption("GDAL_PAM_ENABLED", "YES"))) {
        cli_warn("%s has not kept the coordinate system, and GDAL_PAM_ENABLED forbids a sidecar",
                 self->name);
    } else if (is_lost || (sample->has_transform && !OSRIsSame(crs, sample->crs) &&
                           moves_corner(sample, crs))) {
        self->finding->flaw = is_lost ? CLI_FLAW_NO_CRS : CLI_FLAW_OTHER;
        return clp_fail_argument("%s cannot hold its coordinate system, %s" ADVICE, self->name,
                                 OSRGetName(sample->crs));
    }
    return CLPLACE_OK;
}

static clplace_status check_place(reading *self)
{
    const cli_sample *sample = self->sample;
    if (GDALGetGCPCount(self->file) == 0 && sample->control_point_count > 0)
        return clp_fail_argument("%s cannot hold its control points" ADVICE, self->name);
    if (!sample->has_transform || keeps_transform(self))
        return check_crs(self);
    self->finding->flaw = CLI_FLAW_PLACE;
    const bool is_rotated = sample->transform[2] != 0 || sample->transform[4] != 0;
    return clp_fail_argument("%s cannot hold %s" ADVICE, self->name,
                             is_rotated ? "a rotated grid" : "its place on the ground");
}

/* Some formats keep these two as float32. */
static bool is_near(double a, double b)
{
    return fabs(a - b) <= FLT_EPSILON * fabs(a);
}

static clplace_status check_scales(const reading *self)
{
    for (int i = 0; i < cli_sink_band_count(self->sample->plan); i++) {
        GDALRasterBandH band = GDALGetRasterBand(self->file, i + 1);
        const cli_scaling ours = self->sample->scalings[i];
        if (is_near(ours.scale, GDALGetRasterScale(band, NULL)) &&
            is_near(ours.offset, GDALGetRasterOffset(band, NULL)))
            continue;
        self->finding->flaw = CLI_FLAW_SCALE;
        return clp_fail_argument("%s cannot hold a scale of %g and an offset of %g" ADVICE,
                                 self->name, ours.scale, ours.offset);
    }
    return CLPLACE_OK;
}

static cli_number nodata_of(GDALRasterBandH band, clplace_type type)
{
    int is_set = 0;
    clp_number nodata;
#if CLI_GDAL_HAS_INT64
    if (type == CLPLACE_INT64)
        nodata = GDALGetRasterNoDataValueAsInt64(band, &is_set);
    else if (type == CLPLACE_UINT64)
        nodata = GDALGetRasterNoDataValueAsUInt64(band, &is_set);
    else
#endif
        nodata = GDALGetRasterNoDataValue(band, &is_set);
    return is_set ? cli_number_rounded(cli_number_of(nodata), type) : (cli_number){0};
}

/* Older releases of GDAL show int8 as Byte. */
static clplace_type type_of(const reading *self, GDALRasterBandH band)
{
    const GDALDataType stored = GDALGetRasterDataType(band);
    const clplace_type planned = self->sample->plan->type;
    if (stored == cli_gdal_type(planned))
        return planned;
    return cli_type_of_gdal(stored) ? cli_type_of_gdal(stored) : CLPLACE_FLOAT64;
}

static clplace_status is_hidden(GDALRasterBandH validity, cli_window cell, bool *is_hole)
{
    double value = 1;
    CLP_TRY(cli_gdal_transfer(validity, GF_Read, cell, GDT_Float64, &value));
    *is_hole |= !(value > 0);
    return CLPLACE_OK;
}

/* An alpha band may mark the holes that were written, but it is data if it hides anything else. */
static clplace_status read_probe(const reading *self, const cli_probe *written, cli_probe *found)
{
    const cli_sample *sample = self->sample;
    const int y = written->y % sample->height;
    const cli_window cell = {self->flips_columns ? sample->width - 1 - written->x : written->x,
                             self->flips_rows ? sample->height - 1 - y : y, 1, 1};
    GDALRasterBandH band = GDALGetRasterBand(self->file, written->band + 1);
    const clplace_type type = type_of(self, band);
    cli_cell stored = {0};
    CLP_TRY(cli_gdal_transfer(band, GF_Read, cell, cli_gdal_type(type), &stored));
    found->value = clp_number_read(type, &stored);
    uint8_t is_nodata = 0;
    cli_nodata_mark(&(cli_nodata){nodata_of(band, type), .type = type}, &stored, 1, &is_nodata);
    found->is_hole = is_nodata;
    if (GDALGetMaskFlags(band) == GMF_PER_DATASET)
        CLP_TRY(is_hidden(GDALGetMaskBand(band), cell, &found->is_hole));
    for (int i = GDALGetRasterCount(self->file); i > 0 && written->is_hole && !found->is_hole;
         i--) {
        if (is_alpha(GDALGetRasterBand(self->file, i)))
            CLP_TRY(is_hidden(GDALGetRasterBand(self->file, i), cell, &found->is_hole));
    }
    return CLPLACE_OK;
}

/* GDAL reads most text as float32, and some of it has a fixed number of decimals. */
static bool is_same_value(const reading *self, clp_number ours, clp_number theirs)
{
    const bool is_rounded =
        cli_gdal_is_text(self->driver) && clp_type_is_float(self->sample->plan->type);
    return ours == theirs ||
           (is_rounded && fabsl(ours - theirs) <= FLT_EPSILON * fmaxl(fabsl(ours), 1));
}

static clplace_status fail_holes(const reading *self, const char *what)
{
    self->finding->flaw = CLI_FLAW_HOLES;
    return clp_fail_argument("%s %s" ADVICE, self->name, what);
}

static clplace_status check_probe(reading *self, const cli_probe *written)
{
    cli_probe found = {0};
    if (written->y / self->sample->height != self->page)
        CLP_TRY(open_page(self, written->y / self->sample->height));
    CLP_TRY(read_probe(self, written, &found));
    if (written->is_hole != found.is_hole && self->is_lossy && cli_gdal_is_tiff(self->driver))
        cli_warn("the lossy compression has changed which cells are the nodata");
    else if (written->is_hole != found.is_hole)
        return fail_holes(self, written->is_hole ? "cannot mark its holes"
                                                 : "would read some of its cells as holes");
    if (written->is_hole || self->is_lossy || is_same_value(self, written->value, found.value))
        return CLPLACE_OK;
    return clp_fail_argument("%s cannot hold its cells exactly: %.12g would become %.12g" ADVICE,
                             self->name, (double)written->value, (double)found.value);
}

/* Many formats can be read only from the top. */
static int compare_rows(const void *a, const void *b)
{
    const cli_probe *first = a;
    const cli_probe *second = b;
    return first->y != second->y ? first->y - second->y : first->band - second->band;
}

/*
 * Reaching a row of an Esri grid or a PNG means decoding all before it. Both hold every cell as it
 * is, so the first rows will do, and the first hole unless the file declares our nodata.
 */
static bool is_too_far(const reading *self, int index)
{
    const cli_sample *sample = self->sample;
    const cli_probe *probe = &sample->probes[index];
    const bool is_sequential =
        cli_gdal_is_driver(self->driver, "AAIGrid") || cli_gdal_is_driver(self->driver, "PNG");
    const bool is_declared = sample->plan->nodata.is_set &&
                             cli_number_equals(self->finding->nodata, sample->plan->nodata);
    if (!is_sequential || index == CLI_PROBE_MASKED || (index == CLI_PROBE_NODATA && !is_declared))
        return false;
    const int64_t row = self->flips_rows ? sample->height - 1 - probe->y : probe->y;
    return row * sample->width > MOST_DECODED_CELLS;
}

/*
 * The driver of Esri grids reports a full disk. That of PNG may overlook it as it closes the file.
 */
static clplace_status check_end(const reading *self)
{
    static const char last_chunk[] = "\0\0\0\0IEND\xae\x42\x60\x82";
    if (!cli_gdal_is_driver(self->driver, "PNG"))
        return CLPLACE_OK;
    FILE *file = fopen(self->staging->path, "rbe");
    if (!file)
        return cli_fail_errno();
    char end[sizeof last_chunk - 1];
    const bool is_whole = fseek(file, -(long)sizeof end, SEEK_END) == 0 &&
                          fread(end, sizeof end, 1, file) == 1 &&
                          memcmp(end, last_chunk, sizeof end) == 0;
    (void)fclose(file);
    return is_whole ? CLPLACE_OK
                    : cli_fail("what PNG has written is cut off; the disk may be full");
}

static clplace_status check_cells(reading *self)
{
    cli_sample sorted = *self->sample;
    const cli_number nodata = self->finding->nodata;
    if (nodata.is_set && cli_sample_spans(&sorted, (double)nodata.exact) &&
        !cli_number_equals(nodata, sorted.plan->nodata))
        return fail_holes(self, "has a nodata of its own, which lies among the cells");
    for (int i = 0; i < sorted.probe_count; i++)
        sorted.probes[i].is_written &= !is_too_far(self, i);
    qsort(sorted.probes, (size_t)sorted.probe_count, sizeof *sorted.probes, compare_rows);
    for (int i = 0; i < sorted.probe_count; i++) {
        if (sorted.probes[i].is_written)
            CLP_TRY(check_probe(self, &sorted.probes[i]));
    }
    return CLPLACE_OK;
}

static clplace_status check_spacing(const reading *self)
{
    const cli_sample *sample = self->sample;
    if (!cli_gdal_is_driver(self->driver, "XYZ") || MIN(sample->width, sample->height) > 1)
        return CLPLACE_OK;
    return clp_fail_argument("XYZ cannot hold a single %s, since only the spacing of its points "
                             "gives the cell size" ADVICE,
                             sample->height == 1 ? "row" : "column");
}

/* Readers of text clamp such a number, or take it for 0 or for a hole. */
static clplace_status check_text_range(const reading *self)
{
    for (int i = CLI_PROBE_LOWEST; i <= CLI_PROBE_HIGHEST && cli_gdal_is_text(self->driver); i++) {
        const cli_probe *end = &self->sample->probes[i];
        if (end->is_written && !end->is_hole &&
            (isinf(end->value) || !clp_number_fits(end->value, CLPLACE_FLOAT32)))
            return clp_fail_argument("%s cannot hold %g, which is no finite float32" ADVICE,
                                     self->name, (double)end->value);
    }
    return CLPLACE_OK;
}

static clplace_status check(reading *self)
{
    const cli_sink_plan *plan = self->sample->plan;
    CLP_TRY(check_spacing(self));
    CLP_TRY(check_text_range(self));
    CLP_TRY(open_page(self, 0));
    CLP_TRY(check_end(self));
    CLP_TRY(check_shape(self));
    GDALRasterBandH first = GDALGetRasterBand(self->file, 1);
    self->finding->nodata = nodata_of(first, type_of(self, first));
    self->finding->has_mask = (GDALGetMaskFlags(first) & GMF_PER_DATASET) != 0;
    CLP_TRY(check_place(self));
    CLP_TRY(check_scales(self));
    CLP_TRY(cli_gdal_check_class_names(plan, self->staging->destination, self->file));
    CLP_TRY(cli_gdal_tell_dropped(self->file, self->driver, plan));
    return check_cells(self);
}

clplace_status cli_gdal_verify(const cli_staging *staging, GDALDriverH driver,
                               const cli_sample *sample, cli_finding *finding)
{
    *finding = (cli_finding){.flaw = CLI_FLAW_OTHER};
    reading self = {staging,
                    driver,
                    GDALGetDriverShortName(driver),
                    sample,
                    finding,
                    .is_lossy = cli_gdal_is_lossy(driver, sample->plan) ||
                                cli_gdal_is_lossy_picture(driver, sample->plan)};
    const clplace_status status = check(&self);
    cli_gdal_discard(&self.file);
    return status;
}
