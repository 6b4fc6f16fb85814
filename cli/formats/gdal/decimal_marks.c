#include "formats/gdal/decimal_marks.h"

#include "formats/gdal/members.h"
#include "message.h"

#include <ctype.h>

#define ADVICE "save it with one decimal mark and no thousands separators"
#define DIGITS "0123456789"

/* The mark may separate thousands in 1,250 and -12.000, but not in 0,125 or 1,25. */
static bool may_separate_thousands(const char *word, const char *mark)
{
    word += *word == '-' || *word == '+';
    return *word != '0' && mark > word && mark - word <= 3 && strspn(mark + 1, DIGITS) == 3 &&
           !mark[4];
}

static clplace_status fail_mixed(const cli_words *words, char mark, const char *where, char other)
{
    return cli_fail("line %ld: '%.40s' has '%c' where %s '%c'; " ADVICE, words->line, words->word,
                    mark, where, other);
}

clplace_status cli_marks_add_header(cli_marks *marks, const cli_words *words)
{
    const char *mark = strpbrk(words->word, ".,");
    if (!mark)
        return CLPLACE_OK;
    if (marks->header && *mark != marks->header)
        return fail_mixed(words, *mark, "the header has", marks->header);
    marks->header = *mark;
    marks->is_header_sure |= !may_separate_thousands(words->word, mark);
    return CLPLACE_OK;
}

clplace_status cli_marks_add_cell(cli_marks *marks, const cli_words *words)
{
    const char *word = words->word;
    const char *mark = strpbrk(word, ".,");
    if (!mark) {
        const size_t digits = strspn(word, DIGITS);
        marks->has_whole_cells |= digits == 2 || digits == 3;
        return CLPLACE_OK;
    }
    if (marks->cells && *mark != marks->cells)
        return fail_mixed(words, *mark, "earlier cells have", marks->cells);
    if (*mark == ',' && marks->header == '.')
        return fail_mixed(words, *mark, "the header has", marks->header);
    marks->cells = *mark;
    marks->are_cells_sure |= !may_separate_thousands(word, mark);
    return CLPLACE_OK;
}

static clplace_status fail_unsure(char mark, const char *where)
{
    return cli_fail("the '%c' in its %s may separate thousands or decimals; " ADVICE, mark, where);
}

clplace_status cli_marks_finish(const cli_marks *marks)
{
    const bool are_alike = marks->cells == marks->header;
    if (marks->header == ',' && !marks->is_header_sure && !(are_alike && marks->are_cells_sure))
        return fail_unsure(',', "header");
    if (marks->cells && !marks->are_cells_sure && !are_alike &&
        (marks->header || (marks->cells == ',' && marks->has_whole_cells)))
        return fail_unsure(marks->cells, "cells");
    return CLPLACE_OK;
}

/* The header is the lines at the top that start with a letter. */
static clplace_status check_words(cli_words *words)
{
    cli_marks marks = {0};
    bool is_header = true;
    for (long line = 0; cli_words_next(words); line = words->line) {
        is_header &= words->line == line || isalpha((unsigned char)*words->word);
        CLP_TRY((is_header ? cli_marks_add_header : cli_marks_add_cell)(&marks, words));
    }
    return cli_marks_finish(&marks);
}

clplace_status cli_marks_check_file(const char *path)
{
    FILE *file = cli_gdal_member_open(path);
    if (!file)
        return CLPLACE_OK; /* reading it will say what is wrong */
    cli_words words;
    clplace_status status = cli_words_open(&words, file);
    if (status == CLPLACE_OK) {
        status = check_words(&words);
        cli_words_close(&words);
    }
    (void)fclose(file);
    return status;
}
