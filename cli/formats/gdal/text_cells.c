#include "formats/gdal/text_cells.h"

#include "base/number.h"
#include "base/text.h"
#include "message.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

enum {
    LONGEST_NUMBER = 400, /* It fits DBL_MAX in full. */
    FEW_NUMBERS = 5       /* Fewer may have the same count of decimals by chance. */
};

#define FLOAT32_WHOLE_LIMIT 0x1p24
#define FLOAT64_WHOLE_LIMIT 0x1p53
/* DBL_MAX is a common nodata, and with 5 to 16 digits it may be rounded up as far as this. */
#define ROUNDED_DBL_MAX (1.00001L * DBL_MAX)
/* A float32 rounds no number below 16384, and so no height in metres, by more than this. */
#define MOST_ROUNDING 0.0005
/* Rounding by more than this part of the cells' range would show as steps. */
#define MOST_ROUNDING_OF_RANGE 1e-4

/* The C library of Windows prints NaN as -1.#IND00 or 1.#QNAN0, with any number of zeros. */
static bool is_windows_nan(const char *word)
{
    word += *word == '-';
    return strncmp(word, "1.#IND", strlen("1.#IND")) == 0 ||
           strncmp(word, "1.#QNAN", strlen("1.#QNAN")) == 0;
}

bool cli_text_means_missing(const char *word)
{
    static const char *const words[] = {"*", "na", "n/a", "#n/a", "<na>", "null", "none", "nodata"};
    double value = 0;
    return clp_text_find(word, words, CLP_COUNT(words)) >= 0 || is_windows_nan(word) ||
           (cli_text_to_number(word, &value) && isnan(value));
}

/* It prints an infinity as 1.#INF, 1.#INF00 or 1.#INF00e+000. */
static bool is_windows_infinity(const char *word)
{
    word += *word == '-' || *word == '+';
    return strncmp(word, "1.#INF", strlen("1.#INF")) == 0 &&
           !word[strlen("1.#INF") + strspn(word + strlen("1.#INF"), "0eE+")];
}

typedef enum reading {
    NO_NUMBER,
    OUT_OF_RANGE,
    NUMBER
} reading;

static reading scan_number(const char *word, double *value)
{
    char mended[LONGEST_NUMBER];
    const char *comma = strchr(word, ',');
    if (comma && strlen(word) < sizeof mended) {
        memcpy(mended, word, strlen(word) + 1);
        mended[comma - word] = '.';
        word = mended;
    }
    if (is_windows_infinity(word)) {
        *value = *word == '-' ? -INFINITY : INFINITY;
        return NUMBER;
    }
    char *end;
    errno = 0;
    *value = strtod(word, &end);
    if (end == word || *end || end - word >= LONGEST_NUMBER || strpbrk(word, "xX"))
        return NO_NUMBER;
    if (errno != ERANGE || (isfinite(*value) && *value != 0))
        return NUMBER;
    if (*value == 0 || fabsl(strtold(word, NULL)) > ROUNDED_DBL_MAX)
        return OUT_OF_RANGE;
    *value = copysign(DBL_MAX, *value);
    return NUMBER;
}

bool cli_text_to_number(const char *word, double *value)
{
    return scan_number(word, value) == NUMBER;
}

static clplace_status fail_reading(reading found, const char *word, long line, const char *advice)
{
    return found == OUT_OF_RANGE
               ? cli_fail("line %ld: '%.40s' is beyond the range of float64", line, word)
               : cli_fail("line %ld: '%.40s' is not a number%s", line, word, advice);
}

clplace_status cli_text_read_number(const char *word, long line, double *value)
{
    const reading found = scan_number(word, value);
    return found == NUMBER ? CLPLACE_OK : fail_reading(found, word, line, "");
}

static bool is_integer(const char *word)
{
    return !strpbrk(word, ".,eEnN");
}

/* Gives 0.01 for 12.34, and 100 for 1.2e3. */
static double last_place(const char *word)
{
    const size_t length = strcspn(word, "eE");
    const char *mark = strpbrk(word, ".,");
    const double decimals = mark ? (double)(word + length - mark - 1) : 0;
    return exp10((word[length] ? strtod(word + length + 1, NULL) : 0) - decimals);
}

/* It is 0 if the float32, printed with as many digits, gives the word again. */
static double rounding_of(const char *word, double value)
{
    const double error = fabs((float)value - value);
    /* The double itself is rounded, unless the word is an integer. */
    const double least = error - (is_integer(word) ? 0 : DBL_EPSILON * fabs(value));
    return least > 0 && least > last_place(word) / 2 ? error : 0;
}

/* GDAL reads an infinity as the highest float32, unless it reads doubles. */
static void note_size(cli_text_cells *cells, const char *word, double value)
{
    const bool is_whole = is_integer(word);
    cells->has_fractions |= !is_whole;
    cells->exceeds_int32 |= is_whole && !clp_number_fits(value, CLPLACE_INT32);
    cells->has_long_integers |= is_whole && fabs(value) > FLOAT32_WHOLE_LIMIT;
    cells->needs_float64 |= isinf(value) || !clp_number_fits(value, CLPLACE_FLOAT32) ||
                            (fabs(value) < FLT_MIN && rounding_of(word, value) > 0);
}

void cli_text_cells_set_nodata(cli_text_cells *cells, const char *word, double value)
{
    cells->has_nodata = true;
    cells->nodata = value;
    note_size(cells, word, value);
}

/* A header and its cells may spell the end of float32 with different numbers of digits. */
static bool is_at_float32_end(double value)
{
    return fabs(value) >= 3.4e38 && fabs(value) <= 3.403e38;
}

bool cli_text_cells_is_nodata(const cli_text_cells *cells, double value)
{
    const double nodata = cells->nodata;
    return cells->has_nodata &&
           (value == nodata ||
            (is_at_float32_end(value) && is_at_float32_end(nodata) && value * nodata > 0));
}

void cli_text_cells_admit(cli_text_cells *cells, const char *word, double value)
{
    note_size(cells, word, value);
    if (cli_text_cells_is_nodata(cells, value))
        return;
    cells->lowest = cells->has_range && cells->lowest < value ? cells->lowest : value;
    cells->highest = cells->has_range && cells->highest > value ? cells->highest : value;
    cells->has_range = true;
    if (!cells->needs_float64)
        cells->worst_rounding = fmax(cells->worst_rounding, rounding_of(word, value));
}

/* An integer beyond 64 bits is a float that was printed without an exponent. */
static bool is_too_long(const char *word, double value)
{
    return fabs(value) >= FLOAT64_WHOLE_LIMIT && fabs(value) <= 0x1p64 && is_integer(word) &&
           strtold(word, NULL) != value;
}

/* A file that is cut off within its last number has the right count of cells. */
static clplace_status check_decimals(cli_text_cells *cells, const char *word, long line,
                                     bool is_at_end)
{
    const char *mark = strpbrk(word, ".,");
    const int decimals = mark ? (int)strlen(mark + 1) : 0;
    if (is_at_end && cells->number_count >= FEW_NUMBERS &&
        cells->fewest_decimals == cells->most_decimals && decimals < cells->fewest_decimals)
        return cli_fail("line %ld: the file is cut off: it ends in '%.40s', which has fewer "
                        "decimals than all other cells; if that is whole, add a line end",
                        line, word);
    if (cells->number_count++ == 0 || decimals < cells->fewest_decimals)
        cells->fewest_decimals = decimals;
    if (decimals > cells->most_decimals)
        cells->most_decimals = decimals;
    return CLPLACE_OK;
}

static clplace_status add_number(cli_text_cells *cells, const char *word, long line, bool is_at_end,
                                 double value)
{
    if (is_too_long(word, value) && !cli_text_cells_is_nodata(cells, value))
        return cli_fail("line %ld: '%.40s' has more digits than float64 holds", line, word);
    cli_text_cells_admit(cells, word, value);
    if (isinf(value))
        return CLPLACE_OK;
    CLP_TRY(cli_marks_add_cell(&cells->marks, word, line));
    return check_decimals(cells, word, line, is_at_end);
}

clplace_status cli_text_cells_add(cli_text_cells *cells, const char *word, long line,
                                  bool is_at_end, double *value)
{
    const reading found = scan_number(word, value);
    if (found == NUMBER && !isnan(*value))
        return add_number(cells, word, line, is_at_end, *value);
    if (*word && !cli_text_means_missing(word))
        return fail_reading(found, word, line, "; a missing cell is nan, NA, null or *");
    cells->has_missing = true;
    *value = NAN;
    return CLPLACE_OK;
}

void cli_text_cell_write(FILE *copy, const char *word, double value, bool is_first)
{
    if (!isfinite(value)) {
        /* GDAL would take a line that starts with a letter for more of the header. */
        if (is_first && !(value < 0))
            (void)putc_unlocked('+', copy);
        word = isnan(value) ? "nan" : value < 0 ? "-inf" : "inf";
    } else if (fabs(value) == DBL_MAX) {
        word = value < 0 ? "-1.7976931348623157e308" : "1.7976931348623157e308";
    }
    for (; *word; word++)
        (void)putc_unlocked(*word == ',' ? '.' : *word, copy);
    (void)putc_unlocked('\n', copy);
}

static bool is_rounded_badly(const cli_text_cells *cells)
{
    const double range = cells->highest - cells->lowest;
    return cells->worst_rounding > MOST_ROUNDING ||
           (range > 0 && cells->worst_rounding > MOST_ROUNDING_OF_RANGE * range);
}

const char *cli_text_cells_type(const cli_text_cells *cells)
{
    const bool needs_long_floats =
        cells->exceeds_int32 || (cells->has_missing && cells->has_long_integers);
    if (cells->needs_float64 ||
        (cells->has_fractions ? is_rounded_badly(cells) : needs_long_floats))
        return "DATATYPE=Float64";
    return cells->has_fractions || cells->has_missing ? "DATATYPE=Float32" : "DATATYPE=Int32";
}
