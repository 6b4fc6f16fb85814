#include "formats/gdal/dropped.h"

#include "base/text.h"
#include "formats/gdal/container.h"
#include "formats/gdal/describe.h"
#include "formats/gdal/source.h"
#include "formats/gdal/tiff_tags.h"
#include "message.h"

enum {
    MOST_NAMED = 12
};

/* Some formats put a prefix before each key, as netCDF does. */
static bool has_key(char **items, const char *key)
{
    const size_t length = strlen(key);
    for (char **item = items; item && *item; item++) {
        const size_t end = strcspn(*item, "=");
        if (end >= length && EQUALN(*item + end - length, key, length))
            return true;
    }
    return false;
}

static char **with_items(char **names, char **wanted, GDALMajorObjectH output, const char *domain)
{
    for (char **item = wanted; item && *item; item++) {
        char key[128] = "";
        const char *hash = *item + strcspn(*item, "#=");
        const char *start = *hash == '#' ? hash + 1 : *item;
        clp_text_append(key, sizeof key, "%.*s", (int)strcspn(start, "="), start);
        /* That is what a file means if it does not say. */
        if (!EQUAL(*item, "AREA_OR_POINT=Area") && !has_key(GDALGetMetadata(output, domain), key) &&
            !has_key(GDALGetMetadata(output, NULL), key))
            names = cli_gdal_with_name(names, key);
    }
    return names;
}

static char **with_metadata(char **names, GDALMajorObjectH output, GDALMajorObjectH input,
                            const cli_sink_plan *plan)
{
    char **domains = cli_gdal_domains(input);
    for (char **domain = domains; *domain; domain++) {
        char **wanted = cli_gdal_true_metadata(input, *domain, plan);
        const bool is_geolocation = EQUAL(*domain, "GEOLOCATION");
        if (!is_geolocation && !cli_gdal_is_document(*domain))
            names = with_items(names, wanted, output, *domain);
        else if (wanted && !GDALGetMetadata(output, *domain))
            names = cli_gdal_with_name(
                names,
                is_geolocation ? "the arrays of longitudes and latitudes (GEOLOCATION)" : *domain);
        CSLDestroy(wanted);
    }
    CSLDestroy(domains);
    return names;
}

/* Some formats, such as BT, call any unit that they do not know metres. */
static bool keeps_unit(GDALRasterBandH output, GDALRasterBandH input)
{
    const char *ours = GDALGetRasterUnitType(input);
    const char *theirs = GDALGetRasterUnitType(output);
    return !*ours || (*theirs && cli_metres_in(ours) == cli_metres_in(theirs));
}

static char **with_band(char **names, GDALRasterBandH output, GDALRasterBandH input,
                        const cli_sink_plan *plan)
{
    const bool keeps_classes = !plan->is_difference && plan->type == plan->source->raster.type;
    if (*GDALGetDescription(input) && !*GDALGetDescription(output))
        names = cli_gdal_with_name(names, "the bands' names");
    if (!plan->has_other_unit && !keeps_unit(output, input))
        names = cli_gdal_with_name(names, "the unit");
    if (keeps_classes && plan->source->raster.is_palette && GDALGetRasterColorTable(input) &&
        !GDALGetRasterColorTable(output))
        names = cli_gdal_with_name(names, "the palette");
    if (keeps_classes && CSLCount(GDALGetRasterCategoryNames(input)) > 0 &&
        !GDALGetRasterCategoryNames(output))
        names = cli_gdal_with_name(names, "the class names");
    if (keeps_classes && cli_gdal_names_classes(GDALGetDefaultRAT(input)))
        names = cli_gdal_with_name(names, "the attribute table");
    return with_metadata(names, output, input, plan);
}

static void tell(char **names, GDALDriverH driver)
{
    char text[CLP_MESSAGE_SIZE / 2] = "";
    const int count = CSLCount(names);
    for (int i = 0; i < count && i < MOST_NAMED; i++)
        clp_text_append(text, sizeof text, "%s%s", i ? ", " : "", names[i]);
    if (count > MOST_NAMED)
        clp_text_append(text, sizeof text, " and %d more", count - MOST_NAMED);
    if (count > 0)
        cli_warn("%s has not kept these metadata: %s", GDALGetDriverShortName(driver), text);
}

clplace_status cli_gdal_tell_dropped(GDALDatasetH output, GDALDriverH driver,
                                     const cli_sink_plan *plan)
{
    GDALDatasetH input;
    CLP_TRY(cli_gdal_page(plan->source, 0, &input));
    if (!input)
        return CLPLACE_OK;
    cli_gdal_lock_input();
    char **names = with_metadata(NULL, output, input, plan);
    const char *colours = GDALGetMetadataItem(input, "SOURCE_COLOR_SPACE", "IMAGE_STRUCTURE");
    if (colours && (EQUAL(colours, "CMYK") || EQUAL(colours, "CIELAB")))
        names = cli_gdal_with_name(
            names, CPLSPrintf("the %s colour space, which is read as RGB", colours));
    cli_tiff_tags tags;
    if (cli_tiff_tags_read(input, &tags) && tags.has_imagej_metadata)
        names = cli_gdal_with_name(names, "ImageJ's labels, overlays and the channels' colours");
    for (int i = 1; !plan->band_count && i <= GDALGetRasterCount(input); i++)
        names = with_band(names, GDALGetRasterBand(output, i), GDALGetRasterBand(input, i), plan);
    cli_gdal_unlock_input();
    tell(names, driver);
    CSLDestroy(names);
    return cli_gdal_check_leniently(true);
}
