#include "formats/gdal/convert.h"

#include "formats/gdal/tiff.h"
#include "formats/walk.h"

#include <math.h>
#include <string.h>

typedef struct pass {
    GDALDatasetH canvas;
    const cli_sample *sample;
    cli_conversion *to;
    bool flips_rows, flips_columns;

    cli_window from, onto; /* The rest belongs to the current box. */
    size_t count;
    double *values;
    void *cells;
    uint8_t *holes, *masked;
    uint8_t *empty; /* It marks the cells that are holes in every band. */
} pass;

/* A flip is a read with negative strides. */
static clplace_status read_band(const pass *self, GDALRasterBandH band, GDALDataType type,
                                void *cells)
{
    const cli_window window = self->from;
    const GSpacing step = GDALGetDataTypeSizeBytes(type);
    const GSpacing row = step * window.width;
    char *first = (char *)cells + (self->flips_rows ? row * (window.height - 1) : 0) +
                  (self->flips_columns ? row - step : 0);
    return cli_gdal_require(GDALRasterIOEx(band, GF_Read, window.x, window.y, window.width,
                                           window.height, first, window.width, window.height, type,
                                           self->flips_columns ? -step : step,
                                           self->flips_rows ? -row : row, NULL) == CE_None,
                            "read its scratch file");
}

static clplace_status read_mask(const pass *self)
{
    memset(self->masked, UINT8_MAX, self->count);
    if (self->sample->plan->has_mask)
        CLP_TRY(read_band(self, GDALGetMaskBand(GDALGetRasterBand(self->canvas, 1)), GDT_Byte,
                          self->masked));
    for (size_t i = 0; i < self->count; i++)
        self->masked[i] = !self->masked[i];
    return CLPLACE_OK;
}

/* A valid cell must not become the nodata. The holes get that afterwards. */
static double off_nodata(const cli_sink_plan *plan, double value)
{
    const bool is_single = plan->type == CLPLACE_FLOAT32;
    if (!plan->nodata.is_set || (is_single ? (float)value : value) != plan->nodata.exact)
        return value;
    return is_single ? nextafterf((float)value, INFINITY) : nextafter(value, INFINITY);
}

static void recode(const pass *self, int band)
{
    const cli_sink_plan *old = self->sample->plan;
    const cli_sink_plan *plan = &self->to->plan;
    const bool applies_scale = plan->is_plain && !old->is_plain;
    if (plan->type == old->type && !applies_scale)
        return;
    GDALCopyWords(self->cells, cli_gdal_type(old->type), (int)clplace_type_size(old->type),
                  self->values, GDT_Float64, sizeof(double), (int)self->count);
    const cli_scaling scaling = self->sample->scalings[band];
    for (size_t i = 0; applies_scale && i < self->count; i++)
        self->values[i] = off_nodata(plan, self->values[i] * scaling.scale + scaling.offset);
    GDALCopyWords(self->values, GDT_Float64, sizeof(double), self->cells, cli_gdal_type(plan->type),
                  (int)clplace_type_size(plan->type), (int)self->count);
    cli_nodata_avoid(&(cli_nodata){plan->nodata, .type = plan->type}, self->cells, self->count);
}

static clplace_status convert_band(const pass *self, int band)
{
    const cli_sink_plan *old = self->sample->plan;
    const cli_sink_plan *plan = &self->to->plan;
    const bool is_data = !cli_sink_is_alpha(plan, band);
    CLP_TRY(read_band(self, GDALGetRasterBand(self->canvas, band + 1), cli_gdal_type(old->type),
                      self->cells));
    memcpy(self->holes, self->masked, self->count);
    cli_nodata_mark(&(cli_nodata){old->nodata, .type = old->type}, self->cells, self->count,
                    self->holes);
    recode(self, band);
    if (is_data && plan->nodata.is_set)
        cli_nodata_fill(&(cli_nodata){plan->nodata, .type = plan->type}, self->cells, self->count,
                        self->holes);
    for (size_t i = 0; is_data && i < self->count; i++)
        self->empty[i] &= self->holes[i];
    return cli_gdal_transfer(GDALGetRasterBand(self->to->canvas, band + 1), GF_Write, self->onto,
                             cli_gdal_type(plan->type), self->cells);
}

static clplace_status write_mask(const pass *self)
{
    const uint8_t *holes = self->to->plan.nodata.is_set ? self->masked : self->empty;
    cli_sample_add_mask(&self->to->sample, self->onto, holes);
    for (size_t i = 0; i < self->count; i++)
        self->holes[i] = holes[i] ? 0 : UINT8_MAX;
    return cli_gdal_transfer(GDALGetMaskBand(GDALGetRasterBand(self->to->canvas, 1)), GF_Write,
                             self->onto, GDT_Byte, self->holes);
}

static clplace_status convert_box(void *user, const cli_box *box, void *room)
{
    pass *self = user;
    const cli_window onto = self->from = self->onto = cli_window_of(box, 2);
    self->from.x = self->flips_columns ? self->sample->width - onto.x - onto.width : onto.x;
    self->from.y = self->flips_rows ? self->sample->height - onto.y - onto.height : onto.y;
    self->count = (size_t)cli_box_cells(box, 2);
    self->values = room;
    self->cells = self->values + self->count;
    self->holes = (uint8_t *)(self->values + 2 * self->count);
    self->masked = self->holes + self->count;
    self->empty = self->masked + self->count;
    memset(self->empty, 1, self->count);
    CLP_TRY(read_mask(self));
    for (int band = 0; band < GDALGetRasterCount(self->canvas); band++) {
        CLP_TRY(convert_band(self, band));
        cli_sample_add(&self->to->sample, band, onto, self->cells);
    }
    return self->to->plan.has_mask ? write_mask(self) : CLPLACE_OK;
}

static clplace_status place(pass *self)
{
    const cli_sample *sample = self->sample;
    double transform[6];
    memcpy(transform, sample->transform, sizeof transform);
    self->flips_columns = self->to->turns_north_up && transform[1] < 0;
    self->flips_rows = self->to->turns_north_up && transform[5] > 0;
    if (self->flips_columns) {
        transform[0] += transform[1] * sample->width;
        transform[1] = -transform[1];
    }
    if (self->flips_rows) {
        transform[3] += transform[5] * sample->height;
        transform[5] = -transform[5];
    }
    return cli_gdal_require(!sample->has_transform ||
                                GDALSetGeoTransform(self->to->canvas, transform) == CE_None,
                            "place it on the ground");
}

clplace_status cli_gdal_convert(GDALDatasetH canvas, const cli_sample *sample, const char *path,
                                cli_conversion *to)
{
    pass self = {canvas, sample, .to = to};
    cli_gdal_lock_input();
    const clplace_status status = cli_tiff_create_scratch(path, &to->plan, false, &to->canvas);
    cli_gdal_unlock_input();
    CLP_TRY(status);
    CLP_TRY(place(&self));
    CLP_TRY(cli_sample_open(&to->sample, to->canvas, &to->plan, true));
    const cli_raster page = {.rank = 2, .shape = {sample->height, sample->width}};
    return cli_walk(&page, page.block, 2 * sizeof(double) + 3, convert_box, &self);
}

void cli_conversion_clear(cli_conversion *conversion)
{
    cli_gdal_discard(&conversion->canvas);
    cli_sample_clear(&conversion->sample);
}
