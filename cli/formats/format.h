/*
 * File formats, as a table. A file holds bands of one shape and type, and is read and written by
 * boxes, in any order. A box's cells are in C order without gaps, in the host's byte order.
 */
#ifndef CLI_FORMATS_FORMAT_H
#define CLI_FORMATS_FORMAT_H

#include "formats/axes.h"
#include "formats/nodata.h"
#include "formats/quantity.h"
#include "formats/staging.h"
#include "picture/colormap.h"
#include "raster/coverage.h"

typedef struct cli_box {
    int64_t start[CLPLACE_MAX_RANK];
    int64_t extent[CLPLACE_MAX_RANK];
} cli_box;

typedef struct cli_band {
    cli_number nodata;   /* fits the raster's type; --nodata replaces it */
    cli_number declared; /* the file's own, before it is fitted to the type */
    bool is_implied;     /* the nodata is only the format's default */
    bool is_alpha;       /* its zeros are holes in the other bands */
    bool is_alpha_data;  /* it would be, but for --alpha data */
} cli_band;

typedef enum cli_mask_kind {
    CLI_MASK_NONE,
    CLI_MASK_SHARED, /* one mask for all bands */
    CLI_MASK_PER_BAND
} cli_mask_kind;

typedef struct cli_voids cli_voids;

typedef struct cli_raster {
    clplace_type type;
    int rank; /* of one band */
    int64_t shape[CLPLACE_MAX_RANK];
    cli_axes axes;
    int band_count;
    cli_band *bands;
    cli_mask_kind mask;    /* apart from alpha bands */
    bool has_gaps;         /* of a mosaic; they read as the nodata, and read_mask() marks them */
    bool is_mask_of_gaps;  /* `mask` marks only gaps, in an integer raster without a nodata */
    bool is_float16;       /* the file stores its float32 cells in 16 bits */
    int bits;              /* The file packs its bytes into so many, or else this is 0. */
    bool is_cmyk;          /* It is read as inks or as RGB; see cli_sources_keep_inks(). */
    bool is_text;          /* Text has no type of its own, so the guessed one may be widened. */
    clplace_type own_type; /* It is 0 unless `type` has been widened. */
    cli_voids *voids;      /* Each band has an entry while they are watched; see raster/voids.h. */
    bool needs_one_scale;  /* The reader sets this if it applies the first page's scale to all. */
    bool is_palette;       /* the cells name colours or classes */
    int64_t block[CLPLACE_MAX_RANK]; /* what is decoded at once; 0: any part is cheap to read */
    bool is_interleaved;             /* a block holds every band */
} cli_raster;

typedef struct cli_format cli_format;
typedef struct cli_georeference cli_georeference;
typedef struct cli_protection cli_protection;

/* An open input. Each format's own struct starts with this one. */
typedef struct cli_source {
    const cli_format *format;
    const char *path;
    cli_raster raster;
} cli_source;

/* An output to be made. It takes its shape, bands and description from `source`. */
typedef struct cli_sink_plan {
    cli_source *source;
    const char *driver; /* that of --format or of the input; NULL if the extension picks one */
    clplace_type type;
    cli_number nodata;
    bool is_float16;     /* the creation options store float32 in 16 bits */
    int bits;            /* the cells fit the input's packed bits; else 0 */
    bool has_mask;       /* one for all bands */
    bool is_difference;  /* the cells are no longer heights or colours */
    bool is_plain;       /* the input's scale and offset have been applied */
    bool has_other_unit; /* the input's unit and its system of heights no longer hold */
    const char *unit;    /* for a band that keeps no unit of its own; may be NULL or empty */
    double offset_gain;  /* multiplies a band's offset: 1 for heights, 0 for most differences */
    bool is_scaled_last; /* they are applied only because the format cannot state them */
    bool is_deviation;   /* the cells count upwards, whatever the sign of the input's scale */
    bool is_type_given, is_nodata_given; /* by the user, so no format may have another instead */
    int64_t halo_rows;                   /* how far a result reaches across the rows of the input */
    const char *const *options;          /* KEY=VALUE, ending with NULL */
    /* how the output was made, for a format that can store it; or NULL */
    const char *record;
    int band_count;  /* 0: those of `source`; else the output has so many, and no alpha or mask */
    bool has_angles; /* a mean of its cells could point anywhere, as that of 1 and 359 degrees does
                      */
    bool is_picture; /* the cells are stretched to bytes, with 0 at holes */
    bool is_rgb;     /* a picture's three bands are red, green and blue */
    bool is_grey;    /* a TIFF says which end is white, in place of the table that GDAL shows */
    cli_range range; /* of a picture; none until its percentiles are known */
    const cli_colormap *palette; /* of a picture; NULL if that is grey */
} cli_sink_plan;

static inline int cli_sink_band_count(const cli_sink_plan *plan)
{
    return plan->band_count ? plan->band_count : plan->source->raster.band_count;
}

/* An output being written. Each format's own struct starts with this one. */
typedef struct cli_sink {
    const cli_format *format;
    cli_sink_plan plan;
    cli_staging *staging;
    int64_t block[CLPLACE_MAX_RANK]; /* what should be written at once; 0: any part */
    bool holds_record;               /* The plan's record is inside the file. */
    bool flips_rows;                 /* It takes the last row first, as the input stores them. */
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
    /* NULL if the format has no georeferencing. */
    clplace_status (*georeference)(cli_source *source, cli_georeference *found);
    /*
     * Adds the files of a mosaic's tiles within `area` to the keys of `paths`; an empty path for
     * one that is no local file. It adds none if the source is no mosaic. NULL if the format has
     * none.
     */
    clplace_status (*list_tiles)(cli_source *source, cli_rectangle area, json_t *paths);
    /*
     * Adds what a band's cells measure within `areas`: an item for the file, or one for each tile
     * of a mosaic. Tiles whose cells the mosaic converts are left out. The paths live as long as
     * the source. NULL if the format states none of this.
     */
    clplace_status (*list_quantities)(cli_source *source, int band, const cli_rectangle *areas,
                                      int area_count, cli_tile_quantities *list);
    void (*close_source)(cli_source *source);

    /* NULL if the format is only read. */
    bool (*writes)(const char *extension);
    /* Refuses what `create` would refuse of a plan, for a caller that has work to do before it. */
    clplace_status (*check_plan)(const cli_sink_plan *plan, const char *path);
    clplace_status (*create)(const cli_sink_plan *plan, cli_staging *staging, cli_sink **sink);
    clplace_status (*write)(cli_sink *sink, int band, const cli_box *box, const void *cells);
    /* NULL if the format has no masks. Only a raster of rank 2 can have one. */
    clplace_status (*write_mask)(cli_sink *sink, const cli_box *box, const uint8_t *mask);
    /* Completes the files in the staging folder. */
    clplace_status (*finish)(cli_sink *sink);
    void (*close_sink)(cli_sink *sink);
    /* Fails if the file `destination` holds more than the output would replace. May be NULL. */
    clplace_status (*check_replacement)(const cli_sink_plan *plan, const char *destination);
    /* Decides which old sidecars go, once the output is finished. NULL if the format has none. */
    clplace_status (*settle_sidecars)(cli_staging *staging, cli_protection *inputs);
    bool declares_nodata;
    int64_t block_side; /* of its sinks' usual blocks, along the last two axes; 0: any part */
};

/*
 * Picks the format by the file's content, after cli_staging_recover() has put back what a killed
 * run moved away. `path` must outlive the source.
 */
clplace_status cli_source_open(const char *path, cli_source **source);

/*
 * Has this process read a TIFF in CMYK as its inks, and not as RGB, so that an input and its
 * neighbours agree on their bands. It is called before any file is open.
 */
void cli_sources_keep_inks(bool keeps);
bool cli_sources_have_inks(void);

/* Also opens a text grid with damaged cells. The source may be asked only where the file lies. */
clplace_status cli_source_open_header(const char *path, cli_source **source);

/*
 * Reads a band, counted without alpha bands. `holes` gets 1 where a cell is missing for any reason,
 * and else 0. `nodata` is NULL for the band's own.
 */
clplace_status cli_source_read_with_holes(cli_source *source, int data_band, const cli_box *box,
                                          const cli_nodata *nodata, void *cells, uint8_t *holes);

/* These two accept NULL. */
void cli_source_close(cli_source *source);
void cli_sink_close(cli_sink *sink);

/* Picks the format by the extension, unless `driver` is given. It refuses a misleading extension.
 */
clplace_status cli_format_for_output(const char *path, const char *driver,
                                     const cli_format **format);

/* The format that writes through a driver, which may be "NPY". */
const cli_format *cli_driver_format(const char *driver);

/* The driver that writes files like the source's, or NULL. */
const char *cli_source_driver(cli_source *source);

/* A driver that has no extension of its own takes any. */
bool cli_driver_takes_extension(const char *driver, const char *extension);

/* The cli_reader of --format. Its field gets "NPY", or a driver's name as GDAL spells it. */
clplace_status cli_read_driver(const char *text, void *field);

typedef struct cli_extension {
    char text[32];
} cli_extension;

/* Gives `preferred` if the driver's files may have that extension, and else their usual one. */
cli_extension cli_driver_extension(const char *driver, const char *preferred);

/* Whether files with this extension are read by a plugin of GDAL's that is not installed. */
bool cli_needs_missing_plugin(const char *extension);

/* Whether the format has a place for a scale and an offset, or converts by itself. */
bool cli_takes_scale(const char *path, const char *driver);

/* Whether the format is PNG, JPEG or WebP. `driver` may be NULL. */
bool cli_is_picture_format(const char *path, const char *driver);

cli_box cli_raster_whole(const cli_raster *raster);

/* The box has rank 2. */
cli_rectangle cli_box_rectangle(const cli_box *box);

/*
 * Mirrors a box of rank 2 in a raster of `rows`, and gives a copy of its cells to match, to free().
 * That is NULL if memory is short.
 */
void *cli_box_flip(cli_box *box, int64_t rows, const void *cells, clplace_type type);

/* Converts an area of a mosaic to a box in the cells of the tile that lies at `tile`. */
cli_box cli_box_within(cli_rectangle area, cli_rectangle tile);

/* Whether the raster has this type, and two axes that fill `area`. */
bool cli_raster_fits(const cli_raster *raster, cli_rectangle area, clplace_type type);

cli_nodata cli_raster_nodata(const cli_raster *raster, int band);

/* Replaces the nodata of every band, if `nodata` is set or is_none. */
void cli_raster_set_nodata(cli_raster *raster, cli_number nodata);

/* Reads a text grid in a wider type. Does nothing to another raster, or if `type` is 0. */
void cli_raster_widen(cli_raster *raster, clplace_type type);

/* Has a tile and its mosaic read in one type, if the narrower of them is text. */
void cli_raster_match_types(cli_raster *tile, cli_raster *mosaic);

/* Counts the bands before `end` that are not alpha. */
int cli_raster_data_bands(const cli_raster *raster, int end);

/* Converts a band number that skips alpha bands to one that counts them. */
int cli_raster_band_of(const cli_raster *raster, int data_band);

/* Whether read_mask() can find holes. */
bool cli_raster_has_masks(const cli_raster *raster);

/* The count of cells saturates at INT64_MAX. */
int64_t cli_box_cells(const cli_box *box, int rank);

#endif
