/* What the description of a TIFF says about its pages, in the dialects of microscopy. */
#ifndef CLI_FORMATS_GDAL_STACK_H
#define CLI_FORMATS_GDAL_STACK_H

#include "formats/gdal/tiff_pages.h"

typedef struct cli_tiff_stack {
    cli_tiff_pages pages;
    /* This is true of a file with just these pages. It is NULL if no dialect fits the file. */
    char *description;
} cli_tiff_stack;

/* A stack while its description is read. */
typedef struct cli_stack_reading {
    cli_tiff_stack *stack;
    GDALDatasetH first;
    cli_axes *axes;
} cli_stack_reading;

typedef struct cli_stack_dialect {
    bool (*recognizes)(const char *text);
    clplace_status (*read)(const cli_stack_reading *reading, const char *text);
    /*
     * Gives an output's description, to CPLFree(), from the one that `read` has left. It is
     * NULL in a dialect that says nothing of values, and whose later pages keep their own.
     */
    char *(*update)(const char *text, const cli_sink_plan *plan);
    bool has_intensities; /* A colour table only tells how they are shown. */
    /* Its readers take uncompressed planes to follow each other, without a look at each page. */
    bool has_adjacent_planes;
} cli_stack_dialect;

extern const cli_stack_dialect cli_imagej_dialect, cli_ome_dialect, cli_shaped_dialect;

/* Replaces *first if it is a thumbnail. After a failure too, the caller clears stack and axes. */
clplace_status cli_tiff_stack_read(cli_tiff_stack *stack, GDALDatasetH *first, cli_axes *axes);
void cli_tiff_stack_clear(cli_tiff_stack *stack);

/* The dialects call this with what they have found. The arguments are cli_axes_arrange()'s. */
clplace_status cli_stack_arrange(const cli_stack_reading *reading, const cli_scene *scenes,
                                 size_t scene_count, const int64_t *plane_pages);

/* Returns "" if there is none. */
const char *cli_tiff_description(GDALDatasetH page);

bool cli_tiff_has_intensities(GDALDatasetH page);
bool cli_tiff_needs_adjacent_planes(GDALDatasetH first);

/* Mends or removes the description that a page of an output has got from the input. */
clplace_status cli_tiff_stack_describe(GDALDatasetH output, const cli_sink_plan *plan,
                                       int64_t page);

/* Whether what was said of the input's values, such as their range, no longer holds. */
bool cli_stack_changes_values(const cli_sink_plan *plan);

#endif
