#include "options.h"

#include "base/error.h"
#include "typed_values.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Whether strtod or strtoll, which stopped at `end`, found one number and nothing else. */
static bool is_whole_text(const char *text, const char *end)
{
    return end != text && end[strspn(end, " \t")] == '\0';
}

clplace_status cli_read_flag(const char *text, void *field)
{
    (void)text;
    *(bool *)field = true;
    return CLPLACE_OK;
}

clplace_status cli_read_text(const char *text, void *field)
{
    *(const char **)field = text;
    return CLPLACE_OK;
}

clplace_status cli_read_real(const char *text, void *field)
{
    char *end;
    errno = 0;
    const double value = strtod(text, &end);
    if (!is_whole_text(text, end))
        return clp_fail_argument("'%s' is not a number", text);
    if (errno == ERANGE && isinf(value))
        return clp_fail_argument("'%s' is out of range", text);
    *(double *)field = value;
    return CLPLACE_OK;
}

clplace_status cli_read_integer(const char *text, void *field)
{
    char *end;
    errno = 0;
    const long long value = strtoll(text, &end, 10);
    if (!is_whole_text(text, end))
        return clp_fail_argument("'%s' is not a whole number", text);
    if (errno == ERANGE)
        return clp_fail_argument("'%s' is out of range", text);
    *(int64_t *)field = value;
    return CLPLACE_OK;
}

clplace_status cli_read_count(const char *text, void *field)
{
    int64_t value = 0;
    CLP_TRY(cli_read_integer(text, &value));
    if (value < 0 || value > INT_MAX)
        return clp_fail_argument("'%s' is not between 0 and %d", text, INT_MAX);
    *(int *)field = (int)value;
    return CLPLACE_OK;
}

bool cli_arguments_next(cli_arguments *arguments, cli_word *word)
{
    if (*arguments->next && !arguments->options_ended && strcmp(*arguments->next, "--") == 0) {
        arguments->options_ended = true;
        arguments->next++;
    }
    if (!*arguments->next)
        return false;
    word->text = *arguments->next++;
    word->is_option = !arguments->options_ended && word->text[0] == '-' && word->text[1] != '\0';
    return true;
}

bool cli_arguments_have(cli_arguments arguments, const char *option)
{
    cli_word word;
    while (cli_arguments_next(&arguments, &word)) {
        if (word.is_option && strcmp(word.text, option) == 0)
            return true;
    }
    return false;
}

bool cli_word_names(const char *word, const char *name)
{
    const size_t length = strlen(name);
    return strncmp(word, "--", 2) == 0 && strncmp(word + 2, name, length) == 0 &&
           (word[2 + length] == '\0' || word[2 + length] == '=');
}

/* The placeholder of a list has a comma, and brackets around the values that may be left out. */
static clplace_status read_value(const cli_option *option, const char *value, void *field)
{
    const bool is_list = value && strchr(option->placeholder, ',');
    if (is_list)
        CLP_TRY(cli_value_check_commas(value, strchr(option->placeholder, '[') != NULL));
    if (value)
        CLP_TRY(cli_value_tidy(&value, is_list));
    return cli_value_explain(value, option->read(value, field));
}

clplace_status cli_option_read(const cli_option *option, const char *word, cli_arguments *arguments,
                               void *target)
{
    const char *equals = strchr(word, '=');
    const char *value = equals ? equals + 1 : NULL;
    if (value && !option->placeholder)
        return clp_fail_argument("--%s takes no value", option->name);
    if (!value && option->placeholder) {
        if (!*arguments->next || strncmp(*arguments->next, "--", 2) == 0)
            return clp_fail_argument("--%s needs a value: %s", option->name, option->placeholder);
        value = *arguments->next++;
    }
    const clplace_status status = read_value(option, value, (char *)target + option->offset);
    if (status != CLPLACE_OK)
        clp_error_prefix("--%s", option->name);
    return status;
}
