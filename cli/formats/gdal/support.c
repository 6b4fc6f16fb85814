#include "formats/gdal/support.h"

#include "formats/staged_paths.h"
#include "message.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

/* GDAL's own default is a twentieth of the machine's memory, which a large file would fill. */
#define CACHE_BYTES ((GIntBig)64 << 20)

typedef void (*tiff_handler_fn)(const char *module, const char *format, va_list values);

typedef struct pending_error {
    char message[CLP_MESSAGE_SIZE]; /* the first; the later ones follow from it */
    bool is_cut_off;
} pending_error;

/* One file is read while another is written, so each thread of ours has errors of its own. */
static _Thread_local bool is_our_thread;
static _Thread_local pending_error own_error;
/* Some drivers give the cause of a failure only as a warning. */
static _Thread_local char last_warning[CLP_MESSAGE_SIZE];

/* GDAL reports from its worker threads too. */
static pthread_mutex_t error_lock = PTHREAD_MUTEX_INITIALIZER;
static pending_error workers_error;

/* libtiff goes on without a tag or a page that it cannot read, and says so only in these words. */
static bool shows_cut_off_file(const char *message)
{
    static const char *const signs[] = {"IO error during reading", "Can not read TIFF directory",
                                        "Failed to read directory", "Error fetching directory"};
    for (size_t i = 0; i < CLP_COUNT(signs); i++) {
        if (strstr(message, signs[i]))
            return true;
    }
    return false;
}

static bool is_idle_warning(const char *text)
{
    /* The driver of .img also converts each nodata that it reads to an integer, and drops that. */
    return STARTS_WITH(text, "NaN converted to INT_MAX") ||
           /* GDAL 3.10 looks up the name of a GRIB quantity whose category is "missing". */
           (STARTS_WITH(text, "Cannot find grib2_table_4_2_") && strstr(text, "_255.csv"));
}

static void CPL_STDCALL on_error(CPLErr level, CPLErrorNum number, const char *text)
{
    (void)number;
    if (level == CE_Debug) {
        cli_message("%s", text); /* only with CPL_DEBUG */
        return;
    }
    if (level == CE_Warning && is_idle_warning(text))
        return;
    char message[CLP_MESSAGE_SIZE];
    (void)snprintf(message, sizeof message, "%s", text);
    cli_staged_paths_hide(message);
    const bool cut_off = shows_cut_off_file(message);
    if (!cut_off && (level == CE_Warning || STARTS_WITH(message, "PROJ"))) {
        memcpy(last_warning, message, sizeof message);
        cli_warn("%s", message);
        return;
    }
    pthread_mutex_lock(&error_lock);
    pending_error *pending = is_our_thread ? &own_error : &workers_error;
    if (!*pending->message)
        (void)snprintf(pending->message, sizeof pending->message, "%s", message);
    pending->is_cut_off |= cut_off;
    pthread_mutex_unlock(&error_lock);
}

__attribute__((format(printf, 2, 0))) static void on_tiff_error(const char *module,
                                                                const char *format, va_list values)
{
    (void)module;
    CPLErrorV(CE_Failure, CPLE_FileIO, format, values);
}

/*
 * Newer releases of GDAL take libtiff's errors file by file. The cause of a failed write still goes
 * to libtiff's own handler, which would print it.
 */
static void take_tiff_errors(void)
{
    const void *address = dlsym(RTLD_DEFAULT, "TIFFSetErrorHandler");
    if (!address)
        return;
    tiff_handler_fn (*set_handler)(tiff_handler_fn) = NULL;
    memcpy((void *)&set_handler, (const void *)&address, sizeof address);
    (void)set_handler(on_tiff_error);
}

static void start(void)
{
    (void)CPLSetErrorHandler(on_error);
    take_tiff_errors();
    CPLSetConfigOption("GDAL_TIFF_INTERNAL_MASK", "YES");
    /* GDAL would write a file beside the input. */
    CPLSetConfigOption("CPL_VSIL_GZIP_WRITE_PROPERTIES", "NO");
    /* libjpeg would fill the rest of a cut-off picture with grey. */
    if (!CPLGetConfigOption("GDAL_ERROR_ON_LIBJPEG_WARNING", NULL))
        CPLSetConfigOption("GDAL_ERROR_ON_LIBJPEG_WARNING", "YES");
    if (!CPLGetConfigOption("GDAL_CACHEMAX", NULL))
        GDALSetCacheMax64(CACHE_BYTES);
    GDALAllRegister();
    cli_gdal_forget_errors(); /* a plugin that does not load matters only once it is needed */
}

void cli_gdal_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    is_our_thread = true;
    pthread_once(&once, start);
}

/* Moves the pending error into `message`, and tells whether the file is cut off. */
static bool take_error(char message[CLP_MESSAGE_SIZE])
{
    pthread_mutex_lock(&error_lock);
    pending_error *pending = *own_error.message ? &own_error : &workers_error;
    memcpy(message, pending->message, sizeof pending->message);
    const bool was_cut_off = pending->is_cut_off;
    *pending = (pending_error){.is_cut_off = false};
    pthread_mutex_unlock(&error_lock);
    return was_cut_off;
}

static clplace_status check(bool is_ok, bool is_lenient, const char *action)
{
    char message[CLP_MESSAGE_SIZE];
    const bool has_warned = *last_warning != '\0';
    clplace_status status = CLPLACE_OK;
    if (take_error(message))
        status = cli_fail("the file is cut off: %s", message);
    else if (*message && (!is_ok || !is_lenient))
        status = cli_fail("%s", message);
    else if (!is_ok)
        status = cli_fail("GDAL cannot %s%s%s", action, has_warned ? ": " : "", last_warning);
    else if (*message)
        cli_warn("%s", message);
    *last_warning = '\0';
    return status;
}

clplace_status cli_gdal_require(bool is_ok, const char *action)
{
    return check(is_ok, false, action);
}

clplace_status cli_gdal_require_leniently(bool is_ok, const char *action)
{
    return check(is_ok, true, action);
}

clplace_status cli_gdal_check(bool is_ok)
{
    return check(is_ok, false, "read its description");
}

clplace_status cli_gdal_check_leniently(bool is_ok)
{
    return check(is_ok, true, "read its description");
}

static pthread_mutex_t input_lock = PTHREAD_MUTEX_INITIALIZER;

void cli_gdal_lock_input(void)
{
    pthread_mutex_lock(&input_lock);
}

void cli_gdal_unlock_input(void)
{
    pthread_mutex_unlock(&input_lock);
}

void cli_gdal_forget_errors(void)
{
    char message[CLP_MESSAGE_SIZE];
    (void)take_error(message);
    *last_warning = '\0';
}

clplace_status cli_gdal_close(GDALDatasetH *dataset)
{
    if (*dataset)
        (void)GDALClose(*dataset); /* has no result before GDAL 3.7; on_error() hears of failures */
    *dataset = NULL;
    return cli_gdal_check(true);
}

void cli_gdal_discard(GDALDatasetH *dataset)
{
    if (*dataset)
        (void)GDALClose(*dataset);
    *dataset = NULL;
    cli_gdal_forget_errors();
}

static const struct {
    clplace_type ours;
    GDALDataType theirs;
} types[] = {
    {CLPLACE_UINT8, GDT_Byte},      {CLPLACE_INT16, GDT_Int16},   {CLPLACE_UINT16, GDT_UInt16},
    {CLPLACE_INT32, GDT_Int32},     {CLPLACE_UINT32, GDT_UInt32}, {CLPLACE_FLOAT32, GDT_Float32},
    {CLPLACE_FLOAT64, GDT_Float64},
#if CLI_GDAL_HAS_INT64
    {CLPLACE_INT64, GDT_Int64},     {CLPLACE_UINT64, GDT_UInt64},
#endif
#if CLI_GDAL_HAS_INT8
    {CLPLACE_INT8, GDT_Int8},
#else
    {CLPLACE_INT8, GDT_Byte},
#endif
};

GDALDataType cli_gdal_type(clplace_type type)
{
    for (size_t i = 0; i < CLP_COUNT(types); i++) {
        if (types[i].ours == type)
            return types[i].theirs;
    }
    return GDT_Unknown;
}

clplace_type cli_type_of_gdal(GDALDataType type)
{
    for (size_t i = 0; i < CLP_COUNT(types); i++) {
        if (types[i].theirs == type)
            return types[i].ours;
    }
    /* GDAL 3.11 added Float16, which earlier releases widen by themselves. */
    const bool is_half = GDALDataTypeIsFloating(type) && GDALGetDataTypeSizeBytes(type) == 2;
    return is_half ? CLPLACE_FLOAT32 : (clplace_type)0;
}

bool cli_gdal_is_driver(GDALDriverH driver, const char *name)
{
    return driver && EQUAL(GDALGetDriverShortName(driver), name);
}

char **cli_gdal_options(const cli_sink_plan *plan)
{
    char **list = NULL;
    for (const char *const *option = plan->options; *option; option++) {
        char *key = NULL;
        const char *value = CPLParseNameValue(*option, &key);
        list = CSLSetNameValue(list, key, value);
        CPLFree(key);
    }
    return list;
}

char **cli_gdal_with_default(char **options, const char *key, const char *value)
{
    return CSLFetchNameValue(options, key) ? options : CSLSetNameValue(options, key, value);
}

char **cli_gdal_with_name(char **names, const char *name)
{
    return CSLFindStringCaseSensitive(names, name) < 0 ? CSLAddString(names, name) : names;
}

void cli_gdal_block(GDALDatasetH dataset, int rank, int64_t *block)
{
    int width = 0;
    int height = 0;
    GDALGetBlockSize(GDALGetRasterBand(dataset, 1), &width, &height);
    block[rank - 2] = height;
    block[rank - 1] = width;
}

bool cli_gdal_is_interleaved(GDALDatasetH dataset)
{
    const char *interleave = GDALGetMetadataItem(dataset, "INTERLEAVE", "IMAGE_STRUCTURE");
    return GDALGetRasterCount(dataset) > 1 && interleave && EQUAL(interleave, "PIXEL");
}

cli_window cli_window_of(const cli_box *box, int rank)
{
    return (cli_window){(int)box->start[rank - 1], (int)box->start[rank - 2],
                        (int)box->extent[rank - 1], (int)box->extent[rank - 2]};
}

clplace_status cli_gdal_transfer(GDALRasterBandH band, GDALRWFlag direction, cli_window window,
                                 GDALDataType type, void *cells)
{
    return cli_gdal_require(GDALRasterIO(band, direction, window.x, window.y, window.width,
                                         window.height, cells, window.width, window.height, type, 0,
                                         0) == CE_None,
                            direction == GF_Read ? "read the cells" : "write the cells");
}
