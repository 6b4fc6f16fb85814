/*
 * Grids in text, as editors and spreadsheets save them, also in archives. GDAL's readers know no
 * byte-order mark or quotes, take most words for 0, and ignore values past the last row. So the
 * text is checked here, and GDAL gets a plain Esri grid in memory, with NaN for each missing cell.
 */
#ifndef CLI_FORMATS_GDAL_TEXT_GRID_H
#define CLI_FORMATS_GDAL_TEXT_GRID_H

#include "formats/format.h"

typedef enum cli_text_kind {
    CLI_TEXT_NONE,
    CLI_TEXT_ESRI,
    CLI_TEXT_GRASS,
    CLI_TEXT_POINTS /* XYZ or CSV */
} cli_text_kind;

/* The file's start decides. */
cli_text_kind cli_text_grid_kind(const char *path);

/* The kind that cli_text_grid_open() was given, or none for any other source. */
cli_text_kind cli_text_source_kind(const cli_source *source);

/* Whether the source is a table with more columns than x, y and z. */
bool cli_text_grid_has_other_columns(const cli_source *source);

static inline bool cli_text_kind_reads_prj(cli_text_kind kind)
{
    return kind == CLI_TEXT_ESRI || kind == CLI_TEXT_GRASS;
}

/* The source belongs to cli_gdal_format. After a failure too, one that is not NULL is closed. */
clplace_status cli_text_grid_open(const char *path, cli_text_kind kind, cli_source **source);

/* Has GDAL open a text grid unchecked, to learn where it lies. Returns whether there is a source.
 */
bool cli_text_grid_open_header(const char *path, cli_source **source);

/* Copies the file `stem` + `suffix`, if there is one, to `copy_stem` + `suffix` in lower case. */
clplace_status cli_text_copy_sidecar(const char *stem, const char *suffix, const char *copy_stem);

#endif
