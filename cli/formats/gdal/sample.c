#include "formats/gdal/sample.h"

#include "base/region.h"
#include "base/type.h"

#include <math.h>
#include <ogr_srs_api.h>
#include <stdlib.h>

enum {
    RUN_CELLS = 8,
    SCAN_CELLS = 512 /* A loop of fixed length is vectorized. */
};

bool cli_sink_is_alpha(const cli_sink_plan *plan, int band)
{
    return !plan->band_count && plan->source->raster.bands[band].is_alpha;
}

static void add_run(cli_sample *sample, int x, int y)
{
    const int count = cli_sink_band_count(sample->plan);
    const int stride = (int)clp_max(count / 2, 1);
    for (int band = count - 1; band >= 0; band -= stride) {
        for (int i = 0; i < clp_min(RUN_CELLS, sample->width - x); i++)
            sample->probes[sample->probe_count++] = (cli_probe){band, x + i, .y = y};
    }
}

/* Three runs in up to three bands decode few blocks, and still show any flip and a lost end. */
static void place_probes(cli_sample *sample)
{
    const int last_row = (int)((int64_t)sample->height * sample->page_count - 1);
    sample->probe_count = CLI_FIRST_FIXED_PROBE;
    add_run(sample, 0, 0);
    add_run(sample, sample->width / 3, last_row / 2);
    add_run(sample, (int)clp_max(sample->width - RUN_CELLS, 0), last_row);
}

clplace_status cli_sample_open(cli_sample *sample, GDALDatasetH canvas, const cli_sink_plan *plan,
                               bool scans)
{
    const cli_raster *raster = &plan->source->raster;
    const cli_box whole = cli_raster_whole(raster);
    const int band_count = cli_sink_band_count(plan);
    OGRSpatialReferenceH crs = GDALGetSpatialRef(canvas);
    *sample = (cli_sample){plan,
                           (int)raster->shape[raster->rank - 1],
                           (int)raster->shape[raster->rank - 2],
                           (int)cli_box_cells(&whole, raster->rank - 2),
                           .crs = crs ? OSRClone(crs) : NULL,
                           .control_point_count = GDALGetGCPCount(canvas),
                           .scalings = calloc((size_t)band_count, sizeof *sample->scalings),
                           .scans = scans};
    if (!sample->scalings)
        return clp_fail_host_memory();
    sample->has_transform = GDALGetGeoTransform(canvas, sample->transform) == CE_None;
    for (int i = 0; i < band_count; i++) {
        GDALRasterBandH band = GDALGetRasterBand(canvas, i + 1);
        sample->scalings[i] =
            (cli_scaling){GDALGetRasterScale(band, NULL), GDALGetRasterOffset(band, NULL)};
    }
    place_probes(sample);
    return CLPLACE_OK;
}

void cli_sample_clear(cli_sample *sample)
{
    if (sample->crs)
        OSRRelease(sample->crs);
    free(sample->scalings);
    *sample = (cli_sample){0};
}

/* Gives -1 if the probe lies outside the window. */
static int64_t index_in(cli_window window, const cli_probe *probe)
{
    const int x = probe->x - window.x;
    const int y = probe->y - window.y;
    return x >= 0 && x < window.width && y >= 0 && y < window.height ? (int64_t)y * window.width + x
                                                                     : -1;
}

static cli_probe probe_at(int band, cli_window window, int64_t index)
{
    return (cli_probe){band, window.x + (int)(index % window.width),
                       window.y + (int)(index / window.width), .is_written = true};
}

static cli_probe take(const cli_sample *sample, int band, cli_window window, const void *cells,
                      int64_t index)
{
    const cli_sink_plan *plan = sample->plan;
    cli_probe probe = probe_at(band, window, index);
    probe.value = clp_number_read(plan->type, (const char *)cells +
                                                  (size_t)index * clplace_type_size(plan->type));
    probe.is_hole =
        isnan(probe.value) || (plan->nodata.is_set && probe.value == plan->nodata.exact);
    return probe;
}

/* A NaN lies within no range. A cell that is the nodata, or NaN, is news only once. */
static bool has_news(const cli_sample *sample, const double *values)
{
    const cli_probe *probes = sample->probes;
    const bool has_range = probes[CLI_PROBE_LOWEST].is_written;
    const double low = has_range ? (double)probes[CLI_PROBE_LOWEST].value : INFINITY;
    const double high = has_range ? (double)probes[CLI_PROBE_HIGHEST].value : -INFINITY;
    const double nodata = sample->plan->nodata.is_set ? (double)sample->plan->nodata.exact : NAN;
    const double hole_weight = probes[CLI_PROBE_NODATA].is_written ? 0 : 1;
    double weights[SCAN_CELLS];
    for (int i = 0; i < SCAN_CELLS; i++) {
        const double value = values[i];
        const double beyond = ((int)(value < low) | (int)(value > high)) ? 1 : 0;
        weights[i] = ((int)(value == nodata) | isnan(value)) ? hole_weight : beyond;
    }
    static const double none[SCAN_CELLS];
    return memcmp((const void *)weights, (const void *)none, sizeof none) != 0;
}

static void follow(cli_probe *probes, cli_probe cell)
{
    if (cell.is_hole && !probes[CLI_PROBE_NODATA].is_written)
        probes[CLI_PROBE_NODATA] = cell;
    if (cell.is_hole)
        return;
    if (!probes[CLI_PROBE_LOWEST].is_written || cell.value < probes[CLI_PROBE_LOWEST].value)
        probes[CLI_PROBE_LOWEST] = cell;
    if (!probes[CLI_PROBE_HIGHEST].is_written || cell.value > probes[CLI_PROBE_HIGHEST].value)
        probes[CLI_PROBE_HIGHEST] = cell;
}

/* Gives the places of the lowest cell, the highest and the first hole; 0 if there is none. */
static void find_news(const cli_sample *sample, const double *values, int count, int places[3])
{
    const double nodata = sample->plan->nodata.is_set ? (double)sample->plan->nodata.exact : NAN;
    double low = INFINITY;
    double high = -INFINITY;
    places[0] = places[1] = places[2] = 0;
    for (int i = count - 1; i >= 0; i--) {
        if (isnan(values[i]) || values[i] == nodata) {
            places[2] = i;
            continue;
        }
        places[0] = values[i] <= low ? i : places[0];
        places[1] = values[i] >= high ? i : places[1];
        low = MIN(values[i], low);
        high = MAX(values[i], high);
    }
}

static void scan(cli_sample *sample, int band, cli_window window, const void *cells)
{
    const clplace_type type = sample->plan->type;
    const int size = (int)clplace_type_size(type);
    const int64_t count = (int64_t)window.width * window.height;
    for (int64_t start = 0; start < count; start += SCAN_CELLS) {
        const int64_t end = clp_min(start + SCAN_CELLS, count);
        double values[SCAN_CELLS];
        GDALCopyWords((const char *)cells + start * size, cli_gdal_type(type), size, values,
                      GDT_Float64, sizeof *values, (int)(end - start));
        if (end - start == SCAN_CELLS && !has_news(sample, values))
            continue;
        int places[3];
        find_news(sample, values, (int)(end - start), places);
        for (size_t i = 0; i < CLP_COUNT(places); i++)
            follow(sample->probes, take(sample, band, window, cells, start + places[i]));
    }
}

/* A mask has its holes where it is not 0, and an alpha band where it is. */
static void hide(cli_sample *sample, cli_window window, const void *cells, clplace_type type,
                 bool is_alpha)
{
    const int64_t size = (int64_t)clplace_type_size(type);
    for (cli_probe *probe = sample->probes; probe < sample->probes + sample->probe_count; probe++) {
        const int64_t index = index_in(window, probe);
        if (index >= 0 && (clp_type_read(type, (const char *)cells + index * size) > 0) != is_alpha)
            probe->is_hole = true;
    }
    cli_probe *first = &sample->probes[CLI_PROBE_MASKED];
    const int64_t count = sample->scans ? (int64_t)window.width * window.height : 0;
    for (int64_t i = 0; i < count && !first->is_written; i++) {
        const bool is_set = size == 1 ? ((const uint8_t *)cells)[i] > 0
                                      : clp_type_read(type, (const char *)cells + i * size) > 0;
        if (is_set != is_alpha) {
            *first = probe_at(0, window, i);
            first->is_hole = true;
        }
    }
}

void cli_sample_add(cli_sample *sample, int band, cli_window window, const void *cells)
{
    if (cli_sink_is_alpha(sample->plan, band)) {
        hide(sample, window, cells, sample->plan->type, true);
        return;
    }
    for (int i = CLI_FIRST_FIXED_PROBE; i < sample->probe_count; i++) {
        const int64_t index = index_in(window, &sample->probes[i]);
        if (sample->probes[i].band == band && index >= 0)
            sample->probes[i] = take(sample, band, window, cells, index);
    }
    if (sample->scans)
        scan(sample, band, window, cells);
}

void cli_sample_add_mask(cli_sample *sample, cli_window window, const uint8_t *holes)
{
    hide(sample, window, holes, CLPLACE_UINT8, false);
}

bool cli_sample_has_holes(const cli_sample *sample)
{
    return sample->probes[CLI_PROBE_NODATA].is_written ||
           sample->probes[CLI_PROBE_MASKED].is_written;
}

bool cli_sample_spans(const cli_sample *sample, double value)
{
    const cli_probe *probes = sample->probes;
    return probes[CLI_PROBE_LOWEST].is_written && value >= probes[CLI_PROBE_LOWEST].value &&
           value <= probes[CLI_PROBE_HIGHEST].value;
}
