#include "formats/format.h"

#include "base/text.h"
#include "base/type.h"
#include "formats/npy.h"
#include "message.h"

#ifdef CLI_HAS_GDAL
#include "formats/gdal/driver.h"
#include "formats/gdal/gdal_format.h"
#include "formats/gdal/text_grid.h"
#endif

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* GDAL comes last: it is offered whatever the others do not know. */
static const cli_format *const formats[] = {
    &cli_npy_format,
#ifdef CLI_HAS_GDAL
    &cli_gdal_format,
#endif
};

#ifdef CLI_HAS_GDAL
#define OUTPUT_ADVICE "use .tif, .npy or another that GDAL writes"
#else
#define OUTPUT_ADVICE "this clplace was built without GDAL, and writes only .npy"
#endif

/* Names such as NETCDF:file.nc:z and /vsizip/a.zip/b.tif mean something to GDAL alone. */
static bool may_be_virtual(const char *path)
{
    return CLP_COUNT(formats) > 1 && (strchr(path, ':') || strncmp(path, "/vsi", 4) == 0);
}

static clplace_status read_head(const char *path, unsigned char head[CLI_PROBE_SIZE])
{
    struct stat facts;
    if (stat(path, &facts) != 0)
        return may_be_virtual(path) ? CLPLACE_OK : cli_fail_errno();
    if (S_ISDIR(facts.st_mode))
        return CLPLACE_OK; /* some raster formats are folders */
    if (!S_ISREG(facts.st_mode))
        return cli_fail("it is a pipe or a device; save it as a file first");
    if (facts.st_size == 0)
        return cli_fail("the file is empty");
    FILE *file = fopen(path, "rbe");
    if (!file)
        return cli_fail_errno();
    const bool has_read = fread(head, 1, CLI_PROBE_SIZE, file) > 0;
    const clplace_status status = has_read ? CLPLACE_OK : cli_fail_errno();
    (void)fclose(file);
    return status;
}

static clplace_status open_by_content(const char *path, cli_source **source)
{
    unsigned char head[CLI_PROBE_SIZE] = {0};
    CLP_TRY(read_head(path, head));
    for (size_t i = 0; i < CLP_COUNT(formats); i++) {
        if (formats[i]->reads(head))
            return formats[i]->open(path, source);
    }
    return cli_fail("it is no NPY file, and this clplace was built without GDAL");
}

clplace_status cli_source_open(const char *path, cli_source **source)
{
    *source = NULL;
    cli_staging_recover(path);
    const clplace_status status = open_by_content(path, source);
    if (status != CLPLACE_OK) {
        cli_source_close(*source);
        *source = NULL;
    }
    return status;
}

static bool keeps_inks;

void cli_sources_keep_inks(bool keeps)
{
    keeps_inks = keeps;
}

bool cli_sources_have_inks(void)
{
    return keeps_inks;
}

clplace_status cli_source_open_header(const char *path, cli_source **source)
{
    const clplace_status status = cli_source_open(path, source);
#ifdef CLI_HAS_GDAL
    if (status != CLPLACE_OK && cli_is_regular_file(path) &&
        cli_text_grid_open_header(path, source))
        return CLPLACE_OK;
#endif
    return status;
}

clplace_status cli_source_read_with_holes(cli_source *source, int data_band, const cli_box *box,
                                          const cli_nodata *nodata, void *cells, uint8_t *holes)
{
    const cli_raster *raster = &source->raster;
    const int band = cli_raster_band_of(raster, data_band);
    const size_t count = (size_t)cli_box_cells(box, raster->rank);
    const cli_nodata own = cli_raster_nodata(raster, band);
    CLP_TRY(source->format->read(source, band, box, raster->type, cells));
    if (cli_raster_has_masks(raster) || raster->has_gaps)
        CLP_TRY(source->format->read_mask(source, band, box, holes));
    else
        memset(holes, 0, count);
    cli_nodata_mark(nodata ? nodata : &own, cells, count, holes);
    return CLPLACE_OK;
}

void cli_source_close(cli_source *source)
{
    if (source)
        source->format->close_source(source);
}

void cli_sink_close(cli_sink *sink)
{
    if (sink)
        sink->format->close_sink(sink);
}

static const cli_format *find_writer(const char *extension)
{
    for (size_t i = 0; *extension && i < CLP_COUNT(formats); i++) {
        if (formats[i]->writes && formats[i]->writes(extension))
            return formats[i];
    }
    return NULL;
}

static bool is_npy(const char *driver)
{
    return clp_text_matches(driver, "npy");
}

static cli_extension find_extension(const char *driver, const char *preferred)
{
#ifdef CLI_HAS_GDAL
    if (!is_npy(driver))
        return cli_gdal_extension(driver, preferred);
#endif
    (void)driver;
    cli_extension found = {""};
    clp_text_append(found.text, sizeof found.text, "%s", is_npy(preferred) ? preferred : "npy");
    return found;
}

/* Some drivers, such as ENVI, have no extension of their own. */
cli_extension cli_driver_extension(const char *driver, const char *preferred)
{
    const cli_extension found = find_extension(driver, preferred);
    return *found.text ? found : (cli_extension){"dat"};
}

bool cli_driver_takes_extension(const char *driver, const char *extension)
{
    const cli_extension usual = find_extension(driver, extension);
    return !*usual.text || strcmp(usual.text, extension) == 0 ||
           (strcmp(driver, "XYZ") == 0 && clp_text_matches(extension, "csv"));
}

const cli_format *cli_driver_format(const char *driver)
{
    return is_npy(driver) ? &cli_npy_format : formats[CLP_COUNT(formats) - 1];
}

const char *cli_source_driver(cli_source *source)
{
#ifdef CLI_HAS_GDAL
    if (source->format != &cli_npy_format)
        return cli_gdal_source_driver(source);
#endif
    (void)source;
    return "NPY";
}

clplace_status cli_format_for_output(const char *path, const char *driver,
                                     const cli_format **format)
{
    const char *extension = cli_path_extension(path);
    *format = find_writer(extension);
    if (!driver && !*extension)
        return clp_fail_argument("it has no extension to pick a format by; " OUTPUT_ADVICE);
    if (!driver && !*format) {
#ifdef CLI_HAS_GDAL
        CLP_TRY(cli_gdal_check_plugin(extension));
#endif
        return clp_fail_argument("no output format has the extension .%s; " OUTPUT_ADVICE,
                                 extension);
    }
    if (!driver)
        return CLPLACE_OK;
    if (*format && !cli_driver_takes_extension(driver, extension))
        return clp_fail_argument("--format is %s, but .%s stands for another format; end its name "
                                 "in .%s",
                                 driver, extension, find_extension(driver, extension).text);
    *format = cli_driver_format(driver);
    return CLPLACE_OK;
}

clplace_status cli_read_driver(const char *text, void *field)
{
    *(const char **)field = "NPY";
    if (is_npy(text))
        return CLPLACE_OK;
#ifdef CLI_HAS_GDAL
    return cli_gdal_find_driver(text, (const char **)field);
#else
    return clp_fail_argument("this clplace was built without GDAL, and writes only NPY");
#endif
}

bool cli_needs_missing_plugin(const char *extension)
{
#ifdef CLI_HAS_GDAL
    return !find_writer(extension) && cli_gdal_check_plugin(extension) != CLPLACE_OK;
#else
    (void)extension;
    return false;
#endif
}

bool cli_takes_scale(const char *path, const char *driver)
{
    return !is_npy(driver ? driver : cli_path_extension(path));
}

bool cli_is_picture_format(const char *path, const char *driver)
{
    static const char *const names[] = {"png", "jpg", "jpeg", "webp"};
    return clp_text_find(driver ? driver : cli_path_extension(path), names, CLP_COUNT(names)) >= 0;
}

cli_box cli_raster_whole(const cli_raster *raster)
{
    cli_box box = {{0}, {0}};
    memcpy(box.extent, raster->shape, sizeof box.extent);
    return box;
}

cli_rectangle cli_box_rectangle(const cli_box *box)
{
    return (cli_rectangle){box->start[0], box->start[1], box->start[0] + box->extent[0],
                           box->start[1] + box->extent[1]};
}

void *cli_box_flip(cli_box *box, int64_t rows, const void *cells, clplace_type type)
{
    const size_t count = (size_t)box->extent[0];
    const size_t size = (size_t)box->extent[1] * clplace_type_size(type);
    char *flipped = malloc(count * size + 1);
    for (size_t row = 0; flipped && row < count; row++)
        memcpy(flipped + row * size, (const char *)cells + (count - 1 - row) * size, size);
    box->start[0] = rows - box->start[0] - box->extent[0];
    return flipped;
}

cli_box cli_box_within(cli_rectangle area, cli_rectangle tile)
{
    return (cli_box){{area.top - tile.top, area.left - tile.left},
                     {area.bottom - area.top, area.right - area.left}};
}

bool cli_raster_fits(const cli_raster *raster, cli_rectangle area, clplace_type type)
{
    return raster->type == type && raster->rank == 2 &&
           raster->shape[0] == area.bottom - area.top && raster->shape[1] == area.right - area.left;
}

void cli_raster_set_nodata(cli_raster *raster, cli_number nodata)
{
    for (int band = 0; (nodata.is_set || nodata.is_none) && band < raster->band_count; band++)
        raster->bands[band].nodata = cli_number_rounded(nodata, raster->type);
    /* A mosaic's gaps stay holes, and integers have no other way to mark them. */
    if (nodata.is_none && raster->has_gaps && !clp_type_is_float(raster->type) &&
        !cli_raster_has_masks(raster)) {
        raster->is_mask_of_gaps = true;
        raster->mask = raster->band_count == 1 ? CLI_MASK_SHARED : CLI_MASK_PER_BAND;
    }
}

cli_nodata cli_raster_nodata(const cli_raster *raster, int band)
{
    return (cli_nodata){raster->bands[band].nodata, raster->type, raster->is_float16};
}

void cli_raster_widen(cli_raster *raster, clplace_type type)
{
    if (!raster->is_text || !type)
        return;
    raster->own_type = raster->own_type ? raster->own_type : raster->type;
    raster->type = type;
    for (cli_band *band = raster->bands; band < raster->bands + raster->band_count; band++)
        band->nodata = cli_number_rounded(band->nodata, type);
}

static bool is_wider(clplace_type a, clplace_type b)
{
    if (clp_type_is_float(a) != clp_type_is_float(b))
        return clp_type_is_float(a);
    return clplace_type_size(a) > clplace_type_size(b);
}

/* A mosaic serves many tiles, and what an earlier one needed must not change the next. */
void cli_raster_match_types(cli_raster *tile, cli_raster *mosaic)
{
    if (mosaic->own_type && mosaic->own_type != mosaic->type) {
        for (cli_band *band = mosaic->bands; band < mosaic->bands + mosaic->band_count; band++)
            band->nodata = band->declared.is_set ? band->declared : band->nodata;
        cli_raster_widen(mosaic, mosaic->own_type);
    }
    if (is_wider(mosaic->type, tile->type))
        cli_raster_widen(tile, mosaic->type);
    else if (is_wider(tile->type, mosaic->type))
        cli_raster_widen(mosaic, tile->type);
}

int cli_raster_data_bands(const cli_raster *raster, int end)
{
    int count = 0;
    for (int band = 0; band < end; band++)
        count += !raster->bands[band].is_alpha;
    return count;
}

int cli_raster_band_of(const cli_raster *raster, int data_band)
{
    int band = 0;
    while (raster->bands[band].is_alpha || data_band-- > 0)
        band++;
    return band;
}

bool cli_raster_has_masks(const cli_raster *raster)
{
    return raster->mask != CLI_MASK_NONE ||
           cli_raster_data_bands(raster, raster->band_count) < raster->band_count;
}

int64_t cli_box_cells(const cli_box *box, int rank)
{
    int64_t cells = 1;
    for (int axis = 0; axis < rank; axis++) {
        if (__builtin_mul_overflow(cells, box->extent[axis], &cells))
            cells = INT64_MAX;
    }
    return cells;
}
