/* Chooses the conversion after which a format may hold what it could not. */
#ifndef CLI_FORMATS_GDAL_REMEDY_H
#define CLI_FORMATS_GDAL_REMEDY_H

#include "formats/gdal/convert.h"
#include "formats/gdal/verify.h"

/* These return false if there is none. The first is for what reading the file would not show. */
bool cli_remedy_in_advance(GDALDriverH driver, const cli_sample *sample, cli_conversion *remedy);
bool cli_remedy_for(const cli_finding *finding, GDALDriverH driver, const cli_sample *sample,
                    cli_conversion *remedy);

/* Whether the file has kept the NaN at its holes, but does not declare it. */
bool cli_has_bare_nan(const cli_finding *finding, const cli_sample *sample);
bool cli_remedy_for_bare_nan(const cli_finding *finding, GDALDriverH driver,
                             const cli_sample *sample, cli_conversion *remedy);

/* For a driver that has refused to write at all. */
bool cli_remedy_for_refusal(GDALDriverH driver, const cli_sample *sample, cli_conversion *remedy);

#endif
