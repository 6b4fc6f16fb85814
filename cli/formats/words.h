/* Splits ASCII text into words or lines, whether it is saved as UTF-8, UTF-16 or a code page. */
#ifndef CLI_FORMATS_WORDS_H
#define CLI_FORMATS_WORDS_H

#include <clplace/status.h>

#include <iconv.h>
#include <stdbool.h>
#include <stdio.h>
#include <wchar.h>

enum {
    CLI_WORDS_BLOCK = 4096
};

typedef struct cli_words {
    FILE *file;
    iconv_t decoder;
    bool is_utf16;
    char bytes[CLI_WORDS_BLOCK]; /* read, but not yet decoded from `first_byte` on */
    size_t first_byte, byte_count;
    wchar_t characters[CLI_WORDS_BLOCK]; /* decoded, but not yet used from `first_character` on */
    size_t first_character, character_count;
    bool follows_return;
    bool is_at_end; /* The file ends right after the last word or line, without a line end. */
    long next_line;
    long line;      /* of `word`, from 1 */
    char word[400]; /* fits DBL_MAX in full; '?' stands for what is not ASCII or does not fit */
} cli_words;

/* `file` is at its start, and stays the caller's. Only a success needs cli_words_close(). */
clplace_status cli_words_open(cli_words *words, FILE *file);
void cli_words_close(cli_words *words);

/* Returns false at the end of the file, and after a read error. */
bool cli_words_next(cli_words *words);

/*
 * Reads a line instead, without its end. Tabs stay, and other white space becomes spaces. A line
 * that does not fit ends in '?'.
 */
bool cli_words_next_line(cli_words *words, char *text, size_t size);

#endif
