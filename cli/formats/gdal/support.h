/* Starting GDAL, its errors as ours, and its element types. */
#ifndef CLI_FORMATS_GDAL_SUPPORT_H
#define CLI_FORMATS_GDAL_SUPPORT_H

#include "formats/format.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <gdal.h>

#define CLI_GDAL_HAS_INT64 (GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 5, 0))
/* In older releases, int8 is Byte with a PIXELTYPE of SIGNEDBYTE. */
#define CLI_GDAL_HAS_INT8 (GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 7, 0))

/* Each thread calls this before it uses GDAL. Further calls do no harm. */
void cli_gdal_start(void);

/*
 * Fails if `is_ok` is false, or if GDAL has reported an error since the last check. If GDAL names
 * no cause, the message is "GDAL cannot " and `action`. The caller adds the file's name.
 */
clplace_status cli_gdal_require(bool is_ok, const char *action);

/* The same, but an error that GDAL recovered from is only a warning, unless it shows a cut-off
 * file. */
clplace_status cli_gdal_require_leniently(bool is_ok, const char *action);

/* These two are for calls that read a file's description, and need no `action`. */
clplace_status cli_gdal_check(bool is_ok);
clplace_status cli_gdal_check_leniently(bool is_ok);

/* Pictures are finished at the same time, and the input's dataset serves one thread at a time. */
void cli_gdal_lock_input(void);
void cli_gdal_unlock_input(void);

/* Drops what GDAL has reported since the last check. */
void cli_gdal_forget_errors(void);

/* Closes *dataset unless it is NULL, and makes it NULL. Much of the writing happens only now. */
clplace_status cli_gdal_close(GDALDatasetH *dataset);

/* Closes a dataset that was only read or is being thrown away, and ignores errors. */
void cli_gdal_discard(GDALDatasetH *dataset);

/* Returns GDT_Unknown if this release of GDAL lacks the type. */
GDALDataType cli_gdal_type(clplace_type type);

/* Returns 0 for a type that cannot be filtered. */
clplace_type cli_type_of_gdal(GDALDataType type);

bool cli_gdal_is_driver(GDALDriverH driver, const char *name);

/* The plan's creation options, the last of each key, as a list to CSLDestroy(). */
char **cli_gdal_options(const cli_sink_plan *plan);

/* Adds an option to a list that lacks it, and returns the list. */
char **cli_gdal_with_default(char **options, const char *key, const char *value);

/* The same for a list of names. */
char **cli_gdal_with_name(char **names, const char *name);

/* Sets the last two of a block's `rank` extents. */
void cli_gdal_block(GDALDatasetH dataset, int rank, int64_t *block);

/* Whether there are several bands, and each block holds them all. */
bool cli_gdal_is_interleaved(GDALDatasetH dataset);

/* A rectangle of a dataset. */
typedef struct cli_window {
    int x, y, width, height;
} cli_window;

/* The last two axes of a box. */
cli_window cli_window_of(const cli_box *box, int rank);

clplace_status cli_gdal_transfer(GDALRasterBandH band, GDALRWFlag direction, cli_window window,
                                 GDALDataType type, void *cells);

#endif
