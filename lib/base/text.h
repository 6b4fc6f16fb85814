/* String helpers that ignore the locale. */
#ifndef CLP_BASE_TEXT_H
#define CLP_BASE_TEXT_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

/* Whether `text` is the lower-case `word`, apart from letter case and surrounding spaces. */
bool clp_text_matches(const char *text, const char *word);

/* The index of the first word that `text` matches, or -1. */
int clp_text_find(const char *text, const char *const *words, size_t count);

/* Copies as much as fits, turns all but printable ASCII into spaces, and trims both ends. */
void clp_text_copy_printable(char *buffer, size_t size, const char *text);

/* Returns a string to free(), or NULL when memory is short. */
char *clp_text_format(const char *format, ...) CLP_PRINTF(1);

/* Adds to the string in `buffer`, dropping what does not fit. */
void clp_text_append(char *buffer, size_t size, const char *format, ...) CLP_PRINTF(3);

enum {
    CLP_REAL_TEXT_SIZE = 32
};

/* Writes a number for a message, with a decimal point, and returns `text`. */
const char *clp_text_real(char text[CLP_REAL_TEXT_SIZE], double value);

#endif
