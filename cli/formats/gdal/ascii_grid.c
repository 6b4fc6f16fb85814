#include "formats/gdal/ascii_grid.h"

#include "base/number.h"
#include "base/text.h"
#include "message.h"

#include <ctype.h>
#include <limits.h>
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
    ESRI_KEY_COUNT,
    EAST = ESRI_KEY_COUNT,
    NORTH,
    TYPE,
    MULTIPLIER,
    PROJ,
    ZONE,
    KEY_COUNT
};

enum {
    NAME_SIZE = 32
};

static const char *const esri_keys[KEY_COUNT] = {
    "ncols",     "nrows",    "xllcorner", "xllcenter", "yllcorner",
    "yllcenter", "cellsize", "dx",        "dy",        "nodata_value"};

static const char *const grass_keys[KEY_COUNT] = {
    [NCOLS] = "cols",      [NROWS] = "rows",        [XLLCORNER] = "west",
    [YLLCORNER] = "south", [NODATA_VALUE] = "null", [EAST] = "east",
    [NORTH] = "north",     [TYPE] = "type",         [MULTIPLIER] = "multiplier",
    [PROJ] = "proj",       [ZONE] = "zone"};

typedef struct grid {
    cli_words *words;
    bool is_grass;
    FILE *copy;
    cli_text_cells *cells;
    bool has[KEY_COUNT];
    double header[KEY_COUNT];
    char null_word[NAME_SIZE]; /* A GRASS header may name any word for a missing cell. */
} grid;

static const char *const *keys_of(bool is_grass)
{
    return is_grass ? grass_keys : esri_keys;
}

/* Returns -1 for a word that is no key. In GRASS, a colon and the value may follow at once. */
static int find_key(const char *word, bool is_grass)
{
    const char *const *keys = keys_of(is_grass);
    const size_t length = strcspn(word, is_grass ? ":" : "");
    for (int key = 0; key < KEY_COUNT; key++) {
        if (keys[key] && strlen(keys[key]) == length && strncasecmp(word, keys[key], length) == 0)
            return key;
    }
    return -1;
}

bool cli_starts_esri_grid(const char *word)
{
    return find_key(word, false) >= 0;
}

bool cli_starts_grass_grid(const char *word)
{
    return find_key(word, true) >= 0;
}

/* Moves on from a key, and returns its value, or NULL if the line has none. */
static const char *find_value(const grid *text)
{
    cli_words *words = text->words;
    const long line = words->line;
    const char *colon = strchr(words->word, ':');
    if (colon && colon[1])
        return colon + 1;
    if (!cli_words_next(words) || words->line != line)
        return NULL;
    return text->is_grass && *words->word == ':' ? find_value(text) : words->word;
}

/* GRASS writes an angle as 45:30:15.5N, or with fewer parts. */
static bool to_degrees(const char *word, double *degrees)
{
    static const double parts[] = {1, 60, 3600};
    *degrees = 0;
    for (size_t i = 0; i < CLP_COUNT(parts) && isdigit((unsigned char)*word); i++) {
        char *end;
        *degrees += strtod(word, &end) / parts[i];
        if (*end != ':') {
            *degrees *= *end && strchr("SWsw", *end) ? -1 : 1;
            return *end && strchr("NSEWnsew", *end) && !end[1];
        }
        word = end + 1;
    }
    return false;
}

static clplace_status read_type(const grid *text, const char *word)
{
    static const char *const types[] = {"int", "float", "double"};
    const int type = clp_text_find(word, types, CLP_COUNT(types));
    if (type < 0)
        return cli_fail("line %ld: the type '%.40s' is not int, float or double", text->words->line,
                        word);
    text->cells->has_fractions |= type > 0;
    text->cells->needs_float64 |= type > 1;
    return CLPLACE_OK;
}

static bool is_null_word(const grid *text, const char *word)
{
    return cli_text_means_missing(word) ||
           (text->is_grass && !strpbrk(word, "0123456789") && strlen(word) < NAME_SIZE);
}

static clplace_status read_value(grid *text, int key, const char *word)
{
    double *value = &text->header[key];
    if (key == TYPE)
        return read_type(text, word);
    if (key == NODATA_VALUE && is_null_word(text, word)) {
        clp_text_append(text->null_word, sizeof text->null_word, "%s", word);
        text->cells->has_missing = true;
        *value = NAN;
        return CLPLACE_OK;
    }
    if (text->is_grass && to_degrees(word, value))
        return CLPLACE_OK;
    CLP_TRY(cli_text_read_number(word, text->words->line, value));
    if (key == NODATA_VALUE)
        cli_text_cells_set_nodata(text->cells, word, *value);
    else if (!isfinite(*value))
        return cli_fail("line %ld: '%.40s' is not finite", text->words->line, word);
    return isinf(*value) ? CLPLACE_OK
                         : cli_marks_add_header(&text->cells->marks, word, text->words->line);
}

/* Leaves the first cell as the current word. That may be null, which is a key in GRASS too. */
static clplace_status read_header(grid *text)
{
    cli_words *words = text->words;
    const char *const *keys = keys_of(text->is_grass);
    while (cli_words_next(words)) {
        const int key = find_key(words->word, text->is_grass);
        const long line = words->line;
        if (key < 0 || cli_text_means_missing(words->word))
            break;
        if (text->has[key])
            return cli_fail("line %ld: %s is given twice", line, keys[key]);
        const char *value = find_value(text);
        if (!value)
            return cli_fail("line %ld: %s has no value", line, keys[key]);
        CLP_TRY(read_value(text, key, value));
        text->has[key] = true;
    }
    return CLPLACE_OK;
}

static clplace_status find_cell_size(grid *text)
{
    bool *has = text->has;
    double *header = text->header;
    if (!has[NORTH] || !has[YLLCORNER] || !has[EAST] || !has[XLLCORNER])
        return cli_fail("its header needs north, south, east and west");
    header[DX] = (header[EAST] - header[XLLCORNER]) / header[NCOLS];
    header[DY] = (header[NORTH] - header[YLLCORNER]) / header[NROWS];
    has[DX] = has[DY] = true;
    return CLPLACE_OK;
}

static clplace_status complete_header(grid *text)
{
    const bool *has = text->has;
    for (int key = NCOLS; key <= NROWS; key++) {
        if (text->header[key] < 1 || !clp_number_fits(text->header[key], CLPLACE_INT32))
            return cli_fail("its header needs %s, a whole number from 1 to %d",
                            keys_of(text->is_grass)[key], INT_MAX);
    }
    if (text->is_grass)
        return find_cell_size(text);
    if (!(has[XLLCORNER] && has[YLLCORNER]) && !(has[XLLCENTER] && has[YLLCENTER]))
        return cli_fail("its header needs xllcorner and yllcorner, or xllcenter and yllcenter");
    if (!has[CELLSIZE] && !(has[DX] && has[DY]))
        return cli_fail("its header needs cellsize, or dx and dy");
    return CLPLACE_OK;
}

static clplace_status read_cell(const grid *text, cli_text_cells *cells, double *value)
{
    const cli_words *words = text->words;
    const bool is_null = strcmp(words->word, text->null_word) == 0;
    return cli_text_cells_add(cells, is_null ? "" : words->word, words->line, words->is_at_end,
                              value);
}

/* The product takes the place of the current word. */
static clplace_status multiply(const grid *text, double *value)
{
    cli_words *words = text->words;
    const double product = *value * text->header[MULTIPLIER];
    if (cli_text_cells_is_nodata(text->cells, product) || (isinf(product) && !isinf(*value)))
        return cli_fail("line %ld: '%.40s' times the multiplier is %s", words->line, words->word,
                        isinf(product) ? "beyond the range of float64" : "the value for null");
    *value = product;
    (void)snprintf(words->word, sizeof words->word, "%.17g", product);
    cli_text_cells_admit(text->cells, words->word, product);
    return CLPLACE_OK;
}

static clplace_status copy_cell(const grid *text, bool is_first)
{
    double value = 0;
    CLP_TRY(read_cell(text, text->cells, &value));
    const bool is_nodata = cli_text_cells_is_nodata(text->cells, value);
    if (is_nodata && value != text->cells->nodata)
        (void)snprintf(text->words->word, sizeof text->words->word, "%.17g", text->cells->nodata);
    if (!is_nodata && !isnan(value) && text->has[MULTIPLIER] && text->header[MULTIPLIER] != 1)
        CLP_TRY(multiply(text, &value));
    cli_text_cell_write(text->copy, text->words->word, value, is_first);
    return CLPLACE_OK;
}

static clplace_status copy_cells(const grid *text)
{
    const double expected = text->header[NCOLS] * text->header[NROWS];
    int64_t count = 0;
    for (bool has_word = *text->words->word; has_word; has_word = cli_words_next(text->words)) {
        /* The count says more than a last word that has lost its end. */
        if (!text->words->is_at_end || (double)count + 1 == expected)
            CLP_TRY(copy_cell(text, count == 0));
        count++;
    }
    if ((double)count != expected)
        return cli_fail("%sits header claims %.0f rows of %.0f cells, and it holds %.0f cells",
                        (double)count < expected ? "the file is cut off: " : "",
                        text->header[NROWS], text->header[NCOLS], (double)count);
    return cli_marks_finish(&text->cells->marks);
}

clplace_status cli_ascii_grid_copy(cli_words *words, bool is_grass, FILE *copy,
                                   cli_text_cells *cells)
{
    grid text = {words, is_grass, copy, .cells = cells};
    CLP_TRY(read_header(&text));
    /* A misspelt key is named before it is missed. */
    double first = 0;
    CLP_TRY(read_cell(&text, &(cli_text_cells){0}, &first));
    CLP_TRY(complete_header(&text));
    for (int key = 0; key < ESRI_KEY_COUNT; key++) {
        if (text.has[key])
            (void)fprintf(copy, "%s %.17g\n", esri_keys[key], text.header[key]);
    }
    return copy_cells(&text);
}
