#include "formats/gdal/text_grid.h"

#include "base/text.h"
#include "base/type.h"
#include "formats/gdal/ascii_grid.h"
#include "formats/gdal/gdal_format.h"
#include "formats/gdal/point_grid.h"
#include "formats/gdal/point_table.h"
#include "formats/gdal/source.h"
#include "message.h"

#include <cpl_minixml.h>
#include <math.h>
#include <ogr_srs_api.h>

enum {
    HEAD_SIZE = 8192 /* This leaves room for titles and comments above a table. */
};

/* A file that is read through GDAL's virtual file systems. */
typedef struct text_file {
    const char *path;
    VSILFILE *handle;
    bool is_damaged;
} text_file;

/* GDAL's own reader of points unpacks a .gz without being told to. */
static VSILFILE *open_file(const char *path)
{
    const bool is_packed =
        clp_text_matches(cli_path_extension(path), "gz") && !STARTS_WITH(path, "/vsi");
    return VSIFOpenL(is_packed ? CPLSPrintf("/vsigzip/%s", path) : path, "rb");
}

static bool is_esri(cli_words *words)
{
    return cli_words_next(words) && cli_starts_esri_grid(words->word);
}

/* A table's header may start with east or north too, but has no colon after it. */
static bool is_grass(cli_words *words)
{
    return cli_words_next(words) && cli_starts_grass_grid(words->word) &&
           (strchr(words->word, ':') || (cli_words_next(words) && *words->word == ':'));
}

static bool head_is(bool (*test)(cli_words *), char *head, size_t size)
{
    FILE *file = fmemopen(head, size, "r");
    if (!file)
        return false;
    cli_words words;
    bool is_it = false;
    if (cli_words_open(&words, file) == CLPLACE_OK) {
        is_it = test(&words);
        cli_words_close(&words);
    }
    (void)fclose(file);
    return is_it;
}

/* Other formats have lines of numbers too. What GDAL would take for points must be checked. */
static bool is_point_table(const char *path, char *head, size_t size)
{
    static const char *const extensions[] = {"csv", "tsv", "xyz"};
    const char *extension = cli_path_extension(path);
    const bool is_named_so = clp_text_find(extension, extensions, CLP_COUNT(extensions)) >= 0;
    GDALDriverH driver = GDALIdentifyDriverEx(path, GDAL_OF_RASTER, NULL, NULL);
    /* The header dem.hdr of another raster makes GDAL take dem.csv for raw cells. */
    if (cli_gdal_is_driver(driver, "ENVI") || cli_gdal_is_driver(driver, "EHdr"))
        return clp_text_matches(extension, "csv") ||
               ((is_named_so || clp_text_matches(extension, "txt")) &&
                head_is(cli_starts_point_table, head, size));
    if (driver)
        return cli_gdal_is_driver(driver, "XYZ");
    return is_named_so || head_is(cli_starts_point_table, head, size);
}

static size_t read_head(const char *path, char head[HEAD_SIZE])
{
    VSILFILE *file = open_file(path);
    const size_t size = file ? VSIFReadL(head, 1, HEAD_SIZE, file) : 0;
    if (file)
        (void)VSIFCloseL(file);
    return size;
}

static cli_text_kind find_kind(const char *path)
{
    char head[HEAD_SIZE];
    const size_t size = read_head(path, head);
    /* Even UTF-16 has no three zeros in a row, and nearly every binary format has. */
    if (size == 0 || memmem(head, size, "\0\0\0", 3))
        return CLI_TEXT_NONE;
    if (head_is(is_esri, head, size))
        return CLI_TEXT_ESRI;
    if (head_is(is_grass, head, size))
        return CLI_TEXT_GRASS;
    return is_point_table(path, head, size) ? CLI_TEXT_POINTS : CLI_TEXT_NONE;
}

cli_text_kind cli_text_grid_kind(const char *path)
{
    cli_gdal_start();
    CPLPushErrorHandler(CPLQuietErrorHandler); /* Reading it will say what is wrong. */
    const cli_text_kind kind = find_kind(path);
    CPLPopErrorHandler();
    return kind;
}

cli_text_kind cli_text_source_kind(const cli_source *source)
{
    return source->format == &cli_gdal_format ? ((const cli_gdal_source *)source)->text_kind
                                              : CLI_TEXT_NONE;
}

bool cli_text_grid_has_other_columns(const cli_source *source)
{
    char head[HEAD_SIZE];
    return cli_text_source_kind(source) == CLI_TEXT_POINTS &&
           head_is(cli_starts_wide_point_table, head, read_head(source->path, head));
}

/*
 * A member of a tar file that is cut off just ends early, but is still listed with its full size.
 * To learn that of a gzip file would mean to unpack it again, and it reports an error anyway.
 */
static bool ends_early(const text_file *file)
{
    VSIStatBufL facts;
    return STARTS_WITH(file->path, "/vsi") && !STARTS_WITH(file->path, "/vsigzip/") &&
           VSIStatL(file->path, &facts) == 0 &&
           VSIFTellL(file->handle) < (vsi_l_offset)facts.st_size;
}

static ssize_t read_from_gdal(void *user, char *bytes, size_t size)
{
    text_file *file = user;
    CPLPushErrorHandler(CPLQuietErrorHandler);
    CPLErrorReset();
    const size_t count = VSIFReadL(bytes, 1, size, file->handle);
    file->is_damaged |= CPLGetLastErrorType() >= CE_Failure || (count < size && ends_early(file));
    CPLPopErrorHandler();
    return file->is_damaged ? 0 : (ssize_t)count;
}

static ssize_t write_to_gdal(void *file, const char *bytes, size_t size)
{
    return (ssize_t)VSIFWriteL(bytes, 1, size, file);
}

static clplace_status copy_text(FILE *text, cli_text_kind kind, FILE *copy, cli_text_cells *cells)
{
    cli_words words;
    CLP_TRY(cli_words_open(&words, text));
    const clplace_status status =
        kind == CLI_TEXT_POINTS ? cli_point_grid_copy(&words, copy, cells)
                                : cli_ascii_grid_copy(&words, kind == CLI_TEXT_GRASS, copy, cells);
    cli_words_close(&words);
    return status == CLPLACE_OK && (fflush(copy) != 0 || ferror(copy)) ? clp_fail_host_memory()
                                                                       : status;
}

static clplace_status copy_stream(text_file *from, cli_text_kind kind, VSILFILE *to,
                                  cli_text_cells *cells)
{
    FILE *text = fopencookie(from, "r", (cookie_io_functions_t){.read = read_from_gdal});
    FILE *copy = fopencookie(to, "w", (cookie_io_functions_t){.write = write_to_gdal});
    const clplace_status status =
        text && copy ? copy_text(text, kind, copy, cells) : clp_fail_host_memory();
    if (copy)
        (void)fclose(copy);
    if (text)
        (void)fclose(text);
    return from->is_damaged ? cli_fail("the file or its archive is cut off or damaged") : status;
}

static clplace_status copy_file(const char *path, cli_text_kind kind, const char *copy_path,
                                cli_text_cells *cells)
{
    text_file from = {path, open_file(path), false};
    if (!from.handle)
        return cli_fail_errno();
    VSILFILE *to = VSIFOpenL(copy_path, "wb");
    const clplace_status status = to ? copy_stream(&from, kind, to, cells) : clp_fail_host_memory();
    if (to)
        (void)VSIFCloseL(to); /* It is in memory, with nothing left to flush. */
    (void)VSIFCloseL(from.handle);
    return status;
}

clplace_status cli_text_copy_sidecar(const char *stem, const char *suffix, const char *copy_stem)
{
    char from[PATH_MAX + 16] = "";
    char to[128] = "";
    clp_text_append(from, sizeof from, "%s%s", stem, suffix);
    clp_text_append(to, sizeof to, "%s%s", copy_stem, suffix);
    (void)CPLStrlwr(to + strlen(copy_stem));
    VSIStatBufL facts;
    return VSIStatL(from, &facts) == 0 ? cli_gdal_check(CPLCopyFile(to, from) == 0) : CLPLACE_OK;
}

static clplace_status copy_sidecars(const char *path, cli_text_kind kind, const char *copy_path)
{
    char stem[PATH_MAX] = "";
    char copy_stem[128] = "";
    clp_text_append(stem, sizeof stem, "%.*s", (int)cli_path_stem_length(path), path);
    clp_text_append(copy_stem, sizeof copy_stem, "%.*s", (int)cli_path_stem_length(copy_path),
                    copy_path);
    if (cli_text_kind_reads_prj(kind)) {
        CLP_TRY(cli_text_copy_sidecar(stem, ".PRJ", copy_stem));
        CLP_TRY(cli_text_copy_sidecar(stem, ".prj", copy_stem));
    }
    CLP_TRY(cli_text_copy_sidecar(path, ".aux.xml", copy_path));
    return cli_text_copy_sidecar(path, ".msk", copy_path);
}

static clplace_status write_prj(const char *copy_path, const char *crs)
{
    VSILFILE *file = VSIFOpenL(CPLResetExtension(copy_path, "prj"), "wb");
    const bool is_written = file && VSIFWriteL(crs, strlen(crs), 1, file) == 1;
    if (file)
        (void)VSIFCloseL(file); /* It is in memory, with nothing left to flush. */
    return is_written ? CLPLACE_OK : clp_fail_host_memory();
}

/* A sidecar may hold a code or any WKT, but a .prj is read only in the first version of WKT. */
static clplace_status convert_to_prj(const char *copy_path, const char *text)
{
    OGRSpatialReferenceH crs = OSRNewSpatialReference(NULL);
    char *wkt = NULL;
    char *rest = (char *)text;
    CPLPushErrorHandler(CPLQuietErrorHandler);
    const bool is_read =
        (STARTS_WITH_CI(text, "EPSG:") ? OSRSetFromUserInput(crs, text)
                                       : OSRImportFromWkt(crs, &rest)) == OGRERR_NONE &&
        OSRExportToWktEx(crs, &wkt, (const char *[]){"FORMAT=WKT1", NULL}) == OGRERR_NONE;
    CPLPopErrorHandler();
    if (!is_read)
        cli_warn(
            "the coordinate system in its .aux.xml is left out, since it has no form in WKT 1");
    const clplace_status status = is_read ? write_prj(copy_path, wkt) : CLPLACE_OK;
    CPLFree(wkt);
    OSRRelease(crs);
    return status;
}

/*
 * A table has its nodata and its coordinate system in an .aux.xml, where the driver that reads the
 * copy does not look for them.
 */
static clplace_status read_table_sidecar(const char *copy_path, double *nodata)
{
    CPLPushErrorHandler(CPLQuietErrorHandler);
    CPLXMLNode *sidecar = CPLParseXMLFile(CPLSPrintf("%s.aux.xml", copy_path));
    CPLPopErrorHandler();
    CPLErrorReset();
    const char *word = CPLGetXMLValue(sidecar, "=PAMDataset.PAMRasterBand.NoDataValue", "");
    if (!cli_text_to_number(word, nodata))
        *nodata = NAN;
    const char *crs = CPLGetXMLValue(sidecar, "=PAMDataset.SRS", "");
    const clplace_status status = *crs ? convert_to_prj(copy_path, crs) : CLPLACE_OK;
    CPLDestroyXMLNode(sidecar);
    return status;
}

clplace_status cli_text_grid_open(const char *path, cli_text_kind kind, cli_source **source)
{
    CLP_TRY(cli_gdal_source_new(path, source));
    cli_gdal_source *gdal = (cli_gdal_source *)*source;
    gdal->text_kind = kind;
    clp_text_append(gdal->memory_folder, sizeof gdal->memory_folder, "/vsimem/%p", (void *)gdal);
    char copy_path[128] = "";
    clp_text_append(copy_path, sizeof copy_path, "%s/grid.asc", gdal->memory_folder);

    cli_text_cells cells = {0};
    CLP_TRY(copy_file(path, kind, copy_path, &cells));
    CLP_TRY(copy_sidecars(path, kind, copy_path));
    double nodata = NAN;
    if (kind == CLI_TEXT_POINTS)
        CLP_TRY(read_table_sidecar(copy_path, &nodata));
    const char *const options[] = {cli_text_cells_type(&cells), NULL};
    CLP_TRY(cli_gdal_source_attach(gdal, copy_path, options));
    cli_raster *raster = &gdal->base.raster;
    raster->is_text = true;
    gdal->text_range[0] = cells.lowest;
    gdal->text_range[1] = cells.highest;
    if (!isnan(nodata) &&
        (clp_type_is_float(raster->type) || clp_number_fits(nodata, raster->type))) {
        raster->bands->declared = cli_number_of(nodata);
        cli_raster_set_nodata(raster, raster->bands->declared);
    }
    if (cells.has_missing && !raster->bands->nodata.is_set)
        raster->bands->nodata = cli_number_of(NAN);
    return CLPLACE_OK;
}

bool cli_text_grid_open_header(const char *path, cli_source **source)
{
    if (cli_text_grid_kind(path) == CLI_TEXT_NONE ||
        cli_gdal_source_new(path, source) != CLPLACE_OK)
        return false;
    if (cli_gdal_source_attach((cli_gdal_source *)*source, path, NULL) == CLPLACE_OK) {
        cli_raster *raster = &(*source)->raster;
        raster->is_text = true;
        /* GDAL narrows the whole numbers of a table, which would set it apart from sound tiles. */
        raster->type = clp_type_is_float(raster->type) ? raster->type : CLPLACE_INT32;
        return true;
    }
    cli_source_close(*source);
    *source = NULL;
    return false;
}
