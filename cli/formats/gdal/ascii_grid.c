#include "formats/gdal/ascii_grid.h"

#include "base/number.h"
#include "base/text.h"
#include "formats/gdal/decimal_marks.h"
#include "formats/gdal/members.h"
#include "formats/gdal/source.h"
#include "formats/words.h"
#include "message.h"

#include <math.h>
#include <stdlib.h>

enum key {
    NCOLS,
    NROWS,
    XLLCORNER,
    XLLCENTER,
    YLLCORNER,
    YLLCENTER,
    CELLSIZE,
    DX,
    DY,
    NODATA_VALUE,
    KEY_COUNT
};

static const char *const keys[KEY_COUNT] = {"ncols",     "nrows",       "xllcorner", "xllcenter",
                                            "yllcorner", "yllcenter",   "cellsize",  "dx",
                                            "dy",        "nodata_value"};

typedef struct grid {
    cli_words words;
    FILE *plain; /* receives the copy */
    bool has[KEY_COUNT];
    double header[KEY_COUNT];
    cli_marks marks;
    bool has_fractions;
    bool exceeds_int32;
    bool exceeds_float32;
} grid;

bool cli_ascii_grid_reads(const unsigned char head[CLI_PROBE_SIZE])
{
    FILE *file = fmemopen((void *)head, CLI_PROBE_SIZE, "r");
    if (!file)
        return false;
    cli_words words;
    bool is_grid = false;
    if (cli_words_open(&words, file) == CLPLACE_OK) {
        is_grid = cli_words_next(&words) && clp_text_find(words.word, keys, KEY_COUNT) >= 0;
        cli_words_close(&words);
    }
    (void)fclose(file);
    return is_grid;
}

static FILE *open_text(const char *path)
{
    cli_gdal_start();
    return STARTS_WITH(path, "/vsi") ? cli_gdal_member_open(path) : fopen(path, "rbe");
}

bool cli_is_ascii_grid(const char *path)
{
    unsigned char head[CLI_PROBE_SIZE] = {0};
    FILE *file = open_text(path);
    const bool is_grid =
        file && fread(head, 1, sizeof head, file) > 0 && cli_ascii_grid_reads(head);
    if (file)
        (void)fclose(file);
    return is_grid;
}

static void use_decimal_point(char *word)
{
    char *comma = strchr(word, ',');
    if (comma)
        *comma = '.';
}

/* Reads the current word, with a decimal point or comma. */
static clplace_status read_number(const cli_words *words, double *value)
{
    char text[sizeof words->word];
    memcpy(text, words->word, strlen(words->word) + 1);
    use_decimal_point(text);
    char *end;
    *value = strtod(text, &end);
    if (end == text || *end || strpbrk(text, "xX"))
        return cli_fail("line %ld: '%.40s' is not a number", words->line, words->word);
    return CLPLACE_OK;
}

/* Notes what the current word, a cell or the nodata, asks of the grid's type. */
static void note_value(grid *text, double value)
{
    const bool is_integer = !strpbrk(text->words.word, ".,eEnN");
    text->has_fractions = text->has_fractions || !is_integer;
    text->exceeds_int32 =
        text->exceeds_int32 || (is_integer && !clp_number_fits(value, CLPLACE_INT32));
    text->exceeds_float32 = text->exceeds_float32 || !clp_number_fits(value, CLPLACE_FLOAT32);
}

/* The type is the one that GDAL would choose, unless that would wrap or clamp a value. */
static const char *type_option(const grid *text)
{
    if (text->exceeds_float32 || (text->exceeds_int32 && !text->has_fractions))
        return "DATATYPE=Float64";
    return text->has_fractions ? "DATATYPE=Float32" : "DATATYPE=Int32";
}

/* Leaves the first cell as the current word. */
static clplace_status read_header(grid *text)
{
    cli_words *words = &text->words;
    while (cli_words_next(words)) {
        const int key = clp_text_find(words->word, keys, KEY_COUNT);
        if (key < 0)
            break;
        if (text->has[key])
            return cli_fail("line %ld: %s is given twice", words->line, keys[key]);
        const long line = words->line;
        if (!cli_words_next(words) || words->line != line)
            return cli_fail("line %ld: %s has no value", line, keys[key]);
        CLP_TRY(read_number(words, &text->header[key]));
        CLP_TRY(cli_marks_add_header(&text->marks, words));
        text->has[key] = true;
        if (key == NODATA_VALUE)
            note_value(text, text->header[key]);
    }
    return CLPLACE_OK;
}

static clplace_status check_header(const grid *text)
{
    const bool *has = text->has;
    for (int key = NCOLS; key <= NROWS; key++) {
        if (text->header[key] < 1 || !clp_number_fits(text->header[key], CLPLACE_INT32))
            return cli_fail("its header needs %s, a whole number from 1 to %d", keys[key], INT_MAX);
    }
    if (!(has[XLLCORNER] && has[YLLCORNER]) && !(has[XLLCENTER] && has[YLLCENTER]))
        return cli_fail("its header needs xllcorner and yllcorner, or xllcenter and yllcenter");
    if (!has[CELLSIZE] && !(has[DX] && has[DY]))
        return cli_fail("its header needs cellsize, or dx and dy");
    return CLPLACE_OK;
}

static clplace_status copy_cell(grid *text)
{
    double value = 0;
    CLP_TRY(read_number(&text->words, &value));
    CLP_TRY(cli_marks_add_cell(&text->marks, &text->words));
    note_value(text, value);
    use_decimal_point(text->words.word);
    /* Write errors are found when the stream is closed. */
    if (isfinite(value))
        (void)fprintf(text->plain, "%s\n", text->words.word);
    else
        (void)fprintf(text->plain, "%g\n", isnan(value) ? NAN : value);
    return CLPLACE_OK;
}

static clplace_status copy_text(grid *text)
{
    CLP_TRY(read_header(text));
    double first = 0;
    if (*text->words.word)
        CLP_TRY(
            read_number(&text->words, &first)); /* a misspelt key is named before it is missed */
    CLP_TRY(check_header(text));
    for (int key = 0; key < KEY_COUNT; key++) {
        if (text->has[key])
            (void)fprintf(text->plain, "%s %.17g\n", keys[key], text->header[key]);
    }
    /* GDAL would take a line that starts with a letter, as "nan" does, for more of the header. */
    if (!isfinite(first) && !(first < 0))
        (void)fputc('+', text->plain);

    const double expected = text->header[NCOLS] * text->header[NROWS];
    int64_t count = 0;
    for (bool has_word = *text->words.word; has_word;
         has_word = cli_words_next(&text->words), count++)
        CLP_TRY(copy_cell(text));
    if ((double)count != expected)
        return cli_fail("%sits header claims %.0f rows of %.0f cells, and it holds %.0f cells",
                        (double)count < expected ? "the file is cut off: " : "",
                        text->header[NROWS], text->header[NCOLS], (double)count);
    return cli_marks_finish(&text->marks);
}

static ssize_t write_to_gdal(void *file, const char *bytes, size_t size)
{
    return (ssize_t)VSIFWriteL(bytes, 1, size, file);
}

static clplace_status copy_stream(grid *text, FILE *file, VSILFILE *copy)
{
    text->plain = fopencookie(copy, "w", (cookie_io_functions_t){.write = write_to_gdal});
    if (!text->plain)
        return clp_fail_host_memory();
    clplace_status status = cli_words_open(&text->words, file);
    if (status == CLPLACE_OK) {
        status = copy_text(text);
        cli_words_close(&text->words);
    }
    const bool has_failed = ferror(text->plain);
    if (fclose(text->plain) != 0 || has_failed)
        return clp_fail_host_memory();
    return ferror(file) ? cli_fail("%s", strerror(EIO)) : status;
}

static clplace_status copy_file(grid *text, const char *path, const char *copy_path)
{
    FILE *file = open_text(path);
    if (!file)
        return cli_fail_errno();
    VSILFILE *copy = VSIFOpenL(copy_path, "wb");
    const clplace_status status = copy ? copy_stream(text, file, copy) : clp_fail_host_memory();
    if (copy)
        (void)VSIFCloseL(copy); /* it is in memory, with nothing left to flush */
    (void)fclose(file);
    return status;
}

/* Puts the file named by the first `length` bytes of `path` and `suffix` beside the copy. */
static clplace_status copy_sidecar(const char *path, size_t length, const char *suffix,
                                   const char *folder, const char *name)
{
    char from[PATH_MAX + 16] = "";
    char to[128] = "";
    clp_text_append(from, sizeof from, "%.*s%s", (int)length, path, suffix);
    clp_text_append(to, sizeof to, "%s/%s", folder, name);
    VSIStatBufL facts;
    return cli_gdal_check(VSIStatL(from, &facts) != 0 || CPLCopyFile(to, from) == 0);
}

clplace_status cli_ascii_grid_open(const char *path, cli_source **source)
{
    CLP_TRY(cli_gdal_source_new(path, source));
    cli_gdal_source *gdal = (cli_gdal_source *)*source;
    char *folder = gdal->memory_folder;
    clp_text_append(folder, sizeof gdal->memory_folder, "/vsimem/%p", (void *)gdal);
    char copy_path[128] = "";
    clp_text_append(copy_path, sizeof copy_path, "%s/grid.asc", folder);

    grid text = {.plain = NULL};
    CLP_TRY(copy_file(&text, path, copy_path));
    const size_t stem = cli_path_stem_length(path);
    CLP_TRY(copy_sidecar(path, stem, ".PRJ", folder, "grid.prj"));
    CLP_TRY(copy_sidecar(path, stem, ".prj", folder, "grid.prj"));
    CLP_TRY(copy_sidecar(path, strlen(path), ".aux.xml", folder, "grid.asc.aux.xml"));
    CLP_TRY(copy_sidecar(path, strlen(path), ".msk", folder, "grid.asc.msk"));
    const char *const options[] = {type_option(&text), NULL};
    gdal->base.raster.is_text = true;
    return cli_gdal_source_attach(gdal, copy_path, options);
}
