#include "formats/gdal/copy.h"

#include "base/text.h"
#include "formats/gdal/container.h"
#include "formats/gdal/describe.h"
#include "formats/gdal/driver.h"
#include "formats/gdal/lossy.h"
#include "formats/gdal/remedy.h"
#include "formats/gdal/source.h"
#include "formats/gdal/supplement.h"
#include "formats/gdal/tiff.h"
#include "formats/gdal/xyz_digits.h"
#include "formats/staged_paths.h"
#include "message.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_CONVERSIONS = 5,
    LAST_CLASSIC_TYPE = 6
};

typedef struct copier {
    const cli_staging *staging;
    GDALDriverH driver;
    GDALDatasetH canvas; /* These two are the sink's, or those of the last conversion. */
    const cli_sample *sample;
    GDALDatasetH view; /* of the canvas, for a lossy picture */
    GDALDatasetH copy;
    bool has_tried_number; /* A nodata that is no NaN has failed to mark the holes. */
    int conversion_count;
    cli_conversion conversions[MOST_CONVERSIONS];
} copier;

/* A grid format would take GDAL's default transform for south-up, and store the rows flipped. */
static clplace_status keep_rows_in_order(const copier *self)
{
    static const char *const pictures[] = {"PNG", "JPEG", "GIF",         "BMP",
                                           "PNM", "WEBP", "JP2OpenJPEG", "NITF"};
    bool needs_transform =
        GDALGetGCPCount(self->canvas) == 0 || cli_gdal_is_driver(self->driver, "AAIGrid");
    for (size_t i = 0; i < CLP_COUNT(pictures); i++)
        needs_transform = needs_transform && !cli_gdal_is_driver(self->driver, pictures[i]);
    if (!needs_transform || cli_gdal_is_tiff(self->driver) ||
        cli_gdal_is_driver(self->driver, "ENVI") || self->sample->has_transform)
        return CLPLACE_OK;
    double north_up[] = {0, 1, 0, GDALGetRasterYSize(self->canvas), 0, -1};
    return cli_gdal_require(GDALSetGeoTransform(self->canvas, north_up) == CE_None,
                            "place it on the ground");
}

static char **with_input_item(char **options, const char *key, GDALDatasetH input,
                              const char *domain)
{
    const char *value = input ? GDALGetMetadataItem(input, key, domain) : NULL;
    return value ? cli_gdal_with_default(options, key, value) : options;
}

/*
 * GDAL describes an axis as {SIZE,TYPE}. A classic file has only the first six of netCDF's types.
 */
static bool has_netcdf4_axis(GDALDatasetH input)
{
    bool has = false;
    for (char **item = input ? GDALGetMetadata(input, NULL) : NULL; item && *item; item++) {
        const char *type = strrchr(*item, ',');
        has |= STARTS_WITH(*item, "NETCDF_DIM_") && strstr(*item, "_DEF={") && type &&
               strtol(type + 1, NULL, 10) > LAST_CLASSIC_TYPE;
    }
    return has;
}

/*
 * The check decodes a whole tile of JPEG 2000 for each cell that it reads, so a large raster gets a
 * quarter of GDAL's usual tile. It keeps that tile's resolutions, or it would compress less well.
 */
static char **with_small_tiles(char **options, const copier *self)
{
    enum {
        USUAL_SIDE = 1024
    };
    const cli_sample *sample = self->sample;
    if (*sample->plan->options || MIN(sample->width, sample->height) <= USUAL_SIDE)
        return options;
    options = CSLSetNameValue(CSLSetNameValue(options, "BLOCKXSIZE", "512"), "BLOCKYSIZE", "512");
    return CSLSetNameValue(options, "RESOLUTIONS", "4");
}

static char **copy_options(const copier *self, GDALDatasetH input)
{
    const cli_sink_plan *plan = self->sample->plan;
    GDALDriverH driver = self->driver;
    char **options = cli_gdal_lossless_options(driver, plan);
    /* GDAL's cubic overviews would grow holes, and overshoot at every edge. */
    const bool has_means = !plan->has_angles && !plan->palette && !plan->source->raster.is_palette;
    if (cli_gdal_is_driver(driver, "COG"))
        options = cli_gdal_with_default(options, "RESAMPLING", has_means ? "AVERAGE" : "NEAREST");
    if (cli_gdal_is_tiff(driver))
        return cli_tiff_with_defaults(options, driver, plan->type);
    /* An ENVI file is often named after its order of bands, and read by that name. */
    if (cli_gdal_is_driver(driver, "ENVI"))
        return with_input_item(options, "INTERLEAVE", input, "ENVI");
    if (cli_gdal_is_driver(driver, "JP2OpenJPEG"))
        return with_small_tiles(options, self);
    if (cli_gdal_is_driver(driver, "JPEG") && !plan->is_difference)
        return with_input_item(options, "SOURCE_ICC_PROFILE", input, "COLOR_PROFILE");
    if (cli_gdal_is_driver(driver, "XYZ") && EQUAL(cli_path_extension(self->staging->name), "csv"))
        return cli_gdal_with_default(cli_gdal_with_default(options, "COLUMN_SEPARATOR", ","),
                                     "ADD_HEADER_LINE", "YES");
    if (cli_gdal_is_driver(driver, "netCDF") && has_netcdf4_axis(input))
        options = cli_gdal_with_default(options, "FORMAT", "NC4");
    /* Only a PNG of one band can be packed, and only into 1, 2 or 4 bits. */
    if (cli_gdal_is_driver(driver, "PNG") && plan->type == CLPLACE_UINT8 && plan->bits &&
        CHAR_BIT % plan->bits == 0 && cli_sink_band_count(plan) == 1 && !plan->has_mask)
        return cli_gdal_with_default(options, "NBITS", CPLSPrintf("%d", plan->bits));
    /* A history would name the staged file and the scratch file. */
    if (cli_gdal_takes_option(driver, "WRITE_GDAL_HISTORY"))
        return cli_gdal_with_default(options, "WRITE_GDAL_HISTORY", "NO");
    if (cli_gdal_takes_option(driver, "ADD_GDAL_HISTORY"))
        return cli_gdal_with_default(options, "ADD_GDAL_HISTORY", "NO");
    /* A picture's PNG is deflated at the fastest level too, since that takes most of its time. */
    const bool is_png = plan->is_picture && cli_gdal_is_driver(driver, "PNG");
    return is_png ? cli_gdal_with_default(options, "ZLEVEL", "1") : options;
}

static clplace_status write_copy(copier *self)
{
    const cli_sink_plan *plan = self->sample->plan;
    GDALDatasetH input;
    CLP_TRY(cli_gdal_page(plan->source, 0, &input));
    CLP_TRY(keep_rows_in_order(self));
    /* This driver would copy the arrays, and then read the rows in the other order. */
    if (cli_gdal_is_driver(self->driver, "netCDF") && GDALGetMetadata(self->canvas, "GEOLOCATION"))
        CLP_TRY(cli_gdal_check(GDALSetMetadata(self->canvas, NULL, "GEOLOCATION") == CE_None));
    if (cli_gdal_is_lossy_picture(self->driver, plan))
        CLP_TRY(cli_gdal_lossy_view(self->driver, plan, self->canvas, &self->view));
    cli_gdal_lock_input();
    char **options = copy_options(self, input);
    cli_gdal_unlock_input();
    clplace_status status = cli_gdal_is_driver(self->driver, "GPKG")
                                ? cli_gdal_keep_table_name(self->staging->destination, &options)
                                : CLPLACE_OK;
    /* GDAL's generic copy would fail over any detail that the format lacks, such as a band's
     * colour. */
    const bool is_strict = GDALGetMetadataItem(self->driver, GDAL_DCAP_CREATE, NULL) == NULL;
    errno = 0;
    if (status == CLPLACE_OK)
        self->copy =
            GDALCreateCopy(self->driver, self->staging->path,
                           self->view ? self->view : self->canvas, is_strict, options, NULL, NULL);
    /* Some drivers keep quiet about a full disk. */
    if (!self->copy && (errno == ENOSPC || errno == EDQUOT || errno == EFBIG))
        status = cli_fail_errno();
    CSLDestroy(options);
    CLP_TRY(status);
    CLP_TRY(cli_gdal_require(self->copy != NULL, CPLSPrintf("store this raster as %s",
                                                            GDALGetDriverShortName(self->driver))));
    cli_gdal_complete_metadata(self->copy, self->canvas);
    CLP_TRY(cli_gdal_close(&self->copy));
    CLP_TRY(cli_gdal_close(&self->view));
    if (plan->type == CLPLACE_FLOAT64 && cli_gdal_is_driver(self->driver, "XYZ"))
        CLP_TRY(cli_xyz_restore_digits(self->staging, plan, self->canvas));
    return cli_staged_paths_scrub(self->staging);
}

/* Each kind of flaw gets one sidecar, if there is one for it. */
static clplace_status verify(const copier *self, cli_finding *finding)
{
    for (unsigned tried = 0;; tried |= 1U << finding->flaw) {
        const clplace_status status =
            cli_gdal_verify(self->staging, self->driver, self->sample, finding);
        if (status == CLPLACE_OK || (tried & 1U << finding->flaw) ||
            !cli_supplement_add(self->staging->path, self->driver, self->sample, finding))
            return status;
    }
}

static void remove_staged(const cli_staging *staging, const char *name)
{
    char path[PATH_MAX];
    if (cli_path_join(path, staging->folder, name) == CLPLACE_OK && unlink(path) != 0)
        (void)VSIRmdirRecursive(path);
}

static clplace_status remove_copy(copier *self)
{
    cli_gdal_discard(&self->copy);
    cli_gdal_discard(&self->view);
    json_t *names;
    const clplace_status status = cli_staging_sidecars(self->staging, &names);
    for (void *at = json_object_iter(names); at; at = json_object_iter_next(names, at))
        remove_staged(self->staging, json_object_iter_key(at));
    json_decref(names);
    remove_staged(self->staging, self->staging->name);
    return status;
}

/* Carries out the next conversion, which has been chosen. */
static clplace_status convert(copier *self)
{
    char path[PATH_MAX] = "";
    clp_text_append(path, sizeof path, "%s-%d", self->staging->scratch, self->conversion_count);
    cli_conversion *next = &self->conversions[self->conversion_count++];
    CLP_TRY(remove_copy(self));
    CLP_TRY(cli_gdal_convert(self->canvas, self->sample, path, next));
    if (next > self->conversions) {
        (void)unlink(GDALGetDescription(self->canvas));
        cli_conversion_clear(next - 1);
    }
    self->canvas = next->canvas;
    self->sample = &next->sample;
    return CLPLACE_OK;
}

/* *is_final is false if another conversion has been chosen. */
static clplace_status attempt(copier *self, bool *is_final)
{
    cli_conversion *next = &self->conversions[self->conversion_count];
    const bool may_convert = self->conversion_count < MOST_CONVERSIONS;
    *is_final = !may_convert || !cli_remedy_in_advance(self->driver, self->sample, next);
    if (!*is_final)
        return CLPLACE_OK;
    clplace_status status = write_copy(self);
    if (status != CLPLACE_OK) {
        *is_final = !may_convert || !cli_remedy_for_refusal(self->driver, self->sample, next);
        return status;
    }
    cli_finding finding = {.flaw = CLI_FLAW_OTHER};
    status = verify(self, &finding);
    self->has_tried_number |=
        finding.flaw == CLI_FLAW_HOLES && !isnan(self->sample->plan->nodata.exact);
    const bool has_remedy =
        may_convert &&
        (status == CLPLACE_OK
             ? !self->has_tried_number &&
                   cli_remedy_for_bare_nan(&finding, self->driver, self->sample, next)
             : cli_remedy_for(&finding, self->driver, self->sample, next));
    *is_final = !has_remedy;
    if (status == CLPLACE_OK && !has_remedy && cli_has_bare_nan(&finding, self->sample))
        return cli_supplement_mask_nan(self->staging->path);
    return status;
}

static clplace_status copy(copier *self)
{
    for (;;) {
        const size_t mark = cli_warnings_mark();
        bool is_final;
        const clplace_status status = attempt(self, &is_final);
        if (is_final)
            return status;
        cli_warnings_take_back(mark);
        CLP_TRY(convert(self));
    }
}

/* JPEG takes uint16, but clips it to 12 bits. This runs while the holes still are the nodata. */
static clplace_status check_jpeg_range(GDALDriverH driver, const cli_sample *sample)
{
    const cli_probe *highest = &sample->probes[CLI_PROBE_HIGHEST];
    if (!highest->is_written || highest->value < 1 << 12 || !cli_gdal_is_jpeg(driver, sample->plan))
        return CLPLACE_OK;
    return clp_fail_argument("JPEG holds only 12 bits, and would clip %.0f; give --stretch for a "
                             "picture, or write a lossless format",
                             (double)highest->value);
}

clplace_status cli_gdal_copy(const cli_staging *staging, GDALDriverH driver, GDALDatasetH canvas,
                             const cli_sample *sample)
{
    CLP_TRY(check_jpeg_range(driver, sample));
    copier self = {staging, driver, canvas, .sample = sample};
    const clplace_status status = copy(&self);
    cli_gdal_discard(&self.copy);
    cli_gdal_discard(&self.view);
    for (int i = 0; i < self.conversion_count; i++)
        cli_conversion_clear(&self.conversions[i]);
    return status;
}
