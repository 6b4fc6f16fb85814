#include "message.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

static pthread_mutex_t warnings_lock = PTHREAD_MUTEX_INITIALIZER;
/* Each of the most outputs may have a warning. Many more would only bury the first. */
static struct {
    char text[CLP_MESSAGE_SIZE];
    pthread_t thread;
    size_t number;
} warnings[20];
static size_t warning_count, next_number;
static atomic_bool clears_line;

void cli_messages_clear_line(bool clears)
{
    clears_line = clears;
}

void cli_message(const char *format, ...)
{
    char line[2 * CLP_MESSAGE_SIZE] = "";
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);

    for (char *c = line; *c; c++) {
        if ((unsigned char)*c < ' ')
            *c = ' ';
    }
    (void)fprintf(stderr, "%sclplace: %s\n", clears_line ? CLI_CLEAR_LINE : "", line);
}

void cli_warn(const char *format, ...)
{
    char text[CLP_MESSAGE_SIZE] = "";
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    pthread_mutex_lock(&warnings_lock);
    bool is_new = true;
    for (size_t i = 0; i < warning_count; i++)
        is_new = is_new && strcmp(warnings[i].text, text) != 0;
    if (is_new && warning_count < CLP_COUNT(warnings)) {
        memcpy(warnings[warning_count].text, text, sizeof text);
        warnings[warning_count].thread = pthread_self();
        warnings[warning_count++].number = next_number++;
    }
    pthread_mutex_unlock(&warnings_lock);
}

size_t cli_warnings_mark(void)
{
    pthread_mutex_lock(&warnings_lock);
    const size_t mark = next_number;
    pthread_mutex_unlock(&warnings_lock);
    return mark;
}

void cli_warnings_take_back(size_t mark)
{
    pthread_mutex_lock(&warnings_lock);
    size_t kept = 0;
    for (size_t i = 0; i < warning_count; i++) {
        if (warnings[i].number < mark || !pthread_equal(warnings[i].thread, pthread_self()))
            warnings[kept++] = warnings[i];
    }
    warning_count = kept;
    pthread_mutex_unlock(&warnings_lock);
}

void cli_warnings_drop(void)
{
    pthread_mutex_lock(&warnings_lock);
    warning_count = 0;
    pthread_mutex_unlock(&warnings_lock);
}

void cli_warnings_print(void)
{
    cli_warnings_print_about(NULL);
}

void cli_warnings_print_about(const char *path)
{
    pthread_mutex_lock(&warnings_lock);
    for (size_t i = 0; i < warning_count; i++)
        cli_message("warning: %s%s%s", path ? path : "", path ? ": " : "", warnings[i].text);
    warning_count = 0;
    pthread_mutex_unlock(&warnings_lock);
}
