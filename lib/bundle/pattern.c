#include "bundle/pattern.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#define DIGITS "0123456789"
#define CLASS_ESCAPES "dDsSwW"
#define ANCHOR_ESCAPES "AZbB"

/* PEFT puts a pattern between these two. */
#define PREFIX "(.*\\.)?("
#define SUFFIX ")$"

enum {
    LONGEST_PATTERN = 1 << 14,
    DEEPEST_GROUP = 32,
    LONGEST_NAME = 511,
    MOST_STEPS = 1000000,
    MOST_STEPS_TIMES_BYTES = 500000000,
    MOST_HEAP_KIB = 16 << 10
};

struct clp_pattern {
    pcre2_code *code;
    pcre2_match_context *limits;
};

/* Copies a pattern from Python's dialect to PCRE2's. Each character becomes at most two. */
typedef struct translation {
    const char *from;
    char *to;
    int depth;
    bool may_repeat; /* A quantifier may follow the last item. */
} translation;

static clplace_status refuse(const char *at)
{
    return *at ? clp_fail_argument("its syntax at '%.12s' is wrong or not supported", at)
               : clp_fail_argument("it ends too early");
}

static bool is_one_of(char c, const char *characters)
{
    return c && strchr(characters, c);
}

static void copy(translation *text, size_t length)
{
    text->to = mempcpy(text->to, text->from, length);
    text->from += length;
}

/* `letters` are the escapes that are allowed, and `special` are literals to Python alone. */
static clplace_status copy_character(translation *text, const char *letters, const char *special)
{
    const bool is_escaped = *text->from == '\\';
    const char c = text->from[is_escaped];
    if (!c || (unsigned char)c > 127)
        return refuse(text->from + is_escaped);
    const bool is_alphanumeric = is_one_of(c, DIGITS) || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
    if (is_escaped && is_alphanumeric && !is_one_of(c, letters))
        return refuse(text->from);
    if (!is_escaped && is_one_of(c, special))
        *text->to++ = '\\';
    copy(text, is_escaped ? 2 : 1);
    return CLPLACE_OK;
}

/* Python has no POSIX classes such as [:alpha:], so their punctuation is escaped. */
static clplace_status copy_set(translation *text)
{
    copy(text, text->from[1] == '^' ? 2 : 1);
    do
        CLP_TRY(copy_character(text, CLASS_ESCAPES, "[:.="));
    while (*text->from != ']');
    copy(text, 1);
    return CLPLACE_OK;
}

/* Other kinds of group are refused, since a quantifier cannot follow the parenthesis. */
static clplace_status open_group(translation *text)
{
    if (++text->depth > DEEPEST_GROUP)
        return clp_fail_argument("it nests more than %d groups", DEEPEST_GROUP);
    copy(text, text->from[1] == '?' && is_one_of(text->from[2], ":=!") ? 3 : 1);
    return CLPLACE_OK;
}

/* Returns 0 for a brace that starts none of {m}, {m,}, {,n}, {,} and {m,n}, and so is a literal. */
static size_t quantifier_length(const char *start)
{
    if (*start != '{')
        return is_one_of(*start, "*+?");
    const char *end = start + 1 + strspn(start + 1, DIGITS);
    if (*end == ',')
        end += 1 + strspn(end + 1, DIGITS);
    return *end == '}' && end > start + 1 ? (size_t)(end + 1 - start) : 0;
}

static clplace_status copy_quantifier(translation *text, size_t length)
{
    if (!text->may_repeat)
        return refuse(text->from);
    text->may_repeat = false;
    copy(text, 1);
    /* Before release 10.43, PCRE2 reads {,n} as literal text. */
    if (length > 1 && *text->from == ',')
        *text->to++ = '0';
    copy(text, length - 1);
    copy(text, *text->from == '?');
    return CLPLACE_OK;
}

static clplace_status copy_item(translation *text)
{
    const char *start = text->from;
    const size_t quantifier = quantifier_length(start);
    if (quantifier)
        return copy_quantifier(text, quantifier);
    text->may_repeat =
        !is_one_of(*start, "(|^$") && !(*start == '\\' && is_one_of(start[1], ANCHOR_ESCAPES));
    if (*start == '[')
        return copy_set(text);
    if (*start == '(')
        return open_group(text);
    if (*start == ')' && --text->depth < 0)
        return refuse(start);
    return copy_character(text, CLASS_ESCAPES ANCHOR_ESCAPES, "{");
}

static clplace_status translate(const char *python, char *pcre)
{
    translation text = {python, .to = stpcpy(pcre, PREFIX)};
    while (*text.from)
        CLP_TRY(copy_item(&text));
    memcpy(text.to, SUFFIX, sizeof SUFFIX);
    return text.depth ? refuse(text.from) : CLPLACE_OK;
}

static clplace_status fail_with(int error)
{
    if (error == PCRE2_ERROR_NOMEMORY || error == PCRE2_ERROR_HEAP_FAILED)
        return clp_fail_host_memory();
    PCRE2_UCHAR message[256];
    if (pcre2_get_error_message(error, message, sizeof message) < 0)
        return clp_fail_argument("PCRE2 fails on it with error %d", error);
    return clp_fail_argument("it is wrong or not supported: %s", (const char *)message);
}

/* PCRE2 counts only backtracking points, and may run through the whole code between two of them. */
static uint32_t step_limit(size_t code_bytes)
{
    const size_t steps = MOST_STEPS_TIMES_BYTES / code_bytes;
    return steps < MOST_STEPS ? (uint32_t)steps : MOST_STEPS;
}

static clplace_status compile(clp_pattern *pattern, const char *pcre)
{
    int error = 0;
    PCRE2_SIZE offset = 0;
    pattern->code = pcre2_compile((PCRE2_SPTR)pcre, PCRE2_ZERO_TERMINATED,
                                  PCRE2_ANCHORED | PCRE2_NO_AUTO_CAPTURE, &error, &offset, NULL);
    if (!pattern->code)
        return fail_with(error);
    size_t bytes = 0;
    error = pcre2_pattern_info(pattern->code, PCRE2_INFO_SIZE, &bytes);
    if (error)
        return fail_with(error);
    pattern->limits = pcre2_match_context_create(NULL);
    if (!pattern->limits || pcre2_set_match_limit(pattern->limits, step_limit(bytes)) != 0 ||
        pcre2_set_heap_limit(pattern->limits, MOST_HEAP_KIB) != 0)
        return clp_fail_host_memory();
    return CLPLACE_OK;
}

clplace_status clp_pattern_compile(const char *text, clp_pattern **pattern)
{
    *pattern = NULL;
    if (strlen(text) > LONGEST_PATTERN)
        return clp_fail_argument("it has more than %d characters", LONGEST_PATTERN);
    char *pcre = malloc(2 * strlen(text) + sizeof PREFIX + sizeof SUFFIX);
    clp_pattern *made = calloc(1, sizeof *made);
    clplace_status status = pcre && made ? translate(text, pcre) : clp_fail_host_memory();
    if (status == CLPLACE_OK)
        status = compile(made, pcre);
    free(pcre);
    if (status == CLPLACE_OK)
        *pattern = made;
    else
        clp_pattern_destroy(made);
    return status;
}

void clp_pattern_destroy(clp_pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_code_free(pattern->code);
    pcre2_match_context_free(pattern->limits);
    free(pattern);
}

/* The dialects agree on \s, \w, the dot and $ only for printable ASCII. */
clplace_status clp_pattern_check_name(const char *name)
{
    for (int i = 0; name[i]; i++) {
        if (i == LONGEST_NAME || (unsigned char)name[i] < ' ' || (unsigned char)name[i] > '~')
            return clp_fail_argument("patterns apply only to names of at most %d printable ASCII "
                                     "characters",
                                     LONGEST_NAME);
    }
    return CLPLACE_OK;
}

clplace_status clp_pattern_match(const clp_pattern *pattern, const char *name, bool *matches)
{
    CLP_TRY(clp_pattern_check_name(name));
    pcre2_match_data *data = pcre2_match_data_create(1, NULL);
    if (!data)
        return clp_fail_host_memory();
    const int result = pcre2_match(pattern->code, (PCRE2_SPTR)name, PCRE2_ZERO_TERMINATED, 0, 0,
                                   data, pattern->limits);
    pcre2_match_data_free(data);
    *matches = result >= 0;
    if (result == PCRE2_ERROR_MATCHLIMIT || result == PCRE2_ERROR_HEAPLIMIT)
        return clp_fail_argument("it takes too many steps to match; avoid nested repetition");
    return *matches || result == PCRE2_ERROR_NOMATCH ? CLPLACE_OK : fail_with(result);
}
