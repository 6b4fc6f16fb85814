#include "formats/gdal/lossy.h"

#include "base/text.h"
#include "formats/gdal/driver.h"

#include <gdal_utils.h>
#include <gdal_vrt.h>

typedef struct codec {
    const char *name; /* It is a driver's, or that of a TIFF's compression. */
    bool needs_colours;
    bool takes_alpha; /* Otherwise it takes a mask. */
} codec;

static const codec codecs[] = {
    {"JPEG", false, false},
    {"WEBP", true, true},
    {"JP2OpenJPEG", false, false},
    {"GPKG", false, true},
};

static const codec *codec_of(GDALDriverH driver, const cli_sink_plan *plan)
{
    char **options = cli_gdal_options(plan);
    const char *name = cli_gdal_is_tiff(driver) ? CSLFetchNameValueDef(options, "COMPRESS", "")
                                                : GDALGetDriverShortName(driver);
    const codec *found = NULL;
    for (size_t i = 0; i < CLP_COUNT(codecs); i++)
        found = EQUAL(name, codecs[i].name) ? &codecs[i] : found;
    CSLDestroy(options);
    return found;
}

/* Parts of the names of options that trade precision for size, in any driver. */
static const char *const trades[] = {
    "QUALITY", "PRECISION", "DIGITS", "NBITS",         "DISCARD_LSB",   "MAX_Z_ERROR", "DISTANCE",
    "TARGET",  "PSNR",      "RATIO",  "DECIMAL_SCALE", "DATA_ENCODING", "YCBCR"};

/* These are ends of KEY=VALUE that do. */
static const char *const lossy_choices[] = {
    "LOSSLESS=NO", "REVERSIBLE=NO",    "=JPEG", "_JPEG", "=WEBP", "=PNG8",
    "=JPEG2000",   "TILE_FORMAT=AUTO", "IC=C3", "IC=M3", "IC=C8"};

static bool is_lossy_option(const char *option)
{
    char *key = NULL;
    const char *value = CPLParseNameValue(option, &key);
    const char *text = key ? CPLSPrintf("%s=%s", key, CPLTestBool(value) ? value : "NO") : option;
    bool is_lossy = false;
    for (size_t i = 0; key && i < CLP_COUNT(trades); i++)
        is_lossy |= strcasestr(key, trades[i]) != NULL;
    for (size_t i = 0; i < CLP_COUNT(lossy_choices); i++) {
        const size_t length = strlen(lossy_choices[i]);
        is_lossy |= strlen(text) >= length && EQUAL(text + strlen(text) - length, lossy_choices[i]);
    }
    CPLFree(key);
    return is_lossy;
}

bool cli_gdal_is_lossy(GDALDriverH driver, const cli_sink_plan *plan)
{
    static const char *const names[] = {"jpeg", "ecw", "basisu", "ktx2", "pdf"};
    bool is_lossy = clp_text_find(GDALGetDriverShortName(driver), names, CLP_COUNT(names)) >= 0;
    for (const char *const *option = plan->options; *option; option++)
        is_lossy |= is_lossy_option(*option);
    return is_lossy;
}

bool cli_gdal_has_lossy_codec(GDALDriverH driver, const cli_sink_plan *plan)
{
    const codec *kind = codec_of(driver, plan);
    return kind && !kind->takes_alpha && cli_gdal_is_lossy(driver, plan);
}

bool cli_gdal_is_jpeg(GDALDriverH driver, const cli_sink_plan *plan)
{
    const codec *kind = codec_of(driver, plan);
    return kind && EQUAL(kind->name, "JPEG");
}

/* These drivers lose precision, or refuse floats, unless they are told otherwise. */
static const struct {
    const char *driver, *key, *value;
    clplace_type type; /* If it is not 0, only this type needs the option. */
} lossless[] = {
    {"JP2OpenJPEG", "REVERSIBLE", "YES", 0},
    {"JP2OpenJPEG", "QUALITY", "100", 0},
    {"JP2KAK", "QUALITY", "100", 0},
    {"JP2ECW", "TARGET", "0", 0},
    {"WEBP", "LOSSLESS", "YES", 0},
    {"WEBP", "EXACT", "1", 0}, /* It keeps the colours of transparent cells. */
    {"AVIF", "QUALITY", "100", 0},
    {"GPKG", "TILE_FORMAT", "PNG", CLPLACE_UINT8},
    {"MRF", "COMPRESS", "DEFLATE", 0},
    {"GRIB", "DATA_ENCODING", "IEEE_FLOATING_POINT", CLPLACE_FLOAT32},
    {"GRIB", "DATA_ENCODING", "IEEE_FLOATING_POINT", CLPLACE_FLOAT64},
};

char **cli_gdal_lossless_options(GDALDriverH driver, const cli_sink_plan *plan)
{
    char **options = cli_gdal_options(plan);
    for (size_t i = 0; i < CLP_COUNT(lossless) && !cli_gdal_is_lossy(driver, plan); i++) {
        if (cli_gdal_is_driver(driver, lossless[i].driver) &&
            (!lossless[i].type || lossless[i].type == plan->type))
            options = cli_gdal_with_default(options, lossless[i].key, lossless[i].value);
    }
    return options;
}

bool cli_gdal_is_lossy_picture(GDALDriverH driver, const cli_sink_plan *plan)
{
    return plan->is_picture && codec_of(driver, plan);
}

/* Lossy bytes cannot be indices either, so a palette is expanded. */
static void choose_bands(char *text, size_t size, const codec *kind, const cli_sink_plan *plan)
{
    if (plan->palette) {
        clp_text_append(text, size, kind->takes_alpha ? " -expand rgba" : " -expand rgb");
        return;
    }
    const bool is_grey = plan->band_count == 1;
    const int count = is_grey && kind->needs_colours ? 3 : plan->band_count;
    for (int band = 1; band <= count; band++)
        clp_text_append(text, size, " -b %d", is_grey ? 1 : band);
    if (kind->takes_alpha)
        clp_text_append(text, size, " -colorinterp %s", count == 1 ? "gray" : "red,green,blue");
}

static GDALRasterBandH add_alpha(GDALDatasetH view)
{
    if (GDALAddBand(view, GDT_Byte, NULL) != CE_None)
        return NULL;
    GDALRasterBandH band = GDALGetRasterBand(view, GDALGetRasterCount(view));
    return GDALSetRasterColorInterpretation(band, GCI_AlphaBand) == CE_None ? band : NULL;
}

static GDALRasterBandH add_mask(GDALDatasetH view)
{
    return GDALCreateDatasetMaskBand(view, GMF_PER_DATASET) == CE_None
               ? GDALGetMaskBand(GDALGetRasterBand(view, 1))
               : NULL;
}

/*
 * A hole is 0, and any other byte times 255 saturates. The mask that GDAL derives from a nodata
 * would be simpler, but GDAL 3.10 fills it wrongly for the blocks of a copy.
 */
static clplace_status mark_holes(GDALRasterBandH validity, GDALDatasetH picture)
{
    const int width = GDALGetRasterXSize(picture);
    const int height = GDALGetRasterYSize(picture);
    return cli_gdal_require(validity &&
                                VRTAddComplexSource(validity, GDALGetRasterBand(picture, 1), 0, 0,
                                                    width, height, 0, 0, width, height, 0,
                                                    UINT8_MAX, VRT_NODATA_UNSET) == CE_None,
                            "mark the picture's holes");
}

clplace_status cli_gdal_lossy_view(GDALDriverH driver, const cli_sink_plan *plan,
                                   GDALDatasetH picture, GDALDatasetH *view)
{
    codec kind = *codec_of(driver, plan);
    kind.takes_alpha &= !cli_gdal_is_tiff(driver); /* A TIFF's mask is lossless with any codec. */
    char text[160] = "-of VRT -a_nodata none -mask none";
    choose_bands(text, sizeof text, &kind, plan);
    char **words = CSLTokenizeString(text);
    GDALTranslateOptions *options = GDALTranslateOptionsNew(words, NULL);
    *view = options ? GDALTranslate("", picture, options, NULL) : NULL;
    GDALTranslateOptionsFree(options);
    CSLDestroy(words);
    CLP_TRY(cli_gdal_require(*view != NULL, "arrange the picture's bands"));
    if (kind.takes_alpha && plan->palette)
        return CLPLACE_OK;
    return mark_holes(kind.takes_alpha ? add_alpha(*view) : add_mask(*view), picture);
}
