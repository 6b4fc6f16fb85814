/* What has been written to a canvas, as far as verify.h compares it with the finished file. */
#ifndef CLI_FORMATS_GDAL_SAMPLE_H
#define CLI_FORMATS_GDAL_SAMPLE_H

#include "formats/gdal/support.h"

typedef struct cli_probe {
    int band;
    int x, y; /* The rows of all pages are counted through. */
    bool is_written, is_hole;
    clp_number value;
} cli_probe;

/* These probes go where the cells lead them. The others have fixed places. */
enum {
    CLI_PROBE_LOWEST,
    CLI_PROBE_HIGHEST,
    CLI_PROBE_NODATA, /* the first cell that is NaN or the nodata */
    CLI_PROBE_MASKED, /* the first that a mask or an alpha band hides */
    CLI_FIRST_FIXED_PROBE,
    CLI_MOST_PROBES = CLI_FIRST_FIXED_PROBE + 3 * 3 * 8
};

typedef struct cli_scaling {
    double scale, offset;
} cli_scaling;

typedef struct cli_sample {
    const cli_sink_plan *plan;
    int width, height, page_count;
    bool has_transform;
    double transform[6];
    OGRSpatialReferenceH crs; /* It may be NULL. */
    int control_point_count;
    cli_scaling *scalings; /* Each band has one. */

    bool scans; /* Otherwise the first three probes stay unwritten. */
    int probe_count;
    cli_probe probes[CLI_MOST_PROBES];
} cli_sample;

/*
 * Takes down the description of a new canvas. `plan` must outlive the sample. After a failure too,
 * that is released with cli_sample_clear(), which accepts zeros.
 */
clplace_status cli_sample_open(cli_sample *sample, GDALDatasetH canvas, const cli_sink_plan *plan,
                               bool scans);
void cli_sample_clear(cli_sample *sample);

/* These two take what is written to a window of the canvas. Masks and alpha bands come last. */
void cli_sample_add(cli_sample *sample, int band, cli_window window, const void *cells);
void cli_sample_add_mask(cli_sample *sample, cli_window window, const uint8_t *holes);

bool cli_sample_has_holes(const cli_sample *sample);

/* Whether the value lies between the lowest and the highest valid cell. */
bool cli_sample_spans(const cli_sample *sample, double value);

bool cli_sink_is_alpha(const cli_sink_plan *plan, int band);

#endif
