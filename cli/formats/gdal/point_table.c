#include "formats/gdal/point_table.h"

#include "base/list.h"
#include "base/text.h"
#include "formats/quantity.h"
#include "message.h"

#include <cpl_string.h>
#include <math.h>

#define BLANKS " \t"
#define DIGITS "0123456789"

enum {
    LINE_SIZE = 4096,
    MAX_TITLE_LINES = 100
};

/* What a column holds. The last three are candidates for z, with the best first. */
typedef enum role {
    X,
    Y,
    INDEX,
    Z,
    HEIGHT,
    OTHER,
    ROLE_COUNT
} role;

/* A comma may be a decimal mark, and a space may pad a field, so those two come last. */
static const char *const separators[] = {";", "\t", "|", ",", BLANKS};

typedef struct reader {
    cli_words *words;
    char text[LINE_SIZE];
    const char *separator;
    long header_line; /* It is 0 unless a line names x and y. */
    int columns[3];   /* These hold x, y and z. That of z is -1 if the header leaves it open. */
    int width;
} reader;

/* Returns a list to CSLDestroy(). Only blanks may be repeated without an empty field between. */
static char **split(const char *text, const char *separator)
{
    const int flags = CSLT_HONOURSTRINGS | CSLT_STRIPLEADSPACES | CSLT_STRIPENDSPACES;
    return CSLTokenizeString2(text, separator, flags | (separator[1] ? 0 : CSLT_ALLOWEMPTYTOKENS));
}

/* Spreadsheets pad their rows with empty fields. */
static int filled_width(char **fields)
{
    int width = CSLCount(fields);
    while (width > 0 && !*fields[width - 1])
        width--;
    return width;
}

static role role_of_word(const char *word)
{
    static const struct {
        const char *word;
        role meaning;
    } names[] = {{"x", X},
                 {"lon", X},
                 {"long", X},
                 {"lng", X},
                 {"longitude", X},
                 {"east", X},
                 {"easting", X},
                 {"xcoord", X},
                 {"y", Y},
                 {"lat", Y},
                 {"latitude", Y},
                 {"north", Y},
                 {"northing", Y},
                 {"ycoord", Y},
                 {"id", INDEX},
                 {"fid", INDEX},
                 {"index", INDEX},
                 {"unnamed", INDEX},
                 {"z", Z},
                 {"alt", HEIGHT},
                 {"altitude", HEIGHT},
                 {"elev", HEIGHT},
                 {"elevation", HEIGHT},
                 {"height", HEIGHT},
                 {"value", HEIGHT}};
    for (size_t i = 0; i < CLP_COUNT(names); i++) {
        if (clp_text_matches(word, names[i].word))
            return names[i].meaning;
    }
    return OTHER;
}

/*
 * *is_plain tells that a name has no other words than those of "POINT_X", "z_m" or "Easting (m)".
 * In "z_error", the z does not say what the column holds.
 */
static role role_of(const char *name, bool *is_plain)
{
    char **words =
        CSLTokenizeString2(CPLSPrintf("%.*s", (int)strcspn(name, "(["), name), " _-./", 0);
    role found = *name ? OTHER : INDEX;
    *is_plain = true;
    for (char **word = words; word && *word; word++) {
        if (found == OTHER && role_of_word(*word) != OTHER)
            found = role_of_word(*word);
        else if (!clp_text_matches(*word, "point") && !clp_text_matches(*word, "value") &&
                 cli_metres_in(*word) == 0)
            *is_plain = false;
    }
    CSLDestroy(words);
    return found;
}

typedef struct roles {
    int counts[ROLE_COUNT], firsts[ROLE_COUNT];
} roles;

/* A name such as "x_utm" gives a coordinate only if no plain one does. */
static roles find_roles(char **names, int width)
{
    bool has_plain[ROLE_COUNT] = {false};
    bool is_plain;
    for (int i = 0; i < width; i++) {
        const role named = role_of(names[i], &is_plain);
        has_plain[named] |= is_plain;
    }
    roles found = {{0}, {0}};
    for (int i = width - 1; i >= 0; i--) {
        role named = role_of(names[i], &is_plain);
        if (!is_plain && named != INDEX && (named >= Z || has_plain[named]))
            named = OTHER;
        found.counts[named]++;
        found.firsts[named] = i;
    }
    return found;
}

/* Unless it may be prose, a line that names only z has x and y in its first other columns. */
static bool read_names(reader *self, char **names, bool may_be_prose)
{
    const int width = filled_width(names);
    roles found = find_roles(names, width);
    if (!found.counts[X] || !found.counts[Y]) {
        const int first = found.counts[INDEX] && found.firsts[INDEX] == 0;
        if (may_be_prose || found.counts[Z] != 1 || found.firsts[Z] < first + 2)
            return false;
        found.firsts[X] = first;
        found.firsts[Y] = first + 1;
    }
    role z = Z;
    while (z < OTHER && !found.counts[z])
        z++;
    self->header_line = self->words->line;
    self->columns[0] = found.firsts[X];
    self->columns[1] = found.firsts[Y];
    self->columns[2] = found.counts[z] == 1 ? found.firsts[z] : -1;
    self->width = width;
    return true;
}

/* NumPy and GMT put the header in a comment. A later comment may just speak of x and y. */
static void try_as_header(reader *self, bool is_comment)
{
    const char *text = self->text + (is_comment ? strspn(self->text, "#/% ") : 0);
    bool is_header = false;
    for (size_t i = 0; i < CLP_COUNT(separators) && !is_header; i++) {
        char **names = split(text, separators[i]);
        const bool is_prose = separators[i][1] && CSLCount(names) > 3 && is_comment;
        is_header = CSLCount(names) >= 3 && !is_prose &&
                    read_names(self, names, is_comment || separators[i][1]);
        CSLDestroy(names);
    }
}

/* This admits thousands separators, so that they are refused with their line. */
static bool looks_like_number(const char *field)
{
    double value = 0;
    return cli_text_to_number(field, &value) ||
           (strpbrk(field, DIGITS) && !field[strspn(field, DIGITS " +-.,'")]);
}

/* One bad field does not make a title of a row, or its point would pass for an absent one. */
static bool is_row(const reader *self, char **fields)
{
    int numbers = 0;
    int others = 0;
    for (char **field = fields; field && *field; field++) {
        const bool is_number = looks_like_number(*field);
        numbers += is_number;
        others += !is_number && **field && !cli_text_means_missing(*field);
    }
    return CSLCount(fields) >= 3 &&
           (self->header_line ? numbers > 0 : numbers >= 2 && numbers > others);
}

/* In "0,5 9,5 101,5" commas would give fields too, but some with a space between two numbers. */
static bool splits_numbers(char **fields)
{
    bool splits = false;
    for (char **field = fields; field && *field; field++)
        splits |= strpbrk(*field, BLANKS) && !(*field)[strspn(*field, BLANKS DIGITS "+-")];
    return splits;
}

static const char *find_separator(const reader *self)
{
    const char *found = NULL;
    for (size_t i = 0; i < CLP_COUNT(separators) && !found; i++) {
        char **fields = split(self->text, separators[i]);
        if (is_row(self, fields) && !(*separators[i] == ',' && splits_numbers(fields)))
            found = separators[i];
        CSLDestroy(fields);
    }
    return found;
}

/* A spreadsheet's errors, such as #REF!, start like a comment. */
static bool is_comment(const char *text)
{
    text += strspn(text, BLANKS);
    const size_t length = strcspn(text, BLANKS ",;|");
    const bool is_error =
        length > 1 && (strchr("!?", text[length - 1]) || STARTS_WITH_CI(text, "#N/A"));
    return *text && strchr("#/%", *text) && !is_error;
}

static bool next_line(reader *self)
{
    return cli_words_next_line(self->words, self->text, sizeof self->text);
}

/* Leaves the first row as the current line. */
static bool find_first_row(reader *self)
{
    while (next_line(self) && self->words->line <= MAX_TITLE_LINES) {
        const bool is_remark = is_comment(self->text);
        self->separator = is_remark ? NULL : find_separator(self);
        if (self->separator)
            return true;
        try_as_header(self, is_remark);
    }
    return false;
}

bool cli_starts_point_table(cli_words *words)
{
    reader self = {.words = words};
    return find_first_row(&self);
}

/* A table may start in a spreadsheet's second column. */
static void take_first_columns(reader *self)
{
    char **fields = split(self->text, self->separator);
    int first = 0;
    while (!*fields[first])
        first++;
    for (int i = 0; i < 3; i++)
        self->columns[i] = first + i;
    self->width = filled_width(fields) > first + 3 ? filled_width(fields) : first + 3;
    CSLDestroy(fields);
}

bool cli_starts_wide_point_table(cli_words *words)
{
    reader self = {.words = words};
    if (!find_first_row(&self))
        return false;
    if (!self.header_line)
        take_first_columns(&self);
    return self.width - (self.header_line ? 0 : self.columns[0]) > 3;
}

static clplace_status check_width(const reader *self, char **fields)
{
    const int count = CSLCount(fields);
    const int *columns = self->columns;
    const bool is_short = count <= columns[0] || count <= columns[1] || count <= columns[2] ||
                          (self->separator[1] && count < self->width);
    if (!is_short && filled_width(fields) <= self->width)
        return CLPLACE_OK;
    return cli_fail("%sline %ld: its number of fields is %d, and that of %s is %d",
                    is_short && self->words->is_at_end ? "the file is cut off: " : "",
                    self->words->line, is_short ? count : filled_width(fields),
                    self->header_line ? "the header" : "the first row", self->width);
}

static clplace_status read_point(const reader *self, char **fields, cli_text_cells *cells,
                                 cli_table_point *point)
{
    CLP_TRY(check_width(self, fields));
    point->line = self->words->line;
    for (int axis = 0; axis < 2; axis++) {
        const char *word = fields[self->columns[axis]];
        if (!cli_text_to_number(word, &point->place[axis]) || !isfinite(point->place[axis]))
            return cli_fail("line %ld: its %c, '%.40s', is not a number", point->line, "xy"[axis],
                            word);
        CLP_TRY(cli_marks_add_header(&cells->marks, word, point->line));
    }
    const int z = self->columns[2];
    return cli_text_cells_add(cells, fields[z], point->line,
                              self->words->is_at_end && !fields[z + 1], &point->z);
}

static clplace_status add_row(const reader *self, char **fields, cli_point_table *table,
                              cli_text_cells *cells)
{
    if (filled_width(fields) == 0)
        return CLPLACE_OK;
    cli_table_point *points =
        clp_list_grow(table->points, sizeof *points, table->count, &table->capacity);
    if (!points)
        return clp_fail_host_memory();
    table->points = points;
    return read_point(self, fields, cells, &points[table->count++]);
}

static bool has_open_quote(const char *text)
{
    bool is_open = false;
    for (; (text = strchr(text, '"')); text++)
        is_open = !is_open;
    return is_open;
}

static clplace_status read_row(const reader *self, cli_point_table *table, cli_text_cells *cells)
{
    if (is_comment(self->text))
        return CLPLACE_OK;
    if (self->words->is_at_end && has_open_quote(self->text))
        return cli_fail("the file is cut off: line %ld ends within quotes", self->words->line);
    char **fields = split(self->text, self->separator);
    const clplace_status status = add_row(self, fields, table, cells);
    CSLDestroy(fields);
    return status;
}

clplace_status cli_point_table_read(cli_words *words, cli_point_table *table, cli_text_cells *cells)
{
    reader self = {.words = words};
    if (!find_first_row(&self))
        return cli_fail("it holds no rows of x, y and z");
    if (!self.header_line)
        take_first_columns(&self);
    if (self.columns[2] < 0)
        return cli_fail("line %ld: the header does not show which column holds the cells; name "
                        "that one z",
                        self.header_line);
    cells->marks.separator = *self.separator;
    do
        CLP_TRY(read_row(&self, table, cells));
    while (next_line(&self));
    return cli_marks_finish(&cells->marks);
}
