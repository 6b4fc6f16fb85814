#include "formats/gdal/decimal_marks.h"

#include "message.h"

#define ADVICE "save it with one decimal mark and no thousands separators"
#define DIGITS "0123456789"

/* The mark may separate thousands in 1,250 and -12.000, but not in 0,125 or 1,25. */
static bool may_separate_thousands(const char *word, const char *mark)
{
    word += *word == '-' || *word == '+';
    return *word != '0' && mark > word && mark - word <= 3 && strspn(mark + 1, DIGITS) == 3 &&
           !mark[4];
}

static clplace_status fail_mixed(const char *word, long line, char mark, const char *where,
                                 char other)
{
    return cli_fail("line %ld: '%.40s' has '%c' where %s '%c'; " ADVICE, line, word, mark, where,
                    other);
}

static const char *header_has(const cli_marks *marks)
{
    return marks->separator ? "the coordinates have" : "the header has";
}

clplace_status cli_marks_add_header(cli_marks *marks, const char *word, long line)
{
    const char *mark = strpbrk(word, ".,");
    if (!mark)
        return CLPLACE_OK;
    if (marks->header && *mark != marks->header)
        return fail_mixed(word, line, *mark, header_has(marks), marks->header);
    marks->header = *mark;
    marks->is_header_sure |= !may_separate_thousands(word, mark);
    return CLPLACE_OK;
}

clplace_status cli_marks_add_cell(cli_marks *marks, const char *word, long line)
{
    const char *mark = strpbrk(word, ".,");
    if (!mark) {
        const size_t digits = strspn(word, DIGITS);
        marks->has_whole_cells |= digits == 2 || digits == 3;
        return CLPLACE_OK;
    }
    if (marks->cells && *mark != marks->cells)
        return fail_mixed(word, line, *mark, "earlier cells have", marks->cells);
    if (*mark == ',' && marks->header == '.')
        return fail_mixed(word, line, *mark, header_has(marks), marks->header);
    marks->cells = *mark;
    marks->are_cells_sure |= !may_separate_thousands(word, mark);
    return CLPLACE_OK;
}

static clplace_status fail_unsure(char mark, const char *where)
{
    return cli_fail("the '%c' in its %s may separate thousands or decimals; " ADVICE, mark, where);
}

/* Where semicolons set fields apart, decimals mostly follow a comma; where commas do, a point. */
static bool is_suspect(const cli_marks *marks)
{
    if (marks->cells == ',')
        return marks->has_whole_cells || marks->separator == ',';
    return marks->has_whole_cells && marks->separator == ';';
}

clplace_status cli_marks_finish(const cli_marks *marks)
{
    const bool are_alike = marks->cells == marks->header;
    if (marks->header == ',' && !marks->is_header_sure && !(are_alike && marks->are_cells_sure))
        return fail_unsure(',', marks->separator ? "coordinates" : "header");
    if (marks->cells && !marks->are_cells_sure && !are_alike &&
        (marks->header || is_suspect(marks)))
        return fail_unsure(marks->cells, "cells");
    return CLPLACE_OK;
}
