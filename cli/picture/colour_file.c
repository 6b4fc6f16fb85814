#include "picture/colour_file.h"

#include "base/list.h"
#include "base/text.h"
#include "formats/words.h"
#include "message.h"

#include <math.h>
#include <stdlib.h>

#define DIGITS "0123456789"
#define SEPARATORS " \t;:\""

enum {
    LINE_SIZE = 512,
    /* A line of a GMT palette has two stops, each with a value and three channels. */
    GMT_FIELDS = 8
};

typedef struct fields {
    const char *texts[GMT_FIELDS + 1]; /* Those that the line lacks are empty. */
    int count;
} fields;

/* These are gdaldem's names and colours. */
static const struct {
    const char *name;
    uint8_t red, green, blue;
} named[] = {
    {"white", 255, 255, 255}, {"black", 0, 0, 0},      {"red", 255, 0, 0},
    {"green", 0, 255, 0},     {"blue", 0, 0, 255},     {"yellow", 255, 255, 0},
    {"magenta", 255, 0, 255}, {"cyan", 0, 255, 255},   {"aqua", 0, 191, 191},
    {"grey", 191, 191, 191},  {"gray", 191, 191, 191}, {"orange", 255, 127, 0},
    {"brown", 191, 127, 63},  {"purple", 127, 0, 255}, {"violet", 127, 0, 255},
    {"indigo", 0, 127, 255},
};

/* Returns NaN unless the text is a finite number, followed by `ending`. */
static double number_of(const char *text, const char *ending)
{
    char *end;
    const double value = strtod(text, &end);
    return end > text && strcmp(end, ending) == 0 && isfinite(value) ? value : NAN;
}

/* Where more than commas set the fields apart, one comma within the first is a decimal mark. */
static clplace_status mend_decimal_comma(char *line)
{
    char *first = line + strspn(line, SEPARATORS);
    const size_t length = strcspn(first, SEPARATORS);
    char *comma = memchr(first, ',', length);
    const size_t digits = comma ? strspn(comma + 1, DIGITS) : 0;
    if (digits == 0 || !first[length] ||
        memchr(comma + 1, ',', length - (size_t)(comma + 1 - first)))
        return CLPLACE_OK;
    if (digits == 3 && strtol(first, NULL, 10) != 0)
        return cli_fail("the comma in '%.*s' may mark decimals or thousands; use a point, or none",
                        (int)length, first);
    *comma = '.';
    return CLPLACE_OK;
}

/* A comment may follow the fields. */
static fields split(char *line)
{
    fields found = {{0}, 0};
    char *rest = NULL;
    const char *text = strtok_r(line, SEPARATORS ",", &rest);
    for (size_t i = 0; i < CLP_COUNT(found.texts); i++) {
        const bool is_field = text && *text != '#' && *text != '/';
        found.texts[i] = is_field ? text : "";
        found.count += is_field;
        text = is_field ? strtok_r(NULL, SEPARATORS ",", &rest) : NULL;
    }
    return found;
}

static bool read_channels(const char *const *texts, int count, cli_colour *colour)
{
    *colour = (cli_colour){{0, 0, 0, UINT8_MAX}};
    for (int i = 0; i < count; i++) {
        const double channel = number_of(texts[i], "");
        if (!(channel >= 0 && channel <= UINT8_MAX && channel == rint(channel)))
            return false;
        colour->channels[i] = (uint8_t)channel;
    }
    return true;
}

/* Elsewhere than in QGIS, a field too many may be a part of the value, as in "1 200". */
static bool read_colour(const fields *line, bool has_label, cli_colour *colour)
{
    for (size_t i = 0; i < CLP_COUNT(named); i++) {
        if (line->count == 2 && clp_text_matches(line->texts[1], named[i].name)) {
            *colour = (cli_colour){{named[i].red, named[i].green, named[i].blue, UINT8_MAX}};
            return true;
        }
    }
    return (has_label || line->count <= 5) &&
           read_channels(line->texts + 1, line->count > 4 ? 4 : 3, colour);
}

/* Files often give a usual nodata a colour, and that must not widen the picture's range. */
static bool means_missing(const char *text)
{
    static const char *const words[] = {"nv", "n", "nan", "nodata"};
    const double value = number_of(text, "");
    return clp_text_find(text, words, CLP_COUNT(words)) >= 0 || value == -9999 || value == -99999 ||
           value == -32767 || value == -32768 || fabs(value) > 1e30;
}

static clplace_status add_stop(cli_colormap *map, const char *text, cli_colour colour)
{
    if (means_missing(text)) {
        map->missing = colour;
        return CLPLACE_OK;
    }
    const bool is_percent = strchr(text, '%') != NULL;
    const double value = number_of(text, is_percent ? "%" : "");
    if (isnan(value))
        return cli_fail("'%s' is not a number, a percentage or nv", text);
    cli_colour_stop *stops = clp_list_grow(map->stops, sizeof *stops, map->count, &map->capacity);
    if (!stops)
        return clp_fail_host_memory();
    map->stops = stops;
    stops[map->count++] = (cli_colour_stop){value, is_percent, colour};
    return CLPLACE_OK;
}

/* A title or a header comes before all stops, starts with no number, and holds no colour. */
static bool is_heading(const cli_colormap *map, const fields *line)
{
    cli_colour colour;
    for (int i = 1; i + 3 <= line->count; i++) {
        if (read_channels(line->texts + i, 3, &colour))
            return false;
    }
    return map->count == 0 && !strchr(DIGITS "+-.?", *line->texts[0]) &&
           !means_missing(line->texts[0]);
}

static clplace_status read_fields(cli_colormap *map, const fields *line, bool *has_labels)
{
    static const char *const beyond_ends[] = {"b",
                                              "f"}; /* GMT has these, and gdaldem skips them. */
    const char *const *texts = line->texts;
    if (line->count == 0 || clp_text_find(*texts, beyond_ends, CLP_COUNT(beyond_ends)) >= 0)
        return CLPLACE_OK;
    const bool is_qgis_header = clp_text_matches(texts[0], "interpolation");
    *has_labels |= is_qgis_header;
    if (is_qgis_header && !clp_text_matches(texts[1], "interpolated"))
        return cli_fail("its interpolation is %s, but colours can only be blended; give a value "
                        "twice to make a step",
                        texts[1]);
    cli_colour colour;
    cli_colour second;
    if (!*has_labels && line->count >= GMT_FIELDS && read_channels(texts + 1, 3, &colour) &&
        read_channels(texts + 5, 3, &second) && !isnan(number_of(texts[4], ""))) {
        CLP_TRY(add_stop(map, texts[0], colour));
        return add_stop(map, texts[4], second);
    }
    if (read_colour(line, *has_labels, &colour))
        return add_stop(map, texts[0], colour);
    if (is_heading(map, line))
        return CLPLACE_OK;
    return cli_fail("after '%s' it needs a colour's name, or red, green, blue and perhaps alpha "
                    "from 0 to 255",
                    texts[0]);
}

/* The fields after an empty cell of a spreadsheet would each move up by one. */
static bool has_empty_cell(const char *text)
{
    for (const char *at = text; *text != '#' && *at; at++) {
        const bool follows_empty = strchr(",;", *at) && (at == text || at[-1] == *at);
        if (follows_empty && at[1] && strchr(DIGITS, at[1]))
            return true;
    }
    return false;
}

/* What the lines whose fields are set apart by tabs have shown. */
typedef struct tab_table {
    bool has_alpha;   /* Some stop has five fields. */
    long line_of_gap; /* This one has four, and two tabs in a row or one at its start. */
} tab_table;

/*
 * Tabs are also repeated to align columns. So they stand for an empty cell only in a line that has
 * fewer fields than others, where alpha would be read as blue.
 */
static void note_tabs(tab_table *table, const char *text, long line)
{
    const size_t length = strcspn(text, "#/");
    int count = 0;
    bool has_gap = false;
    bool follows_gap = false;
    for (const char *cell = text; cell < text + length; cell += strcspn(cell, "\t") + 1) {
        const bool is_empty = strspn(cell, " \"") == strcspn(cell, "\t#/");
        count += !is_empty;
        has_gap |= follows_gap && !is_empty;
        follows_gap = is_empty;
    }
    table->has_alpha |= count == 5 && strchr(DIGITS "+-.", text[strspn(text, SEPARATORS)]);
    if (count == 4 && has_gap && !table->line_of_gap)
        table->line_of_gap = line;
}

/* Such a line would pass for a comment, and its colour would be lost. */
static bool starts_with_spreadsheet_error(const char *text)
{
    static const char *const errors[] = {"#N/A", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#NAME?"};
    bool starts = false;
    for (size_t i = 0; i < CLP_COUNT(errors); i++)
        starts |= strncmp(text, errors[i], strlen(errors[i])) == 0;
    return starts;
}

static clplace_status read_line(cli_colormap *map, char *text, bool *has_labels)
{
    *has_labels |= strstr(text, "QGIS") != NULL;
    if (strstr(text, "COLOR_MODEL") && !strcasestr(text, "RGB"))
        return cli_fail("its COLOR_MODEL is not RGB");
    if (starts_with_spreadsheet_error(text))
        return cli_fail("its value is a spreadsheet's error");
    if (has_empty_cell(text))
        return cli_fail("one of its fields is empty");
    /* A spreadsheet may put a space before the percent sign. */
    char *gap = strstr(text, " %");
    if (gap) {
        gap[0] = '%';
        gap[1] = ' ';
    }
    CLP_TRY(mend_decimal_comma(text));
    const fields line = split(text);
    return read_fields(map, &line, has_labels);
}

static clplace_status read_lines(cli_words *words, cli_colormap *map)
{
    bool has_labels = false; /* QGIS writes one after each alpha. */
    tab_table tabs = {false, 0};
    for (char text[LINE_SIZE]; cli_words_next_line(words, text, sizeof text);) {
        note_tabs(&tabs, text, words->line);
        const clplace_status status = read_line(map, text + strspn(text, " \t"), &has_labels);
        if (status != CLPLACE_OK) {
            clp_error_prefix("line %ld", words->line);
            return status;
        }
    }
    if (ferror(words->file))
        return cli_fail_errno();
    if (tabs.has_alpha && tabs.line_of_gap)
        return cli_fail("line %ld: one of its fields is empty", tabs.line_of_gap);
    return map->count >= 2 ? CLPLACE_OK
                           : cli_fail("it needs two or more lines such as '100 255 128 0'");
}

clplace_status cli_colour_file_read(const char *path, cli_colormap *map)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return cli_fail_errno();
    cli_words words;
    clplace_status status = cli_words_open(&words, file);
    if (status == CLPLACE_OK) {
        status = read_lines(&words, map);
        cli_words_close(&words);
    }
    (void)fclose(file);
    return status;
}
