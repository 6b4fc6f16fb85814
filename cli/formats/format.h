/*
 * File formats, as a table. A file holds bands of one shape and type, and is read and written by
 * boxes, in any order. A box's cells are in C order without gaps, in the host's byte order.
 */
#ifndef CLI_FORMATS_FORMAT_H
#define CLI_FORMATS_FORMAT_H

#include "formats/number.h"
#include "formats/staging.h"

typedef struct cli_box {
    int64_t start[CLPLACE_MAX_RANK];
    int64_t extent[CLPLACE_MAX_RANK];
} cli_box;

typedef struct cli_band {
    cli_number nodata; /* fits the raster's type */
    bool is_alpha;     /* its zeros are holes in the other bands */
} cli_band;

typedef enum cli_mask_kind {
    CLI_MASK_NONE,
    CLI_MASK_SHARED, /* one mask for all bands */
    CLI_MASK_PER_BAND
} cli_mask_kind;

typedef struct cli_raster {
    clplace_type type;
    int rank; /* of one band */
    int64_t shape[CLPLACE_MAX_RANK];
    int band_count;
    cli_band *bands;
    cli_mask_kind mask;              /* apart from alpha bands */
    bool is_palette;                 /* the cells name colours or classes */
    int64_t block[CLPLACE_MAX_RANK]; /* what is decoded at once; 0: any part is cheap to read */
    bool is_interleaved;             /* a block holds every band */
} cli_raster;

typedef struct cli_format cli_format;

/* An open input. Each format's own struct starts with this one. */
typedef struct cli_source {
    const cli_format *format;
    const char *path;
    cli_raster raster;
} cli_source;

/* An output to be made. It takes its shape, bands and description from `source`. */
typedef struct cli_sink_plan {
    cli_source *source;
    clplace_type type;
    cli_number nodata;
    bool has_mask;      /* one for all bands */
    bool is_difference; /* the cells are no longer heights or colours */
    double offset_gain; /* multiplies a band's offset: 1 for heights, 0 for most differences */
    const char *const *options; /* KEY=VALUE, ending with NULL */
    const char *record;         /* of how it was made, for a format with room for it; or NULL */
} cli_sink_plan;

/* An output being written. Each format's own struct starts with this one. */
typedef struct cli_sink {
    const cli_format *format;
    cli_sink_plan plan;
    cli_staging *staging;
    int64_t block[CLPLACE_MAX_RANK]; /* what should be written at once; 0: any part */
} cli_sink;

enum {
    CLI_PROBE_SIZE = 256
};

/*
 * Messages say what is wrong, and leave the file's name to the caller. After a failure of open or
 * create, a source or sink that is not NULL is closed as usual. Masks are nonzero at holes. One
 * thread may read a source while another writes a sink.
 */
struct cli_format {
    /* `head` has the file's first bytes, padded with zeros. */
    bool (*reads)(const unsigned char head[CLI_PROBE_SIZE]);
    clplace_status (*open)(const char *path, cli_source **source);
    /* `type` is the raster's, except that an alpha band may be read as any. */
    clplace_status (*read)(cli_source *source, int band, const cli_box *box, clplace_type type,
                           void *cells);
    /* The holes that masks and alpha bands make. NULL if the format has neither. */
    clplace_status (*read_mask)(cli_source *source, int band, const cli_box *box, uint8_t *mask);
    /* Where a raster of rank 2 lies in a mosaic of this format. NULL without georeferencing. */
    clplace_status (*locate)(cli_source *input, cli_source *mosaic, cli_box *place);
    /* Whether it is a mosaic whose tiles leave gaps. NULL if the format has no mosaics. */
    bool (*has_gaps)(cli_source *source);
    void (*close_source)(cli_source *source);

    /* NULL if the format is only read. */
    bool (*writes)(const char *extension);
    clplace_status (*create)(const cli_sink_plan *plan, cli_staging *staging, cli_sink **sink);
    clplace_status (*write)(cli_sink *sink, int band, const cli_box *box, const void *cells);
    /* NULL if the format has no masks. Only a raster of rank 2 can have one. */
    clplace_status (*write_mask)(cli_sink *sink, const cli_box *box, const uint8_t *mask);
    /* Completes the files in the staging folder. */
    clplace_status (*finish)(cli_sink *sink);
    void (*close_sink)(cli_sink *sink);
    bool declares_nodata;
    int64_t block_side; /* of its sinks' usual blocks, along the last two axes; 0: any part */
};

/* Picks the format by the file's content. `path` must outlive the source. */
clplace_status cli_source_open(const char *path, cli_source **source);

/* These two accept NULL. */
void cli_source_close(cli_source *source);
void cli_sink_close(cli_sink *sink);

/* Picks the format by the extension. */
clplace_status cli_format_for_output(const char *path, const cli_format **format);

cli_box cli_raster_whole(const cli_raster *raster);

/* How many of the bands before `end` are not alpha. */
int cli_raster_data_bands(const cli_raster *raster, int end);

/* Whether read_mask() can find holes. */
bool cli_raster_has_masks(const cli_raster *raster);

/* Saturates at INT64_MAX. */
int64_t cli_box_cells(const cli_box *box, int rank);

#endif
