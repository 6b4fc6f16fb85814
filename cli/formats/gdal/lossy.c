#include "formats/gdal/lossy.h"

#include "base/text.h"
#include "formats/gdal/driver.h"

#include <gdal_utils.h>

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
        clp_text_append(text, size, " -b mask -colorinterp %s,alpha",
                        count == 1 ? "gray" : "red,green,blue");
}

clplace_status cli_gdal_lossy_view(GDALDriverH driver, const cli_sink_plan *plan,
                                   GDALDatasetH picture, GDALDatasetH *view)
{
    codec kind = *codec_of(driver, plan);
    kind.takes_alpha &= !cli_gdal_is_tiff(driver); /* A TIFF's mask is lossless with any codec. */
    char text[160] = "";
    clp_text_append(text, sizeof text, "-of VRT -a_nodata none -mask %s",
                    kind.takes_alpha ? "none" : "mask,1");
    choose_bands(text, sizeof text, &kind, plan);
    char **words = CSLTokenizeString(text);
    GDALTranslateOptions *options = GDALTranslateOptionsNew(words, NULL);
    *view = options ? GDALTranslate("", picture, options, NULL) : NULL;
    GDALTranslateOptionsFree(options);
    CSLDestroy(words);
    return cli_gdal_check(*view != NULL);
}
