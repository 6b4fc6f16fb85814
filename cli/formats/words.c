#include "formats/words.h"

#include "message.h"

#include <limits.h>
#include <stdint.h>

enum {
    END_OF_FILE_MARK = 0x1A, /* DOS programs add it */
    NO_BREAK_SPACE = 0xA0,
    MINUS_SIGN = 0x2212,
    BYTE_ORDER_MARK = 0xFEFF
};

/* UTF-16 without a byte-order mark shows in the zero byte of its first character. */
static const char *encoding_of(const char start[2])
{
    if (start[0] == 0 || memcmp(start, "\xFE\xFF", 2) == 0)
        return "UTF-16BE";
    return start[1] == 0 || memcmp(start, "\xFF\xFE", 2) == 0 ? "UTF-16LE" : "UTF-8";
}

clplace_status cli_words_open(cli_words *words, FILE *file)
{
    *words = (cli_words){.file = file, .next_line = 1};
    words->byte_count = fread(words->bytes, 1, sizeof words->bytes, file);
    const char *encoding = words->byte_count < 2 ? "UTF-8" : encoding_of(words->bytes);
    words->is_utf16 = strcmp(encoding, "UTF-8") != 0;
    words->decoder = iconv_open("WCHAR_T", encoding);
    if ((intptr_t)words->decoder == -1)
        return cli_fail("cannot decode %s: %s", encoding, strerror(errno));
    return CLPLACE_OK;
}

void cli_words_close(cli_words *words)
{
    (void)iconv_close(words->decoder);
}

/* Reads on when the bytes that are left may end in the middle of a character. */
static void refill(cli_words *words)
{
    const size_t left = words->byte_count - words->first_byte;
    if (left >= MB_LEN_MAX || feof(words->file) || ferror(words->file))
        return;
    memmove(words->bytes, words->bytes + words->first_byte, left);
    words->first_byte = 0;
    words->byte_count =
        left + fread(words->bytes + left, 1, sizeof words->bytes - left, words->file);
}

/* Decodes up to the first invalid character, and returns false if there is nothing before it. */
static bool decode(cli_words *words)
{
    refill(words);
    char *from = words->bytes + words->first_byte;
    char *to = (char *)words->characters;
    size_t left = words->byte_count - words->first_byte;
    size_t room = sizeof words->characters;
    (void)iconv(words->decoder, &from, &left, &to, &room); /* `left` shows where it stopped */
    words->first_byte = words->byte_count - left;
    words->first_character = 0;
    words->character_count = (sizeof words->characters - room) / sizeof *words->characters;
    return words->character_count > 0;
}

static int read_character(cli_words *words)
{
    if (words->first_character < words->character_count || decode(words))
        return (int)words->characters[words->first_character++];
    const size_t invalid = words->first_byte;
    const size_t unit_size = words->is_utf16 ? 2 : 1;
    if (words->byte_count - invalid < unit_size)
        return EOF;
    words->first_byte += unit_size;
    /* A byte that is not UTF-8 is from a code page, whose no-break space has Unicode's number. */
    return words->is_utf16 ? '?' : (unsigned char)words->bytes[invalid];
}

static bool separates(int c)
{
    return c == ' ' || (c >= '\t' && c <= '\r') || c == END_OF_FILE_MARK || c == NO_BREAK_SPACE ||
           c == BYTE_ORDER_MARK;
}

static char as_ascii(int c)
{
    if (c == MINUS_SIGN)
        return '-';
    return (char)(c > ' ' && c <= '~' ? c : '?');
}

/* Counts the lines, and gives '\n' once for each kind of line end. */
static int next_character(cli_words *words)
{
    int c = read_character(words);
    if (c == '\n' && words->follows_return)
        c = read_character(words);
    words->follows_return = c == '\r';
    if (c != '\r' && c != '\n')
        return c;
    words->next_line++;
    return '\n';
}

static void append(char *text, size_t size, size_t *length, char c)
{
    if (*length < size - 1)
        text[(*length)++] = c;
    else
        text[*length - 1] = '?';
}

bool cli_words_next(cli_words *words)
{
    size_t length = 0;
    int c;
    while ((c = next_character(words)) != EOF && !(separates(c) && length > 0)) {
        if (separates(c))
            continue;
        words->line = words->next_line;
        append(words->word, sizeof words->word, &length, as_ascii(c));
    }
    words->word[length] = '\0';
    words->is_at_end = c == EOF;
    return length > 0;
}

bool cli_words_next_line(cli_words *words, char *text, size_t size)
{
    size_t length = 0;
    int c;
    words->line = words->next_line;
    while ((c = next_character(words)) != EOF && c != '\n') {
        if (c == '\t')
            append(text, size, &length, '\t');
        else if (c != BYTE_ORDER_MARK)
            append(text, size, &length, (char)(separates(c) ? ' ' : as_ascii(c)));
    }
    text[length] = '\0';
    words->is_at_end = c == EOF;
    return length > 0 || c != EOF;
}
