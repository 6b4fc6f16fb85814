#include "cli/program.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

void enter_test_folder(void)
{
    ck_assert_int_eq(chdir(test_folder()), 0);
}

const char **clplace_arguments(const char *line)
{
    const char **arguments = test_alloc((strlen(line) + 2) * sizeof *arguments);
    size_t count = 0;
    arguments[count++] = test_variable("CLPLACE_TEST_PROGRAM");
    for (char *rest = test_format("%s", line); rest && *rest;) {
        const bool is_quoted = *rest == '\'';
        rest += is_quoted ? 1 : 0;
        const char *word = strsep(&rest, is_quoted ? "'" : " ");
        if (is_quoted || *word)
            arguments[count++] = word;
    }
    return arguments;
}

test_process run_clplace(const char *line)
{
    return test_run_clplace(clplace_arguments(line));
}

void run_silently(const char *line)
{
    const test_process run = run_clplace(line);
    ck_assert_msg(run.status == 0 && !*run.out && !*run.err, "%s: status %d: %.1000s%.2000s", line,
                  run.status, run.out, run.err);
}

void assert_refused(const char *line, int status, const char *part)
{
    const char *before = folder_listing();
    const test_process run = run_clplace(line);
    ck_assert_msg(run.status == status, "%s: status %d: %.2000s", line, run.status, run.err);
    assert_contains(run.err, part);
    const bool is_one_line = strchr(run.err, '\n') == run.err + strlen(run.err) - 1;
    ck_assert_msg(is_one_line && strncmp(run.err, "clplace: ", 9) == 0, "%.2000s", run.err);
    ck_assert_msg(!strstr(run.err, ".clplace-"), "names the staging folder: %s", run.err);
    ck_assert_str_eq(run.out, "");
    ck_assert_str_eq(folder_listing(), before);
}

const char *folder_listing(void)
{
    struct dirent **entries;
    const int count = scandir(test_folder(), &entries, NULL, alphasort);
    ck_assert_int_ge(count, 0);
    const char *listing = "";
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            listing = test_format("%s%s%s", listing, *listing ? " " : "", name);
        free(entries[i]);
    }
    free((void *)entries);
    return listing;
}

void write_text(const char *path, const char *text)
{
    test_write_file(path, text, strlen(text));
}
