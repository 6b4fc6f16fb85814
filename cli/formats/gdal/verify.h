/*
 * Opens a staged output again, and compares it with what was written. Many drivers narrow, round,
 * move or drop what their format cannot hold, or overlook a full disk, and report success.
 */
#ifndef CLI_FORMATS_GDAL_VERIFY_H
#define CLI_FORMATS_GDAL_VERIFY_H

#include "formats/gdal/sample.h"

/* The faults that a conversion or a sidecar may mend. */
typedef enum cli_flaw {
    CLI_FLAW_OTHER,
    CLI_FLAW_PLACE,
    CLI_FLAW_NO_CRS,
    CLI_FLAW_SCALE,
    CLI_FLAW_HOLES
} cli_flaw;

typedef struct cli_finding {
    cli_flaw flaw;
    cli_number nodata; /* These three tell what the file declares. */
    bool has_transform, has_mask;
} cli_finding;

/* Fails with the first fault that it finds. Without one, it warns of what else has been lost. */
clplace_status cli_gdal_verify(const cli_staging *staging, GDALDriverH driver,
                               const cli_sample *sample, cli_finding *finding);

#endif
