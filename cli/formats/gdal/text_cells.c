#include "formats/gdal/text_cells.h"

#include "base/number.h"
#include "base/text.h"
#include "message.h"

#include <math.h>
#include <stdlib.h>

enum {
    LONGEST_NUMBER = 400, /* It fits DBL_MAX in full. */
    FEW_NUMBERS = 5       /* Fewer may have the same count of decimals by chance. */
};

#define FLOAT32_WHOLE_LIMIT 0x1p24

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

bool cli_text_to_number(const char *word, double *value)
{
    char mended[LONGEST_NUMBER];
    const char *comma = strchr(word, ',');
    if (comma && strlen(word) < sizeof mended) {
        memcpy(mended, word, strlen(word) + 1);
        mended[comma - word] = '.';
        word = mended;
    }
    char *end;
    *value = strtod(word, &end);
    return end > word && !*end && end - word < LONGEST_NUMBER && !strpbrk(word, "xX");
}

clplace_status cli_text_read_number(const char *word, long line, double *value)
{
    return cli_text_to_number(word, value)
               ? CLPLACE_OK
               : cli_fail("line %ld: '%.40s' is not a number", line, word);
}

void cli_text_cells_admit(cli_text_cells *cells, const char *word, double value)
{
    const bool is_integer = !strpbrk(word, ".,eEnN");
    cells->has_fractions |= !is_integer;
    cells->exceeds_int32 |= is_integer && !clp_number_fits(value, CLPLACE_INT32);
    cells->has_long_integers |= is_integer && fabs(value) > FLOAT32_WHOLE_LIMIT;
    cells->needs_float64 |= !clp_number_fits(value, CLPLACE_FLOAT32);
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

clplace_status cli_text_cells_add(cli_text_cells *cells, const char *word, long line,
                                  bool is_at_end, double *value)
{
    if (cli_text_to_number(word, value) && !isnan(*value)) {
        cli_text_cells_admit(cells, word, *value);
        CLP_TRY(cli_marks_add_cell(&cells->marks, word, line));
        return isinf(*value) ? CLPLACE_OK : check_decimals(cells, word, line, is_at_end);
    }
    if (*word && !cli_text_means_missing(word))
        return cli_fail("line %ld: '%.40s' is not a number; a missing cell is nan, NA, null or *",
                        line, word);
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
    }
    for (; *word; word++)
        (void)putc_unlocked(*word == ',' ? '.' : *word, copy);
    (void)putc_unlocked('\n', copy);
}

const char *cli_text_cells_type(const cli_text_cells *cells)
{
    const bool needs_long_floats =
        cells->exceeds_int32 || (cells->has_missing && cells->has_long_integers);
    if (cells->needs_float64 || (needs_long_floats && !cells->has_fractions))
        return "DATATYPE=Float64";
    return cells->has_fractions || cells->has_missing ? "DATATYPE=Float32" : "DATATYPE=Int32";
}
