#include "raster/voids.h"

#include "base/type.h"
#include "formats/georeference.h"
#include "message.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Huge markers are often written with six digits. */
#define HUGE_MARKER 1e19
#define HUGE_TOLERANCE 1e-5

enum {
    SCAN_CELLS = 64,  /* A loop of fixed length is vectorized. */
    SATURATED_GAP = 8 /* A sensor that saturates also gives values above an eighth of that. */
};

/* The last of the huge ones are those of Surfer and netCDF. */
static const double markers[] = {
    -999,       -9999,     -99999,     -999999,    -9999999,   -999.9,     -9999.9,
    -999.25,    9999,      99999,      999999,     INT16_MIN,  -INT16_MAX, INT16_MAX,
    UINT16_MAX, INT32_MIN, -INT32_MAX, INT32_MAX,  UINT32_MAX, -0x1p63,    -FLT_MAX,
    FLT_MAX,    -3.4e38,   3.4e38,     -DBL_MAX,   DBL_MAX,    1e20,       -1e30,
    1e30,       -1e38,     1e38,       1.70141e38, 9.96921e36};

enum {
    MARKER_COUNT = CLP_COUNT(markers)
};

/* What one band has shown. */
struct cli_voids {
    double low, high;          /* These bound the cells that are no markers. */
    double seen[MARKER_COUNT]; /* A cell that matched each marker beyond those bounds, or 0. */
};

clplace_status cli_voids_watch(cli_raster *raster)
{
    if (clplace_type_size(raster->type) == 1 || raster->is_palette)
        return CLPLACE_OK;
    raster->voids = calloc((size_t)raster->band_count, sizeof *raster->voids);
    if (!raster->voids)
        return clp_fail_host_memory();
    for (int band = 0; band < raster->band_count; band++)
        raster->voids[band] = (cli_voids){INFINITY, .high = -INFINITY};
    return CLPLACE_OK;
}

void cli_voids_forget(cli_raster *raster)
{
    free(raster->voids);
    raster->voids = NULL;
}

/* A NaN that only marks a mosaic's gaps or a text's words is not the file's choice. */
static bool lacks_nodata(const cli_band *band)
{
    return !band->nodata.is_set || band->is_implied ||
           (isnan(band->nodata.exact) && !band->declared.is_set);
}

static int find_marker(double cell)
{
    for (int i = 0; i < MARKER_COUNT; i++) {
        const double size = fabs(markers[i]);
        if (size > HUGE_MARKER ? fabs(cell - markers[i]) <= HUGE_TOLERANCE * size
                               : cell == markers[i] || cell == (float)markers[i])
            return i;
    }
    return -1;
}

#define SCAN(type)                                                \
    for (int i = 0; i < SCAN_CELLS; i++)                          \
    found |= (int)(((const type *)cells)[i] < (type)voids->low) | \
             (int)(((const type *)cells)[i] > (type)voids->high)

/* Nearly all runs of cells lie within the bounds so far, and then tell nothing new. */
static bool may_be_beyond(const cli_voids *voids, clplace_type type, const void *cells)
{
    int found = 0;
    if (voids->low > voids->high)
        return true;
    if (type == CLPLACE_FLOAT32)
        SCAN(float);
    else if (type == CLPLACE_FLOAT64)
        SCAN(double);
    else if (type == CLPLACE_INT16)
        SCAN(int16_t);
    else if (type == CLPLACE_UINT16)
        SCAN(uint16_t);
    else if (type == CLPLACE_INT32)
        SCAN(int32_t);
    else if (type == CLPLACE_UINT32)
        SCAN(uint32_t);
    else
        return true;
    return found;
}

/* A box of cells that is being examined. */
typedef struct reading {
    cli_source *feed;
    int band;
    const cli_box *box;
    uint8_t *mask; /* It is read only once a marker shows. */
} reading;

static clplace_status add_cell(reading *from, size_t index, double cell)
{
    const cli_raster *raster = &from->feed->raster;
    cli_voids *voids = &raster->voids[from->band];
    const cli_band *band = &raster->bands[from->band];
    if (!isfinite(cell) || (cell >= voids->low && cell <= voids->high) ||
        (band->is_implied && cell == (double)band->nodata.exact))
        return CLPLACE_OK;
    const int marker = find_marker(cell);
    if (marker < 0) {
        voids->low = fmin(voids->low, cell);
        voids->high = fmax(voids->high, cell);
        return CLPLACE_OK;
    }
    if (voids->seen[marker] == 0 && !from->mask && cli_raster_has_masks(raster)) {
        from->mask = malloc((size_t)cli_box_cells(from->box, raster->rank));
        if (!from->mask)
            return clp_fail_host_memory();
        CLP_TRY(from->feed->format->read_mask(from->feed, from->band, from->box, from->mask));
    }
    if (voids->seen[marker] == 0 && !(from->mask && from->mask[index]))
        voids->seen[marker] = cell;
    return CLPLACE_OK;
}

static clplace_status add_cells(reading *from, const char *cells)
{
    const cli_raster *raster = &from->feed->raster;
    const size_t size = clplace_type_size(raster->type);
    const size_t count = (size_t)cli_box_cells(from->box, raster->rank);
    for (size_t first = 0; first < count; first += SCAN_CELLS) {
        if (first + SCAN_CELLS <= count &&
            !may_be_beyond(&raster->voids[from->band], raster->type, cells + first * size))
            continue;
        for (size_t i = first; i < first + SCAN_CELLS && i < count; i++)
            CLP_TRY(add_cell(from, i, clp_type_read(raster->type, cells + i * size)));
    }
    return CLPLACE_OK;
}

clplace_status cli_voids_add(cli_source *feed, int band, const cli_box *box, const void *cells)
{
    if (!feed->raster.voids || !lacks_nodata(&feed->raster.bands[band]))
        return CLPLACE_OK;
    reading from = {feed, band, box, NULL};
    const clplace_status status = add_cells(&from, cells);
    free(from.mask);
    return status;
}

/*
 * Real values that reach a marker, as a trench may reach -9999 m, come close to it too. Without
 * other values the gap is infinite.
 */
static bool is_far(const cli_voids *voids, double cell)
{
    const double gap = fmax(voids->low - cell, cell - voids->high);
    return gap > fabs(cell) / 2 || (gap > fabs(cell) / 10 && gap > 2 * (voids->high - voids->low));
}

static bool is_highest_of(clplace_type type, double cell)
{
    return !clp_type_is_float(type) && !clp_number_fits((clp_number)cell + 1, type);
}

/* An integer type's highest value is also that of a saturated pixel. Only a lone band of low values
 * is in doubt. */
static bool may_be_saturated(const cli_raster *raster, const cli_voids *voids, double cell)
{
    return is_highest_of(raster->type, cell) &&
           (raster->band_count > 1 || voids->high >= cell / SATURATED_GAP);
}

static clplace_status find_whether_georeferenced(cli_source *input, bool *is_georeferenced)
{
    cli_georeference found;
    const clplace_status status = cli_georeference_read(input, &found);
    *is_georeferenced = found.grid.is_set || found.crs;
    cli_georeference_clear(&found);
    return status;
}

static clplace_status check_marker(const cli_source *feed, cli_source *input, int band, double cell)
{
    const cli_voids *voids = &feed->raster.voids[band];
    bool is_void =
        cell != 0 && is_far(voids, cell) && !may_be_saturated(&input->raster, voids, cell);
    if (is_void)
        CLP_TRY(find_whether_georeferenced(input, &is_void));
    if (!is_void)
        return CLPLACE_OK;
    const cli_number_text shown = cli_number_format(cli_number_of(cell));
    const bool is_alone =
        memcmp(feed->raster.shape, input->raster.shape, sizeof input->raster.shape) == 0;
    char others[96] = "and no real value";
    if (voids->low <= voids->high)
        (void)snprintf(others, sizeof others, "far from its other values (%g to %g)", voids->low,
                       voids->high);
    return cli_fail("band %d%s holds %s, %s, but declares no nodata; give --nodata %s if those "
                    "cells are missing, or else --nodata none",
                    band + 1, is_alone ? "" : ", or the ground around it,", shown.text, others,
                    shown.text);
}

clplace_status cli_voids_check(const cli_source *feed, cli_source *input)
{
    for (int band = 0; feed->raster.voids && band < feed->raster.band_count; band++) {
        for (int i = 0; i < MARKER_COUNT; i++)
            CLP_TRY(check_marker(feed, input, band, feed->raster.voids[band].seen[i]));
    }
    return CLPLACE_OK;
}
