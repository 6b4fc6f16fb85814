#include "formats/gdal/remedy.h"

#include "base/type.h"
#include "formats/gdal/driver.h"
#include "formats/gdal/lossy.h"

#include <float.h>
#include <math.h>

static bool turn_north_up(const cli_sample *sample, cli_conversion *remedy)
{
    const double *transform = sample->transform;
    remedy->turns_north_up = sample->has_transform && transform[2] == 0 && transform[4] == 0 &&
                             (transform[1] < 0 || transform[5] > 0);
    return remedy->turns_north_up;
}

/* GDAL takes floats that are near the nodata for it too. */
static bool is_free(const cli_sample *sample, clplace_type type, double value)
{
    const double margin = clp_type_is_float(type) ? 1e-5 * fabs(value) : 0;
    return clp_number_fits(value, type) && !cli_sample_spans(sample, value) &&
           !cli_sample_spans(sample, value - margin) && !cli_sample_spans(sample, value + margin);
}

/* The format's own nodata comes first, and then the customary ones. */
static bool find_nodata(const cli_sample *sample, cli_number own, cli_sink_plan *plan)
{
    const double values[] = {own.is_set ? (double)own.exact : NAN,
                             -9999,
                             INT16_MIN,
                             UINT16_MAX,
                             UINT8_MAX,
                             0,
                             INT32_MIN,
                             UINT32_MAX,
                             -FLT_MAX};
    for (size_t i = 0; i < CLP_COUNT(values); i++) {
        const bool is_likely_result = i > 0 && values[i] >= 0 && clp_type_is_signed(plan->type);
        if (isfinite(values[i]) && !is_likely_result && is_free(sample, plan->type, values[i])) {
            plan->nodata = cli_number_rounded(cli_number_of(values[i]), plan->type);
            plan->has_mask = false;
            return true;
        }
    }
    return false;
}

static bool widen(GDALDriverH driver, cli_sink_plan *plan)
{
    static const clplace_type types[] = {CLPLACE_INT16, CLPLACE_INT32, CLPLACE_FLOAT32,
                                         CLPLACE_FLOAT64};
    if (plan->is_type_given || plan->is_picture || plan->source->raster.is_palette)
        return false;
    for (size_t i = 0; i < CLP_COUNT(types); i++) {
        if (types[i] != plan->type && cli_gdal_holds(driver, types[i]) &&
            !GDALDataTypeIsConversionLossy(cli_gdal_type(plan->type), cli_gdal_type(types[i]))) {
            plan->type = types[i];
            return true;
        }
    }
    return false;
}

/* If no other nodata is to be had, a wider type has room for one. */
static bool replace_nodata(GDALDriverH driver, const cli_sample *sample, cli_number own,
                           cli_sink_plan *plan)
{
    const cli_sink_plan *old = sample->plan;
    if (old->is_nodata_given || old->is_picture)
        return false;
    if (find_nodata(sample, own, plan) &&
        (old->has_mask || !cli_number_equals(plan->nodata, old->nodata)))
        return true;
    return widen(driver, plan) && find_nodata(sample, (cli_number){0}, plan);
}

/* Whether float32 tells all steps of the stored integers apart. */
static bool suits_float32(const cli_sample *sample)
{
    const double most = fmax(fabs((double)sample->probes[CLI_PROBE_LOWEST].value),
                             fabs((double)sample->probes[CLI_PROBE_HIGHEST].value));
    bool suits = sample->plan->type != CLPLACE_FLOAT64;
    for (int i = 0; i < cli_sink_band_count(sample->plan) && !clp_type_is_float(sample->plan->type);
         i++)
        suits &=
            (most + fabs(sample->scalings[i].offset / sample->scalings[i].scale)) * FLT_EPSILON < 1;
    return suits;
}

static bool apply_scale(GDALDriverH driver, const cli_sample *sample, cli_sink_plan *plan)
{
    if (plan->is_plain || (plan->is_type_given && !clp_type_is_float(plan->type)))
        return false;
    if (!plan->is_type_given)
        plan->type = suits_float32(sample) && cli_gdal_holds(driver, CLPLACE_FLOAT32)
                         ? CLPLACE_FLOAT32
                         : CLPLACE_FLOAT64;
    plan->is_plain = true;
    /* The old nodata could be one of the new values. */
    if (plan->nodata.is_set && !plan->is_nodata_given)
        plan->nodata = cli_number_of(NAN);
    return cli_gdal_holds(driver, plan->type);
}

static bool has_nan(const cli_sample *sample)
{
    const cli_number nodata = sample->plan->nodata;
    return nodata.is_set ? isnan(nodata.exact) : sample->probes[CLI_PROBE_NODATA].is_written;
}

/* No program takes a NaN for a value, even if the file cannot declare it. */
static bool use_nan(GDALDriverH driver, const cli_sample *sample, cli_sink_plan *plan)
{
    if (!clp_type_is_float(plan->type) || plan->is_nodata_given || has_nan(sample) ||
        cli_gdal_is_text(driver))
        return false;
    plan->nodata = cli_number_of(NAN);
    plan->has_mask = false;
    return true;
}

/* GDAL misreads the sign of an integer nodata in GRIB, and then fills the holes with another. */
static bool avoid_negative_nodata(GDALDriverH driver, const cli_sample *sample, cli_sink_plan *plan)
{
    if (!cli_gdal_is_driver(driver, "GRIB") || clp_type_is_float(plan->type) ||
        !plan->nodata.is_set || plan->nodata.exact >= 0 || plan->is_nodata_given ||
        !cli_sample_has_holes(sample))
        return false;
    /* The cells pass through float32, which holds both exactly. */
    const double highest = plan->type == CLPLACE_INT16 ? INT16_MAX : 1 << FLT_MANT_DIG;
    return is_free(sample, plan->type, highest) &&
           find_nodata(sample, cli_number_of(highest), plan);
}

/* Few programs read "nan", "inf" or a mask with a grid of text, and GDAL reads XYZ as float32. */
static bool has_holes_unfit_for_text(GDALDriverH driver, const cli_sample *sample)
{
    const clp_number nodata = sample->plan->nodata.exact;
    return has_nan(sample) || isinf(nodata) || sample->plan->has_mask ||
           (cli_gdal_is_driver(driver, "XYZ") && !clp_number_fits(nodata, CLPLACE_FLOAT32));
}

bool cli_remedy_in_advance(GDALDriverH driver, const cli_sample *sample, cli_conversion *remedy)
{
    const cli_sink_plan *old = sample->plan;
    *remedy = (cli_conversion){.plan = *old};
    if (cli_gdal_is_text(driver) && has_holes_unfit_for_text(driver, sample))
        return replace_nodata(driver, sample, (cli_number){0}, &remedy->plan);
    if (avoid_negative_nodata(driver, sample, &remedy->plan))
        return true;
    /* Lossy compression changes the cells that are the nodata, and makes others equal to it. */
    if (old->is_picture || !old->nodata.is_set || old->is_nodata_given ||
        !cli_gdal_has_lossy_codec(driver, old))
        return false;
    remedy->plan.nodata = (cli_number){0};
    remedy->plan.has_mask = cli_sample_has_holes(sample);
    return true;
}

bool cli_remedy_for(const cli_finding *finding, GDALDriverH driver, const cli_sample *sample,
                    cli_conversion *remedy)
{
    *remedy = (cli_conversion){.plan = *sample->plan};
    switch (finding->flaw) {
    case CLI_FLAW_PLACE:
        return turn_north_up(sample, remedy);
    case CLI_FLAW_SCALE:
        return apply_scale(driver, sample, &remedy->plan);
    case CLI_FLAW_HOLES:
        return (!finding->nodata.is_set && use_nan(driver, sample, &remedy->plan)) ||
               replace_nodata(driver, sample, finding->nodata, &remedy->plan);
    default:
        /* Some drivers flip the cells of such a grid, and not its transform. */
        return turn_north_up(sample, remedy);
    }
}

bool cli_has_bare_nan(const cli_finding *finding, const cli_sample *sample)
{
    const cli_sink_plan *plan = sample->plan;
    const bool is_declared = finding->nodata.is_set && isnan(finding->nodata.exact);
    /* A file that has lost its mask passes the check if the masked cells are NaN. */
    const bool has_nan_holes = plan->nodata.is_set
                                   ? isnan(plan->nodata.exact)
                                   : plan->has_mask && clp_type_is_float(plan->type);
    return has_nan_holes && cli_sample_has_holes(sample) && !is_declared &&
           !(plan->has_mask && finding->has_mask);
}

bool cli_remedy_for_bare_nan(const cli_finding *finding, GDALDriverH driver,
                             const cli_sample *sample, cli_conversion *remedy)
{
    *remedy = (cli_conversion){.plan = *sample->plan};
    return cli_has_bare_nan(finding, sample) &&
           replace_nodata(driver, sample, finding->nodata, &remedy->plan);
}

bool cli_remedy_for_refusal(GDALDriverH driver, const cli_sample *sample, cli_conversion *remedy)
{
    *remedy = (cli_conversion){.plan = *sample->plan};
    return turn_north_up(sample, remedy) ||
           ((has_nan(sample) || sample->plan->has_mask) &&
            replace_nodata(driver, sample, (cli_number){0}, &remedy->plan));
}
