/* The man page and the bash completion follow the tables and the registry. */
#include "cli/program.h"
#include "raster/operations.h"

/* What bash offers for the last word of `line`, each followed by a space. */
static const char *completions(const char *line)
{
    write_text("completion", run_clplace("--bash-completion").out);
    const test_process bash =
        TEST_RUN("bash", "-c",
                 test_format("source ./completion; COMP_WORDS=(clplace %s);"
                             "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _clplace;"
                             "for word in \"${COMPREPLY[@]}\"; do printf '%%s ' \"$word\"; done",
                             line));
    ck_assert_str_eq(bash.err, "");
    return bash.out;
}

static const struct {
    const char *line;
    const char *offered;
} lines[] = {
    {"fi", "filter "},
    {"wa", "warm "},
    {"devices --re", "--resolve "},
    {"bundle m", "merge "},
    {"bundle merge --ad", "--adapter "},
    {"bundle merge m", ""},
    {"filter maxi", "maximum "},
    {"filter --quiet gau", "gaussian "},
    {"filter gaussian --si", "--sigma "},
    {"filter gaussian --sigma 1 ! medi", "median "},
    {"filter gaussian --sigma 1 ! median --si", "--size "},
    {"filter slope + medi", "median "},
    {"filter median --size 3 --res", "--residual "},
    {"filter median --size 3 m", ""},
    {"filter median --size 3 ''", ""},
};

START_TEST(bash_offers_what_may_come_next)
{
    const char *offered = completions(lines[_i].line);
    ck_assert_str_eq(offered, lines[_i].offered);
}
END_TEST

START_TEST(bash_offers_each_operation_its_own_options)
{
    const char *common = completions("filter --");
    for (cli_operation next = {0}; cli_operation_next(&next);) {
        const char *expected = common;
        for (cli_parameter parameter = {0}; cli_parameter_next(&next, &parameter);)
            expected = test_format("%s--%s ", expected, parameter.info.name);
        const char *offered = completions(test_format("filter %s --", next.info.name));
        ck_assert_str_eq(offered, expected);
    }
}
END_TEST

static const char *as_roff(const char *name)
{
    const char *text = "\\&";
    for (; *name; name++)
        text = test_format("%s%s%c", text, *name == '-' ? "\\" : "", *name);
    return text;
}

START_TEST(the_man_page_has_every_operation_and_option)
{
    const char *page = run_clplace("--man-page").out;
    for (cli_operation next = {0}; cli_operation_next(&next);) {
        const char *part = strstr(page, test_format("\n.SS %s\n", as_roff(next.info.name)));
        ck_assert_ptr_nonnull(part);
        const char *end = strstr(part + 1, "\n.S");
        part = test_format("%.*s", (int)(end - part), part);
        for (cli_parameter parameter = {0}; cli_parameter_next(&next, &parameter);)
            assert_contains(part, test_format("\\-\\-%s\\fR", as_roff(parameter.info.name)));
    }
    ck_assert_ptr_null(strstr(page, "statistics"));
    ck_assert_ptr_null(strstr(page, "zero\\-sum"));
    assert_contains(page, ".SS clplace \\&devices");
    assert_contains(page, "\\&no\\-fallback");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_test_folder, NULL);
    add_table_test(tests, bash_offers_what_may_come_next, lines);
    tcase_add_test(tests, bash_offers_each_operation_its_own_options);
    tcase_add_test(tests, the_man_page_has_every_operation_and_option);
}
