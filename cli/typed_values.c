#include "typed_values.h"

#include "base/text.h"
#include "base/type.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define MINUS_SIGN "\xE2\x88\x92"
#define TIMES_SIGN "\xC3\x97"
#define BRACKETS "()[]"
#define SEPARATORS "xX*"

static void replace_all(char *text, const char *sign, char plain)
{
    for (char *found; (found = strstr(text, sign));) {
        *found = plain;
        memmove(found + 1, found + strlen(sign), strlen(found + strlen(sign)) + 1);
    }
}

static void strip_brackets(char *text)
{
    size_t length = strlen(text);
    if (length < 2 || !strchr("([", *text) || !strchr(")]", text[length - 1]))
        return;
    length -= text[length - 2] == ',' ? 3 : 2; /* Python writes a tuple of one as "(3,)". */
    memmove(text, text + 1, length);
    text[length] = '\0';
}

/* One separator, or only spaces, between the end of a number and the start of the next. */
static size_t separator_length(const char *text, const char *at)
{
    if (at == text || !strchr(DIGITS ".m", at[-1]))
        return 0;
    size_t length = strspn(at, " ");
    if (at[length] && strchr(SEPARATORS, at[length]))
        length += 1 + strspn(at + length + 1, " ");
    return at[length] && strchr(DIGITS ".-", at[length]) ? length : 0;
}

static void tidy(char *text)
{
    replace_all(text, MINUS_SIGN, '-');
    replace_all(text, TIMES_SIGN, 'x');
    strip_brackets(text);
    for (char *at = text; *at; at++) {
        const size_t length = separator_length(text, at);
        if (length == 0)
            continue;
        *at = ',';
        memmove(at + 1, at + length, strlen(at + length) + 1);
    }
}

clplace_status cli_value_tidy(const char **text, bool is_list)
{
    static json_t *kept;
    const char *allowed = is_list ? DIGITS ".,+-eEm " MINUS_SIGN TIMES_SIGN BRACKETS SEPARATORS
                                  : DIGITS ".,+-eE" MINUS_SIGN;
    if ((*text)[strspn(*text, allowed)])
        return CLPLACE_OK;
    char *copy = strdup(*text);
    if (!copy)
        return clp_fail_host_memory();
    tidy(copy);
    json_t *tidied = json_string_nocheck(copy);
    free(copy);
    kept = kept ? kept : json_array();
    if (json_array_append_new(kept, tidied) != 0)
        return clp_fail_host_memory();
    *text = json_string_value(tidied);
    return CLPLACE_OK;
}

/* Returns what follows a number such as "-2,5" at the start of the text, or NULL if there is none.
 */
static const char *after_decimal_comma(const char *text)
{
    const char *whole = text + (*text == '-' || *text == '+');
    const char *comma = whole + strspn(whole, DIGITS);
    const size_t decimals = comma > whole && *comma == ',' ? strspn(comma + 1, DIGITS) : 0;
    return decimals ? comma + 1 + decimals : NULL;
}

static clplace_status hint_at_comma(const char *problem, const char *text, const char *comma)
{
    return clp_fail_argument("%s; for a decimal comma write a point, as in %.*s.%s, and use no "
                             "thousands separators",
                             problem, (int)(comma - text), text, comma + 1);
}

clplace_status cli_value_check_commas(const char *text, bool takes_one_value)
{
    const char *unit = takes_one_value ? after_decimal_comma(text) : NULL;
    const char *comma = unit && clp_text_matches(unit, "m") ? strchr(text, ',') : NULL;
    for (const char *at = text; !comma && (at = strstr(at, ",0")); at++)
        comma = at[2] && strchr(DIGITS, at[2]) ? at : NULL;
    if (!comma)
        return CLPLACE_OK;
    char problem[CLP_MESSAGE_SIZE] = "";
    clp_text_append(problem, sizeof problem,
                    "the comma in '%s' may not mean two values, which a space after it would show",
                    text);
    return hint_at_comma(problem, text, comma);
}

clplace_status cli_value_explain(const char *text, clplace_status status)
{
    const char *rest = status == CLPLACE_ERROR_ARGUMENT && text ? after_decimal_comma(text) : NULL;
    if (!rest || strpbrk(rest, ",."))
        return status;
    return hint_at_comma(clplace_error_message(), text, strchr(text, ','));
}

static const char *without_namespace(const char *name)
{
    static const char *const prefixes[] = {"np.", "numpy.", "torch.", "gdal.gdt_", "gdt_"};
    for (size_t i = 0; i < CLP_COUNT(prefixes); i++) {
        if (strncasecmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return name + strlen(prefixes[i]);
    }
    return name;
}

clplace_status cli_read_type(const char *text, void *field)
{
    static const char *const names[][2] = {{"int8"},
                                           {"uint8", "ubyte"},
                                           {"int16", "short"},
                                           {"uint16", "ushort"},
                                           {"int32"},
                                           {"uint32"},
                                           {"int64"},
                                           {"uint64"},
                                           {"float32", "single"},
                                           {"float64", "double"}};
    const char *given = without_namespace(text);
    /* GDAL's Byte has no sign, but np.byte has one. */
    if (clp_text_matches(given, "byte"))
        given = given == text || given[-1] == '_' ? "uint8" : "int8";
    for (size_t i = 0; i < CLP_COUNT(names); i++) {
        if (clp_text_find(given, names[i], names[i][1] ? 2 : 1) >= 0 &&
            clp_type_from_name(names[i][0], field))
            return CLPLACE_OK;
    }
    return clp_fail_argument(
        "unknown type '%s'; expected int8 to int64, uint8 to uint64, float32 or float64", text);
}
